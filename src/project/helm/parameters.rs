//! Turns an Application's `parameters` into Helm's flags.

use serde_json::Value as Json;

use super::Confidential;
use crate::base::json::text;

#[derive(Debug, PartialEq, Eq)]
pub(super) enum Setting {
    /// A whole flag that holds nothing secret.
    Flag(String),
    /// A string, for Helm to read from a file.
    Text { name: String, value: String },
}

pub(super) fn settings(parameter: &Json, confidential: &Confidential) -> Vec<Setting> {
    let name = text(&parameter["name"]);
    let value = expand(text(&parameter["value"]));
    let is_string = parameter["forceString"] == true;
    let flag = |value: &str| {
        Setting::Flag(format!("--set{}={name}={value}", if is_string { "-string" } else { "" }))
    };
    let is_typed = |value: &str| {
        let is_word = ["true", "false", "null"].iter().any(|word| value.eq_ignore_ascii_case(word));
        !is_string && (is_word || value.parse::<i64>().is_ok())
    };
    let one = |name: String, value: String| {
        if is_typed(&value) && !confidential.is_in(&value) {
            Setting::Flag(format!("--set={name}={value}"))
        } else {
            Setting::Text { name, value }
        }
    };
    match value.strip_prefix('{').and_then(|rest| rest.strip_suffix('}')) {
        None => vec![one(name.to_owned(), unescape(&value).join(","))],
        // The first flag replaces any list that a values file has.
        Some(list) => std::iter::once(flag("{}"))
            .chain((0..).zip(unescape(list)).map(|(at, item)| one(format!("{name}[{at}]"), item)))
            .collect(),
    }
}

/// Argo CD reads `$$` as `$`, and `$NAME` as a variable, which outside it has no value.
fn expand(value: &str) -> String {
    let mut expanded = String::new();
    let mut rest = value;
    while let Some((before, after)) = rest.split_once('$') {
        expanded.push_str(before);
        let past_name = after.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || c == '_');
        rest = match after.strip_prefix('{').and_then(|braced| braced.split_once('}')) {
            Some((_, past)) => past,
            None if past_name.len() < after.len() => past_name,
            None => {
                expanded.push('$');
                after.strip_prefix('$').unwrap_or(after)
            }
        };
    }
    expanded + rest
}

/// The pieces between the commas, with backslashes read as Helm reads them.
fn unescape(value: &str) -> Vec<String> {
    let mut pieces = Vec::new();
    let mut piece = String::new();
    let mut characters = value.chars();
    while let Some(character) = characters.next() {
        match character {
            '\\' => piece.extend(characters.next()),
            ',' => pieces.push(std::mem::take(&mut piece)),
            _ => piece.push(character),
        }
    }
    pieces.push(piece);
    pieces
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn check(value: &str, expected: &[&str]) {
        let mut confidential = Confidential::default();
        confidential.add(&json!("4711"));
        let found = settings(&json!({ "name": "a", "value": value }), &confidential);
        let found = found.into_iter().map(|setting| match setting {
            Setting::Flag(flag) => flag,
            Setting::Text { name, value } => format!("{name} <- {value}"),
        });
        assert_eq!(found.collect::<Vec<_>>(), expected);
    }

    #[test]
    fn only_harmless_typed_values_are_flags() {
        check("1000000", &["--set=a=1000000"]);
        check("4711", &["a <- 4711"]);
        check("word", &["a <- word"]);
    }

    #[test]
    fn escapes_are_read_as_by_argo_cd_and_helm() {
        check(r"$$x $HOME${Y}\\n,\, $", &[r"a <- $x \n,, $"]);
    }

    #[test]
    fn a_list_is_set_item_by_item() {
        check(r"{true,b\,c}", &["--set=a={}", "--set=a[0]=true", "a[1] <- b,c"]);
    }
}
