//! A block's arguments and nested blocks, as one object.

use indexmap::IndexMap;

use super::comprehension::Weight;
use super::error::{Errors, Evaluated};
use super::expression::At;
use super::iteration::{Guard, assemble_list, iterate};
use super::scope::Frame;
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::sorted::Arrange;
use crate::terraform::syntax::ast::{Block, Body, ExprKind, Name};
use crate::terraform::value::Value;

type Blocks = Vec<(Vec<Guard>, Value)>;

enum Member {
    Argument(Value),
    Blocks(Blocks),
}

impl Frame<'_> {
    /// The members stand in the order in which they were written.
    pub fn body(self, body: &Body) -> Evaluated {
        let arguments = body.attributes.iter().map(|attribute| {
            Ok((
                attribute.span,
                &attribute.name,
                Member::Argument(self.evaluate(&attribute.value)?),
            ))
        });
        let blocks = body.blocks.iter().map(|block| {
            let (name, blocks) = match (&*block.kind, block.labels.as_slice()) {
                ("dynamic", [name]) => (name, self.dynamic(name, block)?),
                _ => (&block.kind, vec![(Vec::new(), self.body(&block.body)?)]),
            };
            Ok((block.header, name, Member::Blocks(blocks)))
        });
        let mut members = Errors::gather(arguments.chain(blocks))?;
        members.arrange_by_key(|(span, ..)| *span);
        let mut joined = IndexMap::new();
        for (span, name, member) in members {
            match (joined.get_mut(name), member) {
                (None, member) => drop(joined.insert(name.clone(), (span, member))),
                (Some((_, Member::Blocks(earlier))), Member::Blocks(later)) => {
                    earlier.extend(later)
                }
                _ => {
                    return Err(malformed(format!("`{name}` is both an argument and a block"))
                        .at(span)
                        .into());
                }
            }
        }
        let entries = joined.into_iter().map(|(name, (span, member))| match member {
            Member::Argument(value) => Ok((name, value)),
            Member::Blocks(blocks) => Ok((name, assemble_list(blocks).at(span)?)),
        });
        Ok(Value::object(Errors::gather(entries)?))
    }

    fn dynamic(self, name: &Name, block: &Block) -> Evaluated<Blocks> {
        let lacks = |part: &str| {
            malformed(format!("this `dynamic` block has no `{part}`")).at(block.header)
        };
        let for_each = &block.body.attribute("for_each").ok_or_else(|| lacks("for_each"))?.value;
        let content = block.body.blocks_of("content").next().ok_or_else(|| lacks("content"))?;
        let iterator = match block.body.attribute("iterator").map(|iterator| &iterator.value) {
            None => name,
            Some(expression) => match &expression.kind {
                ExprKind::Variable(iterator) | ExprKind::String(iterator) => iterator,
                _ => {
                    return Err(malformed("`iterator` must be a plain name")
                        .at(expression.span)
                        .into());
                }
            },
        };
        let collection = self.evaluate(for_each)?;
        let (mut blocks, mut weight) = (Vec::new(), Weight::default());
        for item in iterate(&collection).at(for_each.span)? {
            let each = Value::object([("key", item.key.clone()), ("value", item.element.clone())]);
            let value = item
                .unless_deferred(self.with(iterator, &each, |frame| frame.body(&content.body)))?;
            weight.add(&value, block.header)?;
            blocks.push((item.guards, value));
        }
        Ok(blocks)
    }
}

fn malformed(message: impl Into<String>) -> Diagnostic {
    Diagnostic::error(Code::InvalidConfiguration, message)
}
