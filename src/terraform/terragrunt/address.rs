//! The text of a `source`, taken apart as Terragrunt does.

use crate::base::files::path;
use crate::base::sorted::SortedMap;

/// Hosts whose repositories may be named with no scheme.
const SHORT_HOSTS: [&str; 3] = ["github.com/", "gitlab.com/", "bitbucket.org/"];

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct Address {
    /// What is downloaded: all before `//`.
    pub package: String,
    /// The module's folder in it.
    pub folder: String,
    pub query: SortedMap<String, String>,
}

impl Address {
    pub fn parse(source: &str) -> Self {
        let (place, query) = source.split_once('?').unwrap_or((source, ""));
        let after_scheme = place.find("://").map_or(0, |at| at + "://".len());
        let (package, folder) = match place[after_scheme..].find("//") {
            Some(at) => (&place[..after_scheme + at], &place[after_scheme + at..]),
            None => (place, ""),
        };
        let pairs = form_urlencoded::parse(query.as_bytes()).into_owned();
        Self {
            package: package.to_owned(),
            folder: path::normalize(folder.trim_start_matches('/')),
            query: pairs.collect(),
        }
    }

    /// With another package if the map names this one. Its `ref` goes, as in Terragrunt.
    pub fn mapped(&self, map: &SortedMap<String, String>) -> Option<Self> {
        let target = Self::parse(map.get(&self.package)?);
        let mut folder = self.folder.as_str();
        if folder == "." {
            folder = path::file_name(&self.package).trim_end_matches(".git");
        }
        Some(Self { folder: path::join(&target.folder, folder), ..target })
    }

    /// The package as a path, unless it is a URL.
    pub fn local(&self) -> Option<&str> {
        let package = self.package.trim_start_matches("file::").trim_start_matches("file://");
        let is_url = package.contains("::")
            || package.contains("://")
            || self.short_host().is_some()
            || scp_parts(package).is_some();
        (!is_url).then_some(package)
    }

    pub fn reference(&self) -> Option<&str> {
        self.query.get("ref").map(String::as_str)
    }

    pub fn names_repository(&self, url: &str) -> bool {
        repository_name(&self.package) == repository_name(url)
    }

    fn short_host(&self) -> Option<&str> {
        let bare = self.package.trim_start_matches("git::").trim_start_matches("https://");
        let is_forced_url = self.package.starts_with("git::https://");
        (!is_forced_url && SHORT_HOSTS.iter().any(|host| bare.starts_with(host))).then_some(bare)
    }

    /// The URL by which Terragrunt's cache knows a remote package, and the module's folder in it.
    pub fn canonical(&self) -> (String, String) {
        if let Some(bare) = self.short_host() {
            let parts: Vec<&str> = bare.split('/').collect();
            let (repository, inner) = parts.split_at(parts.len().min(3));
            let repository = repository.join("/");
            let url = format!("git::https://{}.git", repository.trim_end_matches(".git"));
            return (url, path::join(&inner.join("/"), &self.folder));
        }
        let url = match scp_parts(self.package.trim_start_matches("git::")) {
            Some((login, repository)) => {
                format!("git::ssh://{login}/{}", repository.trim_start_matches('/'))
            }
            None => self.package.clone(),
        };
        (url, self.folder.clone())
    }

    /// The query as Go writes it, by which the cache knows its version.
    pub fn encoded_query(&self) -> String {
        let pairs = self.query.iter().map(|(key, value)| [escaped(key), escaped(value)].join("="));
        pairs.collect::<Vec<_>>().join("&")
    }
}

/// Go's escaping differs from the web's in `~` and `*`.
fn escaped(text: &str) -> String {
    let escaped: String = form_urlencoded::byte_serialize(text.as_bytes()).collect();
    escaped.replace("%7E", "~").replace('*', "%2A")
}

/// Of `user@host:path`.
fn scp_parts(text: &str) -> Option<(&str, &str)> {
    let (login, repository) = text.split_once(':')?;
    (login.contains('@') && !login.contains('/')).then_some((login, repository))
}

/// What the ways to write a repository's address have in common: its host and its path.
fn repository_name(url: &str) -> String {
    let url = url.trim_start_matches("git::");
    let (authority, place) = match (url.split_once("://"), scp_parts(url)) {
        (None, Some(parts)) => parts,
        (scheme, _) => {
            let rest = scheme.map_or(url, |(_, rest)| rest);
            rest.split_once('/').unwrap_or((rest, ""))
        }
    };
    let host = authority.rsplit('@').next().unwrap_or(authority);
    let host = host.split(':').next().unwrap_or(host);
    format!("{host}/{}", place.trim_matches('/').trim_end_matches(".git")).to_lowercase()
}

/// Whether a `source` is a path, and not a URL.
pub fn is_local(source: &str) -> bool {
    Address::parse(source).local().is_some()
}
