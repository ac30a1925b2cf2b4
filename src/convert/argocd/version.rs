//! What differs from one version of Argo CD to the next.

use std::fmt;

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Version {
    pub major: u32,
    pub minor: u32,
}

/// How Argo CD marks an object as an Application's.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Tracking {
    Annotation,
    /// It writes the Application's name over the label [`INSTANCE_LABEL`].
    Label,
}

pub const INSTANCE_LABEL: &str = "app.kubernetes.io/instance";

/// The first version of the chart `argo-cd` that installs each version, newest first.
const BY_CHART: [(Version, Version); 6] = [
    (Version::new(9, 1), Version::new(3, 2)),
    (Version::new(8, 3), Version::new(3, 1)),
    (Version::new(8, 0), Version::new(3, 0)),
    (Version::new(7, 8), Version::new(2, 14)),
    (Version::new(7, 7), Version::new(2, 13)),
    (Version::new(7, 4), Version::new(2, 12)),
];

impl Version {
    pub const OLDEST: Self = Self::new(2, 12);
    /// The output is the same for this and for every later one.
    pub const DEFAULT: Self = Self::new(3, 2);

    pub const fn new(major: u32, minor: u32) -> Self {
        Self { major, minor }
    }

    /// Reads `3.1`, `v3.1.9` and the like.
    pub fn parse(text: &str) -> Option<Self> {
        let mut numbers = text.trim().trim_start_matches('v').split('.');
        Some(Self::new(numbers.next()?.parse().ok()?, numbers.next()?.parse().ok()?))
    }

    /// `None` if that version of the chart `argo-cd` installs one before [`Self::OLDEST`].
    pub fn installed_by(chart: Self) -> Option<Self> {
        BY_CHART.iter().find(|(first, _)| *first <= chart).map(|(_, version)| *version)
    }

    /// Whether a sync that is retried can move on to a newer commit.
    pub fn refreshes_on_retry(self) -> bool {
        self >= Self::new(3, 2)
    }

    pub fn default_tracking(self) -> Tracking {
        if self.major < 3 { Tracking::Label } else { Tracking::Annotation }
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.major, self.minor)
    }
}
