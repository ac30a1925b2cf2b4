//! The ways in which Argo CD runs a chart otherwise than Helm, and the end that each has.

use std::fmt;

use serde::{Deserialize, Serialize};

/// The gravest first. Their names are a contract: settings and annotations hold them.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Risk {
    InstallHook,
    InstallJob,
    DeleteHook,
    UpgradeHook,
    SkippedHook,
    DisabledHook,
    Revision,
    Unstable,
    ExpiringJob,
    ExcludedKind,
    SharedObject,
    NewJob,
    NamespaceChange,
    InstanceLabel,
    LargeObject,
    Generated,
    FilledIn,
    Frozen,
    RepeatedHook,
    EarlyHook,
    Lookup,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum End {
    /// The release stays in Terraform, and `adopt` stops, unless the risk is accepted.
    Kept,
    /// The Application ignores the fields.
    Ignored,
    /// The Application applies server-side.
    ServerSide,
    /// Nothing can be lost.
    Warned,
}

impl Risk {
    pub fn end(self) -> End {
        match self {
            Self::LargeObject => End::ServerSide,
            Self::Generated | Self::FilledIn | Self::Frozen => End::Ignored,
            Self::RepeatedHook | Self::EarlyHook | Self::Lookup => End::Warned,
            Self::InstallHook
            | Self::InstallJob
            | Self::DeleteHook
            | Self::UpgradeHook
            | Self::SkippedHook
            | Self::DisabledHook
            | Self::Revision
            | Self::Unstable
            | Self::ExpiringJob
            | Self::ExcludedKind
            | Self::SharedObject
            | Self::NewJob
            | Self::NamespaceChange
            | Self::InstanceLabel => End::Kept,
        }
    }

    /// Whether the release moves, but does not then act quite as it did.
    pub fn is_warning(self) -> bool {
        self.end() == End::Warned || self == Self::Frozen
    }

    /// Follows the name of the object.
    pub fn danger(self) -> &'static str {
        match self {
            Self::InstallHook => {
                "is a hook that Helm does not make again, and Argo CD would make it anew at every sync"
            }
            Self::InstallJob => {
                "is a hook that Helm runs only at install, and Argo CD would run it at every sync"
            }
            Self::DeleteHook => {
                "is an uninstall hook, which Argo CD would run on the live release whenever its \
                 Application is deleted, even with no cascade"
            }
            Self::UpgradeHook => {
                "is a pre-upgrade hook that needs the chart's own objects, and on a new cluster \
                 Argo CD would run it before them, and wait for ever"
            }
            Self::SkippedHook => {
                "is a hook that the chart renders only for an upgrade, so Argo CD would never run it"
            }
            Self::DisabledHook => {
                "is a hook that `disable_webhooks` turns off, and Argo CD would run it"
            }
            Self::Revision => {
                "depends on the release's revision or on whether it is an install, and to Argo CD \
                 every sync is the first install"
            }
            Self::Unstable => {
                "differs each time the chart is rendered, in a way that Argo CD cannot ignore \
                 without ignoring real changes too"
            }
            Self::ExpiringJob => {
                "is deleted after it finishes, and Argo CD would run it again each time"
            }
            Self::ExcludedKind => {
                "is of a kind that Argo CD excludes, so it would be neither made nor changed"
            }
            Self::SharedObject => "has another owner too, and the two would overwrite it in turn",
            Self::NewJob => "does not exist, so the first sync would run it",
            Self::NamespaceChange => {
                "would be changed by the first sync, with all that its labels steer"
            }
            Self::InstanceLabel => {
                "has a label app.kubernetes.io/instance, which this Argo CD would overwrite to track it"
            }
            Self::LargeObject => "is too large for a client-side apply",
            Self::Generated => {
                "has a generated value, which Argo CD would replace each time it renders"
            }
            Self::FilledIn => "has a field that the cluster fills in, so it would never be in sync",
            Self::Frozen => {
                "has a value that changes each time the chart is rendered, so its Application leaves \
                 that as it is live"
            }
            Self::RepeatedHook => {
                "is a hook that Helm runs only at install, and Argo CD at every sync"
            }
            Self::EarlyHook => {
                "is a hook that Helm runs only for an upgrade, and Argo CD on a new cluster too"
            }
            Self::Lookup => "reads the cluster with `lookup`, which finds nothing under Argo CD",
        }
    }

    /// Starts with a verb.
    pub fn way_forward(self) -> &'static str {
        match self {
            Self::InstallHook => {
                "make the object outside the chart, and turn the hook off in the values"
            }
            Self::InstallJob | Self::DeleteHook | Self::UpgradeHook | Self::DisabledHook => {
                "turn the hook off in the chart's values"
            }
            Self::SkippedHook => "make the chart render the hook always",
            Self::Revision | Self::ExpiringJob => {
                "make it a hook, or turn it off in the chart's values"
            }
            Self::Unstable => "give the chart the value, or an existing Secret that holds it",
            Self::ExcludedKind => {
                "turn it off in the chart's values, and make it outside the chart"
            }
            Self::SharedObject => "leave it to one owner, with `skip_crds` or the chart's values",
            Self::NewJob => "take it out of the chart if it has run already",
            Self::NamespaceChange => "make the chart render the Namespace as it is live",
            Self::InstanceLabel => {
                "set `application.resourceTrackingMethod: annotation` in argocd-cm"
            }
            Self::LargeObject | Self::Generated | Self::FilledIn => "run `tf2argo verify --fix`",
            Self::Frozen => {
                "renew it, or restart the pods, yourself where you relied on an upgrade for that"
            }
            Self::RepeatedHook | Self::EarlyHook => {
                "turn the hook off in the chart's values if that matters"
            }
            Self::Lookup => "run `tf2argo verify`, which shows whether that changes an object",
        }
    }
}

impl fmt::Display for Risk {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}
