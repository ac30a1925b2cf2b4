//! Values that only Terraform can compute, which a chart takes under `.Values.inputs`.

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::input_forms::Carriers;
use super::pipeline::Pipeline;
use super::schema_rule::SchemaRule;
use crate::base::sorted::SortedMap;
use crate::convert::layout::ValueKey;
use crate::terraform::config::Mode;
use crate::terraform::syntax::ast::Name;
use crate::terraform::value::{Data, Formula, Referent, Type, Value};

/// The named template behind [`require`].
pub const REQUIRE: &str = "tf2argo.require";

#[derive(Debug, Clone)]
pub struct Input {
    pub key: Name,
    /// Made from its whole address or its site. It is the key, unless it is given another.
    long_name: Name,
    /// How Terraform computes it.
    pub value: Value,
    pub demands: Vec<SchemaRule>,
    /// Words for the resource and the field at which it is first used.
    pub site: Vec<String>,
}

impl Input {
    /// As [`REQUIRE`] takes it.
    pub(super) fn requirement(&self) -> String {
        let is_text = matches!(self.value.ty(), Type::String | Type::Dynamic);
        let mark = if is_text && !may_be_empty(&self.value) { "!" } else { "" };
        format!("{}{mark}", ValueKey::Input(self.key.clone()))
    }
}

/// The inputs of one environment.
#[derive(Debug, Clone, Default)]
pub struct Inputs {
    by_value: IndexMap<Value, Input, FxBuildHasher>,
    /// The long names that are taken.
    keys: FxHashSet<Name>,
    /// By long name.
    pub given_keys: SortedMap<Name, Name>,
    pub carriers: Carriers,
}

impl Inputs {
    /// With keys that no new input may take.
    pub fn beside<'k>(taken: impl Iterator<Item = &'k str>) -> Self {
        Self { keys: taken.map(Name::from).collect(), ..Self::default() }
    }

    /// Leaves only what was decided about them, so that the templates can be written again.
    pub fn clear(&mut self) {
        self.truncate(0);
    }

    /// A plain attribute is named after itself, and anything else after `site`, where it is used.
    pub(super) fn register(
        &mut self,
        value: &Value,
        site: impl FnOnce() -> Vec<String>,
    ) -> &mut Input {
        if !self.by_value.contains_key(value) {
            let named = match value.formula() {
                Some(Formula::InYaml(_, text)) => text,
                _ => value,
            };
            let site = site();
            let stem = snake_case(attribute_words(named).as_ref().unwrap_or(&site));
            // The numbers in use have no gaps, so halving finds the last.
            let is_taken = |number: usize| self.keys.contains(format!("{stem}_{number}").as_str());
            let mut last = 1;
            let mut step = self.keys.len().next_power_of_two();
            while step > 0 {
                last += if is_taken(last + step) { step } else { 0 };
                step /= 2;
            }
            let numbered =
                (last + 1..=last + self.keys.len() + 1).map(|number| format!("{stem}_{number}"));
            let mut candidates = std::iter::once(stem.clone()).chain(numbered);
            let long_name: Name =
                candidates.find(|key| !self.keys.contains(key.as_str())).unwrap_or_default().into();
            self.keys.insert(long_name.clone());
            let key = self.given_keys.get(&long_name).unwrap_or(&long_name).clone();
            let input = Input { key, long_name, value: value.clone(), demands: Vec::new(), site };
            self.by_value.insert(value.clone(), input);
        }
        let input = &mut self.by_value[value];
        // A mark on the whole would make a secret of each literal beside the secret.
        if value.holds_secret() && !input.value.holds_secret() {
            input.value = value.clone();
        }
        input
    }

    pub fn iter(&self) -> impl Iterator<Item = &Input> {
        self.by_value.values()
    }

    pub(super) fn count(&self) -> usize {
        self.by_value.len()
    }

    pub(super) fn truncate(&mut self, count: usize) {
        for (_, input) in self.by_value.drain(count..) {
            self.keys.remove(&input.long_name);
        }
    }
}

/// Whether an input could be "", which `required` refuses.
pub(super) fn may_be_empty(input: &Value) -> bool {
    const NEVER_EMPTY: [&str; 6] = ["arn", "email", "endpoint", "id", "name", "result"];
    let attribute = attribute_words(input).and_then(|mut words| words.pop());
    matches!(input.ty(), Type::String | Type::Dynamic)
        && !attribute.is_some_and(|attribute| NEVER_EMPTY.contains(&attribute.as_str()))
}

/// A condition that fails unless each of these chart values is set.
pub(super) fn require<'n>(values: Pipeline, names: impl IntoIterator<Item = &'n str>) -> Pipeline {
    let arguments = [values].into_iter().chain(names.into_iter().map(Pipeline::string));
    Pipeline::call("include", [Pipeline::string(REQUIRE), Pipeline::call("list", arguments)])
}

/// The parts of `module.a.aws_iam_role.b.arn`, if the value is no more than such a reference.
pub(super) fn attribute_words(value: &Value) -> Option<Vec<String>> {
    let word = |key: &Value| match key.data() {
        Data::String(name) if !key.is_sensitive() => Some(name.to_string()),
        Data::Number(index) => Some(index.to_string()),
        _ => None,
    };
    match value.formula()? {
        Formula::External(external) => {
            let mut words = Vec::new();
            for step in &*external.module {
                words.push(step.call.to_string());
                if let Some(key) = &step.key {
                    words.push(word(key)?);
                }
            }
            words.push(match &external.referent {
                Referent::Module(call) => call.to_string(),
                Referent::Resource(name) if name.mode == Mode::Data => {
                    format!("{}.{}", name.kind, name.label)
                }
                other => other.to_string(),
            });
            Some(words)
        }
        Formula::Index(whole, key) => Some([attribute_words(whole)?, vec![word(key)?]].concat()),
        Formula::Convert(source) => attribute_words(source),
        _ => None,
    }
}

fn snake_case(words: &[String]) -> String {
    /// A `for_each` key can be a whole document.
    const LONGEST_WORD: usize = 60;
    let pieces = words.iter().flat_map(|word| {
        let end = word.floor_char_boundary(LONGEST_WORD);
        word[..end].split(|c: char| !c.is_ascii_alphanumeric()).filter(|piece| !piece.is_empty())
    });
    let name = pieces.collect::<Vec<_>>().join("_");
    if name.starts_with(|first: char| first.is_ascii_alphabetic()) {
        name
    } else {
        format!("input_{name}")
    }
}
