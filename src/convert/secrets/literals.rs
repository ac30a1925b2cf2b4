//! Secrets that are written in the Terraform, and that nothing marks.

use super::content::{credentials_in, is_inert};
use super::fields::{documents, each_field};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::secret_names::{Meaning, meaning};
use crate::convert::providers::{Context, Payload};
use crate::terraform::value::{Path, Value};

/// Where a value holds a literal that looks like a secret and is not marked as one.
pub fn possible_secrets(value: &Value) -> Vec<Path> {
    let mut found = Vec::new();
    each_field(value, &mut |field| {
        if field.value.as_str().is_some_and(|text| is_literal_secret(field.name, text)) {
            found.push(field.path.clone());
        }
    });
    found
}

pub fn warn_of_literals_in_release(context: &mut Context<'_>, release: &Payload) {
    for path in documents(release).iter().flat_map(possible_secrets) {
        let name = path.to_string();
        let settings = context.arguments.get("set").and_then(Value::as_items).unwrap_or_default();
        let is_named = |setting: &Value| setting.get("name").and_then(Value::as_str) == Some(&name);
        let place = match settings.iter().rposition(is_named) {
            Some(index) => Path::of(&["set"]).join(index),
            None => Path::of(&["values"]),
        };
        let message = format!("`{name}` looks like a secret, and would be written to git");
        let hint = "have the chart read it from a Secret, or give it in `set_sensitive`";
        context.report(&place, Diagnostic::warning(Code::PossibleSecret, message).hint(hint));
    }
}

fn is_literal_secret(name: &str, text: &str) -> bool {
    let names_something = |c: char| c.is_ascii_lowercase() || "-._/".contains(c);
    let says_so = match meaning(name) {
        // The key of a label or annotation belongs to some tool, and configures it.
        _ if name.contains('/') => false,
        Meaning::Secret => true,
        Meaning::SecretOrReference => {
            !name.contains(|c: char| c.is_ascii_lowercase()) && !text.chars().all(names_something)
        }
        Meaning::Other => false,
    };
    says_so && !is_placeholder(text) || !credentials_in(text).is_empty()
}

/// In the Terraform, a literal that only starts like a placeholder mostly is one.
fn is_placeholder(text: &str) -> bool {
    is_inert(text)
        || text.starts_with(['$', '/', '<'])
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
        check("{url: 'postgres://app:abc@db', args: [--token, abc]}", &["url", "args[1]"]);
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
