//! What a conversion takes from `--state`, and what it tells of it.

use serde_json::{Map, Value as Json};

use super::{ENVIRONMENT_PLACEHOLDER, Environment, Plan, Settings, Status};
use crate::base::diagnostic::{Code, Diagnostic, Fault};
use crate::base::files::{Files, decode};
use crate::base::sorted::SortedSet;
use crate::convert::providers::release::is_exact_version;
use crate::convert::providers::{Family, patch};
use crate::convert::secrets;
use crate::terraform::address::{Address, without_keys};
use crate::terraform::config::{State, StateFiles};
use crate::terraform::eval::{Instance, substitute};
use crate::terraform::value::{Formula, Value};

const UNNAMED: &str = "default";

/// One state for each environment.
pub fn read(files: &dyn Files, settings: &Settings) -> Result<Vec<State>, Fault> {
    let mut names: Vec<&str> = settings.environments.iter().map(|(name, _)| &**name).collect();
    names.extend(names.is_empty().then_some(UNNAMED));
    let Some(StateFiles { state, must_exist, saved }) = &settings.state else {
        return Ok(names.iter().map(|_| State::default()).collect());
    };
    if names.len() > 1 && state.as_ref().is_some_and(|it| !it.contains(ENVIRONMENT_PLACEHOLDER)) {
        let message = "each environment has its own state; write {env} for its name in `--state`";
        return Err(Fault::new(Code::Settings, message));
    }
    let earlier: Json = match files.read_named(saved) {
        Ok(bytes) => serde_json::from_str(without_bom(decode(saved, &bytes)?)).unwrap_or_default(),
        Err(_) => Map::new().into(),
    };
    let path_of = |name: &str| state.as_ref().map(|it| it.replace(ENVIRONMENT_PLACEHOLDER, name));
    // One environment's state may be all that is at hand.
    let is_missing = |name: &str| path_of(name).is_some_and(|it| files.read_named(&it).is_err());
    let must_exist = *must_exist && names.iter().all(|name| is_missing(name));
    let of_environment = |name: &&str| {
        let path = path_of(name);
        match path.as_ref().map(|path| (path, files.read_named(path))) {
            Some((path, Ok(bytes))) => State::parse(path, without_bom(decode(path, &bytes)?)),
            Some((_, Err(fault))) if must_exist => Err(fault),
            _ if !earlier.is_object() => {
                let message = format!("`{saved}` is damaged; restore it, or give `--state` again");
                Err(Fault::new(Code::File, message))
            }
            _ => Ok(State::from_saved(earlier[name].as_object().cloned().unwrap_or_default())),
        }
    };
    names.iter().map(of_environment).collect()
}

/// PowerShell starts the files that it writes with one.
fn without_bom(text: &str) -> &str {
    text.strip_prefix('\u{feff}').unwrap_or(text)
}

/// The arguments of a release that names no one version, with the version that is deployed.
pub fn pinned(state: &State, instance: &Instance) -> Option<Value> {
    let arguments = instance.arguments.as_ref().ok()?;
    let deployed = state.attribute(&instance.external.unknown_part(&"version".into()))?;
    let is_open = arguments
        .get("version")
        .is_none_or(|it| it.as_str().is_some_and(|it| !is_exact_version(it)));
    let is_local = arguments.get("repository").is_none()
        && arguments.get("chart").and_then(Value::as_str).is_some_and(|it| !it.contains("://"));
    (is_open && !is_local && is_exact_version(deployed.value.as_str()?)).then_some(())?;
    arguments.with(&["version"], Some(state.rely_on(deployed)))
}

/// Terraform may replace an object that stays, so its generated name must not be built into
/// others. Says whether one was, in which case the plan must be made again.
pub fn withdraw_names_of_kept(plan: &Plan) -> bool {
    let kept = plan.blocks.iter().filter(|block| matches!(block.status, Status::Kept(_)));
    let names: SortedSet<String> = kept.map(|it| format!("{}.metadata.name", it.address)).collect();
    let mut has_any = false;
    for environment in &plan.environments {
        has_any |= environment.state.withdraw(&|fact| names.contains(&without_keys(fact)));
    }
    has_any
}

/// Warns of the Kubernetes resources that only the state has, and of those that it lacks.
pub fn mismatches(plan: &Plan) -> Vec<Diagnostic> {
    let mut warnings = Vec::new();
    for (at, environment) in plan.environments.iter_enumerated() {
        let Some(managed) = environment.state.managed() else { continue };
        let is_ours = |address: &&Address| {
            let is_bootstrap =
                address.resource().is_bootstrap() && address.module().steps().is_empty();
            Family::of_kind(&address.resource().kind).is_some() && !is_bootstrap
        };
        let stored: SortedSet<&Address> = managed.filter(is_ours).collect();
        let mut configured = SortedSet::new();
        let mut uncounted = SortedSet::new();
        for block in &plan.blocks {
            let members = || block.instances.iter().filter(|member| member.environment == at);
            let is_counted = block.moves() && !patch::is_patch(&block.name().kind);
            if !is_counted || members().any(|it| !it.guards.is_empty()) {
                uncounted.insert(&block.address);
            } else {
                configured.extend(members().map(|member| &member.address));
            }
        }
        let whose = environment.name.as_ref().map(|name| format!(" of {name}")).unwrap_or_default();
        let surplus = stored.difference(&configured).filter(|it| !uncounted.contains(&it.block()));
        warnings.extend(mismatch(
            &format!("the state{whose} has resources that the configuration does not give"),
            &surplus.copied().collect::<Vec<_>>(),
        ));
        warnings.extend(mismatch(
            &format!("the configuration gives resources that the state{whose} does not have"),
            &configured.difference(&stored).copied().collect::<Vec<_>>(),
        ));
    }
    warnings
}

fn mismatch(problem: &str, addresses: &[&Address]) -> Option<Diagnostic> {
    const MOST_NAMED: usize = 10;
    /// A key can be a whole document.
    const LONGEST: usize = 120;
    let short = |it: &&Address| {
        if it.as_str().len() > LONGEST { it.block().to_string() } else { it.to_string() }
    };
    let mut named: Vec<String> = addresses.iter().take(MOST_NAMED).map(short).collect();
    let more = addresses.len() - named.len();
    named.extend((more > 0).then(|| format!("and {more} more")));
    let warning =
        Diagnostic::warning(Code::StateMismatch, format!("{problem}: {}", named.join(", ")));
    let hint =
        "give the variables and the workspace that Terraform runs with, and apply what is pending";
    (!named.is_empty()).then(|| warning.hint(hint))
}

impl Plan {
    /// The content of `from-state.json`, if anything was taken from a state.
    pub fn saved_state(&self) -> Option<String> {
        let used = self.environments.iter().map(|it| (it.name.as_deref(), it.state.used()));
        let used = used.filter(|(_, facts)| !facts.is_empty());
        let saved: Map<String, Json> =
            used.map(|(name, facts)| (name.unwrap_or(UNNAMED).to_owned(), facts.into())).collect();
        (!saved.is_empty()).then(|| format!("{:#}\n", Json::from(saved)))
    }
}

impl Environment {
    /// What an input is today, if the state tells and it is no secret.
    pub fn deployed(&self, input: &Value) -> Option<Value> {
        self.state.managed().map(drop).filter(|()| !input.holds_secret())?;
        let known = substitute(input, &|unknown| match unknown.formula()? {
            Formula::Variable(name) => self.values.get(name).cloned(),
            _ => self
                .state
                .attribute(unknown)
                .map(|fact| fact.value)
                .filter(|it| !secrets::hides_secret(it)),
        });
        known.ok().filter(|known| {
            known.is_wholly_known()
                && !known.holds_secret()
                && !secrets::hides_secret(known)
                && !self.has_secret_in(known)
        })
    }

    /// A cloud attribute may repeat a secret variable, as a URL does.
    fn has_secret_in(&self, value: &Value) -> bool {
        let own = secrets::texts(value);
        let mut hidden =
            self.values.values().filter(|it| it.holds_secret()).flat_map(secrets::telling_texts);
        hidden.any(|secret| own.iter().any(|text| text.contains(&secret)))
    }
}
