//! Why the API server said no, without the values that it quotes.

use serde_json::Value as Json;

use crate::base::json::{items, text};

pub struct Refusal {
    pub code: u16,
    /// Null if the answer was not a `Status`.
    pub status: Json,
}

impl Refusal {
    pub fn of(code: u16, body: &[u8]) -> Self {
        Self { code, status: serde_json::from_slice(body).unwrap_or_default() }
    }

    /// Whether the server was too busy or ran out of time, which says nothing of the request.
    pub fn is_passing(&self) -> bool {
        let signs = ["timed out", "timeout", "deadline exceeded", "leader changed"];
        let said = format!("{} {}", text(&self.status["reason"]), self.message()).to_lowercase();
        // A webhook's URL has `?timeout=10s` in it, whatever went wrong.
        let said = said.replace("?timeout=", "");
        [408, 429, 504].contains(&self.code)
            || self.code >= 500 && signs.iter().any(|sign| said.contains(sign))
    }

    /// Whether it is the user who is refused, and not the object.
    pub fn is_about_permission(&self) -> bool {
        let message = self.message();
        self.code == 403 && message.contains(" cannot ") && message.contains(" in API group ")
            || self.code == 403 && message.contains("attempting to grant RBAC permissions")
    }

    /// Whether the object itself is at fault, wherever it is put.
    pub fn is_about_form(&self) -> bool {
        [400, 413, 422].contains(&self.code)
    }

    /// The name of the object that it misses.
    pub fn missing(&self) -> Option<&str> {
        let message = self.message();
        match message.split_once("\" not found") {
            Some((before, _)) => before.rsplit('"').next(),
            None => message.split_once(" with name ")?.1.strip_suffix(" was found"),
        }
    }

    /// One line. Of a Secret it names only the fields, since a webhook may quote anything.
    pub fn describe(&self, is_secret: bool) -> String {
        let causes = items(&self.status["details"]["causes"]).iter().map(|cause| {
            let problem = if is_secret {
                text(&cause["reason"]).to_owned()
            } else {
                without_value(text(&cause["message"]))
            };
            format!("{}: {problem}", text(&cause["field"])).trim_start_matches(": ").to_owned()
        });
        let mut said = causes.collect::<Vec<_>>().join("; ");
        if said.is_empty() {
            said = match self.message() {
                "" => format!("status {}", self.code),
                _ if is_secret => format!("status {} {}", self.code, text(&self.status["reason"])),
                message => without_value(message),
            };
        }
        said.split_whitespace().collect::<Vec<_>>().join(" ")
    }

    fn message(&self) -> &str {
        text(&self.status["message"])
    }
}

/// The server quotes the value that it rejects, which can be a whole object, and may add a diff.
fn without_value(message: &str) -> String {
    let message = message.lines().next().unwrap_or_default();
    let Some((before, rest)) = message.split_once(" value: ") else { return message.to_owned() };
    let mut depth = 0;
    let mut is_quoted = false;
    let mut is_escaped = false;
    for (at, character) in rest.char_indices() {
        match character {
            _ if is_escaped => is_escaped = false,
            '\\' => is_escaped = true,
            '"' => is_quoted = !is_quoted,
            _ if is_quoted => {}
            '{' | '[' | '(' => depth += 1,
            '}' | ']' | ')' => depth -= 1,
            ':' if depth == 0 && !before.ends_with("Required") => {
                return format!("{before} value{}", &rest[at..]);
            }
            _ => {}
        }
    }
    if before.ends_with("Required") { message.to_owned() } else { format!("{before} value") }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn check(message: &str, is_secret: bool, expected: &str) {
        let cause = json!({ "field": "f", "reason": "FieldValueInvalid", "message": message });
        let refusal = Refusal { code: 422, status: json!({ "details": { "causes": [cause] } }) };
        assert_eq!(refusal.describe(is_secret), expected);
    }

    #[test]
    fn a_quoted_value_is_left_out() {
        check(r#"Invalid value: "a\": b": too long"#, false, "f: Invalid value: too long");
        check(r#"Invalid value: {"a": ["}"]}: immutable"#, false, "f: Invalid value: immutable");
        check(r#"Duplicate value: "a""#, false, "f: Duplicate value");
        check("Required value: name it", false, "f: Required value: name it");
        check("Forbidden: no\n- old\n+ new", false, "f: Forbidden: no");
    }

    #[test]
    fn of_a_secret_only_fields_are_named() {
        check("hunter2 is weak", true, "f: FieldValueInvalid");
    }

    #[test]
    fn a_time_out_is_no_rejection() {
        let is_passing =
            |code, message| Refusal { code, status: json!({ "message": message }) }.is_passing();
        assert!(is_passing(504, ""));
        assert!(is_passing(500, "etcdserver: request timed out"));
        assert!(is_passing(500, "failed calling webhook: context deadline exceeded"));
        assert!(!is_passing(
            500,
            "failed calling webhook: Post \"https://a/?timeout=10s\": refused"
        ));
        assert!(!is_passing(422, "spec.timeout: Invalid value"));
    }

    #[test]
    fn a_missing_object_is_named() {
        for message in
            [r#"pods "p": account "x" not found"#, "no PriorityClass with name x was found"]
        {
            assert_eq!(
                Refusal { code: 403, status: json!({ "message": message }) }.missing(),
                Some("x")
            );
        }
    }
}
