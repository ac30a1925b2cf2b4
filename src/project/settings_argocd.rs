//! Checks the settings that describe Argo CD and its Applications.

use std::sync::LazyLock;

use regex::Regex;

use super::settings::{Invalid, checked_label};
use crate::base::label::LONGEST_LABEL;
use crate::base::pattern::pattern;
use crate::base::sorted::SortedMap;
use crate::convert::argocd::{Version, annotation};
use crate::convert::plan::ApplicationSettings;

const KEY: &str = "applications";
/// The order of the Applications rests on these.
const GENERATED_ANNOTATIONS: [&str; 2] = [annotation::SYNC_WAVE, annotation::GATE];

static METADATA_KEY: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"^([a-z0-9]([a-z0-9.-]*[a-z0-9])?/)?[A-Za-z0-9]([A-Za-z0-9_.-]{0,61}[A-Za-z0-9])?$")
});
static LABEL_VALUE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^([A-Za-z0-9]([A-Za-z0-9_.-]{0,61}[A-Za-z0-9])?)?$"));
static SYNC_OPTION: LazyLock<Regex> = LazyLock::new(|| pattern(r"^[A-Z][A-Za-z]*=[a-z]+$"));

pub(super) fn version(given: Option<&str>) -> Result<Version, Invalid> {
    let Some(given) = given else { return Ok(Version::DEFAULT) };
    let message = match Version::parse(given) {
        Some(version) if version >= Version::OLDEST => return Ok(version),
        Some(version) => {
            format!("the output needs Argo CD {} or later, not {version}", Version::OLDEST)
        }
        None => format!("`{given}` is no version of Argo CD, such as `{}`", Version::DEFAULT),
    };
    Err(Invalid { key: "argocd_version", message })
}

pub(super) fn applications(
    tables: &SortedMap<String, ApplicationSettings>,
) -> Result<SortedMap<String, ApplicationSettings>, Invalid> {
    for (name, table) in tables {
        check(table).map_err(|problem| Invalid {
            key: KEY,
            message: format!("in the table of `{name}`, {problem}"),
        })?;
    }
    Ok(tables.clone())
}

fn check(table: &ApplicationSettings) -> Result<(), String> {
    if let Some(name) = &table.name {
        checked_label("name", name, LONGEST_LABEL).map_err(|invalid| invalid.message)?;
    }
    for part in table.project.iter().flat_map(|project| project.split('.')) {
        checked_label("project", part, LONGEST_LABEL).map_err(|invalid| invalid.message)?;
    }
    if let Some(option) = table.sync_options.iter().find(|it| !SYNC_OPTION.is_match(it)) {
        return Err(format!("`{option}` is no sync option, such as `ServerSideApply=true`"));
    }
    for key in table.annotations.keys().chain(table.labels.keys()) {
        if !METADATA_KEY.is_match(key) {
            return Err(format!("`{key}` cannot be the key of a label or an annotation"));
        }
        if GENERATED_ANNOTATIONS.contains(&key.as_str()) {
            return Err(format!("`{key}` is generated; change the order with `depends_on`"));
        }
    }
    match table.labels.iter().find(|(_, value)| !LABEL_VALUE.is_match(value)) {
        Some((key, _)) => {
            Err(format!("the label `{key}` may hold at most 63 letters, digits and inner `-_.`"))
        }
        None => Ok(()),
    }
}
