//! What a [`super::Formula::Call`] does with its arguments.

use std::fmt;
use std::rc::Rc;

macro_rules! operations {
    ($($variant:ident = $name:literal,)*) => {
        /// A Terraform function, or one of the few steps that only this tool takes.
        #[derive(Debug, Clone, PartialEq, Eq, Hash)]
        pub enum Operation {
            $($variant,)*
            /// A function that no phase treats specially. Only [`Self::named`] makes one.
            Other(FunctionName),
            /// A function whose last argument is expanded with `...`.
            Expanded(Rc<str>),
            /// Its argument, written as a YAML document inside a `|` scalar.
            EmbeddedYaml,
            /// The Helm expression that its argument spells.
            Action,
            /// The content of the chart's file at a path.
            ChartFile,
            /// The last part of such a path.
            ChartFileName,
            /// The entries that the named template of this name prints.
            NamedEntries,
            /// The number of any one of a StatefulSet's pods.
            Ordinal,
        }

        impl Operation {
            /// The function that Terraform calls by this name.
            pub fn named(name: &str) -> Self {
                match name {
                    $($name => Self::$variant,)*
                    _ => Self::Other(FunctionName(name.into())),
                }
            }

            /// The name of the function, if this is a plain call of one.
            pub fn function_name(&self) -> Option<&str> {
                match self {
                    $(Self::$variant => Some($name),)*
                    Self::Other(name) => Some(&name.0),
                    _ => None,
                }
            }
        }
    };
}

operations! {
    AbsPath = "abspath",
    Base64Encode = "base64encode",
    Base64Gzip = "base64gzip",
    Base64Sha256 = "base64sha256",
    Can = "can",
    Chomp = "chomp",
    Coalesce = "coalesce",
    Compact = "compact",
    Concat = "concat",
    Contains = "contains",
    Distinct = "distinct",
    Element = "element",
    EndsWith = "endswith",
    File = "file",
    FileBase64 = "filebase64",
    Flatten = "flatten",
    Format = "format",
    FormatList = "formatlist",
    Indent = "indent",
    Index = "index",
    IsSensitive = "issensitive",
    Join = "join",
    JsonDecode = "jsondecode",
    JsonEncode = "jsonencode",
    Keys = "keys",
    Length = "length",
    Lookup = "lookup",
    Lower = "lower",
    Max = "max",
    Md5 = "md5",
    Merge = "merge",
    Min = "min",
    NonSensitive = "nonsensitive",
    One = "one",
    Range = "range",
    Replace = "replace",
    Sha1 = "sha1",
    Sha256 = "sha256",
    Sha512 = "sha512",
    Sort = "sort",
    Split = "split",
    StartsWith = "startswith",
    StrContains = "strcontains",
    Substr = "substr",
    TemplateFile = "templatefile",
    TemplateString = "templatestring",
    Title = "title",
    ToString = "tostring",
    Trim = "trim",
    TrimPrefix = "trimprefix",
    TrimSpace = "trimspace",
    TrimSuffix = "trimsuffix",
    Try = "try",
    Upper = "upper",
    UrlEncode = "urlencode",
    Values = "values",
    YamlDecode = "yamldecode",
    YamlEncode = "yamlencode",
    ZipMap = "zipmap",
    ManifestDecode = "provider::kubernetes::manifest_decode",
    ManifestDecodeMulti = "provider::kubernetes::manifest_decode_multi",
    ManifestEncode = "provider::kubernetes::manifest_encode",
}

/// Private, so that a function with a variant of its own cannot be spelled a second way.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct FunctionName(Rc<str>);

impl Operation {
    /// Whether the result depends on the disk as well as on the arguments.
    pub fn reads_files(&self) -> bool {
        *self == Self::AbsPath || self.function_name().is_some_and(|name| name.starts_with("file"))
    }
}

impl fmt::Display for Operation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Expanded(name) => write!(f, "{name}..."),
            Self::EmbeddedYaml => f.write_str("embedded YAML"),
            Self::Action => f.write_str("action"),
            Self::Ordinal => f.write_str("ordinal"),
            Self::ChartFile => f.write_str("chart file"),
            Self::ChartFileName => f.write_str("chart file name"),
            Self::NamedEntries => f.write_str("named entries"),
            function => f.write_str(function.function_name().unwrap_or_default()),
        }
    }
}
