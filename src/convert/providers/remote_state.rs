//! `terraform_remote_state`, where its backend is that of another root of the same output.

use std::cell::RefCell;

use super::local_data::{after_apply, attributes_with};
use crate::base::files::path;
use crate::base::sorted::SortedSet;
use crate::terraform::config::{Mode, ResourceName};
use crate::terraform::data_source::DataSource;
use crate::terraform::eval::Query;
use crate::terraform::terragrunt::{Output, Outputs};
use crate::terraform::value::{MappingKind, Value};

/// The arguments that tell one state of a backend from another. One that ends in `?` may be absent.
const IDENTIFYING: [(&str, &[&str]); 11] = [
    ("azurerm", &["storage_account_name", "container_name", "key"]),
    ("consul", &["address?", "path"]),
    ("cos", &["bucket", "prefix?", "key?"]),
    ("gcs", &["bucket", "prefix?"]),
    ("http", &["address"]),
    ("kubernetes", &["namespace?", "config_context?", "secret_suffix"]),
    ("oci", &["namespace", "bucket", "key?"]),
    ("oss", &["bucket", "prefix?", "key?"]),
    ("pg", &["conn_str", "schema_name?"]),
    ("remote", &["hostname?", "organization", "workspaces.name"]),
    ("s3", &["bucket", "key"]),
];

/// Where a state is. It may hold a secret, and so is never shown.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct StateAddress(Vec<String>);

impl StateAddress {
    /// `folder` is the absolute one in which Terraform runs. `None` if too little is known, as
    /// where `-backend-config` gives the rest.
    pub fn of(backend: &str, config: &Value, folder: &str) -> Option<Self> {
        config.as_mapping()?;
        if backend == "local" {
            let file = argument(config, "path?")?;
            let file = if file.is_empty() { "terraform.tfstate" } else { &file };
            return Some(Self(vec![backend.to_owned(), path::join(folder, file)]));
        }
        let backend = if backend == "cloud" { "remote" } else { backend };
        let (_, names) = IDENTIFYING.iter().find(|(known, _)| *known == backend)?;
        let mut parts = vec![backend.to_owned()];
        for name in *names {
            parts.push(argument(config, name)?);
        }
        Some(Self(parts))
    }
}

fn argument(config: &Value, name: &str) -> Option<String> {
    let keys: Vec<&str> = name.trim_end_matches('?').split('.').collect();
    match config.at(&keys).filter(|value| !value.is_null()) {
        Some(value) => value.as_str().map(str::to_owned),
        None => name.ends_with('?').then(String::new),
    }
}

/// The roots whose states may be read.
pub trait States {
    /// The outputs of the root that has this state in this workspace.
    fn outputs(&self, address: &StateAddress, workspace: &str) -> Option<Outputs>;
}

/// Without other roots it resolves nothing.
pub struct RemoteStates<'a> {
    states: Option<&'a dyn States>,
    /// The data sources whose state has been found with the given values.
    found: RefCell<SortedSet<ResourceName>>,
}

impl<'a> RemoteStates<'a> {
    pub fn new(states: Option<&'a dyn States>) -> Self {
        Self { states, found: RefCell::default() }
    }

    fn outputs(&self, query: &Query<'_>) -> Option<Outputs> {
        let given = |name| query.arguments.get(name).filter(|value| !value.is_null());
        let config = given("config").cloned().unwrap_or_else(|| Value::object::<&str>([]));
        let address = StateAddress::of(given("backend")?.as_str()?, &config, query.files.root())?;
        let workspace = given("workspace").map_or(Some("default"), Value::as_str)?;
        self.states?.outputs(&address, workspace)
    }
}

impl DataSource for RemoteStates<'_> {
    fn resolves(&self, name: &ResourceName) -> bool {
        self.states.is_some() && name.mode == Mode::Data && &*name.kind == "terraform_remote_state"
    }

    fn attributes(&self, query: &Query<'_>) -> Value {
        let Some(outputs) = self.outputs(query) else {
            // A variable that chooses the state must not stay a chart value that does nothing.
            let was_found = self.found.borrow().contains(query.name);
            return if was_found {
                after_apply(query, query.arguments)
            } else {
                query.external.clone()
            };
        };
        self.found.borrow_mut().insert(query.name.clone());
        let unknown = query.external.unknown_part(&"outputs".into());
        let mut known = Vec::new();
        for (name, output) in outputs {
            let at_apply = || unknown.unknown_part(&name.as_str().into());
            match output {
                // A state holds no null, so `defaults` decides.
                Output::Known(value) if !value.is_null() => known.push((name.into(), value)),
                Output::Secret => known.push((name.as_str().into(), at_apply().sensitive_if(true))),
                Output::Known(_) | Output::AtApply => {}
            }
        }
        let outputs = Value::mapping(MappingKind::open(unknown), known.into_iter().collect());
        attributes_with(query, [("outputs", outputs)])
    }
}
