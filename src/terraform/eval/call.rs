//! A module call: its instances and their outputs.

use super::error::{Errors, Evaluated};
use super::instances::referenced;
use super::iteration::Item;
use super::module::{ModuleId, ModuleInstance, ModuleScope, Named, names, undeclared};
use super::provider::Mark;
use super::reference::picked_output;
use crate::base::diagnostic::Span;
use crate::terraform::address::{InstanceKey, without_keys};
use crate::terraform::config::{Module, ModuleCall};
use crate::terraform::syntax::ast::{Name, Step};
use crate::terraform::value::{ModuleStep, Referent, Value};
use std::rc::Rc;

impl<'a> ModuleScope<'_, 'a> {
    fn output(&self, name: &Name, span: Span) -> Evaluated {
        let output = &self.here.module.outputs[name];
        self.memoized(&Named::Output(name.clone()), span, || {
            let value = self.frame().evaluate(&output.value)?;
            if !output.sensitive {
                return Ok(value);
            }
            let mark = Mark::Output(without_keys(&format!("{}{name}", self.here.prefix)));
            Ok(self.evaluator.provider.marked(&mark, value))
        })
    }

    pub(super) fn call_value(&self, name: &Name, steps: &[Step], span: Span) -> Evaluated {
        let calls = &self.here.module.calls;
        let call =
            calls.get(name).ok_or_else(|| undeclared("module.", name, names(calls), span))?;
        let Some(module) = &call.module else {
            return Ok(self.external_block(Referent::Module(name.clone()), &call.repetition));
        };
        let picked = picked_output(call, steps);
        self.memoized(&Named::Call(name.clone(), picked.clone()), span, || {
            let children = self.children(call, module, span)?;
            let instances = children.iter().map(|(item, child)| {
                let child = self.evaluator.scope(*child);
                let names = module
                    .outputs
                    .keys()
                    .filter(|name| picked.as_ref().is_none_or(|picked| picked == *name));
                let outputs = names.map(|name| {
                    Ok((name.clone(), item.unless_deferred(child.output(name, span))?))
                });
                Ok((item, Value::object(Errors::gather(outputs)?)))
            });
            referenced(&call.repetition, Errors::gather(instances)?, span)
        })
    }

    pub fn children(
        &self,
        call: &'a ModuleCall,
        module: &'a Module,
        span: Span,
    ) -> Evaluated<Rc<[(Item, ModuleId)]>> {
        let address = || format!("{}module.{}", self.here.prefix, call.name);
        self.here.children.get(&call.name, &self.evaluator.pending, span, address, || {
            let (items, varies) = self
                .evaluator
                .pending
                .watching(|| self.repeat(&Referent::Module(call.name.clone()), &call.repetition));
            let (items, varies) = (items?, varies || self.here.varies);
            self.evaluator.count_instances(items.len(), call.header)?;
            let mut modules = self.evaluator.modules.borrow_mut();
            let children = items.into_iter().map(|item| {
                let id = ModuleId(modules.len());
                let key = Some(item.key.clone()).filter(|key| !key.is_null());
                let path = self
                    .here
                    .path
                    .iter()
                    .cloned()
                    .chain([ModuleStep { call: call.name.clone(), key }]);
                let prefix = self.here.prefix.child(call.name.clone(), InstanceKey::of(&item.key));
                let guards = [self.here.guards.as_slice(), &item.guards].concat();
                let caller = Some((self.here.id, call, item.clone()));
                let child = ModuleInstance::new(id, module, caller, path.collect(), prefix, guards);
                modules.push(Rc::new(ModuleInstance { varies, ..child }));
                (item, id)
            });
            Ok(children.collect())
        })
    }
}
