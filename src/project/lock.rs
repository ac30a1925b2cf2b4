//! `tf2argo.lock`: the files that the tool owns, and where each object went.

use std::borrow::Cow;

use anyhow::Result;
use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::roots::LockedRoot;
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::label::{LONGEST_NAME, is_label};
use crate::base::sorted::{SortedMap, SortedSet};
use crate::convert::Conversion;
use crate::convert::emit::{File, Ownership};
use crate::convert::history::{ApplicationNeeds, Carried, GivenNames, PlacedBlock, TakenBack};
use crate::convert::layout;
use crate::convert::library::LibraryModules;
use crate::convert::plan::Settings;
use crate::terraform::address::Address;

pub const LOCK_FILE: &str = "tf2argo.lock";
pub(super) const FORMAT_VERSION: i64 = 2;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Lock {
    pub(super) format_version: i64,
    /// The name of the bootstrap's release, where it does not follow from the output's name.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub bootstrap: Option<String>,
    /// The [`hash`] of each file that the tool owns.
    pub files: SortedMap<String, String>,
    /// The converted blocks, by address.
    pub blocks: SortedMap<Address, PlacedBlock>,
    /// The library charts that their charts use.
    #[serde(default, skip_serializing_if = "SortedMap::is_empty")]
    pub libraries: LibraryModules,
    /// The blocks that Terraform has let go of, by address.
    #[serde(default, skip_serializing_if = "SortedMap::is_empty")]
    pub handed_over: SortedMap<Address, PlacedBlock>,
    #[serde(default, skip_serializing_if = "Carried::is_empty")]
    pub carried: Carried,
    /// In an output with several roots, by their paths.
    #[serde(default, skip_serializing_if = "SortedMap::is_empty")]
    pub roots: SortedMap<String, LockedRoot>,
    /// By environment, while an undo is through in only some.
    #[serde(default, skip_serializing_if = "SortedMap::is_empty")]
    pub taken_back: SortedMap<String, TakenBack>,
    #[serde(default = "GivenNames::original", skip_serializing_if = "GivenNames::is_original")]
    pub names: GivenNames,
}

impl Default for Lock {
    fn default() -> Self {
        Self {
            format_version: FORMAT_VERSION,
            bootstrap: None,
            files: SortedMap::new(),
            blocks: SortedMap::new(),
            libraries: SortedMap::new(),
            handed_over: SortedMap::new(),
            carried: Carried::default(),
            roots: SortedMap::new(),
            taken_back: SortedMap::new(),
            names: GivenNames::default(),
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
        if let Some(version) = version.filter(|version| !(1..=FORMAT_VERSION).contains(version)) {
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
        if let Some(root) = lock.roots.values().find(|root| !is_label(&root.name, LONGEST_NAME)) {
            return Err(error(format!("`{}` cannot be a root's name", root.name), None).into());
        }
        let mut libraries = lock.libraries.keys().chain(lock.carried.libraries.keys());
        if let Some(name) = libraries.find(|name| !is_label(name, LONGEST_NAME)) {
            return Err(error(format!("`{name}` cannot be a library's name"), None).into());
        }
        Ok(lock)
    }

    /// Records that every converted block has left Terraform.
    pub fn hand_over(&mut self, conversion: &Conversion, settings: &Settings) {
        let Conversion { plan, schedule, rendered, .. } = conversion;
        let carried = &mut self.carried;
        let moved = plan.blocks.iter().filter(|block| block.moves());
        carried.instances.extend(moved.flat_map(|block| &block.addresses).cloned());
        carried.environments = plan.environments.iter().filter_map(|it| it.name.clone()).collect();
        carried.rounds += 1;
        let objects = self.blocks.values().flat_map(|block| &block.objects);
        carried.applications.extend(objects.map(|object| object.application.clone()));
        carried.applications.extend(schedule.applications.iter().map(|it| it.label.clone()));
        for rule in &settings.ignore_differences {
            if schedule.applications.iter().any(|it| it.label == rule.application) {
                carried.ignored.insert(rule.summary());
            }
        }
        for value in &rendered.values {
            carried.values.entry(value.key.clone()).or_insert_with(|| value.carried(plan));
        }
        let is_in_library = |path: &String, file: &File| {
            !self.libraries.is_empty()
                && file.ownership == Ownership::Tool
                && !self.files.contains_key(path)
        };
        let stored = rendered.files.iter().filter(|(path, file)| !is_in_library(path, file));
        let files = stored.map(|(path, _)| path).chain(self.files.keys());
        carried.files.extend(files.filter(|path| layout::is_handed_over(path)).cloned());
        carried.libraries.extend(std::mem::take(&mut self.libraries));
        self.files.retain(|path, _| !layout::is_handed_over(path));
        self.handed_over.extend(std::mem::take(&mut self.blocks));
        let carried = &mut self.carried;
        carried.needs.extend(application_needs(conversion));
        carried.tidied = false;
        let addresses: Vec<&str> = self.handed_over.keys().map(Address::as_str).collect();
        carried.mark =
            Some(format!("round-{}-{}", carried.rounds, hash(addresses.join(" ").as_bytes())));
    }

    pub fn text(&self) -> Result<String> {
        /// A file's hash and its object take about this much. Growing would copy the text each time.
        const BYTES_FOR_A_FILE: usize = 512;
        let mut text = Vec::with_capacity(self.files.len() * BYTES_FOR_A_FILE);
        serde_json::to_writer_pretty(&mut text, self)?;
        text.push(b'\n');
        Ok(String::from_utf8(text)?)
    }
}

fn application_needs(Conversion { plan, schedule, .. }: &Conversion) -> ApplicationNeeds {
    let mut names: SortedMap<_, SortedSet<String>> = SortedMap::new();
    for (_, member) in plan.instances() {
        let application = schedule.placement(member).application;
        names.entry(application).or_default().insert(schedule.application_title(member));
    }
    let mut needs = ApplicationNeeds::new();
    for (application, own) in &names {
        let needed = schedule.applications[*application].needs.iter();
        let needed: SortedSet<_> =
            needed.filter_map(|it| names.get(it)).flatten().cloned().collect();
        needs.extend(own.iter().map(|name| (name.clone(), needed.clone())));
    }
    needs
}

pub fn other_version(file: &str, version: i64) -> String {
    format!("{file} has format version {version}, which this tf2argo cannot read; upgrade tf2argo")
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
