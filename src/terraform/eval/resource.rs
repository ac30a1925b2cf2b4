//! The instances of a resource block, and what a reference to one gives.

use std::rc::Rc;

use super::error::{Errors, Evaluated};
use super::expression::At;
use super::instances::referenced;
use super::iteration::{Guard, Item};
use super::module::{ModuleScope, Named, undeclared};
use super::validation::violation;
use super::{Evaluator, Query, operators};
use crate::base::diagnostic::{Exposure, Fault, Span};
use crate::terraform::address::{Address, InstanceKey};
use crate::terraform::config::{Resource, ResourceName};
use crate::terraform::value::{PathStep, Referent, Type, Value};

#[derive(Debug, Clone)]
pub struct Instance {
    pub address: Address,
    /// What it exists under, from the outside in, its modules' included.
    pub guards: Vec<Guard>,
    /// An object. The nested blocks of one type are a sequence of objects under that type's name.
    pub arguments: Evaluated,
    /// The instance as `terraform apply` will know it.
    pub external: Value,
}

impl ModuleScope<'_, '_> {
    pub fn instances(&self, resource: &Resource, span: Span) -> Evaluated<Rc<[(Item, Instance)]>> {
        let address = || format!("{}{}", self.here.prefix, resource.name);
        self.here.instances.get(&resource.name, &self.evaluator.pending, span, address, || {
            self.recalled(
                |constants| &constants.instances,
                &resource.name,
                || self.expand(resource),
            )
        })
    }

    fn expand(&self, resource: &Resource) -> Evaluated<Rc<[(Item, Instance)]>> {
        let referent = Referent::Resource(resource.name.clone());
        let items = self.repeat(&referent, &resource.repetition)?;
        self.evaluator.count_instances(items.len(), resource.header)?;
        let block = self.external_block(referent, &resource.repetition);
        let instances = items.into_iter().map(|item| {
            let key = InstanceKey::of(&item.key);
            let address = Address::new(self.here.prefix.clone(), resource.name.clone(), key);
            let external = if item.key.is_null() {
                Ok(block.clone())
            } else {
                operators::index(&block, &item.key)
            };
            let mut instance = Instance {
                arguments: self
                    .arguments(resource, &item)
                    .map_err(|errors| errors.sealed(address.as_str())),
                address,
                guards: [self.here.guards.as_slice(), &item.guards].concat(),
                external: external.at(resource.header)?,
            };
            let Evaluator { provider, state, .. } = self.evaluator;
            if let Some(completed) = state.and_then(|state| provider.completed(&instance, state)) {
                instance.arguments = Ok(completed);
            }
            match &instance.arguments {
                Err(errors) if errors.is_refusal() => Err(errors.clone()),
                _ => Ok((item, instance)),
            }
        });
        instances.collect()
    }

    fn arguments(&self, resource: &Resource, item: &Item) -> Evaluated {
        self.frame().for_instance(&resource.repetition, item, |frame| {
            let mut preconditions = resource.lifecycle.preconditions.iter();
            match preconditions.find_map(|precondition| violation(frame, precondition)) {
                Some(violated) => Err(violated.into()),
                None => frame.body(&resource.body),
            }
        })
    }

    pub fn resource_value(&self, name: &ResourceName, span: Span) -> Evaluated {
        let (resources, provider) = (&self.here.module.resources, self.evaluator.provider);
        let Some(resource) = resources.get(name) else {
            let declared: Vec<String> = resources.keys().map(ToString::to_string).collect();
            return Err(undeclared(
                "",
                &name.to_string(),
                declared.iter().map(String::as_str),
                span,
            ));
        };
        if !provider.resolves(name) && self.evaluator.data_source_of(name).is_none() {
            let block = self.external_block(Referent::Resource(name.clone()), &resource.repetition);
            return Ok(block.sensitive_if(provider.is_secret_store(name)));
        }
        self.memoized(&Named::Resource(name.clone()), span, || {
            let instances = self.instances(resource, span)?;
            let values = instances.iter().map(|(item, instance)| {
                Ok((item, item.unless_deferred(self.attributes(resource, instance))?))
            });
            referenced(&resource.repetition, Errors::gather(values)?, span)
        })
    }

    fn attributes(&self, resource: &Resource, instance: &Instance) -> Evaluated {
        let machine = &self.evaluator.machine;
        let render = |path: &str, text: &str, variables: &Value| {
            let rendered = self.frame().render(
                path,
                &text.into(),
                Exposure::Quotable,
                variables,
                resource.header,
            );
            let rendered = rendered.map_err(|errors| {
                let error = errors.into_first();
                let (file, line) = machine.sources.place(error.span.unwrap_or(resource.header));
                Fault::new(error.code, format!("{file}, line {line}: {}", error.message))
            });
            rendered?.convert(&Type::String)
        };
        let arguments = instance.arguments.as_ref().map_err(Clone::clone)?;
        let (name, external, files) = (&resource.name, &instance.external, machine.files);
        let query = Query { name, arguments, external, files, render: &render };
        if let Some(source) = self.evaluator.data_source_of(name) {
            return Ok(source.attributes(&query));
        }
        let attributes = self.evaluator.provider.attributes(&query).at(resource.header)?;
        // A secret whose changes are ignored gets its real content elsewhere.
        Ok(resource.lifecycle.ignore_changes.iter().fold(attributes, |attributes, path| match path
            .steps
            .0
            .as_slice()
        {
            [step @ PathStep::Key(name)]
                if &**name != "manifest"
                    && attributes
                        .get(name)
                        .is_some_and(|part| part.holds_secret() && part.ty().is_mapping()) =>
            {
                attributes
                    .with(&[name], Some(external.unknown_part(step).sensitive_if(true)))
                    .unwrap_or(attributes)
            }
            _ => attributes,
        }))
    }
}
