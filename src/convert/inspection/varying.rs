//! What changes from one rendering to the next: by chance, or with the release's revision.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::Value as Json;

use super::hooks::Hook;
use super::{Finding, Renderings, Risk};
use crate::base::json::text;
use crate::base::sorted::{SortedMap, SortedSet};
use crate::convert::argocd::Manifest;
use crate::convert::kubernetes::change::{FieldChange, compare, group_kind};
use crate::convert::kubernetes::{Identity, SECRET_FIELDS, frozen_list, is_secret};

type ByIdentity<'a> = SortedMap<Identity, &'a Manifest>;

fn by_identity(manifests: &[Manifest]) -> ByIdentity<'_> {
    manifests.iter().map(|manifest| (manifest.identity(), manifest)).collect()
}

/// The install, with its template's name in place of each name that is made by chance.
pub(super) fn with_stable_names(renderings: &Renderings) -> Vec<Manifest> {
    let again = by_identity(&renderings.again);
    let mut manifests = renderings.install.clone();
    for manifest in &mut manifests {
        let identity = manifest.identity();
        let is_stable = manifest.is_in_crds_folder() || again.contains_key(&identity);
        if !is_stable || identity.name.is_empty() {
            manifest.body["metadata"]["name"] = format!("(in {})", manifest.file).into();
        }
    }
    manifests
}

pub(super) fn findings(renderings: &Renderings) -> Vec<Finding> {
    let again = by_identity(&renderings.again);
    let upgrade = renderings.upgrade.as_deref().map(by_identity);
    let mut found = Vec::new();
    let mut unstable_files = SortedSet::new();
    for manifest in renderings.install.iter().filter(|it| !it.is_in_crds_folder()) {
        let identity = manifest.identity();
        let Some(second) = again.get(&identity) else {
            unstable_files.insert(&manifest.file);
            if !manifest.is_hook {
                found.push(Finding::in_template(Risk::Unstable, &manifest.file));
            }
            continue;
        };
        let generated = compare(&manifest.body, &second.body);
        if manifest.is_hook {
            found.extend(generating_hook(manifest, &generated, renderings));
            continue;
        }
        found.extend(generated_fields(manifest, second, &generated, renderings));
        match upgrade.as_ref().map(|upgrade| upgrade.get(&identity)) {
            Some(Some(upgraded)) => found.extend(revised_fields(manifest, upgraded, &generated)),
            Some(None) => found.push(Finding::new(Risk::Revision, &identity)),
            None => {}
        }
    }
    if let Some(upgrade) = &renderings.upgrade {
        found.extend(hooks_of_one_side(&renderings.install, upgrade));
        let install = by_identity(&renderings.install);
        let is_told = found.iter().any(|finding| finding.risk == Risk::Revision);
        for manifest in
            upgrade.iter().filter(|it| !it.is_hook && !unstable_files.contains(&it.file))
        {
            if !is_told && !install.contains_key(&manifest.identity()) {
                found.push(Finding::in_template(Risk::Revision, &manifest.file));
            }
        }
    }
    // A chart that generates a value looks it up in order to keep it, and ignoring it does the same.
    if !found.iter().any(|finding| finding.risk == Risk::Generated) {
        found.extend(renderings.lookup.iter().map(|file| Finding::in_template(Risk::Lookup, file)));
    }
    found
}

/// Argo CD applies a hook as it is rendered, whatever its Application ignores.
fn generating_hook(
    manifest: &Manifest,
    generated: &[FieldChange],
    renderings: &Renderings,
) -> Option<Finding> {
    let hook = Hook::of(manifest)?;
    let is_kept_by_helm = renderings.lookup.is_some() && hook.runs_at_upgrade()
        || hook.runs_at_install() && !hook.runs_at_upgrade();
    let is_lost = !generated.is_empty() && !hook.is_run() && hook.stays() && is_kept_by_helm;
    is_lost.then(|| Finding::new(Risk::InstallHook, &manifest.identity()))
}

/// Hooks are matched by their template and kind, since many have the revision in their name.
fn hooks_of_one_side(install: &[Manifest], upgrade: &[Manifest]) -> Vec<Finding> {
    let is_among = |hook: &Hook<'_>, others: &[Manifest]| {
        let Manifest { file, body, .. } = hook.manifest;
        others.iter().any(|it| it.is_hook && it.file == *file && it.body["kind"] == body["kind"])
    };
    let mut found = Vec::new();
    for hook in upgrade.iter().filter_map(Hook::of) {
        if hook.runs_at_upgrade() && hook.is_run() && !is_among(&hook, install) {
            found.push(Finding::in_template(Risk::SkippedHook, &hook.manifest.file));
        }
    }
    for hook in install.iter().filter_map(Hook::of) {
        if hook.runs_at_upgrade() && !is_among(&hook, upgrade) {
            let risk = hook.risk_of_repeating(install);
            found.extend(risk.map(|risk| Finding::in_template(risk, &hook.manifest.file)));
        }
    }
    found
}

fn generated_fields(
    first: &Manifest,
    second: &Manifest,
    generated: &[FieldChange],
    renderings: &Renderings,
) -> Vec<Finding> {
    let mut by_risk: SortedMap<Risk, Vec<String>> = SortedMap::new();
    for change in generated {
        let risk = if !can_be_ignored(&first.body, &second.body, change) {
            Risk::Unstable
        } else if renderings.lookup.is_some() && !change.restarts_pods {
            Risk::Generated
        } else {
            Risk::Frozen
        };
        by_risk.entry(risk).or_default().extend(ignorable_pointers(&first.body, &change.pointer));
    }
    // An unstable field's pointer may hold a key that is made by chance.
    if let Some(fields) = by_risk.get_mut(&Risk::Unstable) {
        fields.retain(|field| [first, second].iter().all(|it| it.body.pointer(field).is_some()));
    }
    as_findings(first, by_risk)
}

fn revised_fields(
    first: &Manifest,
    upgraded: &Manifest,
    generated: &[FieldChange],
) -> Vec<Finding> {
    let mut by_risk: SortedMap<Risk, Vec<String>> = SortedMap::new();
    for change in compare(&first.body, &upgraded.body) {
        let is_generated = generated.iter().any(|it| it.pointer == change.pointer);
        let is_in_both =
            [first, upgraded].iter().all(|it| it.body.pointer(&change.pointer).is_some());
        if is_generated || !generated.is_empty() && !is_in_both {
            continue;
        }
        let is_ignorable =
            is_mark(&change.pointer) && !is_in_atomic_list(&first.body, &change.pointer);
        let risk = if is_ignorable { Risk::Frozen } else { Risk::Revision };
        by_risk.entry(risk).or_default().push(change.pointer);
    }
    as_findings(first, by_risk)
}

fn as_findings(manifest: &Manifest, by_risk: SortedMap<Risk, Vec<String>>) -> Vec<Finding> {
    let identity = manifest.identity();
    by_risk
        .into_iter()
        .map(|(risk, fields)| Finding::new(risk, &identity).with_fields(fields))
        .collect()
}

/// What `ignoreDifferences` must name so that a sync leaves a field alone. Of a Secret Argo CD
/// compares `data`, but applies `stringData` as the chart wrote it.
pub fn ignorable_pointers(object: &Json, pointer: &str) -> Vec<String> {
    let split = pointer.strip_prefix('/').and_then(|rest| rest.split_once('/'));
    match split {
        Some((field, key)) if is_secret(&group_kind(object)) && SECRET_FIELDS.contains(&field) => {
            let mut pointers = vec![format!("/data/{key}")];
            let written = format!("/stringData/{key}");
            if object.pointer(&written).is_some() {
                pointers.push(written);
            }
            pointers
        }
        _ => vec![pointer.to_owned()],
    }
}

/// Whether it is a label or an annotation, of the object or of its pods.
fn is_mark(pointer: &str) -> bool {
    pointer.contains("/metadata/annotations/") || pointer.contains("/metadata/labels/")
}

fn is_in_atomic_list(object: &Json, pointer: &str) -> bool {
    let mut steps = Vec::new();
    let mut walked = String::new();
    for step in pointer.split('/').skip(1) {
        let is_item = object.pointer(&walked).is_some_and(Json::is_array);
        steps.push(if is_item { None } else { Some(step) });
        walked = format!("{walked}/{step}");
    }
    frozen_list(&group_kind(object), &steps).is_some()
}

/// Whether the field holds nothing but what is generated, so that no setting is frozen with it.
fn can_be_ignored(first: &Json, second: &Json, change: &FieldChange) -> bool {
    let pointer = &change.pointer;
    let (Some(one), Some(other)) = (first.pointer(pointer), second.pointer(pointer)) else {
        return false;
    };
    if is_in_atomic_list(first, pointer) {
        return false;
    }
    let is_encoded = is_secret(&group_kind(first)) && pointer.starts_with("/data/");
    let content = |value: &Json| match STANDARD.decode(text(value)) {
        Ok(bytes) if is_encoded => String::from_utf8_lossy(&bytes).into_owned(),
        _ => text(value).to_owned(),
    };
    is_mark(pointer) || words(&content(one)).intersection(&words(&content(other))).count() < 2
}

/// The words of a text, less any certificate or key in it.
fn words(text: &str) -> SortedSet<&str> {
    const SHORTEST: usize = 3;
    let mut words = SortedSet::new();
    let mut is_in_pem = false;
    for line in text.lines() {
        is_in_pem |= line.contains("-----BEGIN");
        if !is_in_pem {
            let pieces = line.split(|c: char| c.is_whitespace() || ":@=,;\"".contains(c));
            words.extend(pieces.filter(|word| word.len() >= SHORTEST));
        }
        is_in_pem &= !line.contains("-----END");
    }
    words
}
