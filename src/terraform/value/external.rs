//! What an unknown stands for, when it is no variable.

use std::fmt;
use std::rc::Rc;

use super::{Formula, Type, Value};
use crate::terraform::config::{Mode, ResourceName};
use crate::terraform::syntax::ast::Name;

/// Something that only a run of Terraform or Terragrunt can tell.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct External {
    /// The module calls that lead from the root to it, each with its instance key.
    pub module: Rc<[ModuleStep]>,
    pub referent: Referent,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct ModuleStep {
    pub call: Name,
    pub key: Option<Value>,
}

/// Prints as it is written inside its module.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Referent {
    /// A resource, data source or ephemeral resource, with all of its instances.
    Resource(ResourceName),
    /// A module call, with all of its instances.
    Module(Name),
    Workspace,
    /// `terraform.applying`.
    Applying,
    /// A Terragrunt unit's `dependency` block.
    Dependency(Name),
    /// The results of a Terragrunt function that would run or fetch something.
    TerragruntFunction(Name),
    /// HCL text that the rewritten Terraform uses to reach a value.
    Expression(Rc<str>),
}

impl External {
    pub fn in_root(referent: Referent) -> Self {
        Self { module: Rc::new([]), referent }
    }

    pub fn into_value(self, ty: Type) -> Value {
        Value::unknown(ty, Formula::External(self))
    }
}

impl Referent {
    pub fn as_resource(&self) -> Option<&ResourceName> {
        if let Self::Resource(name) = self { Some(name) } else { None }
    }

    pub fn is_data_source(&self, kind: &str) -> bool {
        self.as_resource().is_some_and(|name| name.mode == Mode::Data && &*name.kind == kind)
    }
}

impl fmt::Display for Referent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Resource(name) => name.fmt(f),
            Self::Module(call) => write!(f, "module.{call}"),
            Self::Workspace => f.write_str("terraform.workspace"),
            Self::Applying => f.write_str("terraform.applying"),
            Self::Dependency(name) => write!(f, "dependency.{name}"),
            Self::TerragruntFunction(text) | Self::Expression(text) => f.write_str(text),
        }
    }
}

/// As in `module.a["k"].aws_iam_role.b`.
impl fmt::Display for External {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for step in self.module.iter() {
            write!(f, "module.{}", step.call)?;
            if let Some(key) = &step.key {
                write!(f, "[{key}]")?;
            }
            f.write_str(".")?;
        }
        self.referent.fmt(f)
    }
}
