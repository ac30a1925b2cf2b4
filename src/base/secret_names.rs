//! What a name says about whether its value is a secret.

/// Whether a variable or field of this name is likely to hold a secret.
pub fn looks_secret(name: &str) -> bool {
    meaning(name) != Meaning::Other
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Meaning {
    Secret,
    /// In a manifest, `tlsSecret` or `secretKey` more often names a Secret or one of its keys.
    SecretOrReference,
    Other,
}

/// A name is about its last words: `tokenPath` is a path.
pub fn meaning(name: &str) -> Meaning {
    let words = words(name);
    let words: Vec<&str> = words.iter().map(String::as_str).collect();
    match words[..] {
        ["existing" | "use" | "create" | "enable" | "automount" | "generate", _, ..] => {
            Meaning::Other
        }
        [.., "password" | "passwords" | "passwd" | "passphrase" | "token" | "apikey"]
        | ["db" | "smtp" | "admin" | "root" | "user", "pass" | "pwd"]
        | [.., "api" | "private" | "encryption" | "signing" | "license" | "master", "key"]
        | [.., "secret", "access", "key"]
        | [.., "client" | "jwt" | "cookie" | "session" | "shared" | "signing", "secret"] => {
            Meaning::Secret
        }
        [.., "secret" | "secrets" | "credentials" | "pat"]
        | [.., "secret" | "access" | "auth", "key"]
        | [.., "private", "key", "pem"]
        | [.., "connection", "string"] => Meaning::SecretOrReference,
        _ => Meaning::Other,
    }
}

/// Programs whose output is a secret, whatever their arguments are.
const SECRET_TOOLS: &[&str] =
    &["--terragrunt-quiet", "age", "bw", "doppler", "gopass", "gpg", "op", "pass", "sops", "vault"];

/// Whether a word of a command line says that the command prints a secret.
pub fn reads_secrets(word: &str) -> bool {
    SECRET_TOOLS.contains(&word) || looks_secret(word)
}

/// A whole document is often its own key, and an address must not show a Secret's.
pub fn is_secret_document(key: &str) -> bool {
    let is_filler = |c: char| c.is_whitespace() || matches!(c, '"' | '\'' | ':');
    key.contains(':')
        && key.split("kind").skip(1).any(|rest| {
            rest.trim_start_matches(is_filler)
                .strip_prefix("Secret")
                .is_some_and(|end| !end.starts_with(char::is_alphabetic))
        })
}

/// `dbAPIKey` and `DB_API_KEY` as `db`, `api`, `key`.
fn words(name: &str) -> Vec<String> {
    let letters = name.as_bytes();
    let mut spaced = String::with_capacity(name.len() + 4);
    for (at, letter) in letters.iter().enumerate() {
        let after_lower = at > 0 && letters[at - 1].is_ascii_lowercase();
        let before_lower = letters.get(at + 1).is_some_and(u8::is_ascii_lowercase);
        if letter.is_ascii_uppercase() && (after_lower || before_lower) {
            spaced.push(' ');
        }
        spaced.push(if letter.is_ascii_alphabetic() { char::from(*letter) } else { ' ' });
    }
    spaced.split_whitespace().map(str::to_ascii_lowercase).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_judged_by_its_last_words() {
        for name in ["password", "db_password", "githubToken", "AWS_SECRET_ACCESS_KEY", "APIKey"] {
            assert!(looks_secret(name), "{name}");
        }
        for name in ["secretName", "tokenPath", "password_length", "existingSecret", "key", ""] {
            assert!(!looks_secret(name), "{name}");
        }
    }
}
