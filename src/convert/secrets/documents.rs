//! Secrets inside whole documents and source text.

use super::content::holds_secret;
use super::possible_secrets;
use crate::base::secret_names::looks_secret;
use crate::convert::kubernetes::SECRET_FIELDS;
use crate::terraform::value::{Value, json};
use crate::terraform::yaml;

/// Whether a value, or a document in one of its strings, holds a Secret's data or what looks secret.
pub fn hides_secret(value: &Value) -> bool {
    let has_data = |field: &&str| value.get(field).is_some_and(|data| !data.parts().is_empty());
    let is_secret = value.get("kind").and_then(Value::as_str) == Some("Secret");
    let Some(text) = value.as_str() else {
        return is_secret && SECRET_FIELDS.iter().any(has_data)
            || value.as_mapping().is_some() && !possible_secrets(value).is_empty()
            || value.get("openAPIV3Schema").is_none()
                && value.parts().into_iter().any(hides_secret);
    };
    if !text.trim().contains('\n') && holds_secret(text) {
        return true;
    }
    if text.contains("PRIVATE KEY-----") || !text.contains(':') {
        return text.contains("PRIVATE KEY-----");
    }
    let read =
        |text: &Value| json::decode(text.as_str()?).or_else(|_| yaml::terraform::decode(text)).ok();
    let documents = yaml::split_documents(value).unwrap_or_else(|| vec![value.clone()]);
    documents.iter().any(|text| match read(text) {
        Some(document) => document.as_str().is_none() && hides_secret(&document),
        None => text.as_str().is_some_and(|text| text.contains("kind: Secret")),
    })
}

/// Many charts take whole manifests, under a key such as `extraObjects`.
pub fn spells_out_a_secret(value: &Value) -> bool {
    let is_literal =
        |item: &Value| item.as_str().is_some_and(|text| !text.is_empty() && !text.contains("{{"));
    let has_data = |field: &&str| {
        value.get(field).is_some_and(|data| data.parts().into_iter().any(is_literal))
    };
    (value.get("kind").and_then(Value::as_str) == Some("Secret")
        && SECRET_FIELDS.iter().any(has_data))
        || value.parts().into_iter().any(spells_out_a_secret)
}

/// Whether source text may have a secret among its literals.
pub fn speaks_of_secrets(text: &str) -> bool {
    let has_login =
        |after: &str| after.split(['/', ' ', '\n']).next().is_some_and(|it| it.contains('@'));
    let mut words = text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_' && c != '-');
    ["sensitive", "kubernetes_secret", "PRIVATE KEY"].iter().any(|sign| text.contains(sign))
        || text.split("://").skip(1).any(has_login)
        || words.any(|word| word.len() > 2 && looks_secret(word))
}
