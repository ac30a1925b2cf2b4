//! The files of a local chart, from its folder or its archive.

use std::io::Read;
use std::rc::Rc;

use globset::{GlobBuilder, GlobMatcher};

use crate::base::diagnostic::{Code, Fault};
use crate::base::files::{EntryKind, Files, path, read_text};
use crate::base::limits;
use crate::base::sorted::SortedMap;

pub(super) type ChartFiles = SortedMap<String, Rc<[u8]>>;

const IGNORE_FILE: &str = ".helmignore";
/// What a tar archive spends on each entry, counted here for each file and folder too.
const ENTRY_BYTES: usize = 512;

/// `withheld` gets the path within the chart of each file that git ignores or encrypts.
pub(super) fn read(
    files: &dyn Files,
    chart: &str,
    withheld: &mut Vec<String>,
) -> Result<ChartFiles, Fault> {
    if files.kind(chart)? != Some(EntryKind::Folder) {
        return unpack(chart, &files.read(chart)?);
    }
    let ignore_file = path::join(chart, IGNORE_FILE);
    let rules = match files.kind(&ignore_file)? {
        Some(EntryKind::File) => {
            read_text(files, &ignore_file)?.lines().filter_map(Rule::parse).collect()
        }
        _ => Vec::new(),
    };
    let mut walk = Walk { files, chart, rules, found: ChartFiles::new(), withheld, bytes: 0 };
    walk.folder("", 0)?;
    Ok(walk.found)
}

fn too_large(chart: &str) -> Fault {
    let mebibytes = limits::FILE_BYTES >> 20;
    let levels = limits::RECURSION;
    Fault::new(
        Code::Limit,
        format!("the chart `{chart}` passes the limit of {mebibytes} MiB or {levels} levels"),
    )
}

struct Walk<'a> {
    files: &'a dyn Files,
    chart: &'a str,
    rules: Vec<Rule>,
    found: ChartFiles,
    withheld: &'a mut Vec<String>,
    bytes: usize,
}

impl Walk<'_> {
    fn folder(&mut self, prefix: &str, depth: usize) -> Result<(), Fault> {
        let entries = self.files.list(&path::join(self.chart, prefix))?;
        if entries.iter().any(|(name, _)| name == "tf2argo.lock") && depth > 0 {
            return Ok(());
        }
        for (name, kind) in entries {
            let inner = format!("{prefix}{name}");
            if is_foreign(&name, depth) || self.rules.iter().any(|rule| rule.ignores(&inner, kind))
            {
                continue;
            }
            self.bytes += ENTRY_BYTES;
            if self.bytes > limits::FILE_BYTES || depth > limits::RECURSION {
                return Err(too_large(self.chart));
            } else if kind == EntryKind::Folder {
                self.folder(&format!("{inner}/"), depth + 1)?;
            } else {
                let bytes = match self.files.read(&path::join(self.chart, &inner)) {
                    Err(fault) if fault.code == Code::WithheldFile => {
                        self.withheld.push(inner);
                        continue;
                    }
                    read => read?,
                };
                self.bytes += bytes.len();
                self.found.insert(inner, bytes);
            }
        }
        Ok(())
    }
}

/// A chart may share its folder with Terraform, whose code, state and variables must not be copied.
fn is_foreign(name: &str, depth: usize) -> bool {
    name == ".git"
        || (depth == 0 && name.rsplit('.').next() == Some("tf"))
        || name.starts_with(".terraform")
        || name
            .split('.')
            .skip(1)
            .any(|extension| matches!(extension, "tfstate" | "tfvars" | "tfplan"))
}

/// A line of `.helmignore`.
struct Rule {
    pattern: GlobMatcher,
    whole_path: bool,
    folders_only: bool,
    negated: bool,
}

impl Rule {
    fn parse(line: &str) -> Option<Self> {
        let line = Some(line.trim_start_matches('\u{feff}').trim())
            .filter(|line| !line.is_empty() && !line.starts_with('#'))?;
        let pattern = line.strip_prefix('!').unwrap_or(line);
        let pattern = pattern.strip_suffix('/').unwrap_or(pattern);
        let glob = pattern.trim_start_matches('/').replace('{', "\\{").replace('}', "\\}");
        let glob = GlobBuilder::new(&glob).literal_separator(true).backslash_escape(true).build();
        Some(Self {
            pattern: glob.ok()?.compile_matcher(),
            whole_path: pattern.contains('/'),
            folders_only: line.ends_with('/'),
            negated: line.starts_with('!'),
        })
    }

    /// Unlike in git, `!pattern` ignores all that does not match.
    fn ignores(&self, inner: &str, kind: EntryKind) -> bool {
        let subject = if self.whole_path { inner } else { path::file_name(inner) };
        let matches =
            (kind == EntryKind::Folder || !self.folders_only) && self.pattern.is_match(subject);
        matches != self.negated
    }
}

fn unpack(chart: &str, archive: &[u8]) -> Result<ChartFiles, Fault> {
    let broken = |_| Fault::new(Code::InvalidRelease, format!("`{chart}` is not a packaged chart"));
    let mut unpacked = Vec::new();
    let mut decoder = flate2::read::GzDecoder::new(archive).take(limits::FILE_BYTES as u64 + 1);
    if decoder.read_to_end(&mut unpacked).map_err(broken)? > limits::FILE_BYTES {
        return Err(too_large(chart));
    }
    let mut found = ChartFiles::new();
    for entry in tar::Archive::new(&unpacked[..]).entries().map_err(broken)? {
        let mut entry = entry.map_err(broken)?;
        let name = String::from_utf8_lossy(&entry.path_bytes()).replace('\\', "/");
        let inner = path::normalize(name.split_once('/').map_or("", |(_, inner)| inner));
        // Helm applies no rules to an archive, but would to the unpacked copy.
        if !entry.header().entry_type().is_file()
            || matches!(&*inner, IGNORE_FILE | ".")
            || inner.split('/').any(|part| part == ".git")
        {
            continue;
        }
        if inner.starts_with("..") || path::is_absolute(&inner) {
            let message = format!("`{chart}` holds a file that lies outside the chart");
            return Err(Fault::new(Code::InvalidRelease, message));
        }
        let mut bytes = Vec::new();
        entry.read_to_end(&mut bytes).map_err(broken)?;
        found.insert(inner, bytes.into());
    }
    Ok(found)
}
