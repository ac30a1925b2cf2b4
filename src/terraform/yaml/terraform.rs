//! `yamldecode` and `yamlencode`.

use super::{Dialect, emit};
use crate::base::diagnostic::Fault;
use crate::terraform::value::{Operation, Type, Value};

pub fn decode(text: &Value) -> Result<Value, Fault> {
    Ok(super::read(text, Dialect::Terraform)?.first)
}

pub fn encode(value: &Value) -> Value {
    match emit::document(value, emit::Flavour::Terraform) {
        Some(text) => Value::from(text).sensitive_if(value.holds_secret()),
        None => Value::call(Operation::YamlEncode, Type::String, vec![value.clone()]),
    }
}
