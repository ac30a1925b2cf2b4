//! Warns of the settings that name nothing, since a slip in one would go unnoticed.

use super::{Plan, Settings};
use crate::base::diagnostic::{Code, Diagnostic, did_you_mean};
use crate::base::sorted::SortedSet;
use crate::terraform::address::{Address, AddressPattern};

/// `plans` are all that the settings apply to, and `found` is what was reported about them.
pub fn unmatched_settings(
    settings: &Settings,
    plans: &[&Plan],
    found: &[Diagnostic],
) -> Vec<Diagnostic> {
    let blocks: Vec<&Address> =
        plans.iter().flat_map(|plan| &plan.blocks).map(|block| &block.address).collect();
    // What a pattern names may be in a module that is not installed.
    let is_complete = !found.iter().any(|diagnostic| diagnostic.code == Code::MissingModule);
    let mut warnings = Vec::new();
    let mut check = |setting: &str, pattern: &AddressPattern| {
        let of_blocks = pattern.of_blocks();
        let text = of_blocks.to_string();
        if blocks.iter().any(|address| of_blocks.names(address.as_str())) {
            return;
        }
        let names = names_within(&blocks);
        let guess = did_you_mean(&text, names.iter().map(String::as_str));
        if is_complete || !text.starts_with("module.") || !guess.is_empty() {
            let problem =
                format!("`{setting}` names `{pattern}`, which matches no Kubernetes resource");
            warnings.push(warning(problem + &guess));
        }
    };
    for (pattern, _) in &settings.secrets_by_address {
        check("secrets_by_address", pattern);
    }
    for pattern in &settings.keep {
        check("keep", pattern);
    }
    for pattern in settings.allowed.iter().filter_map(|allowed| allowed.address.as_ref()) {
        let mut addresses = found.iter().filter_map(|diagnostic| diagnostic.address.as_ref());
        if !addresses.any(|address| pattern.names(address)) {
            check("allow", pattern);
        }
    }
    warnings.extend(unmatched_variables(settings, plans));
    warnings.extend(unmatched_releases(settings, plans));
    warnings
}

/// The addresses, and those of the modules around them.
fn names_within(blocks: &[&Address]) -> SortedSet<String> {
    let mut names = SortedSet::new();
    for address in blocks {
        let mut module = String::new();
        for call in address.module().calls() {
            module.extend([if module.is_empty() { "module." } else { ".module." }, call]);
            names.insert(module.clone());
        }
        names.insert(address.to_string());
    }
    names
}

fn unmatched_variables(settings: &Settings, plans: &[&Plan]) -> Vec<Diagnostic> {
    let declared: SortedSet<&str> =
        plans.iter().flat_map(|plan| plan.variables.keys()).map(|name| &**name).collect();
    let unmatched = settings
        .not_secret
        .root_variables()
        .into_iter()
        .filter(|name| !declared.contains(name.as_str()));
    let warn = |name: String| {
        let guess = did_you_mean(&name, declared.iter().copied());
        warning(format!("`not_secret` names `{name}`, which is no root variable{guess}"))
    };
    unmatched.map(warn).collect()
}

fn unmatched_releases(settings: &Settings, plans: &[&Plan]) -> Vec<Diagnostic> {
    let mut blocks = plans.iter().flat_map(|plan| &plan.blocks);
    let members = plans.iter().flat_map(|plan| plan.instances());
    let names = members.filter_map(|(_, member)| member.payload.as_release());
    // A release that stays, or whose name is not known, could have any.
    let Some(names) = names.map(|it| it.name.as_str()).collect::<Option<SortedSet<_>>>() else {
        return Vec::new();
    };
    if blocks.any(|block| &*block.name().kind == "helm_release" && !block.moves()) {
        return Vec::new();
    }
    let given = settings.crds.iter().filter_map(|source| source.release.as_deref());
    let warn = |name: &str| {
        let guess = did_you_mean(name, names.iter().copied());
        warning(format!("`crds` names the release `{name}`, which does not exist{guess}"))
    };
    given.filter(|name| !names.contains(name)).map(warn).collect()
}

fn warning(message: String) -> Diagnostic {
    Diagnostic::warning(Code::UnmatchedSetting, message)
        .hint("correct it, or take it out of the command and of tf2argo.toml")
}
