//! What git says of a project: whether it is committed, and whether Argo CD can have it.

use anyhow::Result;

use crate::base::files::{is_terraform, path};
use crate::base::shell::word;
use crate::base::sorted::SortedSet;
use crate::commands::console;
use crate::commands::handover::moments::code_folders;
use crate::commands::handover::rewrite::{HEALTH_FILE, UNIT_TEMPLATES};
use crate::commands::handover::stored::{Stored, is_below};
use crate::convert::Conversion;
use crate::project::git::{Checkout, FileState, Moment};
use crate::project::{Project, real_path};

/// The command that commits the project's changes, if it has any.
///
/// It adds nothing of the root that git does not have yet but code: a state or a var file may lie
/// there, unignored.
pub fn commit_command(project: &Project, conversion: &Conversion) -> Result<Option<String>> {
    let mut commands = Vec::new();
    let disk = project.files();
    let stored = Stored::of(&conversion.root, &disk);
    let mut whole_folders = vec![project.top().to_owned()];
    let mut places = vec![project.top().to_owned(), project.source.clone()];
    places.extend(
        project.settings.environments.iter().map(|(_, it)| path::join(&project.source, it)),
    );
    places.extend(code_folders(project, conversion)?);
    let generator = conversion.root.unit.as_ref().and_then(|unit| unit.settled.generator.as_ref());
    if let Some(stack_file) = generator.and_then(|it| it.stack_file.as_ref()) {
        places.push(stack_file.clone());
        places.retain(|place| *place != project.source);
        whole_folders.push(path::join(&path::parent(stack_file), UNIT_TEMPLATES));
    }
    whole_folders.extend(stored.copies());
    let mut seen = SortedSet::new();
    for folder in [&project.out, &project.source] {
        let Some(checkout) = Checkout::around(folder) else { continue };
        if !seen.insert(checkout.top.clone()) {
            continue;
        }
        let mut paths = SortedSet::new();
        let mut has_staged = false;
        for changed in checkout.uncommitted(&places)? {
            if changed.state == FileState::Staged {
                has_staged = true;
                continue;
            }
            let name = path::file_name(&changed.file);
            let is_code = is_terraform(name) || name == HEALTH_FILE;
            if changed.file.contains("/.terraform/") || changed.file.contains("/.terragrunt-cache/")
            {
                continue;
            }
            if let Some(folder) = whole_folders.iter().find(|it| is_below(it, &changed.file)) {
                paths.insert(folder.clone());
            } else if changed.state == FileState::Edited || is_code {
                paths.insert(changed.file);
            }
        }
        if !paths.is_empty() {
            let git = Git::of(&checkout);
            let paths: Vec<String> = paths.iter().map(|place| git.path(place)).collect();
            let program = &git.program;
            commands.push(format!("{program} add --all -- {}", paths.join(" ")));
        }
        if !paths.is_empty() || has_staged {
            let program = Git::of(&checkout).program;
            commands.push(format!("{program} commit -m 'Move Kubernetes objects with tf2argo'"));
        }
    }
    Ok((!commands.is_empty()).then(|| commands.join(" && ")))
}

/// How far the output folder's last commit has come, as far as this clone knows.
pub enum Delivery {
    Arrived,
    /// With the command that pushes it.
    Unpushed(String),
    /// It is on a branch that Argo CD does not follow. With the command that looks again.
    Unmerged(String),
    /// The revision has a newer output folder. With the command that gets it.
    Behind(String),
    /// No remote here is the repository that Argo CD reads.
    Unknown,
}

pub fn delivery(project: &Project) -> Result<Delivery> {
    let Some(checkout) = Checkout::around(&project.out) else { return Ok(Delivery::Unknown) };
    let Some(head) = checkout.commit("HEAD")? else { return Ok(Delivery::Unknown) };
    let repository = &project.settings.repository;
    let revision = repository.revision.trim_start_matches("refs/heads/");
    let is_this_clone = checkout.is_at(&repository.url);
    let remote = checkout.remote_at(&repository.url);
    let remote = remote.as_deref();
    let followed = match remote {
        _ if is_this_clone => checkout.commit(revision)?,
        Some(remote) => match checkout.commit(&format!("refs/remotes/{remote}/{revision}"))? {
            None if revision != "HEAD"
                && checkout.commit(&format!("refs/heads/{revision}"))?.is_none() =>
            {
                checkout.commit(revision)?
            }
            found => found,
        },
        None => return Ok(Delivery::Unknown),
    };
    let has_output = |commit: &Option<String>| -> Result<bool> {
        let Some(commit) = commit else { return Ok(false) };
        let old = Moment::Commit(commit.clone());
        let new = Moment::Commit(head.clone());
        Ok(checkout.differing(&old, &new, std::slice::from_ref(&project.out))?.is_empty())
    };
    if has_output(&followed)? {
        return Ok(Delivery::Arrived);
    }
    let git = Git::of(&checkout).program;
    let Some(remote) = remote else {
        return Ok(Delivery::Unmerged(format!("{git} push . HEAD:{}", word(revision))));
    };
    if let Some(followed) = &followed
        && checkout.is_ancestor(&head, followed)?
    {
        return Ok(Delivery::Behind(format!("{git} pull {} {}", word(remote), word(revision))));
    }
    let branch = checkout.branch().unwrap_or_default();
    if has_output(&checkout.commit(&format!("refs/remotes/{remote}/{branch}"))?)? {
        let is_default = revision == "HEAD" && followed.is_none();
        let fetch = format!("{git} fetch {}", word(remote));
        return Ok(if is_default { Delivery::Arrived } else { Delivery::Unmerged(fetch) });
    }
    Ok(Delivery::Unpushed(format!("{git} push {} HEAD", word(remote))))
}

/// Git, as it is run on a checkout from the working directory.
struct Git<'a> {
    program: String,
    /// `None` where the working directory is inside it.
    top: Option<&'a str>,
}

impl<'a> Git<'a> {
    fn of(checkout: &'a Checkout) -> Self {
        if Checkout::around(&real_path(".")).is_some_and(|here| here.top == checkout.top) {
            return Self { program: "git".to_owned(), top: None };
        }
        let program = format!("git -C {}", console::shown_as_word(&checkout.top));
        Self { program, top: Some(&checkout.top) }
    }

    fn path(&self, place: &str) -> String {
        match self.top {
            Some(top) => word(&path::relative(top, place)),
            None => console::shown_as_word(place),
        }
    }
}
