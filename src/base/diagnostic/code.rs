//! The stable name of each kind of problem.

use std::fmt;

macro_rules! codes {
    ($($variant:ident = $name:literal,)*) => {
        /// A kind of problem. Its name is a contract: settings and scripts refer to it.
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Code { $($variant,)* }

        impl Code {
            pub const ALL: &[Self] = &[$(Self::$variant,)*];

            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $name,)* }
            }
        }
    };
}

// In alphabetical order.
codes! {
    ApplicationChanged = "application-changed",
    ArgocdMismatch = "argocd-mismatch",
    ChartBehaviour = "chart-behaviour",
    CrdV1beta1Fields = "crd-v1beta1-fields",
    Cycle = "cycle",
    DuplicateObject = "duplicate-object",
    Evaluation = "evaluation",
    Excluded = "excluded",
    ExternalDependency = "external-dependency",
    FieldsOutsideSpec = "fields-outside-spec",
    File = "file",
    HandEdited = "hand-edited",
    Handover = "handover",
    HandoverObstacle = "handover-obstacle",
    HelmHook = "helm-hook",
    InvalidApiVersion = "invalid-api-version",
    InvalidConfiguration = "invalid-configuration",
    InvalidManifest = "invalid-manifest",
    InvalidRelease = "invalid-release",
    InvalidVariable = "invalid-variable",
    Limit = "limit",
    Lock = "lock",
    MissingModule = "missing-module",
    MissingNamespace = "missing-namespace",
    MissingVersion = "missing-version",
    MovedOutput = "moved-output",
    NamespaceMetadata = "namespace-metadata",
    NeedlessNamespace = "needless-namespace",
    NoCounterpart = "no-counterpart",
    NoLongerConverted = "no-longer-converted",
    NoRepository = "no-repository",
    NoResources = "no-resources",
    NotInspected = "not-inspected",
    Output = "output",
    OutsideGit = "outside-git",
    OutsideRepository = "outside-repository",
    PossibleSecret = "possible-secret",
    ProviderQuirk = "provider-quirk",
    RemovedApi = "removed-api",
    Schema = "schema",
    SecretInValues = "secret-in-values",
    SecretLeak = "secret-leak",
    Settings = "settings",
    SeveralClusters = "several-clusters",
    SharedName = "shared-name",
    Stale = "stale",
    StaleInspection = "stale-inspection",
    StateMismatch = "state-mismatch",
    Strict = "strict",
    Syntax = "syntax",
    Terragrunt = "terragrunt",
    UndefinedReference = "undefined-reference",
    UnknownArgument = "unknown-argument",
    UnknownFunction = "unknown-function",
    UnmatchedSetting = "unmatched-setting",
    UnusableDefault = "unusable-default",
    Usage = "usage",
    VariableLeftBehind = "variable-left-behind",
    WaveOrder = "wave-order",
    WithheldFile = "withheld-file",
    WithheldVariable = "withheld-variable",
}

impl Code {
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|code| code.name() == name)
    }
}

impl fmt::Display for Code {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}
