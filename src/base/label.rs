//! The names that Kubernetes, Helm and Argo CD accept.

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

/// Helm allows a release 53 characters, and the root Application's name adds five.
pub const LONGEST_NAME: usize = 48;
pub const LONGEST_LABEL: usize = 63;

pub fn is_label(text: &str, longest: usize) -> bool {
    let is_allowed = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '-';
    (1..=longest).contains(&text.len())
        && text.chars().all(is_allowed)
        && text.trim_matches('-') == text
}

/// The words of some text, in lower case and joined by hyphens. It may be empty or too long.
pub fn dns_label(text: &str) -> String {
    let words = text.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join("-").to_ascii_lowercase()
}

/// A valid label to suggest for some text. A letter with an accent keeps its base.
pub fn nearest_label(text: &str, longest: usize) -> Option<String> {
    let without_accents: String = text.nfd().filter(|c| !is_combining_mark(*c)).collect();
    let label = dns_label(&without_accents);
    let label = label[..label.len().min(longest)].trim_end_matches('-');
    (!label.is_empty()).then(|| label.to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn suggests_a_label() {
        let cases = [
            ("My Café_v2", Some("my-cafe-v2")),
            ("_a--b.", Some("a-b")),
            ("abcdefghi-j", Some("abcdefghi")),
            ("日本", None),
        ];
        for (text, expected) in cases {
            assert_eq!(nearest_label(text, 10).as_deref(), expected);
        }
    }

    #[test]
    fn knows_a_label() {
        for text in ["a", "a--b", "0123456789"] {
            assert!(is_label(text, 10), "{text}");
        }
        for text in ["", "-a", "a-", "A", "a.b", "01234567890"] {
            assert!(!is_label(text, 10), "{text}");
        }
    }
}
