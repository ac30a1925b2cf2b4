//! Edits to the files of variable values that Terraform is run with.

use std::collections::BTreeSet;

use anyhow::{Context, Result, anyhow, ensure};

use super::rewrite::Rewrite;
use super::rewrite::removal::{without_arguments, without_json_parts};
use super::rewrite::text::{Edit, edited};
use crate::base::diagnostic::{Exposure, Sources};
use crate::base::files::{EntryKind, Files, path};
use crate::project::Project;
use crate::project::git::Checkout;
use crate::terraform::config::{VariableArgument, parse_values};
use crate::terraform::syntax::ast::{Attribute, Body, ExprKind, Name};
use crate::terraform::syntax::parse_json;

struct VarFile {
    /// From the Terraform root, without symbolic links.
    name: String,
    text: String,
    body: Body,
}

impl VarFile {
    /// As `rewrite` leaves it.
    fn read(project: &Project, name: &str, rewrite: &Rewrite) -> Result<Self> {
        let disk = project.files();
        let name = disk.resolve(name);
        let text = rewrite.text(&disk, &name).map_err(|error| anyhow!(error.message))?;
        let text = text.with_context(|| format!("`{name}` does not exist"))?;
        let id = Sources::default().add(&name, text.as_str().into(), Exposure::Confidential);
        let (body, errors) = parse_values(id, &name, &text);
        ensure!(errors.is_empty(), "`{name}` does not parse");
        Ok(Self { name, text, body })
    }

    fn is_json(&self) -> bool {
        self.name.strip_suffix(".json").is_some()
    }

    fn change(self, project: &Project, edits: Vec<Edit>, rewrite: &mut Rewrite) -> Result<()> {
        let new = edited(&self.text, 0..self.text.len(), edits);
        // Commands name any other file, so that must stay though it is empty.
        let is_spent = is_automatic(&self.name) && ["", "{}"].contains(&new.trim());
        let done = match new {
            _ if new == self.text => Ok(()),
            _ if is_spent => rewrite.delete(&project.files(), &self.name),
            new => rewrite.set(&project.files(), &self.name, new),
        };
        done.map_err(|error| anyhow!(error.message))
    }
}

fn is_automatic(name: &str) -> bool {
    let name = name.strip_suffix(".json").unwrap_or(name);
    !name.contains('/') && (name == "terraform.tfvars" || name.ends_with(".auto.tfvars"))
}

/// Those that the settings name, and any other in the root's own folder.
fn all(project: &Project) -> Result<BTreeSet<String>> {
    let mut names: BTreeSet<String> = BTreeSet::new();
    names.extend(project.settings.environments.iter().map(|(_, file)| file.clone()));
    for argument in &project.settings.variables.arguments {
        if let VariableArgument::File(file) = argument {
            names.insert(file.clone());
        }
    }
    for (name, kind) in project.files().list(".").map_err(|fault| anyhow!(fault.message))? {
        if kind == EntryKind::File
            && [".tfvars", ".tfvars.json"].iter().any(|it| name.ends_with(it))
        {
            names.insert(name);
        }
    }
    Ok(names)
}

/// The files below the root that git has, by their paths from there.
pub fn tracked(project: &Project) -> Result<BTreeSet<String>> {
    let Some(checkout) = Checkout::around(&project.source) else { return Ok(BTreeSet::new()) };
    let places = checkout.tracked(std::slice::from_ref(&project.source))?;
    Ok(places.iter().map(|place| path::relative(&project.source, place)).collect())
}

/// Takes variables out of each file that only this root reads and that git can bring back. Gives
/// the other files that may set one.
pub fn remove(
    project: &Project,
    variables: &BTreeSet<Name>,
    rewrite: &mut Rewrite,
) -> Result<Vec<String>> {
    let tracked = tracked(project)?;
    let mut left = Vec::new();
    for name in all(project)? {
        // One that is encrypted or lies outside the repository cannot even be looked at.
        let Ok(file) = VarFile::read(project, &name, rewrite) else {
            left.push(name);
            continue;
        };
        let is_gone = |attribute: &Attribute| variables.contains(&attribute.name);
        if !file.body.attributes.iter().any(is_gone) {
            continue;
        }
        if !tracked.contains(&file.name) {
            left.push(name);
            continue;
        }
        let edits = if file.is_json() {
            json_without(&file.text, variables)?
        } else {
            without_arguments(&file.text, &file.body, &is_gone)
        };
        file.change(project, edits, rewrite)?;
    }
    Ok(left)
}

fn json_without(text: &str, variables: &BTreeSet<Name>) -> Result<Vec<Edit>> {
    let id = Sources::default().add("", text.into(), Exposure::Confidential);
    let whole = parse_json(id, text).map_err(|error| anyhow!(error.message))?;
    let ExprKind::Object(entries) = &whole.kind else {
        return Ok(Vec::new());
    };
    let is_gone = |at: usize| entries[at].0.as_text().is_some_and(|name| variables.contains(name));
    Ok(without_json_parts(&whole, &is_gone))
}

/// `value` is written the same in HCL and in JSON.
pub fn set(
    project: &Project,
    name: &str,
    variable: &str,
    value: &str,
    rewrite: &mut Rewrite,
) -> Result<()> {
    let file = VarFile::read(project, name, rewrite)?;
    let edit = match file.body.attribute(variable) {
        Some(attribute) => Edit::new(attribute.value.span.range(), value),
        None if file.is_json() => {
            let start = file.text.find('{').map_or(0, |at| at + 1);
            let end = if file.body.attributes.is_empty() { "\n" } else { "," };
            Edit::insert(start, format!("\n  \"{variable}\": {value}{end}"))
        }
        None => {
            let gap = match file.text.chars().last() {
                None => "",
                Some('\n') => "\n",
                Some(_) => "\n\n",
            };
            Edit::insert(file.text.len(), format!("{gap}{variable} = {value}\n"))
        }
    };
    file.change(project, vec![edit], rewrite)
}
