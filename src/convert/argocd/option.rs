//! The options of a sync, which an Application or a single object can set.

use std::fmt;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum SyncOption {
    CreateNamespace,
    RespectIgnoreDifferences,
    SkipDryRunOnMissingResource,
    ServerSideApply,
    Replace,
    Force,
    NoPrune,
    NoDelete,
}

impl SyncOption {
    /// As Argo CD reads it.
    pub const fn as_str(self) -> &'static str {
        match self {
            Self::CreateNamespace => "CreateNamespace=true",
            Self::RespectIgnoreDifferences => "RespectIgnoreDifferences=true",
            Self::SkipDryRunOnMissingResource => "SkipDryRunOnMissingResource=true",
            Self::ServerSideApply => "ServerSideApply=true",
            Self::Replace => "Replace=true",
            Self::Force => "Force=true",
            Self::NoPrune => "Prune=false",
            Self::NoDelete => "Delete=false",
        }
    }

    /// What an object says to be excepted from its Application's option.
    pub fn negated(self) -> String {
        match self.as_str().strip_suffix("=true") {
            Some(name) => format!("{name}=false"),
            None => self.as_str().replace("=false", "=true"),
        }
    }

    /// The text of the annotation that sets these.
    pub fn joined(options: &[Self]) -> String {
        options.iter().map(|option| option.as_str()).collect::<Vec<_>>().join(",")
    }
}

impl fmt::Display for SyncOption {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}
