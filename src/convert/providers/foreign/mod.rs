//! Resources that put objects in a cluster in a way that cannot be converted: those of other
//! providers, and provisioners that run `kubectl` or `helm`.

mod commands;

use super::{Family, Keep};
use crate::base::files::Files;
use crate::base::sorted::SortedSet;
use crate::terraform::config::{Mode, Module, Resource, ResourceName};
use crate::terraform::eval::Reading;
use crate::terraform::value::{Data, Formula, Value};

struct Tool {
    /// Resource types. One that ends in `_` stands for all that start with it.
    types: &'static [&'static str],
    cause: &'static str,
    way_forward: &'static str,
    /// Names of Namespaces and kinds that it needs without saying so.
    implied: &'static str,
}

const TOOLS: &[Tool] = &[
    Tool {
        types: &["kustomization_"],
        cause: "Kustomize builds its object",
        way_forward: "point an Argo CD Application at the kustomization's folder, which Argo CD builds itself",
        implied: "",
    },
    Tool {
        types: &[
            "argocd_application",
            "argocd_application_set",
            "argocd_cluster",
            "argocd_project",
            "argocd_repository",
            "argocd_repository_credentials",
        ],
        cause: "it is made through Argo CD's API",
        way_forward: "leave it, or write its object as a `kubernetes_manifest`",
        implied: "argocd argoproj.io Application ApplicationSet AppProject",
    },
    Tool {
        types: &["flux_bootstrap_git"],
        cause: "it installs Flux, which syncs the cluster from git by itself",
        way_forward: "leave it, and let only one of Flux and Argo CD sync each object",
        implied: "flux-system",
    },
    Tool {
        types: &["rancher2_app", "rancher2_app_v2", "rancher2_multi_cluster_app"],
        cause: "Rancher installs its chart",
        way_forward: "write it as a `helm_release`",
        implied: "",
    },
    Tool {
        types: &[
            "rancher2_certificate",
            "rancher2_config_map_v2",
            "rancher2_namespace",
            "rancher2_registry",
            "rancher2_secret",
            "rancher2_secret_v2",
            "rancher2_storage_class_v2",
        ],
        cause: "Rancher makes its object",
        way_forward: "leave it, or write its object as a `kubernetes_manifest`",
        implied: "",
    },
    Tool {
        types: &["helmfile_"],
        cause: "Helmfile installs its charts",
        way_forward: "write each release as a `helm_release`",
        implied: "",
    },
    Tool {
        types: &["carvel_kapp", "k14s_kapp", "k8s_", "k8sconnect_", "kubectl_patch", "kubevirt_"],
        cause: "tf2argo does not know how its provider makes objects",
        way_forward: "write each object as a `kubernetes_manifest`",
        implied: "",
    },
];

/// What one block does to a cluster beside what a [`Family`] converts.
#[derive(Debug)]
pub struct Foreign {
    pub keep: Keep,
    /// Every word of its arguments, of its commands and of the files that these name. Any may be
    /// the name of a Namespace or a kind that it needs.
    pub words: SortedSet<String>,
    /// The variables and the resources that stand in those, and are not known.
    pub unknowns: SortedSet<String>,
}

fn tool_of(name: &ResourceName) -> Option<&'static Tool> {
    if name.mode != Mode::Managed || Family::of_kind(&name.kind).is_some() {
        return None;
    }
    let covers = |ty: &&str| **ty == *name.kind || (ty.ends_with('_') && name.kind.starts_with(ty));
    TOOLS.iter().find(|tool| tool.types.iter().any(covers))
}

impl Foreign {
    /// Whether only its [`Reading`]s can tell.
    pub fn is_possible(resource: &Resource) -> bool {
        !resource.provisioners.is_empty() || tool_of(&resource.name).is_some()
    }

    /// The same, of any resource in a module or in those that it calls.
    pub fn is_possible_in(root: &Module) -> bool {
        let mut resources = root.reached().into_iter().flat_map(|module| module.resources.values());
        resources.any(|resource| Self::is_possible(resource))
    }

    /// `None` if no instance touches a cluster.
    pub fn of(resource: &Resource, readings: &[Reading], files: &dyn Files) -> Option<Self> {
        readings.first()?;
        let mut commands = commands::Commands::new(files);
        let mut texts = SortedSet::new();
        let mut unknowns = SortedSet::new();
        for reading in readings {
            for value in reading.provisioners.iter().chain([&reading.arguments]) {
                unknowns.extend(unknowns_in(value));
            }
            texts.insert(text_of(&reading.arguments));
            for provisioner in &reading.provisioners {
                texts.insert(text_of(provisioner));
                commands.read(provisioner);
            }
        }
        let keep = match tool_of(&resource.name) {
            Some(tool) => {
                texts.insert(tool.implied.to_owned());
                Keep::new(tool.cause, tool.way_forward)
            }
            None => Keep::new(
                format!("its provisioner runs `{}`, which Argo CD cannot", commands.program?),
                "write what it applies as a `kubectl_manifest` or a `helm_release`; if it only waits for what moves, remove it",
            ),
        };
        let is_separator = |c: char| !c.is_ascii_alphanumeric() && !matches!(c, '-' | '.');
        let all = texts.iter().chain(commands.files.values());
        let words = all.flat_map(|text| text.split(is_separator)).collect::<SortedSet<_>>();
        Some(Self { keep, unknowns, words: words.into_iter().map(str::to_owned).collect() })
    }
}

/// As they are written in Terraform.
pub fn unknowns_in(value: &Value) -> Vec<String> {
    let reach = value.reach();
    let variables = reach.variables.iter().map(|name| format!("var.{name}"));
    variables.chain(reach.externals.iter().map(ToString::to_string)).collect()
}

/// All that is known of a value's strings, each on a line of its own.
fn text_of(value: &Value) -> String {
    match (value.data(), value.formula()) {
        (Data::String(text), _) => text.to_string(),
        (_, Some(Formula::Text(parts))) => {
            let part = |part: &Value| match part.as_str() {
                Some(text) => text.to_owned(),
                None => format!(" {} ", text_of(part).replace('\n', " ")),
            };
            parts.iter().map(part).collect()
        }
        // The names of attributes are no part of what a reference gives.
        (_, Some(Formula::Index(whole, _))) => text_of(whole),
        _ => value.parts().into_iter().map(text_of).collect::<Vec<_>>().join("\n"),
    }
}
