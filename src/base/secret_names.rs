//! What a name says about whether its value is a secret.

use std::sync::LazyLock;

use aho_corasick::AhoCorasick;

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

/// Last words that only say which one it is, or how it is written. They are sorted.
#[rustfmt::skip]
const QUALIFIERS: &[&str] = &[
    "admin", "b", "base", "current", "default", "dev", "development", "enc", "encoded", "hash",
    "hex", "json", "live", "main", "new", "nonprod", "old", "override", "pem", "plain", "plaintext",
    "prd", "preprod", "previous", "primary", "prod", "production", "qa", "raw", "readonly", "ro",
    "rw", "sandbox", "secondary", "stage", "staging", "stg", "test", "uat", "v", "value",
];

/// Last words that make a name one of something about a password or a token.
#[rustfmt::skip]
const TOPICS: &[&str] = &[
    "age", "algorithm", "annotations", "arn", "attribute", "audience", "auth", "authentication",
    "chars", "command", "count", "days", "dir", "duration", "enable", "enabled", "encoder",
    "encryption", "endpoint", "env", "expiration", "expiry", "field", "file", "format", "header",
    "id", "ids", "issuer", "key", "keys", "labels", "len", "length", "lifetime", "limit",
    "location", "login", "method", "mode", "mount", "name", "names", "namespace", "parameter",
    "path", "policy", "prefix", "property", "provider", "ref", "regex", "required", "reset",
    "revision", "role", "rotation", "scope", "seconds", "secret", "size", "source", "special",
    "strategy", "suffix", "timeout", "ttl", "type", "uri", "url", "user", "username", "var",
    "version", "volume",
];

/// Every name that [`meaning_of_words`] takes for a secret's holds one of these.
const STEMS: [&str; 9] = ["cred", "dsn", "key", "pass", "pat", "pw", "secret", "string", "token"];

/// A name is about its last words: `tokenPath` is a path.
pub fn meaning(name: &str) -> Meaning {
    static HAS_STEM: LazyLock<Option<AhoCorasick>> =
        LazyLock::new(|| AhoCorasick::builder().ascii_case_insensitive(true).build(STEMS).ok());
    // It is asked of every field, and most can be told at a glance.
    if HAS_STEM.as_ref().is_some_and(|stems| !stems.is_match(name)) {
        return Meaning::Other;
    }
    meaning_of_words(name)
}

fn meaning_of_words(name: &str) -> Meaning {
    let spaced = spaced(name);
    let mut words: Vec<&str> = spaced.split_ascii_whitespace().collect();
    if let ["existing" | "use" | "create" | "enable" | "automount" | "generate", _, ..] = words[..]
    {
        return Meaning::Other;
    }
    while words.pop_if(|word| is_qualifier(word)).is_some() {}
    match words[..] {
        [.., "proxy" | "fastcgi" | "uwsgi" | "grpc" | "first" | "second" | "by", "pass"]
        | ["pwd"] => Meaning::Other,
        [.., last] if is_password(last) => Meaning::Secret,
        [.., "pass" | "pwd" | "pw"]
        | [
            ..,
            "api" | "app" | "application" | "private" | "encryption" | "signing" | "license"
            | "master",
            "key",
        ]
        | [.., "secret", "access", "key"]
        | [.., "client" | "jwt" | "cookie" | "session" | "shared" | "signing", "secret"] => {
            Meaning::Secret
        }
        [.., "secret" | "secrets" | "credentials" | "creds" | "pat" | "dsn" | "tokens"]
        | [.., "secret" | "access" | "auth" | "account" | "tls" | "ssl" | "deploy", "key"]
        | [.., "api", "keys"]
        | [.., "connection", "string"] => Meaning::SecretOrReference,
        [.., last] if words.iter().any(|word| is_password(word)) && !is_topic(last) => {
            Meaning::SecretOrReference
        }
        _ => Meaning::Other,
    }
}

fn is_qualifier(word: &str) -> bool {
    QUALIFIERS.binary_search_by(|known| known.bytes().cmp(word.bytes())).is_ok()
}

fn is_topic(word: &str) -> bool {
    TOPICS.contains(&word) || word.strip_suffix('s').is_some_and(|one| TOPICS.contains(&one))
}

/// Also as the end of a longer word, as in `PGPASSWORD`.
fn is_password(word: &str) -> bool {
    let endings = ["password", "passwords", "passwd", "passphrase", "token", "apikey", "dbpass"];
    endings.iter().any(|ending| word.ends_with(ending))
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

/// `dbAPIKey` and `DB_API_KEY` as `db api key`.
fn spaced(name: &str) -> String {
    let letters = name.as_bytes();
    let mut spaced = String::with_capacity(name.len() + 4);
    for (at, letter) in letters.iter().enumerate() {
        let after_lower = at > 0 && letters[at - 1].is_ascii_lowercase();
        let before_lower = letters.get(at + 1).is_some_and(u8::is_ascii_lowercase);
        if letter.is_ascii_uppercase() && (after_lower || before_lower) {
            spaced.push(' ');
        }
        let lower = letter.to_ascii_lowercase();
        spaced.push(if lower.is_ascii_alphabetic() { char::from(lower) } else { ' ' });
    }
    spaced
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

    #[test]
    fn the_stems_cover_every_word_of_the_rules() {
        let rules = include_str!("secret_names.rs").split("#[cfg(test)]").next().unwrap();
        let words: Vec<&str> = rules
            .split(|c: char| !c.is_ascii_lowercase())
            .filter(|word| word.len() > 1)
            .collect::<std::collections::BTreeSet<_>>()
            .into_iter()
            .collect();
        for word in words {
            for name in [word.to_owned(), format!("connection_{word}"), format!("api_{word}")] {
                assert_eq!(meaning(&name), meaning_of_words(&name), "{name}");
            }
        }
    }

    #[test]
    fn every_qualifier_is_found() {
        for word in QUALIFIERS {
            assert!(is_qualifier(word), "{word}");
        }
    }

    #[test]
    fn words_that_only_say_which_one_do_not_count() {
        let names = "grafana_pass db_password_prod datadog_app_key PGPASSWORD api_key_b64 \
                     password_for_grafana client_secret_staging private_key_pem token_eu_west_1";
        for name in names.split(' ') {
            assert!(looks_secret(name), "{name}");
        }
        for name in "proxy_pass token_scopes passwordKey secret_name_prod topologyKey".split(' ') {
            assert!(!looks_secret(name), "{name}");
        }
    }
}
