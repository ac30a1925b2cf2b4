//! What a text itself says about whether it holds a secret.

use std::ops::Range;

use base64::prelude::{BASE64_STANDARD, Engine};

use crate::base::secret_names::{Meaning, meaning};

/// How the tokens of well-known services start, each with the least length of the whole.
const TOKEN_STARTS: &[(&str, usize)] = &[
    ("AGE-SECRET-KEY-", 20),
    ("AIza", 39),
    ("AKIA", 20),
    ("ASIA", 20),
    ("GOCSPX-", 20),
    ("SG.", 40),
    ("dckr_pat_", 20),
    ("dop_v1_", 20),
    ("eyJ", 40),
    ("gho_", 16),
    ("ghp_", 16),
    ("ghr_", 16),
    ("ghs_", 16),
    ("ghu_", 16),
    ("github_pat_", 20),
    ("glc_", 30),
    ("gldt-", 20),
    ("glpat-", 16),
    ("glrt-", 20),
    ("glsa_", 30),
    ("hf_", 30),
    ("hvs.", 24),
    ("npm_", 36),
    ("pypi-", 40),
    ("rk_live_", 16),
    ("shpat_", 30),
    ("sk-", 30),
    ("sk_live_", 16),
    ("sk_test_", 16),
    ("tskey-", 20),
    ("whsec_", 20),
    ("xapp-", 20),
    ("xoxb-", 16),
    ("xoxp-", 16),
    ("ya29.", 30),
];

/// What a secret follows directly.
const LEADS: [&str; 5] = [
    "Basic ",
    "Bearer ",
    "discord.com/api/webhooks/",
    "hooks.slack.com/services/",
    "webhook.office.com/",
];

/// Stands for a part of a text that is not known.
pub const HOLE: char = '\u{f0001}';

/// Where a text holds a private key, the password of a URL, or a token of a well-known form.
pub fn credentials_in(text: &str) -> Vec<Range<usize>> {
    // Most texts are a name or a number. Only a token can hide in one word.
    if !text.contains([' ', '/', '@']) {
        return prefixed_tokens(text);
    }
    let mut found = private_blocks(text);
    found.extend(logins(text));
    found.extend(prefixed_tokens(text));
    found.extend(led_tokens(text));
    found
}

/// [`credentials_in`], and the value of each `password=...` or `"token": "..."` in the text.
pub fn secrets_in(text: &str) -> Vec<Range<usize>> {
    let mut found = credentials_in(text);
    found.extend(assignments(text));
    found
}

/// Whether a text holds a secret, as it is or in base64.
pub fn holds_secret(text: &str) -> bool {
    let decoded = BASE64_STANDARD.decode(text.trim()).ok();
    let decoded = decoded.and_then(|bytes| String::from_utf8(bytes).ok());
    !secrets_in(text).is_empty() || decoded.is_some_and(|text| !secrets_in(&text).is_empty())
}

/// `match_indices`, which is slow to start, and nearly every text has none.
fn occurrences<'t>(text: &'t str, part: &str) -> Vec<(usize, &'t str)> {
    if text.contains(part) { text.match_indices(part).collect() } else { Vec::new() }
}

/// PEM blocks, but for those that are made to be handed out.
fn private_blocks(text: &str) -> Vec<Range<usize>> {
    let mut found = Vec::new();
    for (start, opener) in occurrences(text, "-----BEGIN ") {
        let Some((label, rest)) = text[start + opener.len()..].split_once("-----") else {
            continue;
        };
        let is_public = ["CERTIFICATE", "PUBLIC", "CRL", "PARAMETERS", "SIGN"]
            .iter()
            .any(|word| label.contains(word));
        let body = rest.split("-----END").next().unwrap_or(rest);
        if !is_public && !is_inert(body.trim()) {
            found.push(text.len() - rest.len()..text.len() - rest.len() + body.len());
        }
    }
    found
}

fn logins(text: &str) -> Vec<Range<usize>> {
    let ends_word = |c: char| c.is_whitespace() || matches!(c, '"' | '\'');
    let mut found = Vec::new();
    for (at, mark) in occurrences(text, "://") {
        let start = at + mark.len();
        let url = text[start..].split(ends_word).next().unwrap_or_default();
        let Some((login, _)) = url.rsplit_once('@') else { continue };
        let secret = match login.split_once(':') {
            // A path may hold an `@` too, as in `host:5000/image@sha256:...`.
            Some((user, _)) if user.contains('/') => continue,
            Some((_, password)) if is_port_and_path(password) => continue,
            Some((_, password)) if !password.is_empty() => password,
            _ if !login.contains('/') && looks_random(login) => login,
            _ => continue,
        };
        if !is_inert(secret) {
            found.push(start + login.len() - secret.len()..start + login.len());
        }
    }
    // Go's MySQL driver takes `user:password@tcp(host)/name`.
    for (end, _) in occurrences(text, "@tcp(") {
        let login = text[..end].rsplit(ends_word).next().unwrap_or_default();
        if let Some((_, password)) = login.rsplit_once(':')
            && !is_inert(password)
        {
            found.push(end - password.len()..end);
        }
    }
    found
}

fn is_port_and_path(text: &str) -> bool {
    let is_digit = |c: char| c.is_ascii_digit() || c == HOLE;
    text.split_once('/').is_some_and(|(port, _)| port.chars().all(is_digit))
}

fn prefixed_tokens(text: &str) -> Vec<Range<usize>> {
    const SHORTEST: usize = 16;
    let is_in_token = |c: char| c.is_ascii_alphanumeric() || matches!(c, '_' | '-' | '.');
    let mut found = Vec::new();
    if text.len() < SHORTEST {
        return found;
    }
    for word in text.split(|c| !is_in_token(c)).filter(|word| word.len() >= SHORTEST) {
        let has_form = |(start, length): &(&str, usize)| {
            word.len() >= *length
                && word.starts_with(start)
                && !is_name_like(word)
                // Any JSON starts so in base64; a signed token has three parts.
                && (*start != "eyJ" || word.split('.').count() == 3)
        };
        if TOKEN_STARTS.iter().any(has_form) {
            found.push(place_of(word, text));
        }
    }
    found
}

fn led_tokens(text: &str) -> Vec<Range<usize>> {
    let mut found = Vec::new();
    for lead in LEADS {
        for (at, _) in occurrences(text, lead) {
            let word = first_word(&text[at + lead.len()..]);
            let is_token = word.contains(HOLE) && !lead.starts_with("Basic") || looks_random(word);
            if is_token && !is_inert(word) {
                found.push(place_of(word, text));
            }
        }
    }
    found
}

fn assignments(text: &str) -> Vec<Range<usize>> {
    let is_in_name = |c: char| c.is_ascii_alphanumeric() || matches!(c, '_' | '-' | '.');
    let mut found = Vec::new();
    for (at, sign) in text.match_indices(['=', ':']) {
        let before = text[..at].trim_end_matches([' ', '"', '\'']);
        let name = before.rsplit(|c| !is_in_name(c)).next().unwrap_or_default();
        let meaning = meaning(name);
        let rest = text[at + 1..].trim_start_matches(' ');
        // In YAML and JSON these start a block or a collection, whose parts have their own names.
        let is_structure = sign == ":" && rest.starts_with(['|', '>', '[', '{']);
        if meaning == Meaning::Other || is_structure || rest.starts_with(['=', '>']) {
            continue;
        }
        let before_name = before[..before.len() - name.len()].trim_end_matches(' ');
        let starts_line = before_name.is_empty() || before_name.ends_with('\n');
        let value = match rest.strip_prefix(['"', '\'']) {
            Some(quoted) => quoted.split(['"', '\'', '\n']).next().unwrap_or_default(),
            // No string is around it that a quote or a comma could end.
            None if starts_line => rest.split(ends_setting).next().unwrap_or_default(),
            None => first_word(rest),
        };
        let is_secret = meaning == Meaning::Secret || looks_random(value);
        if is_secret && !is_inert(value) {
            found.push(place_of(value, text));
        }
    }
    found
}

fn ends_setting(c: char) -> bool {
    c.is_whitespace() || matches!(c, ';' | '&')
}

fn first_word(text: &str) -> &str {
    let ends = |c: char| ends_setting(c) || matches!(c, '"' | '\'' | ',');
    text.split(ends).next().unwrap_or(text)
}

/// `part` is a slice of `text`.
fn place_of(part: &str, text: &str) -> Range<usize> {
    let start = part.as_ptr().addr() - text.as_ptr().addr();
    start..start + part.len()
}

/// A switch, a path, or text that something else replaces with the secret.
pub fn is_inert(text: &str) -> bool {
    const SWITCHES: [&str; 9] = ["", "true", "false", "yes", "no", "on", "off", "none", "null"];
    const STARTS: [&str; 9] =
        ["${", "$(", "$__", "vault:", "arn:", "ref+", "op://", "ENC[", "os.environ/"];
    let is_in_name = |c: char| c.is_ascii_alphabetic() || matches!(c, '_' | '-' | '.' | ':');
    SWITCHES.iter().any(|switch| text.trim().eq_ignore_ascii_case(switch))
        || STARTS.iter().any(|start| text.starts_with(start))
        || text.starts_with("{{")
        || text.starts_with('<') && text.ends_with('>')
        || text.starts_with('%') && text.len() <= 2
        || text.strip_prefix('$').is_some_and(|name| name.chars().all(is_in_name))
        || text.starts_with('/') && text.split(['/', HOLE]).all(is_name_like)
}

/// Whether a text could be the name of a Secret, of a key in one, or of a region.
pub fn is_name_like(text: &str) -> bool {
    let is_allowed = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || "-._/".contains(c);
    text.chars().all(is_allowed) && !looks_random(text)
}

/// Whether a text has a long run in which letters and digits are mixed, as no word is.
pub fn looks_random(text: &str) -> bool {
    const SHORTEST: usize = 8;
    let runs = text.split(|c: char| !c.is_ascii_alphanumeric());
    runs.filter(|run| run.len() >= SHORTEST).any(|run| {
        let pairs = run.as_bytes().windows(2);
        pairs.filter(|pair| pair[0].is_ascii_digit() != pair[1].is_ascii_digit()).count() > 2
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(text: &str, expected: &[&str]) {
        let found: Vec<_> = secrets_in(text).into_iter().map(|range| &text[range]).collect();
        assert_eq!(found, expected);
    }

    #[test]
    fn the_password_of_a_url() {
        check("postgres://app:p@ss/w@db/app", &["p@ss/w"]);
        check("redis://:abc@cache and amqp://a:b@queue", &["abc", "b"]);
        check("https://a1b2c3d4e5@git.example.com", &["a1b2c3d4e5"]);
        check("app:abc@tcp(db)/app", &["abc"]);
        check("ssh://git@example.com:22/a oci://host:5000/a@sha256:0 https://a/b:c@d", &[]);
        check("postgres://app:$(PASSWORD)@db postgres://app:%s@db", &[]);
    }

    #[test]
    fn keys_and_tokens() {
        check("-----BEGIN EC PRIVATE KEY-----\nAA\n-----END EC PRIVATE KEY-----", &["\nAA\n"]);
        check("-----BEGIN CERTIFICATE-----\nAA\n-----END CERTIFICATE-----", &[]);
        let token = format!("ghp_{}", "A1".repeat(18));
        check(&format!("use {token}!"), &[&token]);
        check("Bearer a1b2c3d4e5, Bearer tokens", &["a1b2c3d4e5"]);
        check("sk-cluster-of-the-second-region-of-europe", &[]);
    }

    #[test]
    fn assignments_in_any_syntax() {
        check("Server=db;Password=abc;Port=1", &["abc"]);
        check(r#"{"token": "abc", "user": "me"}"#, &["abc"]);
        check("[db]\npassword=a\"b,c\ntoken = 'a b'", &["a\"b,c", "a b"]);
        check("--api-key=abc --token-file=/a", &["abc"]);
        check("password:\n  from: a\ntoken: ${TOKEN}\nsecret: web-tls", &[]);
    }

    #[test]
    fn base64_is_no_disguise() {
        assert!(holds_secret(&BASE64_STANDARD.encode("password=abc")));
        assert!(!holds_secret(&BASE64_STANDARD.encode("user=abc")));
    }
}
