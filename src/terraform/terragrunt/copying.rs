//! Which files of a folder Terragrunt copies to where it runs Terraform.

use super::reader::texts;
use crate::base::diagnostic::{Code, Fault};
use crate::base::files::glob::{SPECIAL, Search, Segment};
use crate::base::files::{EntryKind, Files, path};
use crate::terraform::value::Value;

const ALWAYS_COPIED: [&str; 2] = [".terraform.lock.hcl", ".tflint.hcl"];

#[derive(Debug, Clone)]
pub(super) struct Copying {
    /// An absolute path. The others start there.
    folder: String,
    included: Vec<String>,
    excluded: Vec<String>,
}

impl Copying {
    /// `settings` is the unit's `terraform` block.
    pub fn of(files: &dyn Files, folder: &str, settings: &Value) -> Result<Self, Fault> {
        let expanded = |list| {
            let mut found = Vec::new();
            for pattern in texts(settings, list)? {
                found.extend(matching(files, folder, pattern)?.into_iter().map(|(way, _)| way));
            }
            Ok::<_, Fault>(found)
        };
        Ok(Self {
            folder: folder.to_owned(),
            included: expanded("include_in_copy")?,
            excluded: expanded("exclude_from_copy")?,
        })
    }

    /// Of an absolute path. Terragrunt compares paths as text, so `a.tf` excludes `a.tfvars` too.
    pub fn leaves_out(&self, place: &str) -> bool {
        let Some(way) = path::within(&self.folder, place).filter(|way| way != ".") else {
            return false;
        };
        if self.excluded.iter().any(|excluded| way.starts_with(excluded)) {
            return true;
        }
        let is_included = |it: &String| it.starts_with(&way) || path::within(it, &way).is_some();
        way.split('/').any(|part| part.starts_with('.'))
            && !ALWAYS_COPIED.contains(&path::file_name(&way))
            && !self.included.iter().any(is_included)
    }
}

/// What a pattern matches, as ways from an absolute folder.
pub(super) fn matching(
    files: &dyn Files,
    folder: &str,
    pattern: &str,
) -> Result<Vec<(String, EntryKind)>, Fault> {
    let unsupported = || {
        let message = format!("tf2argo cannot read the pattern `{pattern}`; write out its choices");
        Fault::new(Code::Terragrunt, message)
    };
    let mut segments = Vec::new();
    for text in path::normalize(pattern.trim_start_matches('/')).split('/') {
        segments.push(match text {
            "**" => Segment::AnyFolders,
            _ if text.contains('{') => return Err(unsupported()),
            _ if text.contains(SPECIAL) => Segment::wildcard(text).ok_or_else(unsupported)?,
            _ => Segment::Name(text.to_owned()),
        });
    }
    let mut search = Search::new(files);
    search.add(&path::relative(files.root(), folder), &segments)?;
    let way = |found: &str| path::relative(folder, &path::join(files.root(), found));
    Ok(search.found().into_iter().map(|(found, kind)| (way(&found), kind)).collect())
}
