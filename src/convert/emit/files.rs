//! The files that `file()` and `filebase64()` read, as files of a chart.

use std::rc::Rc;

use base64::prelude::{BASE64_STANDARD, Engine};

use indexmap::IndexSet;

use super::names::safe_stem;
use crate::base::files::path;
use crate::base::sorted::{SortedMap, SortedSet};
use crate::convert::layout::IGNORE_FILE;
use crate::convert::plan::Plan;
use crate::convert::template::Supply;
use crate::convert::template::scalar::DELETED_BY_HELM;
use crate::terraform::eval::{Authored, FileEncoding, FileRead};
use crate::terraform::value::{Data, Formula, Operation, Type, Value};

const FOLDER: &str = "files";
/// Helm reads a file that is not there as "", so no rule further up may keep one out of git.
const NOTHING_IGNORED: &str = "# The templates read every file in there.\n!/files/\n!/files/**\n";
/// Nor may one put a pointer in its place, as Git LFS does.
const NOTHING_ALTERED: &str = "# Each of these keeps every byte.\nfiles/** -text -filter\n";
/// A word in a file of its own reads worse, and could be the same text by chance.
const SHORTEST: usize = 16;
/// Helm refuses a chart's file of more than 5 MiB. So large an object is refused with its cause.
const LARGEST: usize = 4 << 20;

/// A string that is the content of a file.
pub struct Content<'a> {
    pub reads: &'a IndexSet<FileRead>,
    pub bytes: Rc<[u8]>,
}

impl<'a> Content<'a> {
    /// `None` too where git or Helm could alter the file.
    pub fn of(value: &Value, authored: &'a Authored) -> Option<Self> {
        let text = value.as_str().filter(|text| (SHORTEST..LARGEST).contains(&text.len()))?;
        let reads = authored.files.get(text)?;
        let bytes = match reads.first()?.encoding {
            FileEncoding::Text => text.as_bytes().to_vec(),
            FileEncoding::Base64 => BASE64_STANDARD.decode(text).ok()?,
        };
        // Git takes a file with a null byte for binary, and leaves its line ends alone.
        let may_lose_line_ends =
            bytes.contains(&b'\r') && !bytes.iter().take(8000).any(|it| *it == 0);
        let has_mark = bytes.starts_with("\u{feff}".as_bytes());
        let is_safe = !may_lose_line_ends && !has_mark && !text.contains(DELETED_BY_HELM);
        (is_safe && !value.holds_secret()).then(|| Self { reads, bytes: bytes.into() })
    }

    /// The string again, read from a path of the chart.
    pub fn read_from(&self, path: Value) -> Value {
        let text = Value::call(Operation::ChartFile, Type::String, vec![path]);
        match self.reads[0].encoding {
            FileEncoding::Text => text,
            FileEncoding::Base64 => Value::call(Operation::Base64Encode, Type::String, vec![text]),
        }
    }
}

/// What one chart has under `files/`.
pub struct ChartFiles {
    /// The names that different files have. Each of those keeps its folder.
    namesakes: SortedSet<String>,
    /// By path in lower case: the path, and the content.
    by_path: SortedMap<String, (String, Rc<[u8]>)>,
    /// The folders that a template goes through, so that nothing else may be put there.
    globbed: Vec<String>,
}

impl ChartFiles {
    pub fn new(authored: &Authored) -> Self {
        let mut seen = SortedSet::new();
        let mut namesakes = SortedSet::new();
        for read in authored.files.values().filter_map(IndexSet::first) {
            let name = safe_name(path::file_name(&read.path));
            if !seen.insert(name.clone()) {
                namesakes.insert(name);
            }
        }
        Self { namesakes, by_path: SortedMap::new(), globbed: Vec::new() }
    }

    /// All that the chart's folder gets, by path within it.
    pub fn into_files(self) -> Vec<(String, Vec<u8>)> {
        let mut files: Vec<_> =
            self.by_path.into_values().map(|(path, bytes)| (path, bytes.to_vec())).collect();
        if !files.is_empty() {
            files.push((IGNORE_FILE.to_owned(), NOTHING_IGNORED.into()));
            files.push((".gitattributes".to_owned(), NOTHING_ALTERED.into()));
        }
        files
    }

    /// The value with each file's content read from the chart.
    pub fn extract(&mut self, value: &Value, plan: &Plan) -> Value {
        if plan.authored.files.is_empty() {
            return value.clone();
        }
        replacing_files(value, plan, &mut |content| self.add(content).into())
    }

    /// Gives its path: the shortest end of its own that is free.
    fn add(&mut self, content: &Content<'_>) -> String {
        let parts: Vec<String> = content.reads[0]
            .path
            .split('/')
            .filter(|part| !matches!(*part, "." | ".." | ""))
            .map(safe_name)
            .collect();
        let name = parts.last().cloned().unwrap_or_default();
        let fewest = if self.namesakes.contains(&name) { parts.len().min(2) } else { 1 };
        let ends =
            (0..=parts.len().saturating_sub(fewest)).rev().map(|start| parts[start..].join("/"));
        let numbered = (2..=self.by_path.len() + 2).map(|number| format!("{number}-{name}"));
        let mut paths = ends.chain(numbered).map(|end| format!("{FOLDER}/{end}"));
        let path = paths.find(|path| self.can_hold(path, &content.bytes)).unwrap_or_default();
        self.insert(&path, content.bytes.clone());
        path
    }

    fn can_hold(&self, path: &str, bytes: &Rc<[u8]>) -> bool {
        let lower = path.to_lowercase();
        match self.by_path.get(&lower) {
            _ if self.globbed.iter().any(|folder| is_within(&lower, folder)) => false,
            Some((own, held)) => own == path && held == bytes,
            None => !self.is_in_the_way(&lower),
        }
    }

    /// Whether a file is below this path, or has the name of one of its folders.
    fn is_in_the_way(&self, lower: &str) -> bool {
        let folder = format!("{lower}/");
        let mut below = self.by_path.starting_at(&folder);
        below.next().is_some_and(|(path, _)| path.starts_with(&folder))
            || lower.match_indices('/').any(|(end, _)| self.by_path.contains_key(&lower[..end]))
    }

    pub fn insert(&mut self, path: &str, bytes: Rc<[u8]>) {
        self.by_path.insert(path.to_lowercase(), (path.to_owned(), bytes));
    }

    /// A folder that holds nothing yet.
    pub fn free_folder(&self, names: &[String]) -> Option<String> {
        let mut folders =
            names.iter().map(|name| format!("{FOLDER}/{}", safe_stem(name).to_lowercase()));
        folders.find(|folder| !self.by_path.contains_key(folder) && !self.is_in_the_way(folder))
    }

    pub fn reserve(&mut self, folder: String) {
        self.globbed.push(folder);
    }
}

fn is_within(path: &str, folder: &str) -> bool {
    path.strip_prefix(folder).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

/// A file's name that every system takes, and that neither git nor Helm gives a meaning.
pub fn safe_name(name: &str) -> String {
    name.split('.').filter(|piece| !piece.is_empty()).map(safe_stem).collect::<Vec<_>>().join(".")
}

/// Goes through the parts that are written as they are. `place` gives a file's path in the chart.
pub fn replacing_files(
    value: &Value,
    plan: &Plan,
    place: &mut dyn FnMut(&Content<'_>) -> Value,
) -> Value {
    /// Formulas share their parts, so going through a larger one may never end.
    const LARGEST_FORMULA: u32 = 1000;
    if let Some(content) = Content::of(value, &plan.authored) {
        return content.read_from(place(&content));
    }
    let mut again = |part: &Value| replacing_files(part, plan, place);
    match (value.data(), value.formula()) {
        _ if value.is_sensitive() => value.clone(),
        (Data::Mapping(mapping), _) => {
            let entries = mapping.entries.iter().map(|(key, item)| (key.clone(), again(item)));
            Value::mapping(mapping.kind.clone(), entries.collect())
        }
        (Data::Sequence(sequence), _) => {
            Value::sequence(sequence.kind.clone(), sequence.items.iter().map(again).collect())
        }
        _ if value.summary().operations > LARGEST_FORMULA => value.clone(),
        (_, Some(Formula::Conditional(condition, then, otherwise)))
            if is_left_to_helm(value, plan) && !then.is_failure() && !otherwise.is_failure() =>
        {
            let changed = Value::conditional(condition.clone(), again(then), again(otherwise));
            if changed == *value { value.clone() } else { changed }
        }
        _ => value.clone(),
    }
}

/// Whether no part of it can become an input. Terraform could not read the chart's files.
fn is_left_to_helm(value: &Value, plan: &Plan) -> bool {
    let reach = value.reach();
    let is_written =
        |name| plan.live_variables.by_name.get(name).is_some_and(|it| it.supply == Supply::Written);
    reach.externals.is_empty() && reach.variables.iter().all(is_written)
}
