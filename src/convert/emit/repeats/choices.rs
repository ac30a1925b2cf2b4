//! A field at which the calls of a module have different variables or inputs, which no values file
//! can hold. The template chooses by the call's name.

use indexmap::IndexMap;

use crate::terraform::syntax::ast::BinaryOperator;
use crate::terraform::value::{Formula, Operation, Type, Value};

/// No more branches at one field.
const MOST: usize = 64;

pub struct Choices<'c> {
    /// The loop's current key.
    pub row: Value,
    pub row_names: &'c [&'c String],
    /// How much may still be written in branches. Past that, copies read better.
    pub weight_left: u64,
}

impl Choices<'_> {
    pub fn among(&mut self, cells: &[Value]) -> Option<Value> {
        /// Of the `else if` around a branch.
        const BRANCH_WEIGHT: u64 = 100;
        let mut branches: IndexMap<&Value, Vec<Value>> = IndexMap::new();
        for (cell, name) in cells.iter().zip(self.row_names) {
            branches.entry(cell).or_default().push(name.as_str().into());
        }
        let weight = branches.keys().map(|cell| cell.summary().weight + BRANCH_WEIGHT).sum();
        if branches.len() > MOST {
            return None;
        }
        self.weight_left = self.weight_left.checked_sub(weight)?;
        // The commonest needs no test.
        branches.sort_by_key(|_, names| names.len());
        let (last, _) = branches.pop()?;
        let mut choice = last.clone();
        for (cell, names) in branches.into_iter().rev() {
            choice = Value::conditional(self.is_one_of(names), cell.clone(), choice);
        }
        Some(choice)
    }

    fn is_one_of(&self, names: Vec<Value>) -> Value {
        if let [only] = &names[..] {
            let test = Formula::Binary(BinaryOperator::Equal, self.row.clone(), only.clone());
            return Value::unknown(Type::Bool, test);
        }
        let names = Value::list(Type::String, names);
        Value::call(Operation::Contains, Type::Bool, vec![names, self.row.clone()])
    }
}
