//! Which root variables are secret though nothing marks them.

use crate::base::files::Custody;
use crate::base::secret_names::looks_secret;
use crate::terraform::value::{Type, Value};

pub fn may_be_secret(name: &str, value: Option<&Value>, declared: &Type, custody: Custody) -> bool {
    let is_switch = value.map_or_else(|| declared.clone(), Value::ty) == Type::Bool;
    match custody {
        Custody::InGit => false,
        Custody::OutsideGit => {
            looks_secret(name) && !is_switch || value.is_some_and(has_secret_name)
        }
        Custody::Encrypted => !is_switch,
    }
}

/// Whether a collection holds text under a name that looks secret.
fn has_secret_name(value: &Value) -> bool {
    let is_text = |item: &Value| item.as_str().is_some_and(|text| !text.is_empty());
    let mut entries = value.as_mapping().into_iter().flat_map(|mapping| &mapping.entries);
    entries.any(|(key, item)| is_text(item) && looks_secret(key))
        || value.is_wholly_known() && value.parts().into_iter().any(has_secret_name)
}
