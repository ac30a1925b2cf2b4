//! Renders a generated chart with the output's library charts, as they are now.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use tempfile::TempDir;

use super::dependencies::read_if_there;
use super::program::{copy_folder, private_folder};
use crate::base::files::path;
use crate::base::json::{items, text};
use crate::convert::layout::{CHART_FILE, LIBRARIES};

/// The folders of those that a chart in `charts/` depends on.
pub(super) fn libraries_of(chart: &Path) -> Result<Vec<PathBuf>> {
    // In the output of one root, and on top of that of several.
    let homes = ["../..", "../../../.."].map(|top| path::join(top, LIBRARIES));
    let mut libraries = Vec::new();
    for dependency in items(&read_if_there(&chart.join(CHART_FILE))?["dependencies"]) {
        let Some(place) = text(&dependency["repository"]).strip_prefix("file://") else { continue };
        if homes.contains(&path::parent(place)) {
            libraries.push(path::join(&chart.to_string_lossy(), place).into());
        }
    }
    Ok(libraries)
}

/// A copy of the chart that holds its libraries. What `helm dependency build` has left in the chart
/// is no part of it, since that may be stale and is not in git.
pub(super) fn with_libraries(chart: &Path, libraries: &[PathBuf]) -> Result<TempDir> {
    let copy = private_folder().context("cannot make a temporary folder")?;
    copy_folder(chart, copy.path()).context("cannot copy the chart")?;
    let built = copy.path().join("charts");
    if built.is_dir() {
        fs::remove_dir_all(&built).context("cannot remove a temporary folder")?;
    }
    for library in libraries {
        copy_folder(library, &built.join(library.file_name().unwrap_or_default()))
            .with_context(|| format!("cannot read the library chart `{}`", library.display()))?;
    }
    Ok(copy)
}
