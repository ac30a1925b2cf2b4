//! The arguments that Terraform reads as written, without evaluating them.

use super::{IgnoredPath, ProviderName, Repetition, invalid};
use crate::base::diagnostic::Diagnostic;
use crate::base::sorted::SortedMap;
use crate::terraform::syntax::ast::{Body, Expr, ExprKind, Name, StepKind};
use crate::terraform::syntax::expression_in_string;
use crate::terraform::value::{Path, PathStep};

pub(super) type Read<T> = Result<T, Diagnostic>;

/// A reference, which JSON and code from before Terraform 0.12 put in quotes.
fn unquoted(written: &Expr) -> Read<Expr> {
    match written.as_text() {
        Some(text) => expression_in_string(text, written.span),
        None => Ok(written.bare().clone()),
    }
}

fn items(list: Option<Expr>, name: &str) -> Read<Vec<Expr>> {
    match list {
        None => Ok(Vec::new()),
        Some(Expr { kind: ExprKind::Tuple(items), .. }) => Ok(items),
        Some(other) => Err(invalid(other.span, format!("`{name}` must be a list in brackets"))
            .hint("write the references out, as in `[a.b, c.d]`")),
    }
}

pub(super) fn references(body: &mut Body, name: &str) -> Read<Vec<Expr>> {
    items(body.take_attribute(name), name)?.iter().map(unquoted).collect()
}

/// A flag that is computed counts as true, which is the careful reading of each one.
pub(super) fn flag(body: &mut Body, name: &str) -> Read<Option<bool>> {
    let Some(value) = body.take_attribute(name) else { return Ok(None) };
    match &value.bare().kind {
        ExprKind::Bool(truth) => Ok(Some(*truth)),
        ExprKind::String(text) => match &**text {
            "true" | "1" => Ok(Some(true)),
            "false" | "0" => Ok(Some(false)),
            _ => Err(invalid(value.span, format!("`{name}` must be `true` or `false`"))),
        },
        _ => Ok(Some(true)),
    }
}

pub(super) fn repetition(body: &mut Body) -> Read<Repetition> {
    match (body.take_attribute("count"), body.take_attribute("for_each")) {
        (None, None) => Ok(Repetition::Single),
        (Some(count), None) => Ok(Repetition::Count(count)),
        (None, Some(each)) => Ok(Repetition::ForEach(each)),
        (Some(_), Some(each)) => {
            Err(invalid(each.span, "a block cannot have both `count` and `for_each`")
                .hint("keep `for_each`, and give it an empty collection where `count` is 0"))
        }
    }
}

/// A type constraint. The older `"string"`, `"list"` and `map` are read as today's forms.
pub(super) fn constraint(written: &Expr) -> Read<Expr> {
    let constraint = unquoted(written)?;
    match &constraint.kind {
        ExprKind::Variable(name) if matches!(&**name, "list" | "map") => {
            expression_in_string(&format!("{name}(any)"), written.span)
        }
        _ => Ok(constraint),
    }
}

pub(super) fn provider_name(written: &Expr) -> Read<ProviderName> {
    let reference = unquoted(written)?;
    let name = match &reference.kind {
        ExprKind::Variable(name) => Some(ProviderName { name: name.clone(), alias: None }),
        // In OpenTofu an instance key may follow the alias.
        ExprKind::Traversal(first, steps) => match (&first.kind, steps.first().map(|s| &s.kind)) {
            (ExprKind::Variable(name), Some(StepKind::Attribute(alias))) => {
                Some(ProviderName { name: name.clone(), alias: Some(alias.clone()) })
            }
            _ => None,
        },
        _ => None,
    };
    name.ok_or_else(|| {
        invalid(written.span, "expected the name of a provider")
            .hint("write it as `kubernetes` or `kubernetes.ALIAS`")
    })
}

pub(super) fn provider_map(written: Option<Expr>) -> Read<SortedMap<ProviderName, ProviderName>> {
    let Some(written) = written else { return Ok(SortedMap::new()) };
    let ExprKind::Object(entries) = &written.bare().kind else {
        return Err(invalid(written.span, "`providers` must be a map in braces")
            .hint("write it as `{ kubernetes = kubernetes.ALIAS }`"));
    };
    entries
        .iter()
        .map(|(inner, outer)| Ok((provider_name(inner)?, provider_name(outer)?)))
        .collect()
}

pub(super) fn ignored_paths(written: Option<Expr>) -> Read<Vec<IgnoredPath>> {
    let everything = |span| IgnoredPath { steps: Path::default(), span };
    if let Some(Expr { kind: ExprKind::Variable(word) | ExprKind::String(word), span }) = &written
        && &**word == "all"
    {
        return Ok(vec![everything(*span)]);
    }
    let paths = items(written, "ignore_changes")?.into_iter().map(|item| {
        if item.as_text().is_some_and(|text| &**text == "*") {
            return Ok(everything(item.span));
        }
        let steps = static_path(&unquoted(&item)?).ok_or_else(|| {
            invalid(item.span, "`ignore_changes` takes only paths that are written out")
                .hint("write each as in `metadata[0].annotations[\"name\"]`")
        })?;
        Ok(IgnoredPath { steps, span: item.span })
    });
    paths.collect()
}

/// The names and literal indexes of a reference such as `a.b[0]["c"]`.
pub(super) fn static_path(reference: &Expr) -> Option<Path> {
    let key = |name: &Name| PathStep::from(name);
    match &reference.kind {
        ExprKind::Variable(name) => Some(Path(vec![key(name)])),
        ExprKind::Traversal(first, steps) => {
            let mut path = static_path(first)?;
            for step in steps {
                path.0.push(match &step.kind {
                    StepKind::Attribute(name) => key(name),
                    StepKind::Index(Expr { kind: ExprKind::Number(digits), .. }) => {
                        PathStep::Index(digits.parse().ok()?)
                    }
                    StepKind::Index(index) => key(index.as_text()?),
                    StepKind::Splat(_) => return None,
                });
            }
            Some(path)
        }
        _ => None,
    }
}
