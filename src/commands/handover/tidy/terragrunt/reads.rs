//! What the expressions in one of Terragrunt's files read.

use crate::base::sorted::SortedSet;
use crate::terraform::syntax::ast::{Body, Expr, ExprKind, Name, Step, StepKind};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    /// `local.NAME`
    Local,
    /// `dependency.NAME`
    Dependency,
    /// `values.NAME`
    Value,
    /// `….locals.NAME`, of an include or of what `read_terragrunt_config` gives.
    ForeignLocal,
    /// `….inputs.NAME`, likewise.
    ForeignInput,
    /// Whatever a unit's own file has. It comes with no name.
    UnitFile,
}

/// With no name, any may be read.
#[derive(Debug, Clone, Default)]
pub struct Reads(SortedSet<(Kind, Option<Name>)>);

impl Reads {
    pub fn of(text: &str, body: &Body) -> Self {
        let mut reads = Self::default();
        body.references(&mut |root, steps, _| reads.add_reference(root, steps));
        each_expression(body, &mut |expression| reads.add_foreign(text, expression));
        reads
    }

    /// Of a file whose expressions cannot be told apart.
    pub fn anything() -> Self {
        let kinds = [Kind::Dependency, Kind::Value, Kind::ForeignLocal, Kind::ForeignInput];
        Self(kinds.into_iter().chain([Kind::UnitFile]).map(|kind| (kind, None)).collect())
    }

    pub fn together<'r>(all: impl IntoIterator<Item = &'r Self>) -> Self {
        Self(all.into_iter().flat_map(|reads| reads.0.iter().cloned()).collect())
    }

    pub fn names(&self, kind: Kind, name: &Name) -> bool {
        self.0.contains(&(kind, Some(name.clone())))
    }

    pub fn may_read_all(&self, kind: Kind) -> bool {
        self.0.contains(&(kind, None))
    }

    pub fn may_read(&self, kind: Kind, name: &Name) -> bool {
        self.names(kind, name) || self.may_read_all(kind)
    }

    fn add_reference(&mut self, root: &str, steps: &[Step]) {
        let kind = match root {
            "local" => Kind::Local,
            "dependency" => Kind::Dependency,
            "values" => Kind::Value,
            _ => return,
        };
        self.0.insert((kind, name_at(steps, 0).cloned()));
        // Before Terragrunt 1.0 a dependency gave its inputs too.
        if kind == Kind::Dependency && name_at(steps, 1).is_some_and(|it| &**it == "inputs") {
            self.0.insert((Kind::UnitFile, None));
        }
    }

    fn add_foreign(&mut self, text: &str, expression: &Expr) {
        match &expression.kind {
            ExprKind::Traversal(base, steps) => {
                // In `local.inputs` that is the local's own name.
                let first =
                    usize::from(matches!(&base.kind, ExprKind::Variable(it) if &**it == "local"));
                for at in first..steps.len() {
                    if let Some(kind) = name_at(steps, at).and_then(|it| section(it)) {
                        self.0.insert((kind, name_at(steps, at + 1).cloned()));
                    }
                    if name_at(steps, at).is_some_and(|it| &**it == "dependency") {
                        self.0.insert((Kind::Dependency, name_at(steps, at + 1).cloned()));
                    }
                }
            }
            // As in `lookup(local.common, "inputs")`.
            ExprKind::String(key) => self.0.extend(section(key).map(|kind| (kind, None))),
            ExprKind::Call(call) if &*call.name == "read_terragrunt_config" => {
                let written = &text[expression.span.range()];
                if written.contains("terragrunt.") || !written.contains(".hcl") {
                    self.0.insert((Kind::UnitFile, None));
                }
            }
            _ => {}
        }
    }
}

fn section(name: &str) -> Option<Kind> {
    match name {
        "locals" => Some(Kind::ForeignLocal),
        "inputs" => Some(Kind::ForeignInput),
        _ => None,
    }
}

fn name_at(steps: &[Step], at: usize) -> Option<&Name> {
    match &steps.get(at)?.kind {
        StepKind::Attribute(name) => Some(name),
        StepKind::Index(key) => key.as_text(),
        StepKind::Splat(_) => None,
    }
}

fn each_expression(body: &Body, visit: &mut dyn FnMut(&Expr)) {
    for attribute in &body.attributes {
        each_within(&attribute.value, visit);
    }
    for block in &body.blocks {
        each_expression(&block.body, visit);
    }
}

fn each_within(expression: &Expr, visit: &mut dyn FnMut(&Expr)) {
    visit(expression);
    expression.each_part(&mut |part| each_within(part, visit));
}

/// Whether it runs a program, which may do more than give a value.
pub fn runs_program(expression: &Expr) -> bool {
    let mut runs = false;
    each_within(expression, &mut |part| {
        runs |= matches!(&part.kind, ExprKind::Call(call) if &*call.name == "run_cmd");
    });
    runs
}
