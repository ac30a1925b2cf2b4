use crate::terraform::value::Value;
use crate::terraform::yaml::{self, Dialect};

/// The value of YAML text, which may be spread over lines with any indentation.
pub(crate) fn value(flow: &str) -> Value {
    yaml::read(&flow.replace('\n', " ").into(), Dialect::Kubectl).unwrap().first
}
