//! The `import` blocks by which Terraform takes each instance back.

use std::fmt::Write as _;

use serde_json::Value as Json;

use crate::base::files::Files;
use crate::base::sorted::{SortedMap, SortedSet};
use crate::commands::handover::rewrite::probe::{Bindings, Probe, Variables};
use crate::commands::handover::rewrite::text::{address_text, literal};
use crate::convert::Conversion;
use crate::convert::emit::ValueSource;
use crate::convert::history::TakenBack;
use crate::convert::kubernetes::Identity;
use crate::convert::layout::INPUTS_KEY;
use crate::convert::plan::{Block, EnvironmentId, Member};
use crate::convert::providers::Family;
use crate::terraform::address::{Address, InstanceKey};
use crate::terraform::config::{Module, Repetition};
use crate::terraform::eval::{Guard, substitute};
use crate::terraform::value::{Formula, Value};

/// An instance of a block that was handed over, in one environment.
pub struct Instance<'a> {
    pub block: &'a Block,
    pub member: &'a Member,
    pub family: Family,
    /// `None` if its name depends on a required value that is not at hand.
    pub identity: Option<Identity>,
}

/// `values` are those of the root Application, which settle what only Terraform knew.
pub fn instances<'a>(
    conversion: &'a Conversion,
    blocks: impl Iterator<Item = &'a Block>,
    environment: EnvironmentId,
    values: &Json,
) -> Vec<Instance<'a>> {
    let replace = |unknown: &Value| {
        let given = match unknown.formula() {
            Some(Formula::Variable(name)) => values.get(&**name),
            _ => {
                let input = conversion.rendered.values.iter().find(|value| match &value.source {
                    ValueSource::Input(expressions) => {
                        expressions.get(&environment) == Some(unknown)
                    }
                    ValueSource::Variable(_) => false,
                });
                values[INPUTS_KEY].get(&**input?.key.name())
            }
        };
        given.map(Value::from)
    };
    // A secret must not reach the file of imports.
    let known = |value: &Value| {
        if value.holds_secret() {
            return None;
        }
        substitute(value, &replace).ok()?.as_str().map(str::to_owned)
    };
    let is_off = |guard: &Guard| match guard {
        Guard::If(condition) => {
            substitute(condition, &replace).is_ok_and(|it| it.as_bool() == Some(false))
        }
        Guard::Range(_) => false,
    };
    let mut instances = Vec::new();
    for block in blocks {
        let Some(family) = Family::of(block.name()) else { continue };
        for member in block.instances.iter().filter(|member| member.environment == environment) {
            if member.guards.iter().any(is_off) {
                continue;
            }
            let planned =
                member.identity(&block.cluster, &conversion.plan.environments[environment]);
            let mut keys = member
                .address
                .module()
                .steps()
                .iter()
                .map(|(_, key)| key)
                .chain([member.address.key()]);
            let is_listed = keys.all(|key| *key != InstanceKey::Unknown)
                && !member.guards.iter().any(|guard| matches!(guard, Guard::Range(_)));
            let is_named =
                [&planned.name].into_iter().chain(&planned.namespace).all(|it| known(it).is_some());
            let identity =
                (is_listed && is_named).then(|| planned.map(|it| known(it).unwrap_or_default()));
            instances.push(Instance { block, member, family, identity });
        }
    }
    instances
}

impl Instance<'_> {
    pub fn api_version(&self) -> &str {
        self.member.payload.as_object().map_or("", |object| object.api_version())
    }

    /// Other providers' resources are converted like `kubectl_manifest`, but have other ids.
    pub fn has_known_id(&self) -> bool {
        self.family != Family::Kubectl || &*self.block.name().kind == "kubectl_manifest"
    }

    /// In the form that its provider takes.
    pub fn id(&self, identity: &Identity) -> String {
        let Identity { kind, namespace, name, .. } = identity;
        let kind = &kind.kind;
        let version = self.api_version();
        match (self.family, namespace) {
            (Family::Manifest, Some(namespace)) => {
                format!("apiVersion={version},kind={kind},namespace={namespace},name={name}")
            }
            (Family::Manifest, None) => format!("apiVersion={version},kind={kind},name={name}"),
            (Family::Kubectl, Some(namespace)) => format!("{version}//{kind}//{name}//{namespace}"),
            (Family::Kubectl, None) => format!("{version}//{kind}//{name}"),
            (_, Some(namespace)) => format!("{namespace}/{name}"),
            (_, None) => name.clone(),
        }
    }
}

/// The instances of `kubectl_manifest` that the provider would delete and make anew right after
/// an import: those with `force_new`, and those whose text gives another namespace than the live
/// object has. Left unimported, they are applied over the live object, which replaces nothing.
pub fn replaced_by_import(
    conversion: &Conversion,
    files: &dyn Files,
    instances: &[Instance<'_>],
) -> SortedSet<Address> {
    let bindings = Bindings::of(&conversion.plan);
    let Conversion { sources, root, plan, .. } = conversion;
    let mut replaced = SortedSet::new();
    root.with_files(files, |files| {
        let probe = Probe::new(files, sources, &root.module, plan, &bindings);
        let mut declared: SortedMap<&Address, Vec<Value>> = SortedMap::new();
        for instance in instances.iter().filter(|instance| instance.family == Family::Kubectl) {
            let Instance { block, member, identity, .. } = instance;
            let declared = declared
                .entry(&block.address)
                .or_insert_with(|| declared_names(conversion, &probe, block, member.environment));
            let is_same = |names: &Value| {
                let part = |key| names.get(key).and_then(Value::as_str);
                identity.as_ref().is_some_and(|live| {
                    part("name") == Some(&live.name)
                        && part("kind") == Some(&live.kind.kind)
                        && part("namespace") == live.namespace.as_deref()
                })
            };
            if !declared.iter().any(is_same) {
                replaced.insert(member.address.clone());
            }
        }
    });
    replaced
}

/// The module that declares a block.
pub fn module_of<'c>(conversion: &'c Conversion, block: &Block) -> Option<&'c Module> {
    let mut calls = block.address.module().calls();
    calls.try_fold(&*conversion.root.module, |module, call| {
        module.calls.get(call)?.module.as_deref()
    })
}

/// The kind, name and namespace as each instance's text gives them. None where that is not known,
/// or the block has `force_new`.
fn declared_names(
    conversion: &Conversion,
    probe: &Probe<'_>,
    block: &Block,
    environment: EnvironmentId,
) -> Vec<Value> {
    let calls: Vec<_> = block.address.module().calls().cloned().collect();
    let resource = module_of(conversion, block).and_then(|it| it.resources.get(block.name()));
    let Some(resource) = resource.filter(|it| it.body.attribute("force_new").is_none()) else {
        return Vec::new();
    };
    let all = match resource.repetition {
        Repetition::Single => format!("[{}]", block.name()),
        _ => block.name().to_string(),
    };
    let text = format!(
        "[for it in {all} : {{ kind = it.kind, name = it.name, namespace = it.namespace }}]"
    );
    let mut names = Vec::new();
    for sample in probe.samples(&calls, &text, Variables::Given).unwrap_or_default() {
        if sample.environment == environment {
            names.extend_from_slice(sample.value.as_items().unwrap_or_default());
        }
    }
    names
}

/// `conditions` is the bootstrap's table of them, by which an environment knows its own imports.
pub fn file(
    environments: &SortedMap<String, TakenBack>,
    conditions: Option<&str>,
) -> Option<String> {
    let mut ids: SortedMap<&Address, SortedMap<&str, &str>> = SortedMap::new();
    for (environment, taken_back) in environments {
        for (address, id) in &taken_back.imports {
            ids.entry(address).or_default().insert(environment, id);
        }
    }
    if ids.is_empty() {
        return None;
    }
    let mut blocks = String::new();
    let mut needs_conditions = false;
    for (address, by_environment) in ids {
        let address = address_text(address);
        let distinct: SortedSet<&str> = by_environment.values().copied().collect();
        let is_everywhere = by_environment.len() == environments.len() && distinct.len() == 1;
        let body = match distinct.first() {
            Some(id) if is_everywhere => {
                format!("  to = {address}\n  id = {}\n", literal(&(*id).into()))
            }
            _ => {
                needs_conditions = true;
                let entry = |(name, id): (&&str, &&str)| {
                    format!("{} = {}", literal(&(*name).into()), literal(&(*id).into()))
                };
                let entries = by_environment.iter().map(entry).collect::<Vec<_>>().join(", ");
                format!(
                    "  for_each = {{ for name, id in {{ {entries} }} : name => id if \
                     alltrue(values(local.tf2argo_import_environments[name])) }}\n\n  to = \
                     {address}\n  id = each.value\n"
                )
            }
        };
        let _ = write!(blocks, "\nimport {{\n{body}}}\n");
    }
    let mut text = "# Terraform takes these back from Argo CD. Delete this file once every environment has applied\n\
                    # it: on a new cluster there is nothing to import.\n"
        .to_owned();
    if needs_conditions {
        let _ = write!(
            text,
            "\nlocals {{\n  tf2argo_import_environments = {}\n}}\n",
            conditions.unwrap_or("{}")
        );
    }
    Some(text + &blocks)
}
