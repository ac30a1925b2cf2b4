//! Stand-ins for the values that Terraform passes to the root chart, which git does not hold.

use std::fs;
use std::io::ErrorKind;
use std::path::Path;

use anyhow::{Context, Result};
use serde_json::{Value as Json, json};

use crate::base::sorted::SortedMap;
use crate::convert::layout::{INPUTS_KEY, SCHEMA_FILE, VALUES_FILE};
use crate::convert::providers::release::overlay;
use crate::project::helm::{Folder, items, read_yaml};
use crate::terraform::value::Value;

pub struct StandIns {
    pub values: Json,
    /// What each stands for, by its key.
    pub keys: SortedMap<String, String>,
}

impl StandIns {
    /// One for each value in the root chart's schema that none of its files sets.
    pub fn of(folder: &Folder) -> Result<Self> {
        let mut files = folder.files_of(&folder.root)?;
        let chart = files.pop().unwrap_or_default();
        files.insert(0, chart.join(VALUES_FILE));
        let given = merged(files.iter().map(|file| read(file)).collect::<Result<_>>()?);
        let schema = read(&chart.join(SCHEMA_FILE))?;

        let mut keys = SortedMap::new();
        let mut missing = |schema: &Json, given: &Json, prefix: &str| -> Json {
            let absent = properties(schema).filter(|(key, _)| given.get(key).is_none());
            let stand_ins = absent.map(|(key, schema)| {
                let meaning = schema["description"].as_str().unwrap_or("a value of the root chart");
                keys.insert(format!("{prefix}{key}"), meaning.to_owned());
                (key, stand_in(key, schema))
            });
            stand_ins.collect()
        };
        let mut values = missing(&schema, &given, "");
        if let Some(inputs) = schema["properties"].get(INPUTS_KEY) {
            values[INPUTS_KEY] = missing(inputs, &given[INPUTS_KEY], &format!("{INPUTS_KEY}."));
        }
        Ok(Self { values, keys })
    }
}

/// Null if there is no such file.
fn read(file: &Path) -> Result<Json> {
    let unreadable =
        || format!("cannot read apps/{}", file.file_name().unwrap_or_default().display());
    match fs::read_to_string(file) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(Json::Null),
        text => read_yaml(&text.with_context(unreadable)?).with_context(unreadable),
    }
}

/// Documents of values as Helm merges them, the last one winning.
pub fn merged(documents: Vec<Json>) -> Json {
    let documents = documents.into_iter().filter(Json::is_object).map(|it| Value::from(&it));
    let merged = documents.reduce(|under, over| overlay(&under, &over));
    merged.and_then(|merged| merged.to_json()).unwrap_or_else(|| json!({}))
}

fn properties(schema: &Json) -> impl Iterator<Item = (&String, &Json)> {
    schema["properties"].as_object().into_iter().flatten()
}

fn stand_in(key: &str, schema: &Json) -> Json {
    if let Some(choice) = items(&schema["enum"]).first() {
        return choice.clone();
    }
    match items(&schema["type"]).first().unwrap_or(&schema["type"]).as_str() {
        Some("boolean") => true.into(),
        Some("integer" | "number") => {
            let bound = |name: &str, step: i64| schema[name].as_i64().map(|bound| bound + step);
            let least = bound("minimum", 0).max(bound("exclusiveMinimum", 1)).unwrap_or(1);
            let most =
                [bound("maximum", 0), bound("exclusiveMaximum", -1)].into_iter().flatten().min();
            least.max(1).min(most.unwrap_or(i64::MAX)).into()
        }
        Some("array") => match &schema["items"] {
            Json::Array(each) => each.iter().map(|item| stand_in(key, item)).collect(),
            every => json!([stand_in(key, every)]),
        },
        Some("object") => properties(schema).map(|(key, it)| (key, stand_in(key, it))).collect(),
        _ => format!("value-of-{}", key.to_lowercase().replace('_', "-")).into(),
    }
}
