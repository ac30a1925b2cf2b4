//! Edits to the files of variable values that Terraform is run with.

use anyhow::{Context, Result, anyhow, ensure};

use super::rewrite::Rewrite;
use super::rewrite::removal::{without_arguments, without_json_parts};
use super::rewrite::text::{Edit, edited};
use super::stored::Stored;
use crate::base::diagnostic::{Exposure, Sources};
use crate::base::files::{EntryKind, Files, path};
use crate::base::sorted::SortedSet;
use crate::project::Project;
use crate::terraform::config::{VariableArgument, parse_values};
use crate::terraform::root::Root;
use crate::terraform::syntax::ast::{Body, ExprKind, Name};
use crate::terraform::syntax::parse_json;

pub struct VarFile {
    is_json: bool,
    text: String,
    body: Body,
}

impl VarFile {
    pub fn parse(name: &str, text: String) -> Result<Self> {
        let id = Sources::default().add(name, text.as_str().into(), Exposure::Confidential);
        let (body, errors) = parse_values(id, name, &text);
        ensure!(errors.is_empty(), "`{name}` does not parse");
        Ok(Self { is_json: name.strip_suffix(".json").is_some(), text, body })
    }

    /// As `rewrite` leaves it. `name` is a path from the root, without symbolic links.
    pub fn read(project: &Project, name: &str, rewrite: &Rewrite) -> Result<Self> {
        let text = rewrite.text(&project.files(), name).map_err(|error| anyhow!(error.message))?;
        Self::parse(name, text.with_context(|| format!("`{name}` does not exist"))?)
    }

    pub fn sets(&self, variable: &str) -> bool {
        self.body.attribute(variable).is_some()
    }

    /// Its text without these variables.
    pub fn without(&self, variables: &SortedSet<Name>) -> Result<String> {
        if !self.is_json {
            let edits =
                without_arguments(&self.text, &self.body, &|it| variables.contains(&it.name));
            return Ok(self.edited(edits));
        }
        let id = Sources::default().add("", self.text.as_str().into(), Exposure::Confidential);
        let whole = parse_json(id, &self.text).map_err(|error| anyhow!(error.message))?;
        let ExprKind::Object(entries) = &whole.kind else { return Ok(self.text.clone()) };
        let is_gone =
            |at: usize| entries[at].0.as_text().is_some_and(|name| variables.contains(name));
        Ok(self.edited(without_json_parts(&whole, &is_gone)))
    }

    /// Its text with this variable. `value` is written the same in HCL and in JSON.
    pub fn with(&self, variable: &str, value: &str) -> String {
        let edit = match self.body.attribute(variable) {
            Some(attribute) => Edit::new(attribute.value.span.range(), value),
            None if self.is_json => {
                let start = self.text.find('{').map_or(0, |at| at + 1);
                let end = if self.body.attributes.is_empty() { "\n" } else { "," };
                Edit::insert(start, format!("\n  \"{variable}\": {value}{end}"))
            }
            None => {
                let gap = match self.text.chars().last() {
                    None => "",
                    Some('\n') => "\n",
                    Some(_) => "\n\n",
                };
                Edit::insert(self.text.len(), format!("{gap}{variable} = {value}\n"))
            }
        };
        self.edited(vec![edit])
    }

    fn edited(&self, edits: Vec<Edit>) -> String {
        edited(&self.text, 0..self.text.len(), edits)
    }
}

/// Whether a var file's text holds nothing, not even a comment.
pub fn is_blank(text: &str) -> bool {
    ["", "{}"].contains(&text.trim())
}

/// The places of those that the settings or the unit name.
pub fn named(project: &Project, root: &Root) -> SortedSet<String> {
    let environments = project.settings.environments.iter().map(|(_, file)| file);
    let names = environments.chain(files_among(&project.settings.variables.arguments));
    let mut places = places_of(project, names);
    places.extend(of_unit(project, root));
    places
}

/// The places of those in a unit's `extra_arguments`.
pub fn of_unit(project: &Project, root: &Root) -> SortedSet<String> {
    places_of(project, root.unit.iter().flat_map(|unit| files_among(unit.settled.arguments())))
}

fn files_among(arguments: &[VariableArgument]) -> impl Iterator<Item = &String> {
    arguments.iter().filter_map(|argument| match argument {
        VariableArgument::File(file) => Some(file),
        VariableArgument::Var { .. } => None,
    })
}

fn places_of<'n>(project: &Project, names: impl Iterator<Item = &'n String>) -> SortedSet<String> {
    let disk = project.files();
    names.map(|name| path::join(&project.source, &disk.resolve(name))).collect()
}

/// The names of those that lie where Terraform runs, whether or not it is given them.
pub fn beside_code(stored: &Stored<'_>) -> Result<Vec<String>> {
    let mut names = Vec::new();
    for (name, kind) in stored.files().list(".").map_err(|fault| anyhow!(fault.message))? {
        let is_var_file = [".tfvars", ".tfvars.json"].iter().any(|it| name.ends_with(it));
        if kind == EntryKind::File && is_var_file {
            names.push(name);
        }
    }
    Ok(names)
}

/// `value` is written the same in HCL and in JSON.
pub fn set(
    project: &Project,
    name: &str,
    variable: &str,
    value: &str,
    rewrite: &mut Rewrite,
) -> Result<()> {
    let disk = project.files();
    let name = disk.resolve(name);
    let new = VarFile::read(project, &name, rewrite)?.with(variable, value);
    rewrite.set(&disk, &name, new).map_err(|error| anyhow!(error.message))
}
