//! Notices an output folder that is no longer where its Applications look for it.

use super::git::Checkout;
use super::open::Project;
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::files::path;
use crate::base::shell::word;

impl Project {
    /// The folder's path in the repository that Argo CD reads, if the settings give another.
    pub fn moved_to(&self) -> Option<String> {
        let repository = &self.settings.repository;
        let checkout = Checkout::around(&self.out)?;
        let actual = checkout.inner(self.top())?;
        let has_moved = self.file.recorded.repo_path.is_some()
            && path::join(&actual, &path::relative(self.top(), &self.out)) != repository.path
            && (checkout.is_at(&repository.url) || checkout.remote_at(&repository.url).is_some());
        has_moved.then_some(actual)
    }

    pub(super) fn moved_output(&self) -> Option<Diagnostic> {
        let actual = self.moved_to()?;
        let recorded =
            path::join(&self.settings.repository.path, &path::relative(&self.out, self.top()));
        let message =
            format!("the output folder is at `{actual}`, but Argo CD will look in `{recorded}`");
        let hint = if self.lock.handed_over.is_empty() {
            format!("convert again with `--repo-path {}`", word(&actual))
        } else {
            format!(
                "move it back to `{recorded}`, which the bootstrap and the live Applications name"
            )
        };
        Some(Diagnostic::warning(Code::MovedOutput, message).hint(hint))
    }
}
