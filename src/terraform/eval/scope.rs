//! What the names in an expression mean, and the state that all evaluation shares.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::error::Evaluated;
use crate::base::diagnostic::{Code, Diagnostic, Fault, Sources, Span};
use crate::base::files::Files;
use crate::base::limits;
use crate::terraform::syntax::ast::{Expr, Step};
use crate::terraform::value::{External, Value};

pub trait Scope {
    /// The value of a reference that starts with `root`, and how many of `steps` named it.
    fn resolve(&self, root: &str, steps: &[Step], span: Span) -> Evaluated<(Value, usize)>;

    /// A function beyond Terraform's own, or `None` if this scope has none of that name.
    fn call(&self, _name: &str, _arguments: &[Value]) -> Option<Result<Value, Fault>> {
        None
    }

    /// Whether an attribute, at any depth, of something that stays in Terraform is a secret.
    fn is_secret(&self, _external: &External, _attribute: &str) -> bool {
        false
    }

    /// A reference to what stays in Terraform, with the mark that the user's settings give it.
    fn judged(&self, reference: Value) -> Value {
        reference
    }

    /// The document that a reference stands for, if the state holds it.
    fn fetched(&self, _reference: &Value) -> Option<Value> {
        None
    }
}

/// The scope of a variable's default or a var file, where nothing can be referred to.
pub struct NoNames;

impl Scope for NoNames {
    fn resolve(&self, _: &str, _: &[Step], span: Span) -> Evaluated<(Value, usize)> {
        // The name is not quoted: in a var file it may be a secret that lacks its quotes.
        let error = Diagnostic::error(Code::UndefinedReference, "a reference is not allowed here");
        Err(error.at(span).hint("put text in double quotes").into())
    }
}

type PathAndText = (String, Rc<str>);

pub struct Machine<'a> {
    pub files: &'a dyn Files,
    pub sources: &'a Sources,
    pub(super) templates: RefCell<FxHashMap<PathAndText, Rc<Expr>>>,
    pub(super) template_depth: Cell<usize>,
    /// Unknowns that the configuration compares with null, and so expects to be null at times.
    pub(super) null_tested: RefCell<Vec<Value>>,
    pub(super) authored: RefCell<super::Authored>,
    work: Cell<u64>,
}

impl<'a> Machine<'a> {
    pub fn new(files: &'a dyn Files, sources: &'a Sources) -> Self {
        Self {
            files,
            sources,
            templates: RefCell::default(),
            template_depth: Cell::new(0),
            null_tested: RefCell::default(),
            authored: RefCell::default(),
            work: Cell::new(0),
        }
    }

    pub fn evaluate(&self, expression: &Expr, scope: &dyn Scope) -> Evaluated {
        self.frame(scope).evaluate(expression)
    }

    pub(super) fn frame<'f>(&'f self, scope: &'f dyn Scope) -> Frame<'f> {
        Frame { machine: self, scope, bindings: None }
    }

    /// Counts the work of going through all of a value.
    pub(super) fn spend_on(&self, value: &Value, span: Span) -> Evaluated<()> {
        self.spend(value.summary().weight / 64, span)
    }

    /// Counts work, so that loops within loops end.
    pub(super) fn spend(&self, steps: u64, span: Span) -> Evaluated<()> {
        self.work.set(self.work.get().saturating_add(steps));
        if self.work.get() > limits::STEPS {
            return Err(past_limit("steps of evaluation", limits::STEPS, span).into());
        }
        Ok(())
    }
}

pub fn past_limit(what: &str, limit: impl std::fmt::Display, span: Span) -> Diagnostic {
    Diagnostic::error(Code::Limit, format!("this goes past the limit of {limit} {what}")).at(span)
}

/// A name that a loop or a template gives to a value.
pub(super) struct Binding<'f> {
    name: &'f str,
    value: &'f Value,
    outer: Option<&'f Binding<'f>>,
}

/// The place of one expression: its module's scope and the loops around it.
#[derive(Clone, Copy)]
pub(super) struct Frame<'f> {
    pub machine: &'f Machine<'f>,
    pub scope: &'f dyn Scope,
    bindings: Option<&'f Binding<'f>>,
}

impl Frame<'_> {
    pub fn with<T>(self, name: &str, value: &Value, run: impl FnOnce(Frame<'_>) -> T) -> T {
        let binding = Binding { name, value, outer: self.bindings };
        run(Frame { bindings: Some(&binding), ..self })
    }

    pub fn bound(self, name: &str) -> Option<Value> {
        let mut bindings = std::iter::successors(self.bindings, |binding| binding.outer);
        bindings.find(|binding| binding.name == name).map(|binding| binding.value.clone())
    }
}
