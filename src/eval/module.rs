//! One instance of a module: the scope in which its expressions are evaluated, lazily.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;

use super::Constants;
use super::constraint::Constraint;
use super::error::{Errors, Evaluated};
use super::instances::{key_suffix, referenced};
use super::iteration::{Guard, Item};
use super::memo::{Memo, Pending};
use super::reference::{Reference, picked_output};
use super::scope::{Frame, Machine, Scope, past_limit};
use super::{Provider, variable};
use crate::config::{Module, ModuleCall, Repetition, ResourceName, State, Validation, Variable};
use crate::diagnostic::{Code, Diagnostic, Span, did_you_mean};
use crate::limits;
use crate::syntax::ast::{Name, Step};
use crate::value::{External, Formula, ModuleStep, Type, Value};

/// One evaluation of a configuration, with one set of root variables.
pub struct Evaluator<'a> {
    pub(super) machine: Machine<'a>,
    pub(super) provider: &'a dyn Provider,
    pub(super) pending: Pending,
    pub(super) constants: Option<&'a Constants>,
    root_values: &'a BTreeMap<Name, Evaluated>,
    /// `None` if it is not known.
    workspace: Option<&'a str>,
    pub(super) state: Option<&'a State>,
    modules: RefCell<Vec<Rc<ModuleInstance<'a>>>>,
    instance_count: Cell<usize>,
    /// Root variables that `nonsensitive` was applied to.
    pub(super) revealed: RefCell<Vec<Value>>,
}

#[derive(Clone, Copy)]
pub(super) struct ModuleId(usize);

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Named {
    Variable(Name),
    Local(Name),
    Output(Name),
    /// A module call, with only one of its outputs or with all.
    Call(Name, Option<Name>),
    Resource(ResourceName),
    /// Those of a block that stays in Terraform.
    Instances(Name),
}

pub(super) struct ModuleInstance<'a> {
    id: ModuleId,
    pub module: &'a Module,
    caller: Option<(ModuleId, &'a ModuleCall, Item)>,
    pub path: Rc<[ModuleStep]>,
    /// What starts the addresses in it: nothing, or `module.a["key"].`.
    pub prefix: Rc<str>,
    /// Whether a root variable decides that it exists, or what `each` is.
    pub varies: bool,
    /// Of all the calls that lead here.
    pub guards: Vec<Guard>,
    pub values: Memo<Named, Value>,
    pub instances: Memo<ResourceName, Rc<[(Item, super::Instance)]>>,
    children: Memo<Name, Rc<[(Item, ModuleId)]>>,
}

impl<'a> Evaluator<'a> {
    pub fn new(
        machine: Machine<'a>,
        root: &'a Module,
        root_values: &'a BTreeMap<Name, Evaluated>,
        workspace: Option<&'a str>,
        provider: &'a dyn Provider,
    ) -> Self {
        let root = ModuleInstance::new(ModuleId(0), root, None, Rc::new([]), "", Vec::new());
        Self {
            machine,
            provider,
            pending: Pending::default(),
            constants: None,
            root_values,
            workspace,
            state: None,
            modules: RefCell::new(vec![Rc::new(root)]),
            instance_count: Cell::new(0),
            revealed: RefCell::default(),
        }
    }

    pub fn with_state(self, state: &'a State) -> Self {
        Self { state: Some(state), ..self }
    }

    pub(super) fn scope_at(&self, path: &[ModuleStep]) -> Option<ModuleScope<'_, 'a>> {
        path.iter().try_fold(self.root(), |caller, step| {
            let call = caller.here.module.calls.get(&step.call)?;
            let children = caller.children(call, call.module.as_ref()?, call.header).ok()?;
            let key = step.key.clone().unwrap_or(Value::NULL);
            children.iter().rfind(|(item, _)| item.key == key).map(|(_, id)| self.scope(*id))
        })
    }

    /// Takes what earlier evaluations left there, and adds to it.
    pub fn sharing(self, constants: &'a Constants) -> Self {
        Self { constants: Some(constants), ..self }
    }

    pub(super) fn root(&self) -> ModuleScope<'_, 'a> {
        self.scope(ModuleId(0))
    }

    pub(super) fn scope(&self, id: ModuleId) -> ModuleScope<'_, 'a> {
        ModuleScope { evaluator: self, here: Rc::clone(&self.modules.borrow()[id.0]) }
    }

    pub(super) fn count_instances(&self, more: usize, span: Span) -> Evaluated<()> {
        self.instance_count.set(self.instance_count.get() + more);
        if self.instance_count.get() > limits::INSTANCES {
            return Err(past_limit("instances", limits::INSTANCES, span).into());
        }
        Ok(())
    }
}

impl<'a> ModuleInstance<'a> {
    fn new(
        id: ModuleId,
        module: &'a Module,
        caller: Option<(ModuleId, &'a ModuleCall, Item)>,
        path: Rc<[ModuleStep]>,
        prefix: &str,
        guards: Vec<Guard>,
    ) -> Self {
        let (values, instances, children) = Default::default();
        Self {
            id,
            module,
            caller,
            path,
            prefix: prefix.into(),
            varies: false,
            guards,
            values,
            instances,
            children,
        }
    }
}

pub(super) struct ModuleScope<'e, 'a> {
    pub evaluator: &'e Evaluator<'a>,
    pub here: Rc<ModuleInstance<'a>>,
}

impl Scope for ModuleScope<'_, '_> {
    fn resolve(&self, root: &str, steps: &[Step], span: Span) -> Evaluated<(Value, usize)> {
        let Some((reference, used)) = Reference::parse(root, steps) else {
            return Err(not_a_reference(root).at(span).into());
        };
        // A placeholder may stand for the workspace, as it may for a variable.
        self.evaluator.pending.note_varying(matches!(reference, Reference::Terraform(_)));
        let value = match reference {
            Reference::Variable(name) => self.variable(&name, span)?,
            Reference::Local(name) => self.local(&name, span)?,
            Reference::Module(name) => self.call_value(&name, &steps[used..], span)?,
            Reference::Resource(name) => self.resource_value(&name, span)?,
            Reference::Path(name) => match &*name {
                "module" => self.here.module.folder.as_str().into(),
                "root" => ".".into(),
                "cwd" => self.evaluator.machine.files.root().into(),
                _ => return Err(undeclared("path.", &name, ["module", "root", "cwd"], span)),
            },
            Reference::Terraform(name) => match &*name {
                "workspace" | "env" => self.evaluator.workspace.map_or_else(
                    || {
                        let whole =
                            External { module: Rc::new([]), name: "terraform.workspace".into() };
                        Value::unknown(Type::String, Formula::External(whole))
                    },
                    Value::from,
                ),
                "applying" => self.external("terraform.applying", Type::Bool),
                _ => return Err(undeclared("terraform.", &name, ["workspace"], span)),
            },
        };
        Ok((value, used))
    }

    fn call(
        &self,
        name: &str,
        arguments: &[Value],
    ) -> Option<Result<Value, crate::diagnostic::Fault>> {
        if let ("nonsensitive", [secret]) = (name, arguments) {
            self.evaluator.revealed.borrow_mut().push(secret.clone());
        }
        None
    }

    fn fetched(&self, reference: &Value) -> Option<Value> {
        self.document(reference)
    }

    fn is_secret(&self, external: &External, attribute: &str) -> bool {
        self.evaluator.provider.is_secret(external, attribute)
    }
}

impl<'a> ModuleScope<'_, 'a> {
    pub fn frame(&self) -> Frame<'_> {
        self.evaluator.machine.frame(self)
    }

    pub fn external(&self, name: &str, ty: Type) -> Value {
        Value::unknown(
            ty,
            Formula::External(External { module: Rc::clone(&self.here.path), name: name.into() }),
        )
    }

    /// A block that stays in Terraform, with the type that its repetition gives it.
    pub fn external_block(&self, name: &str, repetition: &Repetition) -> Value {
        let ty = match repetition {
            Repetition::Single => Type::Dynamic,
            Repetition::Count(_) => Type::list(Type::Dynamic),
            Repetition::ForEach(_) => Type::map(Type::Dynamic),
        };
        self.external(name, ty)
    }

    pub fn memoized(
        &self,
        named: &Named,
        span: Span,
        compute: impl FnOnce() -> Evaluated,
    ) -> Evaluated {
        let prefix = &self.here.prefix;
        let address = || match named {
            Named::Variable(name) => format!("{prefix}var.{name}"),
            Named::Local(name) => format!("{prefix}local.{name}"),
            Named::Output(name) => format!("{prefix}output.{name}"),
            Named::Call(name, _) => format!("{prefix}module.{name}"),
            Named::Resource(name) => format!("{prefix}{name}"),
            Named::Instances(name) => format!("{prefix}{name}"),
        };
        self.here.values.get(named, &self.evaluator.pending, span, address, || {
            self.recalled(|constants| &constants.values, named, compute)
        })
    }

    fn local(&self, name: &Name, span: Span) -> Evaluated {
        let locals = &self.here.module.locals;
        let expression =
            locals.get(name).ok_or_else(|| undeclared("local.", name, names(locals), span))?;
        self.memoized(&Named::Local(name.clone()), span, || self.frame().evaluate(expression))
    }

    fn variable(&self, name: &Name, span: Span) -> Evaluated {
        let variables = &self.here.module.variables;
        let declaration =
            variables.get(name).ok_or_else(|| undeclared("var.", name, names(variables), span))?;
        self.memoized(&Named::Variable(name.clone()), span, || match &self.here.caller {
            None => {
                self.evaluator.pending.note_varying(true);
                self.evaluator.root_values.get(name).cloned().unwrap_or(Ok(Value::NULL))
            }
            Some((caller, call, item)) => self.argument(declaration, *caller, call, item),
        })
    }

    fn argument(
        &self,
        declaration: &Variable,
        caller: ModuleId,
        call: &ModuleCall,
        item: &Item,
    ) -> Evaluated {
        let (machine, caller) = (&self.evaluator.machine, self.evaluator.scope(caller));
        let given = call.arguments.get(&declaration.name).map(|expression| {
            let value = caller
                .frame()
                .for_instance(&call.repetition, item, |frame| frame.evaluate(expression));
            value.map(|value| (value, expression.span))
        });
        let constraint = Constraint::parse(declaration.constraint.as_ref(), machine)?;
        let value = variable::settle(declaration, &constraint, given.transpose()?, machine)?;
        let missing = || {
            let message = format!("this call gives no value for `{}`", declaration.name);
            Diagnostic::error(Code::InvalidVariable, message).at(call.header)
        };
        Ok(value.ok_or_else(missing)?.sensitive_if(declaration.sensitive))
    }

    /// The validations that fail, of those variables that have been used. Checking them afterwards
    /// lets a validation refer to anything, and keeps evaluation lazy.
    pub fn failed_validations(&self) -> Vec<Diagnostic> {
        let used = |variable: &&Variable| {
            self.here.values.finished(&Named::Variable(variable.name.clone())).is_some()
        };
        let variables = self.here.module.variables.values().filter(used);
        let failures = variables.flat_map(|variable| {
            let failed = variable
                .validations
                .iter()
                .filter_map(|validation| violation(self.frame(), validation));
            failed
                .map(|failure| failure.within(format!("{}var.{}", self.here.prefix, variable.name)))
        });
        failures.collect()
    }

    fn output(&self, name: &Name, span: Span) -> Evaluated {
        let output = &self.here.module.outputs[name];
        self.memoized(&Named::Output(name.clone()), span, || {
            Ok(self.frame().evaluate(&output.value)?.sensitive_if(output.sensitive))
        })
    }

    fn call_value(&self, name: &Name, steps: &[Step], span: Span) -> Evaluated {
        let calls = &self.here.module.calls;
        let call =
            calls.get(name).ok_or_else(|| undeclared("module.", name, names(calls), span))?;
        let Some(module) = &call.module else {
            return Ok(self.external_block(&format!("module.{name}"), &call.repetition));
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
                .watching(|| self.repeat(&format!("module.{}", call.name), &call.repetition));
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
                let prefix = format!("{}{}.", address(), key_suffix(&item.key));
                let guards = [self.here.guards.as_slice(), &item.guards].concat();
                let caller = Some((self.here.id, call, item.clone()));
                let child =
                    ModuleInstance::new(id, module, caller, path.collect(), &prefix, guards);
                modules.push(Rc::new(ModuleInstance { varies, ..child }));
                (item, id)
            });
            Ok(children.collect())
        })
    }

    /// Every module instance that has been reached, callers first.
    pub fn all(evaluator: &Evaluator<'a>) -> Vec<ModuleId> {
        (0..evaluator.modules.borrow().len()).map(ModuleId).collect()
    }
}

/// The error for a validation or precondition that is certainly false.
pub(super) fn violation(frame: Frame<'_>, validation: &Validation) -> Option<Diagnostic> {
    let holds = match frame.evaluate_as(&validation.condition, &Type::Bool, "the condition") {
        Ok(holds) => holds,
        Err(errors) => return Some(errors.into_first()),
    };
    (holds.as_bool() == Some(false)).then(|| {
        let message = frame
            .evaluate(&validation.error_message)
            .ok()
            .filter(|message| !message.holds_secret());
        let message = message.as_ref().and_then(Value::as_str).map_or("", str::trim);
        let message = format!(
            "this condition does not hold{}{message}",
            if message.is_empty() { "" } else { ": " }
        );
        Diagnostic::error(Code::InvalidVariable, message).at(validation.condition.span)
    })
}

fn names<T>(declared: &BTreeMap<Name, T>) -> impl Iterator<Item = &str> {
    declared.keys().map(|name| &**name)
}

pub(super) fn undeclared<'n>(
    prefix: &str,
    name: &str,
    declared: impl IntoIterator<Item = &'n str>,
    span: Span,
) -> Errors {
    let message =
        format!("`{prefix}{name}` is not declared in this module{}", did_you_mean(name, declared));
    Errors::from(Diagnostic::error(Code::UndefinedReference, message).at(span)).sealed("")
}

fn not_a_reference(root: &str) -> Diagnostic {
    let (message, hint) = match root {
        "count" => (
            "`count` is used in a block that has no `count`".to_owned(),
            "add `count`, or remove the reference",
        ),
        "each" => (
            "`each` is used in a block that has no `for_each`".to_owned(),
            "add `for_each`, or remove the reference",
        ),
        _ => (
            format!("`{root}` alone refers to nothing"),
            "put text in double quotes, or complete the reference",
        ),
    };
    Diagnostic::error(Code::UndefinedReference, message).hint(hint)
}
