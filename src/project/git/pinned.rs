//! Earlier commits of the repository, for a Terragrunt `source` that names it at a `ref`.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use super::Checkout;
use crate::base::diagnostic::{Code, Fault};
use crate::base::files::{EntryKind, Files, missing, not_a_file, path};
use crate::base::limits;
use crate::base::sorted::{SortedMap, SortedSet};
use crate::terraform::terragrunt::{Pinned, Revisions};

/// As many as Linux follows.
const MOST_LINKS: usize = 40;

pub struct Commits {
    checkout: Checkout,
    /// Where Argo CD finds the repository, which a clone with no remote does not know.
    url: String,
    addresses: OnceCell<Vec<String>>,
    read: RefCell<SortedMap<String, Rc<Commit>>>,
}

/// Its files are as git stores them: what is encrypted stays so.
struct Commit {
    checkout: Checkout,
    /// By path from the top.
    blobs: SortedMap<String, Blob>,
}

struct Blob {
    id: String,
    bytes: usize,
    is_link: bool,
    content: OnceCell<Rc<[u8]>>,
}

fn fault(error: &anyhow::Error) -> Fault {
    Fault::new(Code::File, format!("cannot read this repository's history: {error:#}"))
}

impl Commits {
    pub fn around(place: &str, url: &str) -> Option<Self> {
        Some(Self {
            checkout: Checkout::around(place)?,
            url: url.to_owned(),
            addresses: OnceCell::new(),
            read: RefCell::default(),
        })
    }

    fn id_of(&self, name: &str) -> Option<String> {
        let wanted = format!("{name}^{{commit}}");
        self.checkout.ask(&["rev-parse", "--verify", "--quiet", "--end-of-options", &wanted]).ok()
    }

    /// The commit, and the branch if it is one. A download sees the remote's, not the clone's own.
    fn resolve(&self, reference: Option<&str>) -> Option<(String, Option<String>)> {
        let branch = |prefix: &str, name: String| {
            Some((self.id_of(&format!("{prefix}{name}"))?, Some(name)))
        };
        let Some(name) = reference else {
            return branch("refs/remotes/", "origin/HEAD".to_owned());
        };
        if let Some(id) = self.id_of(&format!("refs/tags/{name}")) {
            return Some((id, None));
        }
        let found = branch("refs/remotes/", format!("origin/{name}"));
        found.or_else(|| branch("refs/heads/", name.to_owned())).or_else(|| {
            let id = self.id_of(name)?;
            id.starts_with(name).then_some((id, None))
        })
    }
}

impl Revisions for Commits {
    fn addresses(&self) -> Vec<String> {
        let find = || {
            let own = [self.checkout.top.clone(), self.url.clone()];
            own.into_iter().chain(self.checkout.remote_url()).collect()
        };
        self.addresses.get_or_init(find).clone()
    }

    fn at(&self, reference: Option<&str>) -> Result<Option<Pinned>, Fault> {
        let Some((id, branch)) = self.resolve(reference) else { return Ok(None) };
        let mut read = self.read.borrow_mut();
        if !read.contains_key(&id) {
            read.insert(id.clone(), Rc::new(Commit::list(&self.checkout, &id)?));
        }
        Ok(Some(Pinned { files: read[&id].clone(), branch }))
    }
}

impl Commit {
    fn list(checkout: &Checkout, id: &str) -> Result<Self, Fault> {
        let listed =
            checkout.ask(&["ls-tree", "-r", "-z", "--long", id]).map_err(|it| fault(&it))?;
        let mut blobs = SortedMap::new();
        for (details, name) in listed.split('\0').filter_map(|line| line.split_once('\t')) {
            // A submodule has no size, and its files are not here.
            if let [mode, _, id, bytes] = details.split_whitespace().collect::<Vec<_>>()[..]
                && let Ok(bytes) = bytes.parse()
            {
                let is_link = mode == "120000";
                let blob = Blob { id: id.to_owned(), bytes, is_link, content: OnceCell::new() };
                blobs.insert(name.to_owned(), blob);
            }
        }
        Ok(Self { checkout: checkout.clone(), blobs })
    }

    fn content(&self, name: &str, blob: &Blob) -> Result<Rc<[u8]>, Fault> {
        if let Some(content) = blob.content.get() {
            return Ok(Rc::clone(content));
        }
        if blob.bytes > limits::FILE_BYTES {
            return Err(Fault::new(Code::Limit, format!("`{name}` is too large a file")));
        }
        let answer = self.checkout.git(&["cat-file", "blob", &blob.id]).output();
        let answer = answer.map_err(|error| fault(&error.into()))?;
        if !answer.status.success() {
            return Err(fault(&anyhow::anyhow!("git lacks the content of `{name}`")));
        }
        Ok(Rc::clone(blob.content.get_or_init(|| answer.stdout.into())))
    }

    /// The path from the top without symbolic links.
    fn follow(&self, path: &str) -> Result<String, Fault> {
        let mut place = path::relative(self.root(), &path::join(self.root(), path));
        for _ in 0..MOST_LINKS {
            let mut ends = place.match_indices('/').map(|(at, _)| at).chain([place.len()]);
            let link = ends.find_map(|end| Some((end, self.blobs.get(&place[..end])?)));
            let Some((end, blob)) = link.filter(|(_, blob)| blob.is_link) else { return Ok(place) };
            let target = self.content(&place, blob)?;
            let target = format!("{}{}", String::from_utf8_lossy(&target), &place[end..]);
            place = path::join(&path::parent(&place[..end]), &target);
        }
        Err(Fault::new(Code::File, format!("`{path}` is a loop of links")))
    }

    /// The paths from a folder to the files below it.
    fn below(&self, folder: &str) -> impl Iterator<Item = &str> {
        let prefix = if folder == "." { String::new() } else { format!("{folder}/") };
        self.blobs.starting_at(&prefix).map_while(move |(name, _)| name.strip_prefix(&prefix))
    }
}

impl Files for Commit {
    fn read(&self, path: &str) -> Result<Rc<[u8]>, Fault> {
        let place = self.follow(path)?;
        match self.blobs.get(&place) {
            Some(blob) => self.content(path, blob),
            None if self.below(&place).next().is_some() => Err(not_a_file(path)),
            None => Err(missing(path)),
        }
    }

    fn kind(&self, path: &str) -> Result<Option<EntryKind>, Fault> {
        let place = self.follow(path)?;
        if self.blobs.contains_key(&place) {
            return Ok(Some(EntryKind::File));
        }
        Ok(self.below(&place).next().map(|_| EntryKind::Folder))
    }

    fn list(&self, folder: &str) -> Result<Vec<(String, EntryKind)>, Fault> {
        let place = self.follow(folder)?;
        let names: SortedSet<_> =
            self.below(&place).filter_map(|it| it.split('/').next()).collect();
        if names.is_empty() {
            return Err(missing(folder));
        }
        let mut entries = Vec::new();
        for name in names {
            let target = self.follow(&path::join(&place, name))?;
            // As on disk, a link that leads back is left out, so that every walk ends.
            let leads_back = !path::relative(&target, &place).starts_with("..")
                || !path::relative(&target, folder).starts_with("..");
            if !leads_back {
                entries.push((name.to_owned(), self.kind(&target)?.unwrap_or(EntryKind::File)));
            }
        }
        Ok(entries)
    }

    fn root(&self) -> &str {
        &self.checkout.top
    }
}
