//! Which secret keeps a block in Terraform, and what would let it move.

use super::keep::apart_from_secrets;
use super::pass::Lowered;
use super::{SecretMode, Settings};
use crate::base::shell;
use crate::base::sorted::SortedSet;
use crate::base::words::listed;
use crate::convert::kubernetes::external_secret;
use crate::convert::providers::{Keep, Stop};
use crate::convert::secrets::{Landing, Source};
use crate::terraform::address::Address;
use crate::terraform::value::{Path, Value};

/// A cause names no more fields for one secret. The JSON has them all.
const MOST_NAMED: usize = 4;

#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct SecretCause {
    pub landings: SortedSet<Landing>,
    pub remedy: Remedy,
}

/// The ways forward, apart from the addresses that they are given for.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Remedy {
    /// What must be done whichever way is chosen.
    first: Option<String>,
    /// What lets it move with no secret left in the charts.
    exception: Option<Exception>,
    values: Values,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Exception {
    /// Those that declare its secrets harmless.
    flags: SortedSet<String>,
    /// Whether its data must also come from a store.
    needs_store: bool,
}

/// What it takes to move with each secret as a required value.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Values {
    #[default]
    OnlyTheMode,
    After(String),
}

/// Whether a Secret may become an ExternalSecret.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Store {
    MayServeIt,
    LogsInWithIt,
}

/// For the instances of one block. With none, it is a typed Secret that has not been evaluated.
pub fn keep(instances: &[Lowered], block: &Address, store: Store, settings: &Settings) -> Keep {
    let mut landings: SortedSet<Landing> =
        instances.iter().flat_map(|it| &it.secrets.landings).cloned().collect();
    if instances.is_empty() {
        landings.insert(Landing {
            source: Source::OwnData,
            field: Path::of(&["data"]),
            is_data: true,
        });
    }
    let mut cause = "it carries a secret".to_owned();
    if !landings.is_empty() {
        cause = format!("{cause}: {}", described(&landings));
    }
    let mut remedy = Remedy::default();
    let obstacle = instances.iter().find_map(|it| Some((it, apart_from_secrets(it, settings)?)));
    if let Some((lowered, (obstacle, blamed))) = obstacle {
        cause = format!("{cause}, and {}", obstacle.cause);
        let is_own = obstacle.secret.is_some() || blamed.holds_secret() || shows_secret(lowered);
        if is_own {
            remedy.values = Values::After(obstacle.way_forward);
        } else {
            remedy.first = Some(obstacle.way_forward);
        }
    }
    let is_secret = landings.iter().any(|it| it.is_data);
    let fits_store = store == Store::MayServeIt && instances.iter().all(fits_store);
    let flags: Option<SortedSet<String>> =
        landings.iter().filter(|it| !it.is_data).map(|it| flag(&it.source)).collect();
    if let Some(flags) = flags
        && (if is_secret { fits_store } else { !flags.is_empty() })
        && !instances.iter().any(has_sensitive_settings)
    {
        let has_store = settings.secret_mode(block) == SecretMode::ExternalSecrets;
        let exception = Exception { flags, needs_store: is_secret && !has_store };
        if exception.needs_store || !exception.flags.is_empty() {
            remedy.exception = Some(exception);
        }
    }
    let way_forward = remedy.text(&[block]);
    Keep { cause, way_forward, secret: Some(Box::new(SecretCause { landings, remedy })) }
}

fn described(landings: &SortedSet<Landing>) -> String {
    let sources: SortedSet<&Source> = landings.iter().map(|it| &it.source).collect();
    let clause = |source: &Source| {
        let own = landings.iter().filter(|it| it.source == *source);
        let fields: Vec<String> = own.map(|it| format!("`{}`", it.field)).collect();
        let verb = if *source == Source::OwnData { "is in" } else { "reaches" };
        format!("{source} {verb} {}", listed(&fields, MOST_NAMED))
    };
    sources.into_iter().map(clause).collect::<Vec<_>>().join(", ")
}

fn shows_secret(lowered: &Lowered) -> bool {
    lowered.outcome.as_ref().is_ok_and(|payload| payload.content().holds_known_secret())
}

fn fits_store(lowered: &Lowered) -> bool {
    match (&lowered.outcome, lowered.object()) {
        (_, Some(object)) if object.is_secret() => external_secret(object, "", "").is_some(),
        (Err(Stop::Kept(_) | Stop::NeedsKnown { .. }), _) => false,
        // It is an ExternalSecret already, or has an error that would show once it is to move.
        _ => true,
    }
}

/// The provider hides these whatever they hold.
fn has_sensitive_settings(lowered: &Lowered) -> bool {
    let settings = ["set_sensitive", "set_wo"].map(|name| lowered.arguments.get(name));
    settings.into_iter().flatten().any(Value::holds_secret)
}

/// What declares a source harmless. `None` if nothing can, or if it surely is a secret.
fn flag(source: &Source) -> Option<String> {
    let sure = ["random_password.", "ephemeral.", ".private_key"];
    match source {
        Source::Variable(name) => {
            Some(format!("--not-secret {}", shell::word(name.strip_prefix("var.").unwrap_or(name))))
        }
        Source::Attribute(name) if !sure.iter().any(|sign| name.contains(sign)) => {
            Some(format!("--not-secret {}", shell::word(name)))
        }
        Source::File(file) => Some(format!("--publish {}", shell::word(file))),
        _ => None,
    }
}

impl Remedy {
    /// Starts with a verb or a condition. The flags in each pair of backticks are enough.
    pub fn text(&self, blocks: &[&Address]) -> String {
        let with_mode = |mode: &str| -> Vec<String> {
            let flag =
                |block: &&Address| format!("--secrets {}={mode}", shell::word(block.as_str()));
            blocks.iter().map(flag).collect()
        };
        let mut ways = Vec::new();
        if let Some(Exception { flags, needs_store }) = &self.exception {
            let mut words: Vec<String> = flags.iter().cloned().collect();
            if *needs_store {
                words.extend(with_mode("external-secrets"));
            }
            let condition = match flags.len() {
                0 => "",
                1 => "if that is no secret, ",
                _ => "if those are no secrets, ",
            };
            ways.push(format!("{condition}give `{}`", words.join(" ")));
        }
        let values = with_mode("values").join(" ");
        ways.push(match &self.values {
            Values::OnlyTheMode => format!("give `{values}`"),
            Values::After(step) => format!("{step}, and then give `{values}`"),
        });
        let first = self.first.iter().map(|step| format!("{step}; then "));
        first.chain([ways.join("; or ")]).collect()
    }
}
