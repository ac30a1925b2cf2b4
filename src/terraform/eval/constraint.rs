//! A variable's `type`, with its optional attributes and their defaults.

use std::rc::Rc;

use super::error::Evaluated;
use super::expression::At;
use super::scope::{Machine, NoNames};
use crate::base::diagnostic::{Code, Diagnostic, Fault, Span};
use crate::base::sorted::SortedMap;
use crate::terraform::syntax::ast::{Expr, ExprKind};
use crate::terraform::value::{MappingKind, Operation, Type, Value};

#[derive(Debug, Clone)]
pub enum Constraint {
    /// A primitive type, or `any`.
    Plain(Type),
    List(Box<Self>),
    Set(Box<Self>),
    Map(Box<Self>),
    Tuple(Vec<Self>),
    Object(SortedMap<Rc<str>, Attribute>),
}

#[derive(Debug, Clone)]
pub struct Attribute {
    pub constraint: Constraint,
    /// For an optional attribute, what stands in for it: its default, or null.
    pub default: Option<Value>,
}

impl Constraint {
    pub const ANY: Self = Self::Plain(Type::Dynamic);

    pub fn parse(expression: Option<&Expr>, machine: &Machine<'_>) -> Evaluated<Self> {
        let Some(expression) = expression else { return Ok(Self::ANY) };
        let inner = |expression| Self::parse(Some(expression), machine);
        let (name, arguments) = match &expression.kind {
            ExprKind::Parenthesized(only) => return inner(only),
            ExprKind::Variable(name) | ExprKind::String(name) => (&**name, &[][..]),
            ExprKind::Call(call) => (&*call.name, call.arguments.as_slice()),
            _ => return Err(not_a_type(expression.span).into()),
        };
        let element = || arguments.first().map_or(Ok(Self::ANY), inner).map(Box::new);
        Ok(match (name, arguments) {
            ("any", []) => Self::ANY,
            ("string", []) => Self::Plain(Type::String),
            ("number", []) => Self::Plain(Type::Number),
            ("bool", []) => Self::Plain(Type::Bool),
            ("list", [] | [_]) => Self::List(element()?),
            ("set", [_]) => Self::Set(element()?),
            ("map", [] | [_]) => Self::Map(element()?),
            ("tuple", [Expr { kind: ExprKind::Tuple(items), .. }]) => {
                Self::Tuple(items.iter().map(inner).collect::<Result<_, _>>()?)
            }
            ("object", [Expr { kind: ExprKind::Object(entries), .. }]) => {
                let attributes = entries.iter().map(|(key, value)| match &key.kind {
                    ExprKind::String(name) => Ok((name.clone(), Attribute::parse(value, machine)?)),
                    _ => Err(not_a_type(key.span).into()),
                });
                Self::Object(attributes.collect::<Evaluated<_>>()?)
            }
            _ => return Err(not_a_type(expression.span).into()),
        })
    }

    pub fn ty(&self) -> Type {
        match self {
            Self::Plain(ty) => ty.clone(),
            Self::List(element) => Type::list(element.ty()),
            Self::Set(element) => Type::set(element.ty()),
            Self::Map(element) => Type::map(element.ty()),
            Self::Tuple(elements) => Type::Tuple(Rc::new(elements.iter().map(Self::ty).collect())),
            Self::Object(attributes) => {
                let types = attributes
                    .iter()
                    .map(|(name, attribute)| (name.clone(), attribute.constraint.ty()));
                Type::Object(Rc::new(types.collect()))
            }
        }
    }

    /// Fills in the optional attributes, and converts.
    pub fn apply(&self, value: &Value) -> Result<Value, Fault> {
        self.complete(value)?.convert(&self.ty())
    }

    fn has_optional(&self) -> bool {
        match self {
            Self::Plain(_) => false,
            Self::List(element) | Self::Set(element) | Self::Map(element) => element.has_optional(),
            Self::Tuple(elements) => elements.iter().any(Self::has_optional),
            Self::Object(attributes) => attributes.values().any(|attribute| {
                attribute.default.is_some() || attribute.constraint.has_optional()
            }),
        }
    }

    fn complete(&self, value: &Value) -> Result<Value, Fault> {
        if !self.has_optional() {
            return Ok(value.clone());
        }
        match self {
            Self::Plain(_) => Ok(value.clone()),
            Self::List(element) | Self::Set(element) => {
                value.map_items(&mut |_, item| element.complete(item))
            }
            Self::Map(element) => value.map_values(&mut |_, item| element.complete(item)),
            Self::Tuple(elements) => value.map_items(&mut |index, item| {
                index.and_then(|index| elements.get(index)).unwrap_or(&Self::ANY).complete(item)
            }),
            Self::Object(attributes) => {
                value.map_branches(&mut |value| complete_object(attributes, value))
            }
        }
    }
}

fn complete_object(
    attributes: &SortedMap<Rc<str>, Attribute>,
    value: &Value,
) -> Result<Value, Fault> {
    let spelled_out = value.spelled_out();
    let mut entries = match spelled_out.as_ref().unwrap_or(value).as_mapping() {
        Some(mapping) => mapping.entries.clone(),
        None if value.as_unknown().is_none() => return Ok(value.clone()),
        // Which attributes it has is not known, so each optional one is looked up.
        None => {
            let attribute = |(name, attribute): (&Rc<str>, &Attribute)| {
                let part = value.unknown_part(&name.into());
                let optional =
                    || Value::call(Operation::Try, part.ty(), vec![part.clone(), Value::NULL]);
                (name.clone(), if attribute.default.is_some() { optional() } else { part.clone() })
            };
            attributes.iter().map(attribute).collect()
        }
    };
    for (name, attribute) in attributes {
        let given = match (entries.get(name), &attribute.default) {
            (Some(given), Some(default)) if !default.is_null() => {
                attribute.constraint.complete(given)?.or_default(default.clone())
            }
            (Some(given), _) => attribute.constraint.complete(given)?,
            (None, Some(default)) => default.clone(),
            (None, None) => continue,
        };
        entries.insert(name.clone(), given);
    }
    let completed = Value::mapping(MappingKind::Object, entries);
    Ok(if spelled_out.as_ref() == Some(&completed) {
        value.clone()
    } else {
        value.unless_null(completed)
    })
}

impl Attribute {
    fn parse(expression: &Expr, machine: &Machine<'_>) -> Evaluated<Self> {
        let arguments = match &expression.kind {
            ExprKind::Call(call) if &*call.name == "optional" => call.arguments.as_slice(),
            _ => {
                return Ok(Self {
                    constraint: Constraint::parse(Some(expression), machine)?,
                    default: None,
                });
            }
        };
        let constraint = Constraint::parse(arguments.first(), machine)?;
        let default = match arguments {
            [_] => Value::null(constraint.ty()),
            [_, default] => {
                constraint.apply(&machine.evaluate(default, &NoNames)?).at(default.span)?
            }
            _ => return Err(not_a_type(expression.span).into()),
        };
        Ok(Self { constraint, default: Some(default) })
    }
}

fn not_a_type(span: Span) -> Diagnostic {
    Diagnostic::error(Code::InvalidVariable, "this is not a type")
        .at(span)
        .hint("use string, number, bool, any, list(…), set(…), map(…), tuple([…]) or object({…})")
}
