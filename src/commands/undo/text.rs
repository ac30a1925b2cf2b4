//! What `undo` prints before and after its work.

use anyhow::Result;

use super::code::Restoration;
use super::company::{Awaited, Company};
use super::inspection::{Inspection, Live};
use crate::base::shell::word;
use crate::base::words::counted;
use crate::commands::status::TerraformCommands;
use crate::commands::verify::plain;
use crate::commands::{console, roots};
use crate::convert::argocd::Application;

/// `inspections` has one for each chosen root.
pub fn plan(company: &Company, inspections: &[Inspection]) -> String {
    let mut text = String::new();
    for (position, restoration) in company.all().enumerate() {
        let inspection = inspections.get(position);
        let awaited = company.awaited_by(restoration);
        if inspection.is_none() && !awaited.is_empty() {
            continue;
        }
        let mut lines = match inspection {
            Some(Inspection { live: Some(live), .. }) => cluster_lines(live),
            Some(_) => vec!["No cluster is looked at.".to_owned()],
            None => vec!["Argo CD has let go of it already.".to_owned()],
        };
        if awaited.is_empty() {
            lines.push(format!("{}:", console::shown(&restoration.project.source)));
            lines.extend(restoration.file_lines());
        } else {
            let names: Vec<String> = awaited.iter().map(|it| name_of(it, restoration)).collect();
            lines.push(format!(
                "The Terraform is restored once {} is undone too:",
                names.join(", ")
            ));
        }
        if let Some(Inspection { taken_back, notes, .. }) = inspection {
            for (address, id) in &taken_back.imports {
                lines.push(format!("  imports {address} as {id}"));
            }
            lines.extend(notes.iter().map(|note| format!("note: {note}")));
        }
        text += &roots::heading(&restoration.project);
        text += &plain(&lines.join("\n"));
    }
    text
}

fn cluster_lines(live: &Live) -> Vec<String> {
    let applications = live.children.iter().chain(&live.site.live_root);
    let names: Vec<&str> = applications.map(Application::name).collect();
    let removal = if names.is_empty() {
        "  has none of the Applications".to_owned()
    } else {
        format!("  removes the Applications {}, and runs no hook", names.join(", "))
    };
    let objects = format!("  leaves {} in place", counted(live.objects.len(), "object"));
    vec![format!("{}:", live.site), removal, objects]
}

/// As seen from the root that waits for it.
fn name_of(awaited: &Awaited<'_>, waiting: &Restoration) -> String {
    let root = console::shown(&awaited.project.source);
    match awaited.environment {
        Some(name) if awaited.project.source == waiting.project.source => name.to_owned(),
        Some(name) => format!("{root} in {name}"),
        None => root,
    }
}

/// `restored` has each root whose Terraform is back, with its remarks, in the order of the undo.
pub fn closing(company: &Company, restored: &[(&Restoration, Vec<String>)]) -> Result<String> {
    let mut lines = Vec::new();
    if !restored.is_empty() {
        lines.push("The Terraform is restored.".to_owned());
        let mut commands = Vec::new();
        for (Restoration { project, conversion, .. }, remarks) in restored.iter().rev() {
            for remark in remarks {
                if !lines.contains(remark) {
                    lines.push(remark.clone());
                }
            }
            commands.extend(TerraformCommands::of(project, conversion)?.apply_in_each());
        }
        lines.push(format!(
            "Next, commit both folders. Then apply in each environment; the plan must destroy \
             only the bootstrap:\n  {}",
            commands.join("\n  ")
        ));
    }
    lines.extend(next_undo(company));
    Ok(lines.join("\n") + "\n")
}

/// For the first cluster that some root still waits for.
fn next_undo(company: &Company) -> Option<String> {
    let waiting = company.chosen.iter().find(|it| !company.awaited_by(it).is_empty())?;
    let first = company.awaited_by(waiting).into_iter().next()?;
    let mut command = format!("tf2argo undo -o {}", console::shown_as_word(first.project.top()));
    for restoration in company.all() {
        let project = &restoration.project;
        if roots::is_same_site(project, first.project)
            && restoration.environments_left().contains(&first.environment)
            && let Some(root) = project.root_at(&project.source)
        {
            command = format!("{command} --root {}", word(&root));
        }
    }
    command.extend(first.environment.map(|name| format!(" --env {}", word(name))));
    Some(format!(
        "Argo CD has let go here. Do not apply Terraform in {} until the undo is through.\nNext, \
         with the cluster of {} as the current context:\n  {command}",
        console::shown(&waiting.project.source),
        name_of(&first, waiting)
    ))
}
