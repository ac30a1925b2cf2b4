//! What `convert --inspect` learnt, as the output folder keeps it for later runs.

use serde::{Deserialize, Serialize};

use super::Facts;
use crate::base::diagnostic::{Code, Fault};
use crate::base::files::{Files, decode};
use crate::base::sorted::Arrange;

const FORMAT_VERSION: u32 = 1;

/// Where a conversion finds what is known of the charts.
#[derive(Debug, Clone)]
pub enum Inspected {
    Nothing,
    /// In this file, if it exists.
    Saved(String),
    /// This run has looked into them.
    Fresh(Inspections),
}

impl Inspected {
    pub fn read(&self, files: &dyn Files) -> Result<Inspections, Fault> {
        let path = match self {
            Self::Nothing => return Ok(Inspections::default()),
            Self::Fresh(inspections) => return Ok(inspections.clone()),
            Self::Saved(path) => path,
        };
        // The output folder may lie where only a named file can be read, and not looked for.
        let Ok(bytes) = files.read_named(path) else { return Ok(Inspections::default()) };
        Inspections::parse(decode(path, &bytes)?).map_err(|problem| {
            let message = format!("cannot read `{path}`: {problem}; restore it, or delete it and convert with --inspect");
            Fault::new(Code::File, message)
        })
    }
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Inspections(Vec<Inspection>);

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Inspection {
    pub chart: String,
    /// Of a local chart, a digest of its files.
    pub version: String,
    pub release: ReleaseKey,
    /// The resource instance that it was made for.
    pub address: String,
    pub facts: Facts,
}

/// What a chart holds depends on its values, so each release is looked into by itself.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct ReleaseKey {
    pub name: String,
    pub namespace: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cluster: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub environment: Option<String>,
}

#[derive(Serialize, Deserialize)]
struct File {
    format_version: u32,
    charts: Vec<Inspection>,
}

impl Inspections {
    fn parse(text: &str) -> Result<Self, String> {
        let json: serde_json::Value = serde_json::from_str(text.trim_start_matches('\u{feff}'))
            .map_err(|error| error.to_string())?;
        if let Some(version) =
            json["format_version"].as_u64().filter(|it| *it != u64::from(FORMAT_VERSION))
        {
            return Err(format!("its format is version {version}, of another tf2argo"));
        }
        let file: File = serde_json::from_value(json).map_err(|error| error.to_string())?;
        Ok(file.charts.into_iter().collect())
    }

    /// `None` if there is nothing to keep.
    pub fn to_text(&self) -> Option<String> {
        if self.0.is_empty() {
            return None;
        }
        let file = File { format_version: FORMAT_VERSION, charts: self.0.clone() };
        Some(format!("{:#}\n", serde_json::json!(file)))
    }

    /// At whatever version it was inspected.
    pub fn find(&self, chart: &str, release: &ReleaseKey) -> Option<&Inspection> {
        self.iter().find(|saved| saved.chart == chart && saved.release == *release)
    }

    pub fn iter(&self) -> impl Iterator<Item = &Inspection> {
        self.0.iter()
    }
}

/// Of two for one release, the first counts.
impl FromIterator<Inspection> for Inspections {
    fn from_iter<All: IntoIterator<Item = Inspection>>(all: All) -> Self {
        let mut all: Vec<_> = all.into_iter().collect();
        all.arrange_by(|a, b| (&a.chart, &a.release).cmp(&(&b.chart, &b.release)));
        all.dedup_by(|a, b| a.chart == b.chart && a.release == b.release);
        Self(all)
    }
}
