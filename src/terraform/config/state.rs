//! What a Terraform state can tell: the instances that exist, and attributes that are no secret.

mod read;

use std::cell::RefCell;

use serde_json::{Map, Value as Json};

use crate::base::diagnostic::{Code, Fault};
use crate::base::sorted::{SortedMap, SortedSet};
use crate::terraform::address::{Address, without_keys};
use crate::terraform::value::{Formula, Value};

/// Where the states are, from the Terraform root.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct StateFiles {
    pub state: Option<String>,
    /// If not, an earlier run named it, and `saved` stands in where it is missing.
    pub must_exist: bool,
    /// What earlier runs took from it.
    pub saved: String,
}

/// The state of one environment.
#[derive(Debug, Default)]
pub struct State {
    /// The instances of each block, by its address with its modules' keys. `None` for a state of
    /// which only `saved` is left.
    blocks: Option<SortedMap<String, Vec<read::Instance>>>,
    /// The keys of each block and module call that repeats.
    keys: SortedMap<String, Vec<Json>>,
    saved: Map<String, Json>,
    used: RefCell<SortedMap<String, Value>>,
    /// The facts that are no longer told.
    withdrawn: RefCell<SortedSet<String>>,
    secrets: RefCell<SortedSet<String>>,
}

/// One answer. It is saved only once [`State::rely_on`] has it.
#[derive(Debug, Clone)]
pub struct Fact {
    name: String,
    pub value: Value,
}

impl State {
    /// Reads a state file, or the output of `terraform show -json` for a state or a plan.
    pub fn parse(path: &str, text: &str) -> Result<Self, Fault> {
        let refuse = |why: &str| {
            let message = format!("`{path}` {why}; `terraform state pull` prints a state");
            Fault::new(Code::File, message)
        };
        // The parser's own message could quote a secret.
        let document = serde_json::from_str(text)
            .map_err(|error| refuse(&format!("is not valid JSON at line {}", error.line())))?;
        let mut blocks = SortedMap::new();
        let mut keys = SortedMap::new();
        for instance in read::instances(document).map_err(refuse)? {
            for (address, key) in instance.repetitions() {
                keys.entry(address)
                    .or_insert_with(SortedMap::new)
                    .insert((key.as_u64(), key.to_string()), key);
            }
            blocks.entry(instance.block.clone()).or_insert_with(Vec::new).push(instance);
        }
        let keys = keys.into_iter().map(|(address, own)| (address, own.into_values().collect()));
        Ok(Self { blocks: Some(blocks), keys: keys.collect(), ..Self::default() })
    }

    /// What [`Self::used`] gave in an earlier run.
    pub fn from_saved(saved: Map<String, Json>) -> Self {
        Self { saved, ..Self::default() }
    }

    pub fn is_empty(&self) -> bool {
        self.blocks.is_none() && self.saved.is_empty()
    }

    /// The value of a plain reference, such as `data.http.a["b"].response_body`.
    pub fn attribute(&self, reference: &Value) -> Option<Fact> {
        let mut steps = Vec::new();
        let mut whole = reference;
        while let Formula::Index(inner, key) = whole.formula()? {
            steps.insert(0, key.to_json()?);
            whole = inner;
        }
        let Formula::External(external) = whole.formula()? else { return None };
        (!reference.holds_secret()).then_some(())?;
        self.fact(reference.to_string(), || {
            let instances = self.blocks.as_ref()?.get(&external.to_string())?;
            let (instance, steps) = match instances.first()?.key {
                Json::Null => (instances.first()?, &steps[..]),
                _ => (instances.iter().find(|it| Some(&it.key) == steps.first())?, &steps[1..]),
            };
            instance.attribute(steps).cloned()
        })
    }

    /// The instance keys of a block or a module call.
    pub fn keys(&self, address: &str) -> Option<Fact> {
        self.fact(format!("keys({address})"), || Some(self.keys.get(address)?.clone().into()))
    }

    /// Something of the configuration, as it was when the whole state was last at hand.
    pub fn when_read(&self, name: String, now: &str) -> Option<Fact> {
        self.fact(name, || self.blocks.as_ref().map(|_| now.into()))
    }

    fn fact(&self, name: String, find: impl FnOnce() -> Option<Json>) -> Option<Fact> {
        if self.withdrawn.borrow().contains(&name) || self.is_secret(&name) {
            return None;
        }
        let used = self.used.borrow().get(&name).cloned();
        let value = used.or_else(|| self.saved.get(&name).map(Value::from));
        Some(Fact { value: value.or_else(|| Some(Value::from(&find()?)))?, name })
    }

    pub fn is_used(&self, fact: &Fact) -> bool {
        self.used.borrow().contains_key(&fact.name)
    }

    pub fn rely_on(&self, fact: Fact) -> Value {
        self.used.borrow_mut().insert(fact.name, fact.value.clone());
        fact.value
    }

    /// Stops telling those of the facts relied on whose names are `chosen`. Says whether there
    /// were any.
    pub fn withdraw(&self, chosen: &dyn Fn(&str) -> bool) -> bool {
        let names: Vec<String> =
            self.used.borrow().keys().filter(|it| chosen(it)).cloned().collect();
        let has_any = !names.is_empty();
        self.withdrawn.borrow_mut().extend(names);
        has_any
    }

    pub fn forget_use(&self) {
        self.used.borrow_mut().clear();
    }

    /// Never tells these attributes, which are named without instance keys, or what holds one.
    /// Says whether any had been relied on.
    pub fn withhold(&self, secrets: SortedSet<String>) -> bool {
        self.secrets.replace(secrets);
        let mut used = self.used.borrow_mut();
        let before = used.len();
        used.retain(|name, _| !self.is_secret(name));
        used.len() < before
    }

    fn is_secret(&self, name: &str) -> bool {
        let is_within = |inner: &str, outer: &str| {
            inner.strip_prefix(outer).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
        };
        self.secrets.borrow().iter().any(|secret| {
            let name = without_keys(name);
            is_within(&name, secret) || is_within(secret, &name)
        })
    }

    pub fn used(&self) -> Map<String, Json> {
        let used = self.used.borrow();
        used.iter().filter_map(|(name, value)| Some((name.clone(), value.to_json()?))).collect()
    }

    /// The address of each managed instance, if the whole state is at hand.
    pub fn managed(&self) -> Option<impl Iterator<Item = &Address>> {
        let instances = self.blocks.as_ref()?.values().flatten();
        Some(instances.filter(|it| it.is_managed).map(|it| &it.address))
    }
}
