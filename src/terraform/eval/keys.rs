//! The instances of a block whose `count` or `for_each` reads what stays in Terraform.
//!
//! The configuration is asked first: it tells the keys of a cloud resource, though not its
//! attributes. Then the state is, for as little as will do, so that attributes stay inputs.

use super::error::Evaluated;
use super::instances::{items_from, referenced};
use super::iteration::Item;
use super::module::{ModuleScope, Named};
use super::{operators, substitute};
use crate::base::diagnostic::Span;
use crate::terraform::config::{Fact, Repetition};
use crate::terraform::value::{Comprehension, Formula, Loop, Referent, Type, Value};

/// With more facts than this, no time is spent on finding those that are needless.
const MOST_WEIGHED: usize = 32;

impl ModuleScope<'_, '_> {
    /// One item for each instance. The key of a block that does not repeat is null.
    pub fn repeat(&self, block: &Referent, repetition: &Repetition) -> Evaluated<Vec<Item>> {
        let (value, span) = match repetition {
            Repetition::Single => return Ok(vec![Item::plain(Value::NULL, Value::NULL)]),
            Repetition::Count(count) => {
                (self.frame().evaluate_as(count, &Type::Number, "`count`")?, count.span)
            }
            Repetition::ForEach(each) => (self.frame().evaluate(each)?, each.span),
        };
        let items = items_from(repetition, &value, span)?;
        if !waits(&items) {
            return Ok(items);
        }
        let settled = |value: &Value| {
            // JSON does not tell a set from a list, which `for_each` would have refused.
            let set = value.as_items().and_then(|_| value.convert(&Type::set(Type::String)).ok());
            items_from(repetition, set.as_ref().unwrap_or(value), span).ok().filter(|it| !waits(it))
        };
        let spelled = substitute(&value, &|unknown| self.instances_of(unknown, span))
            .and_then(|value| substitute(&value, &|unknown| self.document(unknown)))
            .unwrap_or_else(|_| value.clone());
        let found = settled(&spelled)
            .or_else(|| self.by_attributes(&spelled, &settled))
            .or_else(|| self.by_own_keys(block, &value));
        // As it is spelled out, it names the variables that would settle it once they are fixed.
        Ok(found.or_else(|| items_from(repetition, &spelled, span).ok()).unwrap_or(items))
    }

    /// A block that repeats and stays in Terraform, as the collection of its instances.
    fn instances_of(&self, block: &Value, span: Span) -> Option<Value> {
        let Formula::External(external) = block.formula()? else { return None };
        (block.ty() != Type::Dynamic).then_some(())?;
        let scope = self.evaluator.scope_at(&external.module)?;
        let referent = &external.referent;
        let module = scope.here.module;
        let repetition = match referent {
            Referent::Module(call) => &module.calls.get(call)?.repetition,
            Referent::Resource(name) => &module.resources.get(name)?.repetition,
            _ => return None,
        };
        let spelled = scope.memoized(&Named::Instances(referent.clone()), span, || {
            let items = scope.repeat(referent, repetition)?;
            let block = scope.external_block(referent.clone(), repetition);
            let instance = |item: &Item| operators::index(&block, &item.key).unwrap_or(Value::NULL);
            referenced(repetition, items.iter().map(|item| (item, instance(item))).collect(), span)
        });
        spelled.ok().filter(|spelled| {
            spelled.as_unknown().is_none() || !spelled.reach().variables.is_empty()
        })
    }

    /// The YAML or JSON text that `data.http` fetched, or what `data.helm_template` rendered.
    pub fn document(&self, reference: &Value) -> Option<Value> {
        let Formula::Index(instance, attribute) = reference.formula()? else { return None };
        if matches!(attribute.as_str()?, "manifest" | "manifests" | "crds") {
            return self.rendered(instance, reference);
        }
        matches!(attribute.as_str()?, "response_body" | "body").then_some(())?;
        reference.reach().externals.first().filter(|it| it.referent.is_data_source("http"))?;
        let fact = self.fact(reference)?;
        let text = fact.value.as_str()?.trim_start();
        let is_document =
            text.starts_with(['{', '[']) || text.contains(": ") || text.contains(":\n");
        is_document.then_some(())?;
        Some(self.evaluator.state?.rely_on(fact))
    }

    /// What was saved of an earlier state holds only while the arguments are those of that time.
    fn rendered(&self, instance: &Value, reference: &Value) -> Option<Value> {
        let state = self.evaluator.state?;
        let externals = instance.reach().externals;
        let source = externals.first().filter(|it| it.referent.is_data_source("helm_template"))?;
        let arguments = Value::tuple(self.evaluator.arguments_of(source)?);
        let digest = format!("{:08x}", crc32fast::hash(arguments.to_string().as_bytes()));
        let checksum = state.when_read(format!("checksum({source})"), &digest)?;
        if checksum.value.as_str() != Some(&digest) {
            return None;
        }
        let fact = self.fact(reference)?;
        state.rely_on(checksum);
        Some(state.rely_on(fact))
    }

    fn fact(&self, reference: &Value) -> Option<Fact> {
        let state = self.evaluator.state?;
        let fact = state.attribute(reference)?;
        (state.is_used(&fact) || !self.evaluator.provider.hides_secret(&fact.value)).then_some(fact)
    }

    fn by_attributes(
        &self,
        value: &Value,
        settled: &dyn Fn(&Value) -> Option<Vec<Item>>,
    ) -> Option<Vec<Item>> {
        let (state, mut facts) = (self.evaluator.state?, Facts::default());
        self.gather_facts(value, &mut facts);
        let with = |facts: &Facts| {
            settled(&substitute(value, &|it| Some(facts.get(it)?.value.clone())).ok()?)
        };
        let mut items = with(&facts)?;
        for at in (0..facts.len()).rev().filter(|at| *at < MOST_WEIGHED) {
            let mut fewer = facts.clone();
            fewer.shift_remove_index(at);
            if let Some(same) = with(&fewer) {
                (items, facts) = (same, fewer);
            }
        }
        for fact in facts.into_values() {
            state.rely_on(fact);
        }
        Some(items)
    }

    fn gather_facts(&self, value: &Value, facts: &mut Facts) {
        match self.fact(value) {
            Some(fact) => drop(facts.insert(value.clone(), fact)),
            None if value.is_wholly_known() || value.is_sensitive() => {}
            None => {
                for part in value.parts() {
                    self.gather_facts(part, facts);
                }
            }
        }
    }

    /// The instances that the state has of the block itself. No variable may have a say in them.
    fn by_own_keys(&self, block: &Referent, collection: &Value) -> Option<Vec<Item>> {
        let state = self.evaluator.state.filter(|_| collection.reach().variables.is_empty())?;
        let keys = state.keys(&self.external(block.clone(), Type::Dynamic).to_string());
        let keys = keys.filter(|keys| !self.evaluator.provider.hides_secret(&keys.value))?;
        let item = |key: &Value| Some(Item::plain(key.clone(), element(collection, key)?));
        let items = keys.value.as_items()?.iter().map(item).collect::<Option<_>>()?;
        state.rely_on(keys);
        Some(items)
    }
}

type Facts = indexmap::IndexMap<Value, Fact, rustc_hash::FxBuildHasher>;

fn waits(items: &[Item]) -> bool {
    let mut guards = items.iter().flat_map(|item| &item.guards);
    guards.any(|guard| !guard.subject().reach().externals.is_empty())
}

/// What `each.value` is for a key.
fn element(collection: &Value, key: &Value) -> Option<Value> {
    let map = match collection.ty() {
        Type::Number => return key.as_number().map(|_| Value::NULL),
        _ if key.as_str().is_none() => return None,
        Type::Set(_) => return Some(key.clone()),
        // This reads a set as well as a map.
        Type::Dynamic => {
            let over = Loop::over(collection.clone());
            let (key, item) = (Some(over.key()), over.element());
            Value::comprehension(Comprehension { over, condition: None, key, item, groups: false })
        }
        _ => collection.clone(),
    };
    operators::index(&map, key).ok()
}
