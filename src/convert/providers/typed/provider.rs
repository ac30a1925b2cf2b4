//! Reads the generated table of what the Kubernetes provider's resources accept.
//!
//! A line is `resource TYPE BLOCK` or `block NAME ARGUMENT...`. An argument is `name:form:flags`,
//! where the flags are the initials of required, optional, computed, sensitive and write-only.

use std::sync::LazyLock;

use crate::base::sorted::SortedMap;
use crate::terraform::value::Type;

const TABLE: &str = include_str!("provider.txt");

/// Resource types and blocks, each with the rest of its line.
struct Index {
    resources: SortedMap<&'static str, &'static str>,
    blocks: SortedMap<&'static str, &'static str>,
}

static INDEX: LazyLock<Index> = LazyLock::new(|| {
    let lines = |prefix: &str| {
        TABLE.lines().filter_map(|line| line.strip_prefix(prefix)?.split_once(' ')).collect()
    };
    Index { resources: lines("resource "), blocks: lines("block ") }
});

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Nesting {
    /// At most one block, which a reference still sees as a list.
    Block,
    Blocks,
    /// Blocks that the provider holds as a set.
    Unordered,
    /// One block or object, which a reference sees as it is.
    Object,
    /// A list of objects in attribute syntax, which may be empty even if it is required.
    Objects,
}

#[derive(Debug, Clone)]
pub(super) enum Form {
    Value(Type),
    /// With the name of the block in the table.
    Nested(Nesting, &'static str),
}

#[derive(Debug, Clone)]
pub(super) struct Declaration {
    pub name: &'static str,
    pub form: Form,
    flags: &'static str,
}

impl Declaration {
    fn parse(word: &'static str) -> Option<Self> {
        let (name, rest) = word.split_once(':')?;
        let (form, flags) = rest.split_once(':')?;
        let form = match form.trim_end_matches(')').split_once('(') {
            None => Form::Value(primitive(form)),
            Some(("list", element)) => Form::Value(Type::list(primitive(element))),
            Some(("set", element)) => Form::Value(Type::set(primitive(element))),
            Some(("map", element)) => Form::Value(Type::map(primitive(element))),
            Some(("block", block)) => Form::Nested(Nesting::Block, block),
            Some(("blocks", block)) => Form::Nested(Nesting::Blocks, block),
            Some(("unordered", block)) => Form::Nested(Nesting::Unordered, block),
            Some(("objects", block)) => Form::Nested(Nesting::Objects, block),
            Some((_, block)) => Form::Nested(Nesting::Object, block),
        };
        Some(Self { name, form, flags })
    }

    pub fn is_required(&self) -> bool {
        self.flags.contains('r')
    }

    /// Whether the server or the provider gives it a value when it is not set.
    pub fn is_computed(&self) -> bool {
        self.flags.contains('c')
    }

    pub fn is_read_only(&self) -> bool {
        self.is_computed() && !self.flags.contains('o')
    }

    pub fn is_sensitive(&self) -> bool {
        self.flags.contains('s')
    }

    pub fn is_write_only(&self) -> bool {
        self.flags.contains('w')
    }
}

fn primitive(name: &str) -> Type {
    match name {
        "string" => Type::String,
        "number" => Type::Number,
        "bool" => Type::Bool,
        _ => Type::Dynamic,
    }
}

pub(super) fn resource_types() -> impl Iterator<Item = &'static str> {
    INDEX.resources.keys().copied()
}

/// The name of a resource type's outermost block.
pub(super) fn root_block(resource_type: &str) -> Option<&'static str> {
    INDEX.resources.get(resource_type).copied()
}

pub(super) fn declarations(block: &str) -> impl Iterator<Item = Declaration> + use<> {
    INDEX.blocks.get(block).copied().unwrap_or_default().split(' ').filter_map(Declaration::parse)
}
