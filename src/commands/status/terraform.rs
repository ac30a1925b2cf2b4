//! The Terraform commands of a project, as its user would type them.

use std::fmt::Write as _;

use anyhow::{Result, anyhow};

use crate::base::files::{Files, path};
use crate::base::shell::word;
use crate::commands::console;
use crate::convert::Conversion;
use crate::convert::plan::Environment;
use crate::project::Project;

pub struct TerraformCommands<'a> {
    project: &'a Project,
    conversion: &'a Conversion,
    /// The program, with the flag that names the root.
    program: String,
}

impl<'a> TerraformCommands<'a> {
    pub fn of(project: &'a Project, conversion: &'a Conversion) -> Result<Self> {
        let root = console::shown_as_word(&project.source);
        let program = if conversion.root.unit.is_some() {
            format!("terragrunt run --working-dir {root} --")
        } else if is_opentofu(&project.files())? {
            format!("tofu -chdir={root}")
        } else {
            format!("terraform -chdir={root}")
        };
        Ok(Self { project, conversion, program })
    }

    /// With the variables that the settings record, which are no secrets.
    pub fn apply(&self, environment: &Environment) -> String {
        let Self { project, program, .. } = self;
        let recorded = project.recorded();
        let mut command = format!("{}{program} init && ", self.generation());
        if environment.workspace != "default" {
            let _ = write!(command, "TF_WORKSPACE={} ", word(&environment.workspace));
        }
        for (name, value) in &recorded.tf_vars {
            // A shell's own variables cannot have a hyphen.
            let _ = write!(command, "env {}={} ", word(&format!("TF_VAR_{name}")), word(value));
        }
        let _ = write!(command, "{program} apply");
        let own_file = environment.name.as_ref().and_then(|name| recorded.environments.get(name));
        let file_flag = |file: &str| {
            let way = path::relative(&project.source, &path::join(&project.out, file));
            format!(" -var-file={}", word(&way))
        };
        for variable in &recorded.variables {
            if let Some(file) = &variable.file {
                command += &file_flag(file);
            } else if let Some((name, value)) = variable.name.as_ref().zip(variable.value.as_ref())
            {
                let _ = write!(command, " -var={}", word(&format!("{name}={value}")));
            }
        }
        command.extend(own_file.map(|file| file_flag(file)));
        command
    }

    /// A stack's unit is run from a copy of its template, which must be made again first.
    fn generation(&self) -> String {
        let unit = self.conversion.root.unit.as_ref();
        let stack = unit.and_then(|unit| unit.settled.generator.as_ref()?.stack_file.as_ref());
        let Some(stack) = stack else { return String::new() };
        let folder = console::shown_as_word(&path::parent(stack));
        format!("terragrunt stack generate --working-dir {folder} && ")
    }

    #[cfg(feature = "cluster")]
    pub fn download(&self) -> String {
        format!("{}{} get", self.generation(), self.program)
    }

    #[cfg(feature = "cluster")]
    pub fn apply_in_each(&self) -> Vec<String> {
        self.conversion
            .plan
            .environments
            .iter()
            .map(|environment| self.apply(environment))
            .collect()
    }
}

fn is_opentofu(files: &dyn Files) -> Result<bool> {
    const LOCK: &str = ".terraform.lock.hcl";
    let unreadable = |fault: crate::base::diagnostic::Fault| anyhow!(fault.message);
    for (name, _) in files.list(".").map_err(unreadable)? {
        let is_its_lock = name == LOCK
            && String::from_utf8_lossy(&files.read(LOCK).map_err(unreadable)?)
                .contains("opentofu.org/");
        if is_its_lock || name.strip_suffix(".tofu").is_some() {
            return Ok(true);
        }
    }
    Ok(false)
}
