//! Evaluates a caller's own expression inside a module.

use std::rc::Rc;

use super::{Evaluated, Evaluator};
use crate::terraform::syntax::ast::{Expr, Name};
use crate::terraform::value::{ModuleStep, Value};

impl Evaluator<'_> {
    /// Its value in each instance of the module that `calls` lead to, with that instance's path.
    pub fn in_each_instance(
        &self,
        calls: &[Name],
        expression: &Expr,
    ) -> Evaluated<Vec<(Rc<[ModuleStep]>, Value)>> {
        let scopes = self.scopes_at(calls)?;
        let values =
            scopes.iter().map(|it| Ok((it.here.path.clone(), it.frame().evaluate(expression)?)));
        values.collect()
    }
}
