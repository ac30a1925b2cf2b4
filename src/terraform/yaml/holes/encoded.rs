//! Text that was made by encoding a value, and so reads as that value.

use super::call;
use crate::terraform::value::{Data, Formula, MappingKind, Operation, SequenceKind, Type, Value};
use crate::terraform::yaml::{Dialect, scalar};

/// The value that a text is the YAML or JSON of.
pub(in crate::terraform::yaml) fn encoded(text: &Value) -> Option<&Value> {
    let argument = |function| call(text, function)?.first();
    // Given a list, `manifest_encode` writes several documents.
    let manifest = || argument(&Operation::ManifestEncode).filter(|value| value.ty().is_mapping());
    argument(&Operation::YamlEncode).or_else(|| argument(&Operation::JsonEncode)).or_else(manifest)
}

pub(super) fn decoded(text: &Value, dialect: Dialect) -> Option<Value> {
    let mut value = round_trip(encoded(text)?, dialect)?;
    if call(text, &Operation::ManifestEncode).is_some() {
        value = round_trip(&value, Dialect::Helm)?;
    }
    Some(value.sensitive_if(text.is_sensitive()))
}

/// What is left of a value that is written and read again. `None` if a key would be read as a merge.
pub(in crate::terraform::yaml) fn round_trip(value: &Value, dialect: Dialect) -> Option<Value> {
    let again = |part| round_trip(part, dialect);
    let result = match value.data() {
        Data::Null(_) => Value::NULL,
        Data::Number(number) => scalar::rounded(number.clone(), dialect).into(),
        Data::Sequence(sequence) => {
            let items = sequence.items.iter().map(again);
            Value::sequence(SequenceKind::Tuple, items.collect::<Option<_>>()?)
        }
        Data::Mapping(mapping) => {
            if dialect == Dialect::Terraform && mapping.entries.contains_key("<<") {
                return None;
            }
            let entries =
                mapping.entries.iter().map(|(key, item)| Some((key.clone(), again(item)?)));
            Value::mapping(MappingKind::Object, entries.collect::<Option<_>>()?)
        }
        Data::Unknown(unknown) if matches!(unknown.ty, Type::Set(_)) => {
            Value::unknown(Type::list(unknown.ty.element()), Formula::Convert(value.clone()))
        }
        _ => value.clone(),
    };
    Some(result.sensitive_if(value.is_sensitive()))
}
