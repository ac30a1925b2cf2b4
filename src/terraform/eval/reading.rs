//! Reads blocks that are not converted, as far as they can be evaluated.

use super::error::Evaluated;
use super::iteration::Item;
use super::module::ModuleScope;
use super::scope::Frame;
use super::{Evaluator, NoNames};
use crate::terraform::config::Resource;
use crate::terraform::syntax::ast::{Body, Expr, ExprKind, Name, TemplatePart};
use crate::terraform::value::{External, Referent, Type, Value};

/// One instance of a resource. An expression with an error gives those of its parts that have none.
pub struct Reading {
    pub arguments: Value,
    /// The arguments of each `provisioner` block.
    pub provisioners: Vec<Value>,
}

impl<'a> Evaluator<'a> {
    /// One for each instance that a resource may have, in the module that `calls` lead to.
    pub fn readings(&self, calls: &[Name], resource: &Resource) -> Vec<Reading> {
        let Ok(scopes) = self.scopes_at(calls) else {
            return vec![self.machine.frame(&NoNames).reading(resource)];
        };
        let referent = Referent::Resource(resource.name.clone());
        let mut readings = Vec::new();
        for scope in scopes {
            let Ok(items) = scope.repeat(&referent, &resource.repetition) else {
                readings.push(scope.frame().reading(resource));
                continue;
            };
            let read = |item: &Item| {
                scope.frame().for_instance(&resource.repetition, item, |it| it.reading(resource))
            };
            readings.extend(items.iter().map(read));
        }
        readings
    }

    /// The arguments of each instance of the block that an unknown stands for.
    pub fn arguments_of(&self, external: &External) -> Option<Vec<Value>> {
        let scope = self.scope_at(&external.module)?;
        let resource = scope.here.module.resources.get(external.referent.as_resource()?)?;
        let instances = scope.instances(resource, resource.header).ok()?;
        instances.iter().map(|(_, instance)| instance.arguments.clone().ok()).collect()
    }

    /// Each instance of the module that `calls` lead to.
    pub(super) fn scopes_at(&self, calls: &[Name]) -> Evaluated<Vec<ModuleScope<'_, 'a>>> {
        let mut scopes = vec![self.root()];
        for name in calls {
            for scope in std::mem::take(&mut scopes) {
                let Some(call) = scope.here.module.calls.get(name) else { continue };
                let Some(module) = &call.module else { continue };
                let children = scope.children(call, module, call.header)?;
                scopes.extend(children.iter().map(|(_, child)| self.scope(*child)));
            }
        }
        Ok(scopes)
    }
}

impl Frame<'_> {
    fn reading(self, resource: &Resource) -> Reading {
        let arguments = self.lenient_body(&resource.body);
        let blocks = resource.provisioners.iter().filter(|block| &*block.kind == "provisioner");
        let provisioners = self.with("self", &arguments, |frame| {
            blocks.map(|block| frame.lenient_body(&block.body)).collect()
        });
        Reading { arguments, provisioners }
    }

    fn lenient_body(self, body: &Body) -> Value {
        self.body(body).unwrap_or_else(|_| {
            let arguments = body.attributes.iter().map(|it| (&it.name, self.lenient(&it.value)));
            let blocks = body.blocks.iter().map(|it| (&it.kind, self.lenient_body(&it.body)));
            Value::object(arguments.chain(blocks).map(|(name, value)| (name.clone(), value)))
        })
    }

    fn lenient(self, expression: &Expr) -> Value {
        if let Ok(value) = self.evaluate(expression) {
            return value;
        }
        if let ExprKind::Template(parts) = &expression.kind {
            return Value::text(self.lenient_template(parts));
        }
        let mut parts = Vec::new();
        expression.each_part(&mut |part| parts.push(self.lenient(part)));
        Value::tuple(parts)
    }

    /// With both branches of each `if`, and the body of each `for` once.
    fn lenient_template(self, parts: &[TemplatePart]) -> Vec<Value> {
        let mut strings = Vec::new();
        for part in parts {
            match part {
                TemplatePart::Text(text) => strings.push(text.clone().into()),
                TemplatePart::Interpolation(inner) => {
                    let text = self.lenient(inner).convert(&Type::String);
                    strings.extend(text.ok().filter(|text| !text.is_null()));
                }
                TemplatePart::If { then, otherwise, .. } => {
                    strings.extend(self.lenient_template(then));
                    strings.extend(self.lenient_template(otherwise));
                }
                TemplatePart::For { body, .. } => strings.extend(self.lenient_template(body)),
            }
        }
        strings
    }
}
