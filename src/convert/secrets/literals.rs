//! Tells secrets from what only sounds like one.

use crate::base::secret_names::{Meaning, meaning};
use crate::terraform::value::{Data, Formula, Operation, Path, PathStep, Value};

/// Where a value holds a literal that looks like a secret and is not marked as one.
pub fn possible_secrets(value: &Value) -> Vec<Path> {
    let mut found = Vec::new();
    search(value, &mut Path::default(), &mut found);
    found
}

fn search(value: &Value, path: &mut Path, found: &mut Vec<Path>) {
    let mut visit = |step: PathStep, name: Option<&str>, part: &Value| {
        path.0.push(step);
        match part.as_str() {
            Some(text) if !part.is_sensitive() && is_literal_secret(name, text) => {
                found.push(path.clone());
            }
            Some(_) => {}
            None => search(part, path, found),
        }
        path.0.pop();
    };
    match value.data() {
        _ if value.is_sensitive() => {}
        Data::Sequence(sequence) => {
            for (index, item) in sequence.items.iter().enumerate() {
                visit(index.into(), None, item);
            }
        }
        Data::Mapping(mapping) => {
            // As in `env`, where one field names what another holds.
            let pair_name = value.get("name").and_then(Value::as_str);
            for (key, part) in mapping.entries.iter().filter(|(key, _)| !holds_no_secret(key)) {
                let name = if &**key == "value" { pair_name } else { Some(&**key) };
                visit(key.into(), name, part);
            }
        }
        _ => {
            let parts = match value.formula() {
                Some(Formula::Conditional(_, then, otherwise)) => vec![then, otherwise],
                Some(Formula::Call(Operation::Merge | Operation::Concat, parts)) => {
                    parts.iter().collect()
                }
                _ => Vec::new(),
            };
            for part in parts {
                search(part, path, found);
            }
        }
    }
}

/// Schemas, ciphertext, and references to a secret that is stored elsewhere.
fn holds_no_secret(key: &str) -> bool {
    matches!(key, "openAPIV3Schema" | "encryptedData" | "secretKeys" | "existingSecret")
        || key.ends_with("Ref")
}

fn is_literal_secret(name: Option<&str>, text: &str) -> bool {
    if text.contains("PRIVATE KEY-----\n") {
        return true;
    }
    // The key of a label or annotation belongs to some tool, and configures it.
    let Some(name) = name.filter(|name| may_name_a_secret(name) && !name.contains('/')) else {
        return false;
    };
    let names_something = |c: char| c.is_ascii_lowercase() || "-._/".contains(c);
    match meaning(name) {
        Meaning::Secret => !is_placeholder(text),
        Meaning::SecretOrReference => {
            !name.contains(|c: char| c.is_ascii_lowercase())
                && !is_placeholder(text)
                && !text.chars().all(names_something)
        }
        Meaning::Other => false,
    }
}

/// A quick test that spares most names from being split into words.
fn may_name_a_secret(name: &str) -> bool {
    const ENDINGS: [&str; 7] = ["word", "wd", "pass", "phrase", "token", "key", "secret"];
    let name = name.trim_end_matches(|c: char| !c.is_ascii_alphabetic()).as_bytes();
    ENDINGS.iter().any(|ending| {
        name[name.len().saturating_sub(ending.len())..].eq_ignore_ascii_case(ending.as_bytes())
    })
}

/// A switch, or text that something else replaces with the secret.
fn is_placeholder(text: &str) -> bool {
    const SWITCHES: [&str; 9] = ["", "true", "false", "yes", "no", "on", "off", "none", "null"];
    const STARTS: [&str; 9] =
        ["$", "/", "<", "vault:", "arn:", "ref+", "op://", "ENC[", "os.environ/"];
    SWITCHES.iter().any(|switch| text.trim().eq_ignore_ascii_case(switch))
        || STARTS.iter().any(|start| text.starts_with(start))
        || ["{{", "${", "$("].iter().any(|hole| text.contains(hole))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::convert::kubernetes::testing::value;

    fn check(source: &str, expected: &[&str]) {
        let found: Vec<_> = possible_secrets(&value(source)).iter().map(Path::to_string).collect();
        assert_eq!(found, expected, "{source}");
    }

    #[test]
    fn finds_literals() {
        check("{auth: {adminPassword: hunter2, user: me}}", &["auth.adminPassword"]);
        check("{env: [{name: API_TOKEN, value: abc}]}", &["env[0].value"]);
        check("{env: [{name: APP_SECRET, value: Zx81}]}", &["env[0].value"]);
        check(r#"{a: ["-----BEGIN EC PRIVATE KEY-----\nAAAA"]}"#, &["a[0]"]);
    }

    #[test]
    fn passes_over_references_and_placeholders() {
        check("{secretName: a, tlsSecret: tls-2, secretKey: password, tokenPath: /a}", &[]);
        check("{password: '', token: '{{ .token }}', apiKey: $KEY, useToken: a}", &[]);
        check("{env: [{name: TLS_SECRET, value: web-tls}, {name: TOKEN, value: 'true'}]}", &[]);
        check("{encryptedData: {password: AgBy}, secretRef: {password: key}}", &[]);
        check("{annotations: {vault.io/inject-token: a}}", &[]);
    }

    #[test]
    fn passes_over_what_is_marked() {
        let marked = Value::object([("password", Value::from("a").sensitive_if(true))]);
        assert_eq!(possible_secrets(&marked), []);
    }
}
