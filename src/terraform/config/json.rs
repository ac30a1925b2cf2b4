//! Terraform's JSON form, read into the tree that the native form gives.
//!
//! JSON does not tell a nested block from an argument, and only the provider knows which it is.
//! So a provider's block becomes an attribute, unless there is a `dynamic` block in or beside it.

use super::folder::TOP_LEVEL;
use super::invalid;
use super::meta::Read;
use crate::base::diagnostic::{Diagnostic, FileId, Span};
use crate::base::sorted::SortedSet;
use crate::terraform::syntax::ast::{Attribute, Block, Body, Expr, ExprKind, Name};
use crate::terraform::syntax::{expression_in_string, parse_json, set_twice, template_in_string};

/// A key that holds a comment, in a block's body.
const COMMENT: &str = "//";

struct Property {
    name: Name,
    key: Span,
    value: Expr,
}

/// What a property of a block's body stands for.
enum Meaning {
    /// Nested blocks with this many labels.
    Blocks(usize),
    /// A value whose strings are templates.
    Templated,
    /// The same, or nested blocks of a provider.
    ProviderArgument,
    /// A value whose strings are text, or references that are read later.
    Literal,
    /// An expression in a string.
    Quoted,
}

pub(super) fn is_json(path: &str) -> bool {
    path.rsplit_once('.').is_some_and(|(_, extension)| extension == "json")
}

pub(super) fn parse_body(file: FileId, text: &str) -> (Body, Vec<Diagnostic>) {
    let mut body = Body::default();
    let errors = match parse_json(file, text).and_then(properties) {
        Err(error) => vec![error],
        Ok(kinds) => {
            let added = kinds.into_iter().map(|property| {
                let known = TOP_LEVEL.iter().find(|(kind, _)| *kind == &*property.name);
                add_blocks(&mut body, property, known.map_or(0, |(_, labels)| *labels), &body_of)
            });
            added.filter_map(Result::err).collect()
        }
    };
    (body, errors)
}

/// A `.tfvars.json` file.
pub(super) fn parse_values(file: FileId, text: &str) -> Read<Body> {
    body_of("tfvars", parse_json(file, text)?)
}

/// The JSON form of a language whose blocks are all known. `labels` gives how many a block has in
/// a parent, or `None` for an attribute.
pub fn parse_with_blocks(
    file: FileId,
    text: &str,
    kind: &str,
    labels: fn(&str, &str) -> Option<usize>,
) -> Read<Body> {
    known_body(kind, parse_json(file, text)?, labels)
}

fn known_body(kind: &str, content: Expr, labels: fn(&str, &str) -> Option<usize>) -> Read<Body> {
    let mut body = Body::default();
    for mut property in properties(content)? {
        match labels(kind, &property.name) {
            // An expression may stand for a whole block.
            Some(count) if property.value.as_text().is_none() => {
                let inner = |kind: &str, content| known_body(kind, content, labels);
                add_blocks(&mut body, property, count, &inner)?;
            }
            _ if body.attribute(&property.name).is_some() => {
                return Err(set_twice(&property.name, property.key));
            }
            _ => {
                read_templates(&mut property.value, false)?;
                let Property { name, key, value } = property;
                body.attributes.push(Attribute { name, span: key.to(value.span), value });
            }
        }
    }
    Ok(body)
}

/// The properties of an object, or of each object in an array, without comments.
fn properties(value: Expr) -> Read<Vec<Property>> {
    let mut all = Vec::new();
    for object in one_or_many(value) {
        let ExprKind::Object(entries) = object.kind else {
            return Err(invalid(object.span, "expected a JSON object here"));
        };
        all.extend(entries.into_iter().filter_map(|(key, value)| {
            let name = key.as_text().filter(|name| &***name != COMMENT)?.clone();
            Some(Property { name, key: key.span, value })
        }));
    }
    Ok(all)
}

fn one_or_many(value: Expr) -> Vec<Expr> {
    match value.kind {
        ExprKind::Null => Vec::new(),
        ExprKind::Tuple(items) => items,
        _ => vec![value],
    }
}

fn add_blocks(
    parent: &mut Body,
    property: Property,
    label_count: usize,
    body_of: &dyn Fn(&str, Expr) -> Read<Body>,
) -> Read<()> {
    let mut found = vec![(Vec::new(), property.key, property.value)];
    for _ in 0..label_count {
        for (labels, _, value) in std::mem::take(&mut found) {
            found.extend(properties(value)?.into_iter().map(|Property { name, key, value }| {
                ([&labels[..], &[name]].concat(), key, value)
            }));
        }
    }
    for (labels, header, value) in found {
        for content in one_or_many(value) {
            let span = header.to(content.span);
            let body = body_of(&property.name, content)?;
            parent.blocks.push(Block {
                kind: property.name.clone(),
                labels: labels.clone(),
                body,
                header,
                span,
            });
        }
    }
    Ok(())
}

fn body_of(kind: &str, content: Expr) -> Read<Body> {
    let properties = properties(content)?;
    let dynamic =
        properties.iter().flat_map(|property| dynamic_kinds(&property.name, &property.value));
    let dynamic: SortedSet<Name> = dynamic.cloned().collect();
    let mut body = Body::default();
    let mut seen = SortedSet::new();
    for property in properties {
        let meaning = match meaning(kind, &property.name) {
            Meaning::ProviderArgument if &*property.name == "dynamic" && !dynamic.is_empty() => {
                Meaning::Blocks(1)
            }
            Meaning::ProviderArgument
                if dynamic.contains(&property.name) || holds_dynamic(&property.value) =>
            {
                Meaning::Blocks(0)
            }
            meaning => meaning,
        };
        if let Meaning::Blocks(labels) = meaning {
            add_blocks(&mut body, property, labels, &body_of)?;
            continue;
        }
        if !seen.insert(property.name.clone()) {
            return Err(set_twice(&property.name, property.key));
        }
        let Property { name, key, mut value } = property;
        match (meaning, value.as_text()) {
            (Meaning::Templated, _) => read_templates(&mut value, false)?,
            (Meaning::ProviderArgument, _) => read_templates(&mut value, true)?,
            (Meaning::Quoted, Some(text)) => value = expression_in_string(text, value.span)?,
            _ => {}
        }
        body.attributes.push(Attribute { name, span: key.to(value.span), value });
    }
    Ok(body)
}

fn meaning(block: &str, property: &str) -> Meaning {
    let is_resource = matches!(block, "resource" | "data" | "ephemeral");
    match (block, property) {
        ("terraform", "backend") => Meaning::Blocks(1),
        ("terraform", "required_providers" | "cloud")
        | ("cloud", "workspaces")
        | ("variable", "validation")
        | ("lifecycle", "precondition")
        | ("dynamic", "content")
        | ("module", "_" | "lifecycle") => Meaning::Blocks(0),
        (_, "lifecycle" | "connection" | "_") if is_resource => Meaning::Blocks(0),
        (_, "provisioner") if is_resource => Meaning::Blocks(1),
        (_, "provider" | "depends_on") if is_resource => Meaning::Literal,
        ("variable", "type") | ("dynamic", "iterator") => Meaning::Quoted,
        (
            "variable" | "terraform" | "required_providers" | "tfvars" | "backend" | "cloud"
            | "workspaces",
            _,
        )
        | ("output", "description" | "depends_on")
        | ("module", "version" | "providers" | "depends_on")
        | ("lifecycle", "ignore_changes" | "replace_triggered_by") => Meaning::Literal,
        ("locals" | "module" | "output" | "dynamic", _) | (_, "manifest" | "for_each") => {
            Meaning::Templated
        }
        _ => Meaning::ProviderArgument,
    }
}

/// The entries of an object, or of each object in an array.
fn entries(value: &Expr) -> Vec<(&Name, &Expr)> {
    match &value.kind {
        ExprKind::Tuple(items) => items.iter().flat_map(entries).collect(),
        ExprKind::Object(entries) => {
            entries.iter().filter_map(|(key, value)| Some((key.as_text()?, value))).collect()
        }
        _ => Vec::new(),
    }
}

/// The kinds of block that a property makes, if it has the shape of `dynamic` blocks.
fn dynamic_kinds<'a>(name: &str, value: &'a Expr) -> Vec<&'a Name> {
    let repeats = |block| entries(block).iter().any(|(name, _)| &***name == "for_each");
    let blocks = if name == "dynamic" { entries(value) } else { Vec::new() };
    blocks.into_iter().filter(|(_, block)| repeats(block)).map(|(kind, _)| kind).collect()
}

fn holds_dynamic(value: &Expr) -> bool {
    let mut inner = entries(value).into_iter();
    inner.any(|(name, value)| !dynamic_kinds(name, value).is_empty() || holds_dynamic(value))
}

fn read_templates(value: &mut Expr, drops_comments: bool) -> Read<()> {
    match &mut value.kind {
        ExprKind::String(text) if text.contains('{') => {
            *value = template_in_string(text, value.span)?;
        }
        ExprKind::Tuple(items) => {
            items.iter_mut().try_for_each(|item| read_templates(item, drops_comments))?;
        }
        ExprKind::Object(entries) => {
            if drops_comments {
                entries.retain(|(key, _)| key.as_text().is_none_or(|key| &**key != COMMENT));
            }
            for (key, item) in entries {
                read_templates(key, drops_comments)?;
                read_templates(item, drops_comments)?;
            }
        }
        _ => {}
    }
    Ok(())
}
