//! Keeps the files that a handover made the user's, and adds a later round's values to them.

use serde_json::{Map, Value as Json};

use super::values_file::ValuesFile;
use super::{File, Ownership, Rendered, Renderer};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::sorted::SortedMap;
use crate::convert::layout::{self, APPS, HELPERS_FILE, INPUTS_KEY, SCHEMA_FILE, TEMPLATES};
use crate::terraform::yaml::{self, Dialect};

/// In a shared values file, the user's part is above this line.
const MARKER: &str = "# tf2argo writes what follows, for resources that are not handed over yet.\n";

impl Renderer<'_> {
    pub(super) fn keep_handed_over_files(&mut self) {
        let history = self.history;
        let helpers = layout::within(APPS, HELPERS_FILE);
        if history.carried.files.contains(&helpers)
            && let Some(file) = self.output.files.remove(&helpers)
        {
            let round = history.carried.rounds + 1;
            self.output.files.insert(format!("{APPS}/{TEMPLATES}/_helpers-{round}.tpl"), file);
        }
        for path in &history.carried.files {
            self.output.files.remove(path);
            // What the user has deleted stays deleted.
            let Some(own) = history.files.get(path) else { continue };
            let extended = self.extended(path, own).unwrap_or_else(|fault| {
                let message = format!("cannot add to `{path}` of the output folder: {fault}");
                self.diagnostics.push(Diagnostic::error(Code::Output, message));
                None
            });
            let file = match extended {
                Some(text) => {
                    File { bytes: text.into(), ownership: Ownership::Shared, block: None }
                }
                None => File { bytes: own.clone(), ownership: Ownership::User, block: None },
            };
            self.output.files.insert(path.clone(), file);
        }
    }

    /// `None` for a file that is all the user's.
    fn extended(&self, path: &str, own: &[u8]) -> Result<Option<String>, String> {
        if !layout::is_shared_between_rounds(path) {
            return Ok(None);
        }
        let own = str::from_utf8(own).map_err(|_| "it is not UTF-8")?;
        if path == layout::within(APPS, SCHEMA_FILE) {
            return self.extended_schema(own).map(Some);
        }
        self.extended_values(own, self.values_files.get(path)).map(Some)
    }

    /// The user's part, then each generated value that it lacks.
    fn extended_values(&self, own: &str, generated: Option<&ValuesFile>) -> Result<String, String> {
        let users_part = own.split_once(MARKER.trim_end()).map_or(own, |(before, _)| before);
        let is_handed_over = |key: &str| self.history.carried.has_variable(key);
        let mut added = String::new();
        if let Some(generated) = generated {
            let text = users_part.trim_start_matches('\u{feff}').into();
            let set = yaml::read(&text, Dialect::Helm).map_err(|fault| fault.message)?.first;
            let is_set =
                |key: &str| set.as_mapping().is_some_and(|it| it.entries.contains_key(key));
            added = generated.text_of(|key| !is_set(key) && !is_handed_over(key));
        }
        if added.is_empty() && users_part == own {
            return Ok(own.to_owned());
        }
        // An empty map cannot be followed by entries.
        let lines = users_part.split_inclusive('\n').filter(|line| line.trim_end() != "{}");
        let mut text: String = lines.collect();
        if !text.is_empty() && !text.ends_with('\n') {
            text.push('\n');
        }
        Ok(if added.is_empty() { text } else { text + MARKER + &added })
    }

    /// The user's schema, with the generated properties that were not handed over.
    fn extended_schema(&self, own: &str) -> Result<String, String> {
        let old: Json = serde_json::from_str(own.trim_start_matches('\u{feff}'))
            .map_err(|error| error.to_string())?;
        let mut new = old.clone();
        let Some(properties) = properties_of(&mut new) else { return Ok(own.to_owned()) };
        for (key, schema) in self.apps_schema["properties"].as_object().into_iter().flatten() {
            let known = properties.get_mut(key).and_then(properties_of);
            match (known, schema["properties"].as_object()) {
                (Some(inputs), Some(more)) if key == INPUTS_KEY => inputs.extend(more.clone()),
                _ if self.history.carried.has_variable(key) => {}
                _ => _ = properties.insert(key.clone(), schema.clone()),
            }
        }
        Ok(if new == old { own.to_owned() } else { format!("{new:#}\n") })
    }
}

fn properties_of(schema: &mut Json) -> Option<&mut Map<String, Json>> {
    schema.get_mut("properties")?.as_object_mut()
}

impl Rendered {
    /// The new text of each shared file whose generated part becomes the user's at a handover.
    pub fn settled_files(&self) -> SortedMap<String, Vec<u8>> {
        let shared = self.files.iter().filter(|(_, file)| file.ownership == Ownership::Shared);
        let unmarked = shared.filter_map(|(path, file)| {
            let (own, added) = str::from_utf8(&file.bytes).ok()?.split_once(MARKER)?;
            Some((path.clone(), [own, added].concat().into_bytes()))
        });
        unmarked.collect()
    }
}
