//! Which cluster each block's provider points at. Two that may differ never merge silently.

use std::collections::{BTreeMap, BTreeSet};

use super::Cluster;
use super::planner::Configuration;
use crate::base::diagnostic::{Code, Diagnostic, Sources, did_you_mean};
use crate::base::ids::IdVec;
use crate::base::label::dns_label;
use crate::convert::providers::Keep;
use crate::terraform::eval::{BlockId, Outline, SiteId};
use crate::terraform::syntax::ast::{Block, Body};

const DEFAULT: &str = "default";
const OWN_CLUSTER: [&str; 2] = ["in-cluster", "https://kubernetes.default.svc"];

/// The cluster of each block of the outline, or why it stays until the user names one.
pub fn resolve(
    input: &Configuration<'_>,
    outline: &Outline<'_>,
    diagnostics: &mut Vec<Diagnostic>,
) -> IdVec<BlockId, Result<Cluster, Keep>> {
    let mut targets: BTreeMap<String, Target<'_>> = BTreeMap::new();
    let aliases: Vec<String> = outline
        .blocks()
        .map(|(id, _)| {
            let (site, name) = outline.provider(id);
            let declared = outline.site(site).module.providers.get(&name);
            let prefix = outline.site(site).prefix();
            let alias = name.alias.as_ref().map_or_else(
                || prefix.trim_end_matches('.').to_owned(),
                |alias| format!("{prefix}{alias}"),
            );
            let alias = if alias.is_empty() { DEFAULT.to_owned() } else { alias };
            let target = targets.entry(alias.clone()).or_insert_with(|| Target {
                declared,
                is_aliased: name.alias.is_some(),
                ..Target::default()
            });
            if target.providers.insert(format!("{prefix}{name}")) && site == SiteId::ROOT {
                target.addresses.extend(
                    declared
                        .map(|block| address_of(&block.body, input.sources))
                        .filter(|address| !address.is_empty()),
                );
            }
            alias
        })
        .collect();
    let mapped = &input.settings.clusters;
    // The resources that were handed over may have been an alias's only users, or its only rivals.
    let sees_all = input.history.is_empty();
    for given in mapped
        .keys()
        .filter(|_| sees_all)
        .filter(|given| !targets.iter().any(|(alias, target)| target.is_called(alias, given)))
    {
        let guess = did_you_mean(given, targets.keys().map(String::as_str));
        diagnostics.push(Diagnostic::error(
            Code::SeveralClusters,
            format!("--cluster names `{given}`, which no Kubernetes resource uses{guess}"),
        ));
    }
    let destination = |alias: &str| {
        mapped
            .iter()
            .find(|(given, _)| targets[alias].is_called(alias, given))
            .map(|(_, destination)| destination)
    };
    let mut clusters = BTreeMap::new();
    for (alias, target) in &targets {
        let is_default = targets
            .get(DEFAULT)
            .is_some_and(|default| !default.addresses.is_disjoint(&target.addresses));
        let cluster = match destination(alias)
            .or_else(|| destination(DEFAULT).filter(|_| is_default))
        {
            Some(own) if OWN_CLUSTER.contains(&own.as_str()) => Ok(Cluster::Own),
            Some(other) => {
                // Aliases of one cluster share its Applications.
                let first =
                    targets.keys().find(|alias| destination(alias) == Some(other)).unwrap_or(alias);
                Ok(Cluster::Other { destination: other.clone(), alias: dns_label(first) })
            }
            None if alias == DEFAULT || is_default || (sees_all && targets.len() == 1) => {
                Ok(Cluster::Own)
            }
            None => target.unmapped(alias, diagnostics),
        };
        clusters.insert(alias, cluster);
    }
    aliases.iter().map(|alias| clusters[alias].clone()).collect()
}

/// The providers, of any family, that share an alias.
#[derive(Default)]
struct Target<'a> {
    declared: Option<&'a Block>,
    /// If not, it is the default configuration of the root or of a module that has its own.
    is_aliased: bool,
    providers: BTreeSet<String>,
    /// The text of the arguments that say where the cluster is.
    addresses: BTreeSet<Vec<String>>,
}

impl Target<'_> {
    fn is_called(&self, alias: &str, given: &str) -> bool {
        alias == given || self.providers.contains(given)
    }

    fn unmapped(&self, alias: &str, diagnostics: &mut Vec<Diagnostic>) -> Result<Cluster, Keep> {
        let way_forward = format!(
            "give --cluster {alias}=in-cluster if it is Argo CD's own, or else --cluster {alias}=NAME"
        );
        let mut warning = Diagnostic::warning(Code::SeveralClusters, format!("the provider `{alias}` may point at another cluster, and its resources stay in Terraform")).hint(&way_forward);
        warning.span = self.declared.map(|block| block.header);
        diagnostics.push(warning);
        let whose = if self.is_aliased { "its provider's alias" } else { "the provider of" };
        Err(Keep::new(format!("{whose} `{alias}` may point at another cluster"), way_forward))
    }
}

fn address_of(body: &Body, sources: &Sources) -> Vec<String> {
    const ARGUMENTS: [&str; 5] =
        ["host", "config_path", "config_paths", "config_context", "config_context_cluster"];
    let body = body.blocks_of("kubernetes").next().map_or(body, |block| &block.body);
    let written = ARGUMENTS.iter().chain(&["kubernetes"]).filter_map(|name| body.attribute(name));
    written
        .map(|attribute| format!("{}={}", attribute.name, sources.text(attribute.value.span)))
        .collect()
}
