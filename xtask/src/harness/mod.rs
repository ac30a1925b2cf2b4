//! What the scenarios share.

mod applications;
mod charts;
mod draw;
pub mod http;
mod objects;
mod project;
mod rendering;
mod same;

use std::path::{Path, PathBuf};
use std::{fs, io};

use anyhow::Result;
use walkdir::WalkDir;

pub use applications::{assert_waves, settled_applications};
pub use charts::build_dependencies;
pub use draw::{AWKWARD, Draw};
pub use objects::{Objects, assert_same, live_objects};
pub use project::Project;
pub use rendering::{Helm, difference, first_difference, read_objects, rendered_objects};
pub use same::{Comparison, Ordering, sync};

use crate::lab::{Cluster, Tools};

/// What one scenario has to work with.
pub struct Bench {
    pub tools: Tools,
    /// The binary under test.
    pub tf2argo: PathBuf,
    /// An empty folder, which is kept if the scenario fails.
    pub scratch: PathBuf,
}

impl Bench {
    pub fn cluster(&self, name: &str) -> Result<Cluster> {
        Cluster::start(&self.tools, &self.scratch.join(name))
    }
}

/// Makes the folders of `from` in `to`, and calls `copy` for each file.
pub fn copy_tree(from: &Path, to: &Path, copy: fn(&Path, &Path) -> io::Result<()>) -> Result<()> {
    for entry in WalkDir::new(from).follow_links(true) {
        let entry = entry?;
        let target = to.join(entry.path().strip_prefix(from)?);
        if entry.file_type().is_dir() {
            fs::create_dir_all(target)?;
        } else {
            copy(entry.path(), &target)?;
        }
    }
    Ok(())
}

/// The entries of a folder, sorted. A folder that does not exist has none.
pub fn entries(folder: &Path) -> Result<Vec<PathBuf>> {
    if !folder.exists() {
        return Ok(Vec::new());
    }
    let listed = WalkDir::new(folder).min_depth(1).max_depth(1).sort_by_file_name();
    listed.into_iter().map(|entry| Ok(entry?.into_path())).collect()
}
