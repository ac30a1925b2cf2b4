//! Guesses which of a block's arguments an attribute stands for. The caller checks each guess.

use crate::convert::providers::Family;
use crate::terraform::config::Resource;
use crate::terraform::syntax::ast::{Body, Expr, ExprKind};
use crate::terraform::value::{Path, PathStep};

pub enum Guess<'a> {
    /// An argument or a part of one, and the steps that are still to take in its value.
    Part(&'a Expr, Vec<PathStep>),
    /// The same, in the document that the argument's text holds.
    InYaml(&'a Expr, Vec<PathStep>),
    /// `NAMESPACE/NAME`.
    Id(&'a Expr, &'a Expr),
}

pub fn guesses<'a>(resource: &'a Resource, steps: &[PathStep]) -> Vec<Guess<'a>> {
    let [PathStep::Key(first), rest @ ..] = steps else { return Vec::new() };
    let part = |steps: &[PathStep]| in_body(&resource.body, steps);
    let keyed = |keys: &[&str], rest: &[PathStep]| part(&[&Path::of(keys).0, rest].concat());
    let mut guesses = Vec::new();
    let found = match (Family::of(&resource.name), &**first) {
        (Some(Family::Manifest), "object") => keyed(&["manifest"], rest),
        (Some(Family::Release), "id") => keyed(&["name"], rest),
        (Some(Family::Release), "metadata") => part(without_first_index(rest)),
        (Some(Family::Typed), "id") => {
            let namespace = keyed(&["metadata", "namespace"], rest);
            let name = keyed(&["metadata", "name"], rest);
            guesses.extend(
                namespace.zip(name.as_ref()).map(|(left, right)| Guess::Id(left.0, right.0)),
            );
            name
        }
        (Some(Family::Kubectl), "name" | "namespace" | "kind" | "api_version") => {
            let keys: &[&str] = match &**first {
                "kind" => &["kind"],
                "api_version" => &["apiVersion"],
                name => &["metadata", name],
            };
            if &**first == "namespace"
                && let Some((value, rest)) = keyed(&["override_namespace"], rest)
            {
                guesses.push(Guess::Part(value, rest));
            }
            let Some((text, _)) = keyed(&["yaml_body"], &[]) else { return guesses };
            match &text.bare().kind {
                ExprKind::Call(call) if matches!(&*call.name, "yamlencode" | "jsonencode") => {
                    call.arguments.first().map(|body| in_expression(body, &Path::of(keys).0))
                }
                _ => {
                    guesses.push(Guess::InYaml(text, Path::of(keys).0));
                    None
                }
            }
        }
        _ => part(steps),
    };
    guesses.extend(found.map(|(value, rest)| Guess::Part(value, rest)));
    guesses
}

fn without_first_index(steps: &[PathStep]) -> &[PathStep] {
    steps.strip_prefix(&[PathStep::Index(0)]).unwrap_or(steps)
}

fn in_body<'a>(body: &'a Body, steps: &[PathStep]) -> Option<(&'a Expr, Vec<PathStep>)> {
    let [PathStep::Key(name), rest @ ..] = steps else { return None };
    if let Some(attribute) = body.attribute(name) {
        return Some(in_expression(&attribute.value, rest));
    }
    if body.blocks_of("dynamic").any(|block| block.labels.first() == Some(name)) {
        return None;
    }
    let (index, rest) = match rest {
        [PathStep::Index(index), rest @ ..] => (*index, rest),
        _ => (0, rest),
    };
    in_body(&body.blocks.iter().filter(|block| block.kind == *name).nth(index)?.body, rest)
}

fn in_expression<'a>(expression: &'a Expr, steps: &[PathStep]) -> (&'a Expr, Vec<PathStep>) {
    let inner = match (&expression.bare().kind, steps.first()) {
        (ExprKind::Tuple(items), Some(PathStep::Index(index))) => items.get(*index),
        (ExprKind::Object(entries), Some(PathStep::Key(name))) => {
            entries.iter().rfind(|(key, _)| key.as_text() == Some(name)).map(|(_, value)| value)
        }
        _ => None,
    };
    inner.map_or_else(|| (expression, steps.to_vec()), |inner| in_expression(inner, &steps[1..]))
}
