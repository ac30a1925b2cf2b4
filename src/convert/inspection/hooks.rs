//! Helm's hooks. Argo CD cannot tell an install from an upgrade, so it runs those of both at
//! every sync.

use serde_json::Value as Json;

use super::{Finding, Risk};
use crate::base::json::{entries, items, text};
use crate::base::sorted::SortedSet;
use crate::convert::argocd::{Manifest, annotation};

/// By these words a Job says that it only looks.
const CHECKING_WORDS: [&str; 7] = ["check", "wait", "test", "verify", "ready", "probe", "smoke"];
/// And by these that it does more.
const WRITING_WORDS: [&str; 8] =
    ["init", "seed", "create", "setup", "load", "import", "reset", "bootstrap"];
/// Kinds that hold nothing but what the chart says, so that making one anew loses nothing.
const STATELESS_KINDS: [&str; 8] = [
    "ClusterRole",
    "ClusterRoleBinding",
    "ConfigMap",
    "NetworkPolicy",
    "PodSecurityPolicy",
    "Role",
    "RoleBinding",
    "ServiceAccount",
];

pub(super) struct Hook<'a> {
    pub manifest: &'a Manifest,
    events: Vec<&'a str>,
}

impl<'a> Hook<'a> {
    /// `None` for an object that is no hook of Helm's, or a Job whose author has told Argo CD when
    /// to run it. What holds state is lost by a rerun whoever asked for that.
    pub fn of(manifest: &'a Manifest) -> Option<Self> {
        let hook =
            Self { manifest, events: annotation::listed(&manifest.body, annotation::HELM_HOOK) };
        let phases = annotation::listed(&manifest.body, annotation::HOOK);
        let is_in_syncs =
            !phases.is_empty() && phases.iter().all(|phase| !phase.ends_with("Delete"));
        let is_meant = phases == ["Skip"] || is_in_syncs && hook.is_run();
        (manifest.is_hook && !is_meant).then_some(hook)
    }

    fn has(&self, event: &str) -> bool {
        self.events.contains(&event)
    }

    pub fn runs_at_install(&self) -> bool {
        self.has("pre-install") || self.has("post-install")
    }

    pub fn runs_at_upgrade(&self) -> bool {
        self.has("pre-upgrade") || self.has("post-upgrade")
    }

    fn runs_at_delete(&self) -> bool {
        self.has("pre-delete") || self.has("post-delete")
    }

    fn kind(&self) -> &str {
        text(&self.manifest.body["kind"])
    }

    pub fn is_run(&self) -> bool {
        ["Job", "Pod"].contains(&self.kind())
    }

    fn policies(&self) -> Vec<&str> {
        annotation::listed(&self.manifest.body, annotation::HELM_HOOK_DELETE_POLICY)
    }

    /// Whether it is still there when the release is installed.
    pub fn stays(&self) -> bool {
        !self.policies().contains(&"hook-succeeded")
    }

    pub fn is_deleted_first(&self) -> bool {
        let policies = self.policies();
        policies.is_empty() || policies.contains(&"before-hook-creation")
    }

    /// The risk of a hook that Helm runs once. `manifests` are the whole chart.
    pub fn risk_of_repeating(&self, manifests: &[Manifest]) -> Option<Risk> {
        if self.is_run() {
            return Some(if self.only_checks() { Risk::RepeatedHook } else { Risk::InstallJob });
        }
        if !self.stays() || !self.is_deleted_first() {
            return None;
        }
        // The tokens of running pods are bound to their account's UID.
        let account = ("ServiceAccount", text(&self.manifest.body["metadata"]["name"]));
        let is_in_use = self.kind() == account.0
            && manifests.iter().any(|it| !it.is_hook && needs(&it.body).contains(&account));
        let is_stateless = STATELESS_KINDS.contains(&self.kind()) && !is_in_use;
        Some(if is_stateless { Risk::RepeatedHook } else { Risk::InstallHook })
    }

    /// What a container does cannot be seen. It counts as a check if it is named so, and is given
    /// no Secret and no volume of data.
    fn only_checks(&self) -> bool {
        let body = &self.manifest.body;
        // The rest of its name is the release's, which may hold any word.
        let own_name = text(&body["metadata"]["name"]).rsplit('-').next().unwrap_or_default();
        let file = self.manifest.file.rsplit('/').next().unwrap_or_default();
        let said = format!("{own_name} {file}").to_ascii_lowercase();
        let has_data =
            needs(body).iter().any(|(kind, _)| ["Secret", "PersistentVolumeClaim"].contains(kind));
        CHECKING_WORDS.iter().any(|word| said.contains(word))
            && !WRITING_WORDS.iter().any(|word| said.contains(word))
            && !has_data
    }

    /// Whether it could not finish before the chart's ordinary objects exist.
    fn waits_for_chart(&self, manifests: &[Manifest]) -> bool {
        let needed = needs(&self.manifest.body);
        let mut words = SortedSet::new();
        for container in containers(pod_of(&self.manifest.body)) {
            for field in ["command", "args", "env"] {
                collect_host_names(&container[field], &mut words);
            }
        }
        manifests.iter().filter(|it| !it.is_hook).any(|object| {
            let kind = text(&object.body["kind"]);
            let name = text(&object.body["metadata"]["name"]);
            needed.contains(&(kind, name)) || kind == "Service" && words.contains(name)
        })
    }

    fn risk(&self, manifests: &[Manifest]) -> Option<Risk> {
        let comes_too_early = self.has("pre-upgrade") && !self.has("pre-install") && self.is_run();
        if comes_too_early && self.waits_for_chart(manifests) {
            Some(Risk::UpgradeHook)
        } else if self.runs_at_install() && !self.runs_at_upgrade() {
            self.risk_of_repeating(manifests)
        } else if comes_too_early
            || self.is_run() && self.runs_at_upgrade() && !self.runs_at_install()
        {
            Some(Risk::EarlyHook)
        } else {
            None
        }
    }
}

pub(super) fn findings(manifests: &[Manifest]) -> Vec<Finding> {
    let hooks: Vec<_> = manifests.iter().filter_map(Hook::of).collect();
    let mut found = Vec::new();
    for hook in &hooks {
        let identity = hook.manifest.identity();
        found.extend(hook.risk(manifests).map(|risk| Finding::new(risk, &identity)));
        // An account or a role by itself does nothing at an uninstall.
        if hook.runs_at_delete() && !STATELESS_KINDS.contains(&hook.kind()) {
            found.push(Finding::new(Risk::DeleteHook, &identity));
        }
    }
    found
}

pub(super) fn if_turned_off(manifests: &[Manifest]) -> Option<Finding> {
    let hooks = manifests.iter().filter_map(Hook::of);
    let in_syncs = hooks.filter(|hook| hook.runs_at_install() || hook.runs_at_upgrade());
    let telling = in_syncs.min_by_key(|hook| !hook.is_run())?;
    Some(Finding::new(Risk::DisabledHook, &telling.manifest.identity()))
}

fn pod_of(object: &Json) -> &Json {
    let spec = &object["spec"];
    let templates = [&spec["template"], &spec["jobTemplate"]["spec"]["template"]];
    templates
        .into_iter()
        .map(|template| &template["spec"])
        .find(|it| it.is_object())
        .unwrap_or(spec)
}

fn containers(pod: &Json) -> impl Iterator<Item = &Json> {
    items(&pod["initContainers"]).iter().chain(items(&pod["containers"]))
}

/// The kind and name of each object without which an object's pods cannot start.
fn needs(object: &Json) -> SortedSet<(&str, &str)> {
    let pod = pod_of(object);
    let mut references = vec![("ServiceAccount", pod, "serviceAccountName")];
    for volume in items(&pod["volumes"]) {
        references.push(("Secret", &volume["secret"], "secretName"));
        references.push(("ConfigMap", &volume["configMap"], "name"));
        references.push(("PersistentVolumeClaim", &volume["persistentVolumeClaim"], "claimName"));
        for source in items(&volume["projected"]["sources"]) {
            references.push(("Secret", &source["secret"], "name"));
            references.push(("ConfigMap", &source["configMap"], "name"));
        }
    }
    for container in containers(pod) {
        for source in items(&container["envFrom"]) {
            references.push(("Secret", &source["secretRef"], "name"));
            references.push(("ConfigMap", &source["configMapRef"], "name"));
        }
        for variable in items(&container["env"]) {
            references.push(("Secret", &variable["valueFrom"]["secretKeyRef"], "name"));
            references.push(("ConfigMap", &variable["valueFrom"]["configMapKeyRef"], "name"));
        }
    }
    let required = references.into_iter().filter(|(_, holder, _)| holder["optional"] != true);
    required.filter_map(|(kind, holder, key)| Some((kind, holder[key].as_str()?))).collect()
}

/// Each piece of text that could be the name of a Service.
fn collect_host_names<'a>(value: &'a Json, words: &mut SortedSet<&'a str>) {
    words.extend(text(value).split(|c: char| !c.is_ascii_alphanumeric() && c != '-'));
    for inner in items(value).iter().chain(entries(value).map(|(_, inner)| inner)) {
        collect_host_names(inner, words);
    }
}
