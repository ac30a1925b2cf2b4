//! Credentials in URLs.

/// A repository's URL without any token or password. SSH needs its user's name, so that stays.
pub fn without_credentials(url: &str) -> String {
    let Some((scheme, rest)) = url.split_once("://") else { return url.to_owned() };
    if scheme == "file" {
        return url.to_owned();
    }
    let (login, rest) = rest.rsplit_once('@').map_or((None, rest), |(a, b)| (Some(a), b));
    let rest = rest.split('?').next().unwrap_or(rest);
    match login.and_then(|login| login.split(':').next()) {
        Some(user) if scheme.contains("ssh") => format!("{scheme}://{user}@{rest}"),
        _ => format!("{scheme}://{rest}"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn credentials_are_dropped() {
        let cases = [
            ("https://me:p@ss/w@example.com/a.git", "https://example.com/a.git"),
            ("https://token@example.com/a.git?token=b", "https://example.com/a.git"),
            ("ssh://git:pass@example.com:22/a.git", "ssh://git@example.com:22/a.git"),
            ("git@example.com:a/b.git", "git@example.com:a/b.git"),
            ("file:///a@b", "file:///a@b"),
        ];
        for (url, expected) in cases {
            assert_eq!(without_credentials(url), expected);
        }
    }
}
