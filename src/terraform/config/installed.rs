//! The remote modules that `terraform init` or `terraform get` has installed.

use serde::Deserialize;

use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::files::{EntryKind, Files, path, read_text};
use crate::base::sorted::SortedMap;

const MANIFEST: &str = ".terraform/modules/modules.json";

/// By the names of the calls that lead to each, joined with dots.
#[derive(Default)]
pub(super) struct Installed(SortedMap<String, Record>);

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Manifest {
    modules: Vec<Record>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Record {
    key: String,
    source: String,
    version: Option<String>,
    dir: String,
}

pub(super) enum Installation {
    At(String),
    /// Installed from another source or at another version than the call asks for now.
    Stale,
    Absent,
}

impl Installed {
    pub fn read(files: &dyn Files) -> Result<Self, Diagnostic> {
        if !matches!(files.kind(MANIFEST), Ok(Some(EntryKind::File))) {
            return Ok(Self::default());
        }
        let text = read_text(files, MANIFEST).ok();
        let manifest = text.and_then(|text| serde_json::from_str::<Manifest>(&text).ok());
        let manifest = manifest.ok_or_else(|| {
            Diagnostic::warning(Code::MissingModule, format!("`{MANIFEST}` is damaged"))
                .hint("delete `.terraform/modules` and run `terraform get`")
        })?;
        Ok(Self(manifest.modules.into_iter().map(|record| (record.key.clone(), record)).collect()))
    }

    /// `source` and `version` are `None` where they are not written out.
    pub fn find(&self, key: &str, source: Option<&str>, version: Option<&str>) -> Installation {
        let Some(record) = self.0.get(key) else { return Installation::Absent };
        let allowed = |(wanted, installed): (&str, &String)| allows(wanted, installed);
        if source.is_none_or(|source| same_source(source, &record.source))
            && version.zip(record.version.as_ref()).is_none_or(allowed)
        {
            Installation::At(path::normalize(&record.dir.replace('\\', "/")))
        } else {
            Installation::Stale
        }
    }
}

/// Terraform records a source in a longer form, with a scheme, a host or `.git` added. So the
/// record matches if it has every word of what was written, and the same `ref`.
fn same_source(written: &str, recorded: &str) -> bool {
    fn words(source: &str) -> impl Iterator<Item = &str> {
        source.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty())
    }
    fn revision(source: &str) -> Option<String> {
        let revision = source.split(['?', '&']).find_map(|part| part.strip_prefix("ref="))?;
        Some(revision.split("//").next()?.to_owned())
    }
    let plain = |source: &str| source.replace("%2F", "/").replace("%2B", "+");
    let written = plain(written);
    let recorded = plain(recorded);
    revision(&written) == revision(&recorded)
        && words(&written)
            .all(|word| words(&recorded).any(|other| other.eq_ignore_ascii_case(word)))
}

/// Whether a version meets a constraint such as `>= 1.2, ~> 1.4`. Pre-release tags are not compared.
pub fn allows(constraint: &str, version: &str) -> bool {
    fn numbers(version: &str) -> Option<Vec<u64>> {
        let release = version.trim().trim_start_matches('v').split(['-', '+']).next()?;
        release.split('.').map(|part| part.parse().ok()).collect()
    }
    let padded = |parts: &[u64]| [0, 1, 2].map(|at| parts.get(at).copied().unwrap_or(0));
    constraint.split(',').all(|clause| {
        let bound = clause.trim_start_matches(['=', '!', '<', '>', '~', ' ']);
        let (Some(have), Some(want)) = (numbers(version), numbers(bound)) else { return true };
        let order = padded(&have).cmp(&padded(&want));
        match clause[..clause.len() - bound.len()].trim() {
            "!=" => order.is_ne(),
            "<" => order.is_lt(),
            "<=" => order.is_le(),
            ">" => order.is_gt(),
            ">=" => order.is_ge(),
            "~>" => order.is_ge() && have.starts_with(&want[..want.len() - 1]),
            _ => order.is_eq(),
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn knows_a_source_in_its_recorded_form() {
        let cases = [
            ("acme/app/k8s", "registry.terraform.io/acme/app/k8s", true),
            ("github.com/a/b//c?ref=v1", "git::https://github.com/a/b.git//c?ref=v1", true),
            ("git@host:a/b.git?ref=x/y", "git::ssh://git@host/a/b.git?ref=x%2Fy", true),
            ("github.com/a/b?ref=1.2", "git::https://github.com/a/b.git?ref=2.1", false),
            ("acme/web/k8s", "registry.terraform.io/acme/app/k8s", false),
        ];
        for (written, recorded, same) in cases {
            assert_eq!(same_source(written, recorded), same, "{written}");
        }
    }

    #[test]
    fn checks_version_constraints() {
        for constraint in ["1.4.2", "= v1.4.2", "~> 1.2", "~> 1.4.0", ">= 1, < 2", "!= 1.4"] {
            assert!(allows(constraint, "1.4.2"), "{constraint}");
        }
        for constraint in ["1.4", "~> 1.2.0", "~> 1.5", ">= 1, < 1.4.2", "> 1.10"] {
            assert!(!allows(constraint, "1.4.2"), "{constraint}");
        }
    }
}
