//! `tf2argo.lock`: the files that the tool owns, and where each object went.

use std::borrow::Cow;
use std::collections::BTreeMap;

use anyhow::Result;
use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::base::diagnostic::{Code, Diagnostic};
use crate::convert::plan::{Block, Carried, Member, Payload, Plan};
use crate::terraform::value::Value;

pub const LOCK_FILE: &str = "tf2argo.lock";
const FORMAT_VERSION: i64 = 1;
/// The kind that stands for a `helm_release`.
pub const RELEASE: &str = "helm_release";

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Lock {
    format_version: i64,
    /// The [`hash`] of each file that the tool owns.
    pub files: BTreeMap<String, String>,
    /// The converted blocks, by address.
    pub blocks: BTreeMap<String, LockedBlock>,
    /// The blocks that Terraform has let go of, by address.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub handed_over: BTreeMap<String, LockedBlock>,
    #[serde(default, skip_serializing_if = "Carried::is_empty")]
    pub carried: Carried,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct LockedBlock {
    /// The files that hold this block alone.
    pub files: Vec<String>,
    pub objects: Vec<LockedObject>,
}

/// An object or a release. A name that is not known is written as its Terraform expression.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct LockedObject {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub environment: Option<String>,
    /// As kubectl reads it, such as `Deployment.apps`; or `helm_release`.
    pub kind: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub namespace: Option<String>,
    pub name: String,
    pub application: String,
    pub wave: i64,
}

impl Default for Lock {
    fn default() -> Self {
        Self {
            format_version: FORMAT_VERSION,
            files: BTreeMap::new(),
            blocks: BTreeMap::new(),
            handed_over: BTreeMap::new(),
            carried: Carried::default(),
        }
    }
}

impl Lock {
    pub fn parse(place: &str, text: &str) -> Result<Self> {
        #[derive(Deserialize)]
        struct Versioned {
            format_version: i64,
        }
        let error = |message: String, line| {
            let hint = "restore it from git; after a merge conflict, take either side's output \
                        folder and run `tf2argo convert`";
            Diagnostic::error(Code::Lock, message).hint(hint).in_file(place, line)
        };
        let text = text.trim_start_matches('\u{feff}');
        let parsed = serde_json::from_str::<Self>(text);
        let version = match &parsed {
            Ok(lock) => Some(lock.format_version),
            Err(_) => serde_json::from_str::<Versioned>(text).ok().map(|it| it.format_version),
        };
        if let Some(version) = version.filter(|version| *version != FORMAT_VERSION) {
            let message = other_version(LOCK_FILE, version);
            return Err(Diagnostic::error(Code::Lock, message).in_file(place, None).into());
        }
        let lock = parsed
            .map_err(|fault| error(format!("the lock is damaged: {fault}"), Some(fault.line())))?;
        if let Some(path) =
            lock.files.keys().chain(&lock.carried.files).find(|path| !is_inner(path))
        {
            let message = format!("the lock lists `{path}`, which is no file of the output folder");
            return Err(error(message, None).into());
        }
        Ok(lock)
    }

    pub fn text(&self) -> Result<String> {
        Ok(serde_json::to_string_pretty(self)? + "\n")
    }
}

pub fn other_version(file: &str, version: i64) -> String {
    format!("{file} has format version {version}, which this tf2argo cannot read; upgrade tf2argo")
}

impl LockedObject {
    pub fn of(plan: &Plan, member: &Member) -> Self {
        let text = |value: &Value| match value.as_str() {
            Some(text) if !value.is_sensitive() => text.to_owned(),
            _ => value.to_string(),
        };
        let (kind, namespace, name) = match &member.payload {
            Payload::Object(object) => {
                (object.group_kind().to_string(), object.namespace(), object.name())
            }
            Payload::Release(it) => (RELEASE.to_owned(), Some(&it.namespace), Some(&it.name)),
        };
        Self {
            environment: plan.environments[member.environment].name.clone(),
            kind,
            namespace: namespace.map(text),
            name: name.map(text).unwrap_or_default(),
            application: plan.application_title(member),
            wave: member.placement.wave,
        }
    }

    /// Those of a block's instances.
    pub fn all_of(plan: &Plan, block: &Block) -> Vec<Self> {
        let mut all: Vec<_> = block.instances.iter().map(|it| Self::of(plan, it)).collect();
        all.sort_unstable();
        all
    }

    /// Such as `Deployment.apps web/api`.
    pub fn title(&self) -> String {
        let namespace = self.namespace.as_ref().map(|it| format!("{it}/")).unwrap_or_default();
        format!("{} {namespace}{}", self.kind, self.name)
    }
}

/// Whether a path can only name a file below the output folder, on any system.
pub fn is_inner(path: &str) -> bool {
    let is_odd = |part: &str| {
        matches!(part, "" | "." | "..")
            || part.eq_ignore_ascii_case(".git")
            || part.contains('\0')
            || (cfg!(windows) && part.contains(['\\', ':']))
    };
    !path.split('/').any(is_odd)
        && ![LOCK_FILE, super::SETTINGS_FILE].contains(&path)
        && !path.starts_with(super::journal::WORK_FOLDER)
}

/// The same for a checkout with CRLF as for one with LF.
pub fn hash(bytes: &[u8]) -> String {
    BASE64_URL_SAFE_NO_PAD.encode(&Sha256::digest(with_lf(bytes))[..18])
}

pub fn with_lf(bytes: &[u8]) -> Cow<'_, [u8]> {
    if !bytes.contains(&b'\r') {
        return bytes.into();
    }
    let mut plain = Vec::with_capacity(bytes.len());
    for byte in bytes {
        while *byte == b'\n' && plain.pop_if(|last| *last == b'\r').is_some() {}
        plain.push(*byte);
    }
    plain.into()
}
