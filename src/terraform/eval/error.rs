//! Why an evaluation gave no value.

use crate::base::diagnostic::{Code, Diagnostic};
use crate::terraform::value::Value;

pub type Evaluated<T = Value> = Result<T, Errors>;

/// One or more independent errors.
#[derive(Debug, Clone)]
pub struct Errors {
    diagnostics: Vec<Diagnostic>,
    /// Whether `try` and `can` see it. They do not see the error of a local that they refer to.
    catchable: bool,
    /// The unknown that went past a limit, if that is the error. Once known it may be small.
    outgrown: Option<Value>,
}

impl Errors {
    /// More than this from one expression are rarely independent.
    const MOST: usize = 20;

    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }

    pub(super) fn of_outgrown(limit: Diagnostic, value: &Value) -> Self {
        Self { outgrown: value.as_unknown().map(|_| value.clone()), ..limit.into() }
    }

    pub fn outgrown(&self) -> Option<&Value> {
        self.outgrown.as_ref()
    }

    pub fn into_first(mut self) -> Diagnostic {
        self.diagnostics.swap_remove(0)
    }

    pub(super) fn is_catchable(&self) -> bool {
        self.catchable
    }

    /// Whether the tool gave up, so that nothing is known about what Terraform would do.
    pub fn is_refusal(&self) -> bool {
        self.diagnostics.iter().any(|diagnostic| {
            matches!(diagnostic.code, Code::Limit | Code::Cycle | Code::Terragrunt)
        })
    }

    /// The same errors as seen from outside the named value that had them.
    pub(super) fn sealed(mut self, address: &str) -> Self {
        for diagnostic in self.diagnostics.iter_mut().filter(|_| !address.is_empty()) {
            diagnostic.address.get_or_insert_with(|| address.to_owned());
        }
        Self { catchable: false, ..self }
    }

    /// For a branch that may never be taken, the error as a value.
    pub(super) fn deferred(self) -> Evaluated {
        if self.is_refusal() { Err(self) } else { Ok(Value::failure(&self.into_first().message)) }
    }

    /// All the results, or all their errors.
    pub(super) fn gather<T>(results: impl IntoIterator<Item = Evaluated<T>>) -> Evaluated<Vec<T>> {
        let results = results.into_iter();
        let mut values = Vec::with_capacity(results.size_hint().0);
        let mut errors: Option<Self> = None;
        for result in results {
            match (result, &mut errors) {
                (Ok(value), _) => values.push(value),
                (Err(first), None) => errors = Some(first),
                (Err(more), Some(all)) => all.absorb(more),
            }
            if errors
                .as_ref()
                .is_some_and(|all| all.is_refusal() || all.diagnostics.len() >= Self::MOST)
            {
                break;
            }
        }
        errors.map_or(Ok(values), Err)
    }

    fn absorb(&mut self, more: Self) {
        self.catchable &= more.catchable;
        self.outgrown = self.outgrown.take().or(more.outgrown);
        for diagnostic in more.diagnostics {
            if !self.diagnostics.contains(&diagnostic) {
                self.diagnostics.push(diagnostic);
            }
        }
    }
}

impl From<Diagnostic> for Errors {
    fn from(diagnostic: Diagnostic) -> Self {
        let catchable = !matches!(
            diagnostic.code,
            Code::Limit | Code::Cycle | Code::OutsideRepository | Code::Terragrunt
        );
        Self { diagnostics: vec![diagnostic], catchable, outgrown: None }
    }
}
