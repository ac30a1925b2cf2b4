//! Terraform's built-in functions.

use crate::diagnostic::{Code, Fault};
use crate::files::Files;
use crate::value::{Type, Value};

pub fn call(name: &str, arguments: Vec<Value>, _files: &dyn Files) -> Result<Value, Fault> {
    if name.starts_with("provider::") {
        return Ok(Value::call(name, Type::Dynamic, arguments));
    }
    Err(Fault::new(Code::UnknownFunction, format!("there is no function `{name}`")))
}
