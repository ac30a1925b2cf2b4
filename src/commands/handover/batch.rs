//! The handover itself, of one root or of several in one change.

use anyhow::Result;

use super::rewrite::{self, Moving, Options, Rewrite, place_units};
use super::{errors_of, has_errors, moved, next_step, preview, unreadiness};
use crate::base::sorted::SortedMap;
use crate::base::words::{counted, printable};
use crate::commands::{Exit, console, progress, roots};
use crate::convert::Conversion;
use crate::project::{Project, Transaction, Turn};

struct Handover {
    project: Project,
    before: Conversion,
    rewrite: Rewrite,
}

/// Every root is tried, so that one refusal hides no other. After any, nothing is changed.
pub(super) fn run(
    projects: Vec<Project>,
    options: Options,
    turn: Option<&mut Turn>,
) -> Result<Exit> {
    let is_one = projects.len() == 1;
    let mut refused = Vec::new();
    let mut all = Vec::new();
    for project in projects {
        let before = progress::during("Converting", || project.convert());
        if has_errors(&project, &before, errors_of(&before))
            || has_errors(&project, &before, unreadiness(&project, &before)?.as_slice())
        {
            refused.push(project);
        } else if is_one || options.health_check || moved(&before).next().is_some() {
            let rewrite = rewrite::rewrite(&project, &before, options);
            all.push(Handover { project, before, rewrite });
        }
    }
    let mut moving: Vec<Moving<'_>> = all.iter_mut().map(Handover::moving).collect();
    place_units(&mut moving);

    let mut transactions = Vec::new();
    let mut changed = Vec::new();
    for mut handover in all {
        match handover.transaction(options)? {
            None => refused.push(handover.project),
            Some(own) if own.is_empty() => {}
            Some(own) => {
                transactions.push(own);
                changed.push(handover);
            }
        }
    }
    if !refused.is_empty() {
        if !is_one {
            console::err(&refusal(&refused));
        }
        return Ok(Exit::Found);
    }
    match (Transaction::joined(transactions)?, turn) {
        (None, _) => console::out("There is nothing to change.\n"),
        (Some(whole), Some(turn)) => {
            whole.commit(turn)?;
            show_made(&changed, options);
        }
        (Some(_), None) => {
            for Handover { project, before, rewrite } in &changed {
                console::out(&(roots::heading(project) + &preview::of(project, before, rewrite)));
            }
            console::err(
                "Nothing was written; `--write` makes this change. *** hides what may be a secret.\n",
            );
        }
    }
    Ok(Exit::Done)
}

impl Handover {
    fn moving(&mut self) -> Moving<'_> {
        Moving { project: &self.project, conversion: &self.before, rewrite: &mut self.rewrite }
    }

    /// `None` once errors have been printed.
    fn transaction(&mut self, options: Options) -> Result<Option<Transaction>> {
        let Self { project, before, rewrite } = self;
        if has_errors(project, before, &rewrite.diagnostics) {
            return Ok(None);
        }
        let mut settled = SortedMap::new();
        if leaving(before, options) > 0 {
            project.hand_over(before)?;
            let files = before.rendered.settled_files().into_iter();
            settled.extend(files.map(|(path, new)| (path, Some(new))));
        }
        let after = rewrite.rehearse(project);
        if has_errors(project, &after, errors_of(&after)) {
            console::err(
                "Those errors would be in the rewritten Terraform, so nothing was changed.\n",
            );
            return Ok(None);
        }
        rewrite.transaction(project, &after, settled).map(Some)
    }
}

/// How many blocks Terraform will forget.
fn leaving(before: &Conversion, options: Options) -> usize {
    if options.bootstrap_only { 0 } else { moved(before).count() }
}

fn refusal(refused: &[Project]) -> String {
    let members = refused.iter().filter_map(|project| project.member.as_ref());
    let paths: Vec<_> = members.map(|member| printable(&member.path)).collect();
    format!(
        "Nothing was changed, because of {}: {}. `--root` hands the others over.\n",
        counted(paths.len(), "root"),
        paths.join(", ")
    )
}

fn show_made(changed: &[Handover], options: Options) {
    for Handover { project, before, rewrite } in changed {
        console::out(
            &(roots::heading(project) + &summary(project, before, rewrite, options) + "\n"),
        );
    }
    match changed {
        [only] => console::out(&(next_step(&only.project) + "\n")),
        [first, ..] => console::out(&format!(
            "Next: tf2argo status -o {}\n",
            console::shown_as_word(first.project.top())
        )),
        [] => {}
    }
}

fn summary(project: &Project, before: &Conversion, rewrite: &Rewrite, options: Options) -> String {
    let files = counted(rewrite.files.len(), "file");
    let source = console::shown(&project.source);
    let out = console::shown_as_word(&project.out);
    let mut lines = vec![format!("Changed {files} in {source}.")];
    lines.extend(
        rewrite.copies.iter().map(|(to, from)| format!("{to} is a private copy of {from}.")),
    );
    let leaving = leaving(before, options);
    if leaving > 0 {
        let blocks = counted(leaving, "resource block");
        lines.push(format!(
            "Terraform will forget {blocks}. Their files in {out} are now yours to edit."
        ));
    }
    if !options.health_check && before.plan.blocks.iter().any(|block| block.installs_argocd) {
        lines.push(
            "\n`--health-check` gives Argo CD's release the check that makes waves wait."
                .to_owned(),
        );
    }
    lines.join("\n") + "\n"
}
