//! Where a resource is in a root: the module calls that lead to it, its name, and its key.

mod parse;
mod pattern;

use std::cmp::Ordering;
use std::fmt::{self, Write as _};
use std::hash::{Hash, Hasher};
use std::rc::Rc;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

pub use pattern::{AddressPattern, without_keys};

use crate::terraform::config::ResourceName;
use crate::terraform::syntax::ast::Name;
use crate::terraform::value::{Data, Value};

/// What tells the instances of a block or a module call apart.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum InstanceKey {
    /// It has neither `count` nor `for_each`, or the address is that of the whole block.
    None,
    Index(i64),
    Name(Name),
    /// It is not known, or it is secret.
    Unknown,
}

impl InstanceKey {
    pub fn of(key: &Value) -> Self {
        match key.data() {
            Data::Null(_) => Self::None,
            Data::Number(index) => index.to_i64().map_or(Self::Unknown, Self::Index),
            Data::String(name) if !key.is_sensitive() => Self::Name(Name::from(&**name)),
            _ => Self::Unknown,
        }
    }

    fn stands_for(&self, other: &Self) -> bool {
        self == other || (*self == Self::Unknown && *other != Self::None)
    }
}

impl fmt::Display for InstanceKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::None => Ok(()),
            Self::Index(index) => write!(f, "[{index}]"),
            Self::Name(name) => write!(f, "[{name:?}]"),
            Self::Unknown => f.write_str("[*]"),
        }
    }
}

/// A chain of module calls from the root. It prints as the start of the addresses in it: nothing,
/// or `module.a["key"].`.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub struct ModulePath(Rc<[(Name, InstanceKey)]>);

impl ModulePath {
    /// The path of these calls, with no keys.
    pub fn of_calls(calls: &[Name]) -> Self {
        Self(calls.iter().map(|call| (call.clone(), InstanceKey::None)).collect())
    }

    pub fn child(&self, call: Name, key: InstanceKey) -> Self {
        Self(self.0.iter().cloned().chain([(call, key)]).collect())
    }

    pub fn calls(&self) -> impl Iterator<Item = &Name> {
        self.0.iter().map(|(call, _)| call)
    }

    /// Each call with its key, from the root.
    pub fn steps(&self) -> &[(Name, InstanceKey)] {
        &self.0
    }
}

impl fmt::Display for ModulePath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (call, key) in self.steps() {
            write!(f, "module.{call}{key}.")?;
        }
        Ok(())
    }
}

/// A resource block, or one of its instances. It prints, compares and sorts as its text.
#[derive(Debug, Clone)]
pub struct Address(Rc<Parts>);

#[derive(Debug)]
struct Parts {
    module: ModulePath,
    resource: ResourceName,
    key: InstanceKey,
    text: String,
}

impl Address {
    pub fn new(module: ModulePath, resource: ResourceName, key: InstanceKey) -> Self {
        let mut text = String::with_capacity(64);
        write!(text, "{module}{resource}{key}").expect("a string takes any text");
        Self(Rc::new(Parts { module, resource, key, text }))
    }

    pub fn module(&self) -> &ModulePath {
        &self.0.module
    }

    pub fn resource(&self) -> &ResourceName {
        &self.0.resource
    }

    pub fn key(&self) -> &InstanceKey {
        &self.0.key
    }

    pub fn as_str(&self) -> &str {
        &self.0.text
    }

    /// With no keys, as a `removed` block names it.
    pub fn block(&self) -> Self {
        let calls: Vec<Name> = self.module().calls().cloned().collect();
        Self::new(ModulePath::of_calls(&calls), self.resource().clone(), InstanceKey::None)
    }

    /// Whether it is `other`, but for the keys that it does not know.
    pub fn stands_for(&self, other: &Self) -> bool {
        let own_steps = self.module().steps();
        let other_steps = other.module().steps();
        self.resource() == other.resource()
            && self.key().stands_for(other.key())
            && own_steps.len() == other_steps.len()
            && own_steps
                .iter()
                .zip(other_steps)
                .all(|(own, other)| own.0 == other.0 && own.1.stands_for(&other.1))
    }

    /// The text without the words that every address of its type has. Live clusters depend on the
    /// names that are made from it, so a call whose name ends in `module` loses that too.
    pub fn distinguishing_text(&self) -> String {
        self.as_str().replace("module.", "").replace(&format!("{}.", self.resource().kind), "")
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}

impl From<&Address> for String {
    fn from(address: &Address) -> Self {
        address.as_str().to_owned()
    }
}

impl PartialEq for Address {
    fn eq(&self, other: &Self) -> bool {
        self.as_str() == other.as_str()
    }
}

impl Eq for Address {}

impl PartialOrd for Address {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Address {
    fn cmp(&self, other: &Self) -> Ordering {
        self.as_str().cmp(other.as_str())
    }
}

impl Hash for Address {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.as_str().hash(state);
    }
}

impl Serialize for Address {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.as_str())
    }
}

impl<'de> Deserialize<'de> for Address {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = String::deserialize(deserializer)?;
        let refusal = || serde::de::Error::custom(format!("`{text}` is no resource's address"));
        Self::parse(&text).ok_or_else(refusal)
    }
}
