//! Finds what is read of each instance where a repeated resource is taken whole, as in
//! `[for r in helm_release.a : r.name]`, so that objects of only those attributes can stand for it.

use super::text::literal;
use crate::base::diagnostic::Span;
use crate::base::sorted::SortedMap;
use crate::terraform::syntax::ast::{Body, Expr, ExprKind, Step, StepKind};
use crate::terraform::value::{PathStep, is_identifier};

pub type Attributes = Vec<Vec<PathStep>>;

#[derive(Default)]
pub struct Reads {
    /// By the span of a collection. One whose elements are used whole has no entry.
    attributes: SortedMap<Span, Attributes>,
    /// The calls of `try` and `can`.
    attempts: Vec<Span>,
}

impl Reads {
    pub fn of(&self, collection: Span) -> Option<&Attributes> {
        self.attributes.get(&collection)
    }

    /// Whether the code expects that a reference may fail.
    pub fn is_attempted(&self, reference: Span) -> bool {
        let start = reference.range().start;
        self.attempts
            .iter()
            .any(|call| call.file == reference.file && call.range().contains(&start))
    }

    /// Notes the `for_each` of a block, whose body knows the current item as `iterator`.
    pub fn add_for_each(&mut self, collection: &Expr, iterator: &str, body: &Body) {
        let mut uses = Vec::new();
        body.references(&mut |root, steps, _| match steps.split_first() {
            _ if root != iterator => {}
            Some((first, rest)) if constant_step(first) == Some("value".into()) => uses.push(rest),
            Some((first, _)) if constant_step(first) == Some("key".into()) => {}
            _ => uses.push(&[]),
        });
        self.add(collection, &uses);
    }

    pub fn add_expression(&mut self, expression: &Expr) {
        match &expression.kind {
            ExprKind::Call(call) if matches!(&*call.name, "try" | "can") => {
                self.attempts.push(expression.span);
            }
            ExprKind::For(each) => {
                let mut uses = Vec::new();
                for part in [&each.value].into_iter().chain(&each.key).chain(&each.condition) {
                    part.references(&mut |root, steps, _| {
                        uses.extend((root == &*each.head.value).then_some(steps))
                    });
                }
                self.add(&each.head.collection, &uses);
            }
            ExprKind::Traversal(base, steps) => match (&steps[0].kind, argument(base, "one")) {
                (StepKind::Splat(each), _) if argument(base, "values").is_some() => {
                    self.add(base, &[each])
                }
                (_, Some(collection)) => self.add(collection, &[steps]),
                _ => {}
            },
            _ => {
                let counted = argument(expression, "keys").or(argument(expression, "length"));
                if let Some(collection) = counted {
                    self.add(collection, &[]);
                }
            }
        }
        expression.each_part(&mut |part| self.add_expression(part));
    }

    /// `uses` are the steps that follow an element, wherever one is named.
    fn add(&mut self, collection: &Expr, uses: &[&[Step]]) {
        let path = |steps: &&[Step]| steps.iter().map_while(constant_step).collect();
        let paths: Attributes = uses.iter().map(path).collect();
        if paths.iter().all(|path| !path.is_empty()) {
            let collection = argument(collection, "values").unwrap_or(collection);
            self.attributes.insert(collection.bare().span, paths);
        }
    }
}

/// The only argument, if this is a call of `function`.
fn argument<'e>(expression: &'e Expr, function: &str) -> Option<&'e Expr> {
    let ExprKind::Call(call) = &expression.bare().kind else { return None };
    let [only] = &call.arguments[..] else { return None };
    (&*call.name == function && !call.expands_last).then_some(only)
}

pub fn constant_step(step: &Step) -> Option<PathStep> {
    match &step.kind {
        StepKind::Attribute(name) => Some(name.into()),
        StepKind::Index(key) => match &key.bare().kind {
            ExprKind::String(name) => Some(name.into()),
            ExprKind::Number(digits) => digits.parse::<usize>().ok().map(Into::into),
            _ => None,
        },
        StepKind::Splat(_) => None,
    }
}

/// The source of a value that has each text at its path.
pub fn object(attributes: &[(&[PathStep], &str)]) -> String {
    let mut groups: Vec<(&PathStep, Vec<_>)> = Vec::new();
    for (path, text) in attributes {
        let Some((first, rest)) = path.split_first() else { return (*text).to_owned() };
        match groups.iter_mut().find(|(step, _)| *step == first) {
            Some((_, group)) => group.push((rest, *text)),
            None => groups.push((first, vec![(rest, *text)])),
        }
    }
    let entry = |(step, group): &(&PathStep, Vec<_>)| match step {
        // A key `for` would start a loop.
        PathStep::Key(key) if is_identifier(key) && &**key != "for" => {
            format!("{key} = {}", object(group))
        }
        PathStep::Key(key) => format!("{} = {}", literal(&key.clone().into()), object(group)),
        PathStep::Index(index) => format!("{index} = {}", object(group)),
        PathStep::Every => format!("\"*\" = {}", object(group)),
    };
    match &groups[..] {
        [] => "{}".to_owned(),
        [(PathStep::Index(0), group)] => format!("[{}]", object(group)),
        _ => format!("{{ {} }}", groups.iter().map(entry).collect::<Vec<_>>().join(", ")),
    }
}
