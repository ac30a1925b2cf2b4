//! `generate_name`: an object that exists keeps the name that the server made up for it.

use crate::terraform::config::State;
use crate::terraform::eval::Instance;
use crate::terraform::value::Value;

/// The server cuts a longer prefix, to make room for its five characters.
const LONGEST_PREFIX: usize = 58;

/// The arguments with the name that the state has, unless Terraform is about to replace the object.
pub fn with_generated_name(instance: &Instance, state: &State) -> Option<Value> {
    let arguments = instance.arguments.as_ref().ok()?;
    let [metadata] = arguments.get("metadata")?.as_items()? else { return None };
    let prefix = metadata.get("generate_name")?;
    if metadata.get("name").is_some_and(|name| name.as_str() != Some("")) {
        return None;
    }
    let stored = instance.external.unknown_part(&"metadata".into()).unknown_part(&0.into());
    let name = state.attribute(&stored.unknown_part(&"name".into()))?;
    // A prefix that is not known gets its variables fixed, and is then looked at again.
    let start = prefix.as_str().map_or("", |it| &it[..it.floor_char_boundary(LONGEST_PREFIX)]);
    if prefix.holds_secret() || !name.value.as_str()?.starts_with(start) {
        return None;
    }
    let named = metadata.with(&["name"], Some(state.rely_on(name)))?;
    arguments.with(&["metadata"], Some(Value::tuple([named])))
}
