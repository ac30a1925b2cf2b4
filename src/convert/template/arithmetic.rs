//! Numbers, of which Helm computes only whole ones exactly.

use super::live_variable::Place;
use super::pipeline::Pipeline;
use super::schema_rule::SchemaRule;
use super::writer::{Translated, Writer, blocked};
use crate::terraform::syntax::ast::BinaryOperator;
use crate::terraform::value::{Coercion, Formula, Number, Operation, Type, Value};

impl Writer<'_> {
    /// Go compares a float only with a float.
    pub(super) fn float(&mut self, number: &Value) -> Translated {
        let text = self.present(number)?;
        Ok(match number.as_number() {
            Some(known) if known.is_integer() => Pipeline::atom(format!("{text}.0")),
            Some(_) => text,
            None => text.wrapped("float64"),
        })
    }

    pub(super) fn arithmetic(
        &mut self,
        operator: BinaryOperator,
        left: &Value,
        right: &Value,
    ) -> Translated {
        let (function, demand) = match operator {
            BinaryOperator::Add => ("add", SchemaRule::Integer),
            BinaryOperator::Subtract => ("sub", SchemaRule::Integer),
            BinaryOperator::Multiply => ("mul", SchemaRule::Small),
            _ if right.as_number().and_then(Number::to_i64).is_some_and(|divisor| divisor != 0) => {
                ("mod", SchemaRule::Integer)
            }
            _ => return blocked("`%` by a variable"),
        };
        Ok(Pipeline::call(function, [self.integer(left, &demand)?, self.integer(right, &demand)?]))
    }

    /// A number that is certainly whole. It may still be held as a float.
    pub(super) fn integer(&mut self, number: &Value, demand: &SchemaRule) -> Translated {
        if self.is_whole(number, demand) {
            self.present(number)
        } else {
            blocked("arithmetic on a number that may not be whole")
        }
    }

    pub(super) fn is_whole(&mut self, number: &Value, demand: &SchemaRule) -> bool {
        match number.formula() {
            None => demand.admits(number),
            Some(Formula::Binary(BinaryOperator::Multiply, ..)) => *demand == SchemaRule::Integer,
            Some(
                Formula::Binary(
                    BinaryOperator::Add | BinaryOperator::Subtract | BinaryOperator::Modulo,
                    ..,
                )
                | Formula::Unary(..),
            ) => number.parts().into_iter().all(|operand| self.is_whole(operand, demand)),
            Some(Formula::Key(_) | Formula::Fails(_) | Formula::Call(Operation::Length, _)) => true,
            Some(Formula::Conditional(_, then, otherwise)) => {
                self.is_whole(then, demand) && self.is_whole(otherwise, demand)
            }
            Some(Formula::Call(Operation::Min | Operation::Max, arguments)) => {
                arguments.iter().all(|argument| self.is_whole(argument, demand))
            }
            Some(Formula::Call(Operation::Lookup, arguments)) => match arguments.as_slice() {
                [map, _, default] => {
                    self.has_whole_elements(map, demand) && self.is_whole(default, demand)
                }
                _ => false,
            },
            Some(Formula::Convert(source)) if source.ty() == Type::String => {
                *demand == SchemaRule::Integer
                    && self.conforms(source, super::schema_rule::TextRule::Digits)
            }
            Some(Formula::Convert(source) | Formula::Coerce(Coercion::Integer, source)) => {
                self.demand(source, demand.clone())
            }
            Some(Formula::Index(whole, _)) if Place::of(number).is_none() => {
                self.has_whole_elements(whole, demand)
            }
            Some(Formula::Element(over)) if Place::of(number).is_none() => {
                self.has_whole_elements(&over.collection, demand)
            }
            Some(_) => self.demand(number, demand.clone()),
        }
    }

    /// Whether Helm holds a number as an integer, where it holds a chart value as a float.
    pub(super) fn is_int(&mut self, number: &Value) -> bool {
        let is_arithmetic = match number.formula() {
            Some(Formula::Call(name, _)) => matches!(name, Operation::Min | Operation::Max),
            formula => matches!(formula, Some(Formula::Binary(..) | Formula::Unary(..))),
        };
        is_count(number) || is_arithmetic && self.translates(number)
    }

    fn has_whole_elements(&mut self, collection: &Value, demand: &SchemaRule) -> bool {
        match collection.formula() {
            None => collection.parts().into_iter().all(|item| self.is_whole(item, demand)),
            Some(Formula::Call(name, _)) => *name == Operation::Range,
            Some(_) => self.demand(
                &crate::terraform::value::Loop::over(collection.clone()).element(),
                demand.clone(),
            ),
        }
    }
}

/// Whether a number is whole whatever it is computed from.
pub(super) fn is_count(number: &Value) -> bool {
    match number.formula() {
        None => number.as_number().is_some_and(Number::is_integer),
        Some(Formula::Call(name, _)) => *name == Operation::Length,
        Some(formula) => matches!(
            formula,
            Formula::Key(_) | Formula::Coerce(Coercion::Integer | Coercion::Octal, _)
        ),
    }
}
