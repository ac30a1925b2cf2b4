//! Data sources that need nothing but their arguments and local files.

use super::manifest::intake;
use crate::base::diagnostic::{Code, Fault};
use crate::terraform::eval::{Query, functions};
use crate::terraform::value::{Formula, MappingKind, Operation, Type, Value};

/// Attributes of a local file, and the function that gives each.
const DIGESTS: [(&str, &str); 8] = [
    ("content_base64", "filebase64"),
    ("content_base64sha256", "filebase64sha256"),
    ("content_base64sha512", "filebase64sha512"),
    ("content_md5", "filemd5"),
    ("content_sha1", "filesha1"),
    ("content_sha256", "filesha256"),
    ("content_sha512", "filesha512"),
    ("id", "filesha1"),
];

pub fn resolves(kind: &str) -> bool {
    matches!(kind, "template_file" | "local_file" | "local_sensitive_file")
}

/// What a reference to one of the data sources gives.
pub fn data(query: &Query<'_>) -> Result<Value, Fault> {
    match &*query.name.kind {
        "template_file" => template_file(query),
        kind => local_file(query, kind == "local_sensitive_file"),
    }
}

fn template_file(query: &Query<'_>) -> Result<Value, Fault> {
    let template = string_argument(query, "template")?;
    let variables = string_variables(query, "vars")?;
    let (Some(text), Some(_)) = (template.as_str(), variables.as_mapping()) else {
        return Ok(after_apply(query, &Value::tuple([template, variables])));
    };
    let rendered = (query.render)(&query.name.to_string(), text, &variables)?;
    let rendered = rendered.convert(&Type::String)?.sensitive_if(template.is_sensitive());
    Ok(attributes_with(query, [("rendered", rendered)]))
}

fn local_file(query: &Query<'_>, is_secret: bool) -> Result<Value, Fault> {
    let filename = string_argument(query, "filename")?;
    let is_secret = is_secret || filename.is_sensitive();
    let path = match filename.as_str() {
        // Another resource may write the file during the apply.
        Some(path) if query.files.kind(path).is_ok_and(|kind| kind.is_some()) => path,
        _ => return Ok(after_apply(query, &filename).sensitive_if(is_secret)),
    };
    let bytes = match query.files.read(path) {
        Err(fault) if fault.code == Code::WithheldFile => {
            return Ok(after_apply(query, &filename).sensitive_if(true));
        }
        read => read?,
    };
    let mut attributes = vec![("content", String::from_utf8_lossy(&bytes).into_owned().into())];
    for (name, function) in DIGESTS {
        attributes.push((name, functions::call(function, vec![filename.clone()], query.files)?));
    }
    let marked = attributes.into_iter().map(|(name, value)| (name, value.sensitive_if(is_secret)));
    Ok(attributes_with(query, marked))
}

pub(super) fn string_argument(query: &Query<'_>, name: &str) -> Result<Value, Fault> {
    let missing =
        || Fault::new(Code::InvalidConfiguration, format!("the argument `{name}` is required"));
    converted(&intake::optional(query.arguments, name).ok_or_else(missing)?, name, &Type::String)
}

/// The variables of a template, each of which the provider makes a string.
pub(super) fn string_variables(query: &Query<'_>, name: &str) -> Result<Value, Fault> {
    let given = intake::optional(query.arguments, name).unwrap_or(Value::object::<&str>([]));
    let strings = converted(&given.spelled_out().unwrap_or(given), name, &Type::map(Type::String))?;
    let Some(mapping) = strings.as_mapping() else { return Ok(strings) };
    let present = mapping.entries.clone().into_iter().filter(|(_, value)| !value.is_null());
    Ok(Value::object(present).sensitive_if(strings.is_sensitive()))
}

fn converted(value: &Value, name: &str, ty: &Type) -> Result<Value, Fault> {
    value
        .convert(ty)
        .map_err(|fault| Fault::new(fault.code, format!("`{name}`: {}", fault.message)))
}

/// The data source's arguments and these attributes. Any other is known only after apply.
pub(super) fn attributes_with(
    query: &Query<'_>,
    own: impl IntoIterator<Item = (&'static str, Value)>,
) -> Value {
    let mut entries =
        query.arguments.as_mapping().map(|all| all.entries.clone()).unwrap_or_default();
    if let Some(secret) = entries.get_mut("sensitive_vars") {
        *secret = secret.clone().sensitive_if(true);
    }
    entries.extend(own.into_iter().map(|(name, value)| (name.into(), value)));
    Value::mapping(MappingKind::open(query.external.clone()), entries)
}

/// The data source as Terraform will read it, since `cause` is not known here.
///
/// It is `element([data.a.b, cause], 0)`, so that it carries the marks of `cause`, and so that the
/// variables in `cause` get fixed rather than stay as chart values that do nothing.
pub(super) fn after_apply(query: &Query<'_>, cause: &Value) -> Value {
    if !uses_variable(cause) {
        return query.external.clone().sensitive_if(cause.holds_secret());
    }
    let both = Value::tuple([query.external.clone(), cause.clone()]);
    Value::call(Operation::Element, Type::Dynamic, vec![both, 0_i64.into()])
}

fn uses_variable(value: &Value) -> bool {
    match value.formula() {
        _ if value.is_wholly_known() => false,
        Some(Formula::Variable(_)) => true,
        Some(formula) => formula.operands().into_iter().any(uses_variable),
        None => {
            let entries = value.as_mapping().into_iter().flat_map(|all| all.entries.values());
            value.as_items().unwrap_or_default().iter().chain(entries).any(uses_variable)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::convert::providers::manifest::testing::{attribute, check_attribute};

    const FILES: &[(&str, &str)] = &[("a.txt", "abc")];

    #[test]
    fn a_template_sees_strings() {
        let block = r#"data "template_file" "a" {
            template = "$${n == \"1\"} $${b}"
            vars = { n = 1, b = true }
        }"#;
        check_attribute(block, &[], "rendered", r#""true true""#);
    }

    #[test]
    fn a_file_and_its_hash() {
        let block = r#"data "local_file" "a" { filename = "a.txt" }"#;
        check_attribute(block, FILES, "content", r#""abc""#);
        check_attribute(block, FILES, "id", r#""a9993e364706816aba3e25717850c26c9cd0d89d""#);
    }

    #[test]
    fn a_missing_file_is_known_after_apply() {
        let block = r#"data "local_file" "a" { filename = "b.txt" }"#;
        assert!(!attribute(block, FILES, "content").is_wholly_known());
    }

    #[test]
    fn a_sensitive_file_is_marked() {
        for name in ["a.txt", "b.txt"] {
            let block = format!(r#"data "local_sensitive_file" "a" {{ filename = "{name}" }}"#);
            assert!(attribute(&block, FILES, "content").holds_secret());
        }
    }

    #[test]
    fn a_variable_that_hides_the_result_stays_in_its_formula() {
        let block = r#"data "local_file" "a" { filename = var.text }"#;
        assert!(uses_variable(&attribute(block, FILES, "content")));
    }
}
