//! What `terragrunt init` has left: `CACHE/<hash of the unit>/<hash of the package>/`.

use base64::Engine as _;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use sha1::{Digest, Sha1};

use super::address::Address;
use super::generate::is_signed;
use super::reader::Reader;
use crate::base::diagnostic::Fault;
use crate::base::files::{EntryKind, Files, is_terraform, path, read_text};
use crate::base::sorted::SortedSet;

pub(super) const CACHE_FOLDER: &str = ".terragrunt-cache";
/// Holds the hash of the query, and so of the `ref` or `version`.
const VERSION_FILE: &str = ".terragrunt-source-version";
/// Lists what was copied in from the unit, in Go's binary encoding.
const MANIFEST_FILE: &str = ".terragrunt-module-manifest";

pub(super) enum Download {
    /// The package's absolute folder.
    At(String),
    OtherVersion,
    Absent,
}

pub(super) struct Cache<'a> {
    pub reader: &'a Reader<'a>,
    /// An absolute path.
    pub folder: String,
}

fn hash(text: &str) -> String {
    URL_SAFE_NO_PAD.encode(Sha1::digest(text))
}

impl Cache<'_> {
    /// The absolute folder of a package, at whatever version.
    pub fn package(&self, url: &str) -> Result<Option<String>, Fault> {
        let reader = self.reader;
        let unit = reader.files.root();
        let mut units = vec![hash(unit)];
        // A unit's own cache moves with it. One that units share holds the others' files too.
        if self.folder == path::join(unit, CACHE_FOLDER) && reader.kind(&self.folder)?.is_some() {
            units.extend(reader.files.list(CACHE_FOLDER)?.into_iter().map(|(name, _)| name));
        }
        for unit in units {
            let package = path::join(&self.folder, &format!("{unit}/{}", hash(url)));
            if reader.kind(&package)? == Some(EntryKind::Folder) {
                return Ok(Some(package));
            }
        }
        Ok(None)
    }

    /// Where `terragrunt init` installed modules before the `source` changed or the unit moved.
    /// Each is used only if its own source and version are still what the code names.
    pub fn earlier_installation(&self, folder: &str) -> Option<String> {
        let files = self.reader.files;
        for (unit, _) in files.list(CACHE_FOLDER).ok()? {
            for (package, _) in files.list(&path::join(CACHE_FOLDER, &unit)).unwrap_or_default() {
                let module = path::join(&format!("{CACHE_FOLDER}/{unit}/{package}"), folder);
                if let Ok(Some(_)) = files.kind(&path::join(&module, ".terraform/modules")) {
                    return Some(path::join(files.root(), &module));
                }
            }
        }
        None
    }

    pub fn download(&self, address: &Address) -> Result<Download, Fault> {
        let Some(package) = self.package(&address.canonical().0)? else {
            return Ok(Download::Absent);
        };
        let file = path::join(&package, VERSION_FILE);
        if self.reader.kind(&file)?.is_none() {
            return Ok(Download::Absent);
        }
        let version = read_text(self.reader.files, &self.reader.way_to(&file))?;
        let is_wanted = *version == hash(&address.encoded_query());
        Ok(if is_wanted { Download::At(package) } else { Download::OtherVersion })
    }

    /// The files in and below a module's absolute folder that are not the module's: copies of
    /// what the unit once held, and generated code.
    pub fn additions(&self, module: &str) -> Result<SortedSet<String>, Fault> {
        let files = self.reader.files;
        let mut added = SortedSet::new();
        let mut pending = vec![module.to_owned()];
        while let Some(folder) = pending.pop() {
            let manifest = path::join(&folder, MANIFEST_FILE);
            if self.reader.kind(&manifest)?.is_none() {
                continue;
            }
            let listed = files.read(&self.reader.way_to(&manifest))?;
            let listed = String::from_utf8_lossy(&listed);
            for (name, kind) in files.list(&self.reader.way_to(&folder))? {
                let place = path::join(&folder, &name);
                let is_generated =
                    || files.read(&self.reader.way_to(&place)).map(|it| is_signed(&it));
                // The record of a file ends in a zero byte right after its path.
                let is_copy = listed.contains(&format!("/{}/{name}\0", path::file_name(&folder)));
                if kind == EntryKind::Folder {
                    pending.push(place);
                } else if is_copy || is_terraform(&name) && is_generated()? {
                    added.insert(place);
                }
            }
        }
        Ok(added)
    }
}
