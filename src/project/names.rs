//! The names that Kubernetes, Helm and Argo CD accept.

use unicode_normalization::UnicodeNormalization;

/// Helm allows a release 53 characters, and the root Application's name adds five.
pub const LONGEST_NAME: usize = 48;
pub const LONGEST_LABEL: usize = 63;

pub fn is_label(text: &str, longest: usize) -> bool {
    as_label(text, longest).is_some_and(|label| label == text)
}

/// The DNS label nearest to some text.
pub fn as_label(text: &str, longest: usize) -> Option<String> {
    let plain = text.nfd().filter(|c| !unicode_normalization::char::is_combining_mark(*c));
    let mut label = String::new();
    for c in plain {
        if c.is_ascii_alphanumeric() || c == '-' {
            label.push(c.to_ascii_lowercase());
        } else if !label.ends_with('-') {
            label.push('-');
        }
    }
    let label = label.trim_start_matches('-');
    let label = label[..label.len().min(longest)].trim_end_matches('-');
    (!label.is_empty()).then(|| label.to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn makes_a_label() {
        let cases = [
            ("My Café_v2", Some("my-cafe-v2")),
            ("_a--b.", Some("a--b")),
            ("abcdefghi-j", Some("abcdefghi")),
            ("日本", None),
        ];
        for (text, expected) in cases {
            assert_eq!(as_label(text, 10).as_deref(), expected);
        }
    }
}
