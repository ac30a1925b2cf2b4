use crate::value::Value;
use crate::yaml::{self, Dialect};

/// The value of YAML text, which may be spread over lines with any indentation.
pub(crate) fn value(flow: &str) -> Value {
    yaml::read(&flow.replace('\n', " ").into(), Dialect::Kubectl).unwrap().first
}
