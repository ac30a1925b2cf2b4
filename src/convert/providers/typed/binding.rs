//! Pairs each argument of the provider with its field in the API and with its rules.
//!
//! A block is bound when it is first used, so a run pays only for what its input holds.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::provider::{self, Declaration, Form};
use super::rules::{self, Gate, Literal, Rule};
use super::types::ResourceType;
use crate::convert::kubernetes::schema::{BuiltInKind, Field, built_in_kinds};
use crate::convert::kubernetes::{Schema, Scope};

#[derive(Debug, Clone)]
pub(super) enum Fate {
    Field(Field),
    /// The block's content goes straight into the object around it.
    Inlined,
    /// It steers the provider, or only reports.
    NeverSent,
    /// The provider ignores it. With what follows from that.
    Dropped(&'static str),
    /// No field and no rule is known. A test shows that no type that moves has such an argument.
    Unmapped,
}

/// What stands in for null.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Fallback {
    Sent(Literal),
    SentIfFilled(Literal),
    LeftToServer(Literal),
}

/// What becomes of `""`, `0` and `false`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Zero {
    /// The API does not tell it from nothing.
    Immaterial,
    /// The same, in a field by which something is found. A live value is written as it is.
    Naming,
    Sent,
    /// With what follows from that, if it may surprise.
    Omitted(Option<&'static str>),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Notation {
    Plain,
    Octal,
    Base64,
}

#[derive(Debug)]
pub(super) struct Argument {
    pub declared: Declaration,
    /// The provider's name, ready to be a key.
    pub key: Rc<str>,
    pub fate: Fate,
    pub fallback: Option<Fallback>,
    pub zero: Zero,
    pub gate: Option<Gate>,
    pub notation: Notation,
    /// Where the field is after an upgrade, if its API version is gone.
    pub successor: Option<&'static [&'static str]>,
    /// The blocks inside that become list items of their own, in order.
    pub spread: Option<&'static [&'static str]>,
    pub void_if_first_empty: bool,
    /// What follows an element of a set when its checksum is taken.
    pub hash_suffix: &'static str,
    pub block: Option<Block>,
}

#[derive(Debug)]
pub(super) struct Block {
    name: &'static str,
    /// `None` inside an argument that is not sent.
    schema: Option<Schema>,
    /// The API types that hold this block's fields, innermost last.
    pub owners: Vec<&'static str>,
    scope: Scope,
    /// Whether the blocks inside are kept as lists, for the holder to spread.
    spreads: bool,
    arguments: OnceCell<Vec<Argument>>,
}

impl Block {
    /// The outermost block of a resource type.
    pub fn root(name: &str, ty: &'static ResourceType) -> Option<Rc<Self>> {
        thread_local! {
            static ROOTS: RefCell<FxHashMap<(&'static str, &'static str), Rc<Block>>> =
                RefCell::default();
        }
        let name = provider::root_block(name)?;
        ROOTS.with_borrow_mut(|roots| {
            let key = (name, ty.names[0]);
            if let Some(root) = roots.get(&key) {
                return Some(Rc::clone(root));
            }
            let served = served_kind(ty)?;
            let schema = Schema::built_in(served.api_version, served.kind);
            let root = Rc::new(Self::new(name, schema, &[], served.scope));
            roots.insert(key, Rc::clone(&root));
            Some(root)
        })
    }

    fn new(
        name: &'static str,
        schema: Option<Schema>,
        outer: &[&'static str],
        scope: Scope,
    ) -> Self {
        let owner = schema.as_ref().and_then(Schema::as_record).map_or("", |record| record.name);
        let owners = outer.iter().copied().chain([owner]).collect();
        Self { name, schema, owners, scope, spreads: false, arguments: OnceCell::new() }
    }

    pub fn is_namespaced(&self) -> bool {
        self.scope == Scope::Namespaced
    }

    pub fn arguments(&self) -> &[Argument] {
        let bind = |declared| self.bind(declared);
        self.arguments.get_or_init(|| provider::declarations(self.name).map(bind).collect())
    }

    pub fn argument(&self, name: &str) -> Option<&Argument> {
        self.arguments().iter().find(|argument| argument.declared.name == name)
    }

    fn bind(&self, declared: Declaration) -> Argument {
        let name = declared.name;
        let fate = if declared.is_read_only() { Fate::NeverSent } else { self.fate_by_name(name) };
        let mut argument = Argument {
            key: name.into(),
            zero: match name {
                _ if declared.is_required() => Zero::Sent,
                "name" | "generate_name" | "namespace" | "image" => Zero::Naming,
                _ => Zero::Immaterial,
            },
            declared,
            fate,
            fallback: None,
            gate: None,
            notation: Notation::Plain,
            successor: None,
            spread: None,
            void_if_first_empty: false,
            hash_suffix: "",
            block: None,
        };
        let own_namespace = name == "namespace"
            && self.is_namespaced()
            && self.owners[1..] == ["meta.v1.ObjectMeta"];
        let namespace_rule = own_namespace.then_some(rules::DEFAULT_NAMESPACE);
        for rule in namespace_rule.into_iter().chain(rules::find(&self.owners, name)) {
            self.apply(rule, &mut argument);
        }
        if let (true, Fate::Field(field)) = (self.spreads, &mut argument.fate) {
            field.schema = Schema::List(Rc::new(field.schema.clone()));
        }
        if let Form::Nested(_, inner) = argument.declared.form {
            let schema = match &argument.fate {
                Fate::Field(Field { schema: Schema::List(item), .. }) => Some((**item).clone()),
                Fate::Field(field) => Some(field.schema.clone()),
                Fate::Inlined => self.schema.clone(),
                _ => None,
            };
            let block = Self::new(inner, schema, &self.owners, self.scope);
            argument.block = Some(Self { spreads: argument.spread.is_some(), ..block });
        }
        argument
    }

    fn apply(&self, rule: Rule, argument: &mut Argument) {
        match rule {
            Rule::Named(name) => argument.fate = self.fate_by_name(name),
            Rule::Retired(name, successor, schema) => {
                argument.successor = Some(successor);
                let field = |schema| Field { name: name.into(), schema, required: false };
                argument.fate = schema().map(field).map_or(Fate::Unmapped, Fate::Field);
            }
            Rule::Inlined => argument.fate = Fate::Inlined,
            Rule::Spread(order) => argument.spread = Some(order),
            Rule::ProviderOnly => argument.fate = Fate::NeverSent,
            Rule::Dropped(effect) => argument.fate = Fate::Dropped(effect),
            Rule::Only(gate) => argument.gate = Some(gate),
            Rule::Sends(literal) => {
                argument.fallback = Some(Fallback::Sent(literal));
                // A default that is a word belongs to a field that cannot hold "".
                if !matches!(literal, Literal::Text(word) if !word.is_empty()) {
                    argument.zero = Zero::Sent;
                }
            }
            Rule::SendsIfFilled(literal) => {
                argument.fallback = Some(Fallback::SentIfFilled(literal));
                argument.zero = Zero::Sent;
            }
            Rule::Defaults(literal) => argument.fallback = Some(Fallback::LeftToServer(literal)),
            Rule::SendsZero => argument.zero = Zero::Sent,
            Rule::OmitsZero => argument.zero = Zero::Omitted(None),
            Rule::LosesZero(effect) => argument.zero = Zero::Omitted(Some(effect)),
            Rule::VoidIfFirstEmpty => argument.void_if_first_empty = true,
            Rule::Octal => argument.notation = Notation::Octal,
            Rule::Encoded => argument.notation = Notation::Base64,
            Rule::HashesWithSemicolon => argument.hash_suffix = ";",
        }
    }

    /// The field whose name is this one, or its plural, when case and `_` are set aside.
    fn fate_by_name(&self, name: &str) -> Fate {
        let Some(record) = self.schema.as_ref().and_then(Schema::as_record) else {
            return Fate::NeverSent;
        };
        let word = name.replace('_', "");
        let named = |stem: &str, ending: &str| {
            record.fields().iter().find(|field| {
                field.name.strip_suffix(ending).is_some_and(|rest| rest.eq_ignore_ascii_case(stem))
            })
        };
        named(&word, "")
            .or_else(|| named(&word, "s"))
            .or_else(|| named(&word, "es"))
            .or_else(|| named(word.strip_suffix('y')?, "ies"))
            .map_or(Fate::Unmapped, |field| Fate::Field(field.clone()))
    }
}

/// The type's own version of its kind or, if that is gone, the newest.
fn served_kind(ty: &ResourceType) -> Option<&'static BuiltInKind> {
    let versions = built_in_kinds().iter().filter(|known| known.kind == ty.kind);
    versions.max_by_key(|known| (known.api_version == ty.api_version, known.api_version))
}
