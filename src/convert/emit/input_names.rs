//! Names each input as its author would: after the local, variable or output through which it came,
//! or after the shortest end of its address that no other has.

use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use super::{Renderer, Templates};
use crate::base::diagnostic::{Code, Diagnostic, did_you_mean};
use crate::base::sorted::{SortedMap, SortedSet};

use crate::convert::plan::EnvironmentId;
use crate::convert::template::{Carriers, Input, Inputs, attribute_of};
use crate::terraform::syntax::ast::{BinaryOperator, Name};
use crate::terraform::value::{Formula, Referent, Value};

/// Words that say nothing of a value.
const FILLERS: [&str; 12] = [
    "0",
    "current",
    "default",
    "example",
    "main",
    "metadata",
    "nonsensitive_values",
    "outputs",
    "primary",
    "selected",
    "this",
    "values",
];
/// Words that are no name without the one before them.
const VAGUE: [&str; 22] = [
    "address",
    "annotations",
    "args",
    "arn",
    "content",
    "data",
    "email",
    "enabled",
    "endpoint",
    "env",
    "hex",
    "id",
    "input",
    "key",
    "name",
    "output",
    "result",
    "set",
    "type",
    "url",
    "value",
    "values",
];
/// A longer name of the author's is taken only if the address gives none.
const LONGEST_AUTHORED: usize = 30;

/// One input, in all environments.
struct Named {
    /// Its key in the draft, in each environment that has it.
    drafted: SortedMap<EnvironmentId, Name>,
    /// The best first.
    candidates: Vec<String>,
    /// As Terraform writes it.
    expression: String,
    name: Option<String>,
}

impl Renderer<'_> {
    /// A name depends on all other inputs, and a check on all uses, so both come from a draft.
    pub(super) fn templates_with_named_inputs(&mut self) -> Templates {
        let said = self.diagnostics.len();
        let mut templates = self.templates();
        let carriers = Carriers::of(self.inputs.iter().flat_map(Inputs::iter));
        if !carriers.is_empty() && !self.history.names.is_original() {
            for inputs in &mut self.inputs {
                inputs.carriers = carriers.clone();
            }
            templates = self.templates();
        }
        let mut all = self.drafted_inputs();
        let given =
            if self.history.names.is_original() { SortedMap::new() } else { self.choose(&mut all) };
        let faults = self.rename(&mut all);
        if !all.is_empty() {
            for named in all.into_values() {
                let name = Name::from(named.name.unwrap_or_default());
                for (environment, drafted) in named.drafted {
                    self.inputs[environment].given_keys.insert(drafted, name.clone());
                }
            }
            self.checked_inputs = self.always_read();
            self.diagnostics.truncate(said);
            templates = self.templates();
        }
        self.diagnostics.extend(faults);
        self.output.input_names = given;
        templates
    }

    /// By what the lock knows each by.
    fn drafted_inputs(&self) -> IndexMap<String, Named> {
        let authored = self.authored_names();
        let mut identities: SortedMap<&Name, String> = SortedMap::new();
        let mut all: IndexMap<String, Named> = IndexMap::new();
        for (environment, inputs) in self.inputs.iter_enumerated() {
            for input in inputs.iter() {
                // An expression may differ between environments, and is one input all the same.
                let stem = match address_of(input) {
                    _ if self.history.names.is_original() => input.key.to_string(),
                    Some(address) => address,
                    None => identities.entry(&input.key).or_insert_with(|| place_of(input)).clone(),
                };
                // Two values may print alike, where one is converted or a part is hidden.
                let mut identity = stem.clone();
                let mut number = 1;
                while all.get(&identity).is_some_and(|it| it.drafted.contains_key(&environment)) {
                    number += 1;
                    identity = format!("{stem}#{number}");
                }
                let named = all.entry(identity).or_insert_with(|| Named {
                    expression: attribute_of(&input.value).unwrap_or(&input.value).to_string(),
                    candidates: candidates(input, &authored),
                    name: Some(input.key.to_string()),
                    drafted: SortedMap::new(),
                });
                named.drafted.insert(environment, input.key.clone());
            }
        }
        all
    }

    /// By chart: the inputs that it is sure to read in every environment.
    fn always_read(&self) -> SortedMap<String, SortedSet<Name>> {
        let mut counts: SortedMap<(&String, &Name), usize> = SortedMap::new();
        for ((chart, environment), drafted) in &self.sure_inputs {
            for key in
                drafted.iter().filter_map(|key| self.inputs[*environment].given_keys.get(key))
            {
                *counts.entry((chart, key)).or_default() += 1;
            }
        }
        let mut always: SortedMap<String, SortedSet<Name>> = SortedMap::new();
        for ((chart, key), count) in counts {
            if count == self.inputs.len() {
                always.entry(chart.clone()).or_default().insert(key.clone());
            }
        }
        always
    }

    fn authored_names(&self) -> FxHashMap<&Value, Vec<&Name>> {
        let mut names: FxHashMap<&Value, Vec<&Name>> = FxHashMap::default();
        for (value, own) in &self.plan.authored.names {
            names.entry(attribute_of(value).unwrap_or(value)).or_default().extend(own);
        }
        names
    }

    /// A name that was given before stays with its input, and goes to no other: the user's
    /// `inputs.yaml` may still hold a value under it. Gives all names for the lock.
    fn choose(&self, all: &mut IndexMap<String, Named>) -> SortedMap<String, String> {
        let before = &self.history.names.inputs;
        let handed_over: SortedSet<&str> = self.history.carried.inputs().collect();
        let mut edited: Vec<_> = before.iter().filter(|(it, _)| !all.contains_key(*it)).collect();
        for (identity, named) in all.iter_mut() {
            let same_place = |(old, _): &(&String, _)| {
                site_in(old).is_some() && site_in(old) == site_in(identity)
            };
            let remembered = before.get(identity).or_else(|| {
                let position = edited.iter().position(same_place)?;
                Some(edited.remove(position).1)
            });
            named.name = remembered.filter(|name| !handed_over.contains(name.as_str())).cloned();
        }
        let mut taken: SortedSet<String> = before.values().cloned().collect();
        taken.extend(handed_over.iter().map(|name| (*name).to_owned()));
        let mut wanted: SortedMap<String, usize> = SortedMap::new();
        for candidate in all.values().flat_map(|named| &named.candidates) {
            *wanted.entry(candidate.clone()).or_default() += 1;
        }
        taken.extend(self.settings.input_names.values().cloned());
        let mut numbers: SortedMap<String, usize> = SortedMap::new();
        for named in all.values_mut().filter(|named| named.name.is_none()) {
            let own = named.candidates.iter().find(|it| wanted[*it] == 1 && !taken.contains(*it));
            let stem =
                own.or(named.candidates.last()).cloned().unwrap_or_else(|| "input".to_owned());
            let mut name = stem.clone();
            while !taken.insert(name.clone()) {
                let number = numbers.entry(stem.clone()).or_insert(1);
                *number += 1;
                name = format!("{stem}_{number}");
            }
            named.name = Some(name);
        }
        let mut given: SortedMap<_, _> =
            edited.into_iter().map(|(it, name)| (it.clone(), name.clone())).collect();
        given.extend(all.iter().filter_map(|(it, named)| Some((it.clone(), named.name.clone()?))));
        given
    }

    /// Applies the `input_names` of the settings.
    fn rename(&self, all: &mut IndexMap<String, Named>) -> Vec<Diagnostic> {
        let handed_over: SortedSet<&str> = self.history.carried.inputs().collect();
        let mut diagnostics = Vec::new();
        let mut renamed = Vec::new();
        for (old, new) in &self.settings.input_names {
            let is_meant =
                |named: &Named| named.name.as_ref() == Some(old) || named.expression == *old;
            match all.values().position(is_meant) {
                // The setting is that of an earlier round.
                _ if handed_over.contains(new.as_str()) => {}
                Some(position) => renamed.push((position, new)),
                None => {
                    let guess = did_you_mean(old, all.values().filter_map(|it| it.name.as_deref()));
                    let message =
                        format!("`input_names` renames `{old}`, which is no input{guess}");
                    diagnostics.push(Diagnostic::warning(Code::Settings, message));
                }
            }
        }
        for (position, new) in &renamed {
            all[*position].name = Some((*new).clone());
        }
        for (_, new) in renamed {
            if all.values().filter(|named| named.name.as_ref() == Some(new)).count() > 1 {
                let message =
                    format!("`input_names` gives the name `{new}`, which another input has");
                diagnostics.push(
                    Diagnostic::error(Code::Settings, message)
                        .hint("choose another name in tf2argo.toml"),
                );
            }
        }
        diagnostics
    }
}

fn address_of(input: &Input) -> Option<String> {
    /// A `for_each` key can be a whole document.
    const LONGEST: usize = 200;
    let address = attribute_of(&input.value)?.clone().unmarked().to_string();
    (address.len() <= LONGEST).then_some(address)
}

/// Where an expression is first used, and its checksum.
fn place_of(input: &Input) -> String {
    let checksum = crc32fast::hash(input.value.to_string().as_bytes());
    format!("at {} {checksum:08x}", input.site.join("."))
}

fn site_in(identity: &str) -> Option<&str> {
    Some(identity.strip_prefix("at ")?.rsplit_once(' ')?.0)
}

fn candidates(input: &Input, authored: &FxHashMap<&Value, Vec<&Name>>) -> Vec<String> {
    let attribute = attribute_of(&input.value);
    let own = authored.get(attribute.unwrap_or(&input.value)).into_iter().flatten();
    let (short, long): (Vec<String>, Vec<String>) = own
        .map(|name| word(name))
        .filter(|name| is_name(name))
        .partition(|name| name.len() <= LONGEST_AUTHORED);
    let mut words = Vec::new();
    match attribute {
        Some(attribute) => address_words(attribute, &mut words),
        None => words.extend(input.site.iter().map(|it| word(it))),
    }
    let mut names = short;
    let of_variable = name_of_variable(&input.value);
    names.extend(of_variable.filter(|name| is_name(name) && name.len() <= LONGEST_AUTHORED));
    let mut end = String::new();
    for (position, word) in words.iter().enumerate().rev() {
        let is_last = position + 1 == words.len();
        let is_said = format!("_{end}_").contains(&format!("_{word}_"));
        if word.is_empty() || is_said || (!is_last && FILLERS.contains(&word.as_str())) {
            continue;
        }
        end = joined(word, &end);
        if is_name(&end) {
            names.push(end.clone());
        }
    }
    if names.is_empty() {
        names = long;
        names.push(joined("input", &end));
    }
    if let Some(Formula::Binary(BinaryOperator::NotEqual, _, right)) = input.value.formula()
        && right.is_null()
    {
        names = names.iter().map(|name| format!("has_{name}")).collect();
    }
    let mut seen = SortedSet::new();
    names.retain(|name| seen.insert(name.clone()));
    names
}

/// `argo_role` and `role_arn` as `argo_role_arn`.
fn joined(start: &str, end: &str) -> String {
    let first: Vec<&str> = start.split('_').collect();
    let second: Vec<&str> = end.split('_').filter(|word| !word.is_empty()).collect();
    let shared =
        (1..=first.len().min(second.len())).rev().find(|count| first.ends_with(&second[..*count]));
    [&first[..], &second[shared.unwrap_or_default()..]].concat().join("_")
}

/// A resource gives its label and then the last word of its type, as in `dns_role_arn`.
fn address_words(attribute: &Value, words: &mut Vec<String>) {
    let key_word = |key: &Value| word(&key.as_str().map_or_else(|| key.to_string(), str::to_owned));
    match attribute.formula() {
        Some(Formula::Index(whole, key)) => {
            address_words(whole, words);
            words.push(key_word(key));
        }
        Some(Formula::Convert(source)) => address_words(source, words),
        Some(Formula::External(external)) => {
            for step in &*external.module {
                words.push(word(&step.call));
                words.extend(step.key.iter().map(key_word));
            }
            match &external.referent {
                Referent::Resource(name) => {
                    let kind = name.kind.trim_end_matches("_v1").rsplit('_').next();
                    words.extend([word(&name.label), word(kind.unwrap_or_default())]);
                }
                Referent::Module(name) | Referent::Dependency(name) => words.push(word(name)),
                Referent::Workspace => words.push("workspace".to_owned()),
                other => words.push(word(&other.to_string())),
            }
        }
        _ => {}
    }
}

/// For a root variable that Helm cannot read itself, or a part of one.
fn name_of_variable(value: &Value) -> Option<String> {
    match value.formula()? {
        Formula::Convert(source) => name_of_variable(source),
        Formula::Index(whole, key) if !key.is_sensitive() && key.as_str().is_some() => {
            Some(joined(&name_of_variable(whole)?, &word(key.as_str()?)))
        }
        Formula::Variable(name) => Some(word(name)),
        _ => None,
    }
}

fn word(text: &str) -> String {
    /// A `for_each` key can be a whole document.
    const LONGEST: usize = 50;
    let pieces =
        text[..text.floor_char_boundary(LONGEST)].split(|c: char| !c.is_ascii_alphanumeric());
    pieces.filter(|piece| !piece.is_empty()).collect::<Vec<_>>().join("_")
}

fn is_name(text: &str) -> bool {
    text.len() > 2
        && text.starts_with(|first: char| first.is_ascii_alphabetic())
        && !VAGUE.contains(&text)
        && !FILLERS.contains(&text)
}
