//! Text as one word of a command that the user can paste into a POSIX shell.

/// In quotes only if it needs them.
pub fn word(text: &str) -> String {
    let is_plain = |c: char| c.is_alphanumeric() || "-_./:".contains(c);
    if !text.is_empty() && text.chars().all(is_plain) { text.to_owned() } else { quoted(text) }
}

/// Always in quotes.
pub fn quoted(text: &str) -> String {
    format!("'{}'", text.replace('\'', r"'\''"))
}

#[cfg(test)]
mod tests {
    use super::word;

    #[test]
    fn quotes_what_a_shell_would_read() {
        let cases = [
            ("infra/eu-1.prod", "infra/eu-1.prod"),
            ("", "''"),
            ("my infra", "'my infra'"),
            ("$HOME", "'$HOME'"),
            ("it's", r"'it'\''s'"),
        ];
        for (text, expected) in cases {
            assert_eq!(word(text), expected);
        }
    }
}
