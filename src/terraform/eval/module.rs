//! One instance of a module: the scope in which its expressions are evaluated, lazily.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use super::Constants;
use super::constraint::Constraint;
use super::error::{Errors, Evaluated};
use super::iteration::{Guard, Item};
use super::memo::{Memo, Pending};
use super::provider::Mark;
use super::reference::Reference;
use super::scope::{Frame, Machine, Scope, past_limit};
use super::{Provider, variable};
use crate::base::diagnostic::{Code, Diagnostic, Span, did_you_mean};
use crate::base::limits;
use crate::base::sorted::SortedMap;
use crate::terraform::address::{ModulePath, without_keys};
use crate::terraform::config::{Module, ModuleCall, Repetition, ResourceName, State, Variable};
use crate::terraform::data_source::DataSource;
use crate::terraform::syntax::ast::{ExprKind, Name, Step};
use crate::terraform::value::{External, ModuleStep, Referent, Type, Value};

/// One evaluation of a configuration, with one set of root variables.
pub struct Evaluator<'a> {
    pub(super) machine: Machine<'a>,
    pub(super) provider: &'a dyn Provider,
    pub(super) pending: Pending,
    pub(super) constants: Option<&'a Constants>,
    root_values: &'a SortedMap<Name, Evaluated>,
    /// `None` if it is not known.
    workspace: Option<&'a str>,
    pub(super) state: Option<&'a State>,
    data_source: Option<&'a dyn DataSource>,
    pub(super) modules: RefCell<Vec<Rc<ModuleInstance<'a>>>>,
    instance_count: Cell<usize>,
    /// Root variables that `nonsensitive` was applied to.
    pub(super) revealed: RefCell<Vec<Value>>,
}

#[derive(Clone, Copy)]
pub(super) struct ModuleId(pub usize);

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Named {
    Variable(Name),
    Local(Name),
    Output(Name),
    /// A module call, with only one of its outputs or with all.
    Call(Name, Option<Name>),
    Resource(ResourceName),
    /// Those of a block that stays in Terraform.
    Instances(Referent),
}

pub(super) struct ModuleInstance<'a> {
    pub id: ModuleId,
    pub module: &'a Module,
    pub caller: Option<(ModuleId, &'a ModuleCall, Item)>,
    pub path: Rc<[ModuleStep]>,
    /// What starts the addresses in it: nothing, or `module.a["key"].`.
    pub prefix: ModulePath,
    /// Whether a root variable decides that it exists, or what `each` is.
    pub varies: bool,
    /// Of all the calls that lead here.
    pub guards: Vec<Guard>,
    pub values: Memo<Named, Value>,
    pub instances: Memo<ResourceName, Rc<[(Item, super::Instance)]>>,
    pub children: Memo<Name, Rc<[(Item, ModuleId)]>>,
}

impl<'a> Evaluator<'a> {
    pub fn new(
        machine: Machine<'a>,
        root: &'a Module,
        root_values: &'a SortedMap<Name, Evaluated>,
        workspace: Option<&'a str>,
        provider: &'a dyn Provider,
    ) -> Self {
        let root = ModuleInstance::new(
            ModuleId(0),
            root,
            None,
            Rc::new([]),
            ModulePath::default(),
            Vec::new(),
        );
        Self {
            machine,
            provider,
            pending: Pending::default(),
            constants: None,
            root_values,
            workspace,
            state: None,
            data_source: None,
            modules: RefCell::new(vec![Rc::new(root)]),
            instance_count: Cell::new(0),
            revealed: RefCell::default(),
        }
    }

    pub fn with_state(self, state: &'a State) -> Self {
        Self { state: Some(state), ..self }
    }

    pub fn reading(self, data_source: &'a dyn DataSource) -> Self {
        Self { data_source: Some(data_source), ..self }
    }

    pub(super) fn data_source_of(&self, name: &ResourceName) -> Option<&'a dyn DataSource> {
        self.data_source.filter(|source| source.resolves(name))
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
    pub fn new(
        id: ModuleId,
        module: &'a Module,
        caller: Option<(ModuleId, &'a ModuleCall, Item)>,
        path: Rc<[ModuleStep]>,
        prefix: ModulePath,
        guards: Vec<Guard>,
    ) -> Self {
        let (values, instances, children) = Default::default();
        Self {
            id,
            module,
            caller,
            path,
            prefix,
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
                    || External::in_root(Referent::Workspace).into_value(Type::String),
                    Value::from,
                ),
                "applying" => self.external(Referent::Applying, Type::Bool),
                _ => return Err(undeclared("terraform.", &name, ["workspace"], span)),
            },
        };
        Ok((value, used))
    }

    fn call(
        &self,
        name: &str,
        arguments: &[Value],
    ) -> Option<Result<Value, crate::base::diagnostic::Fault>> {
        if let ("nonsensitive", [secret]) = (name, arguments) {
            self.evaluator.revealed.borrow_mut().push(secret.clone());
        }
        let ("sensitive", [value]) = (name, arguments) else { return None };
        Some(Ok(self.evaluator.provider.marked(&Mark::Call, value.clone())))
    }

    fn judged(&self, reference: Value) -> Value {
        self.evaluator.provider.judged(reference)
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

    pub fn external(&self, referent: Referent, ty: Type) -> Value {
        External { module: Rc::clone(&self.here.path), referent }.into_value(ty)
    }

    /// A block that stays in Terraform, with the type that its repetition gives it.
    pub fn external_block(&self, block: Referent, repetition: &Repetition) -> Value {
        let ty = match repetition {
            Repetition::Single => Type::Dynamic,
            Repetition::Count(_) => Type::list(Type::Dynamic),
            Repetition::ForEach(_) => Type::map(Type::Dynamic),
        };
        self.external(block, ty)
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
        let value = value.ok_or_else(missing)?;
        if !declaration.sensitive {
            return Ok(value);
        }
        let mark = Mark::Variable(self.names_of_variable(&declaration.name));
        Ok(self.evaluator.provider.marked(&mark, value))
    }

    /// Its own, and that of each caller's variable that is passed to it as it is.
    fn names_of_variable(&self, name: &Name) -> Vec<String> {
        let mut names = vec![without_keys(&format!("{}var.{name}", self.here.prefix))];
        if let Some((caller, call, _)) = &self.here.caller
            && let Some(ExprKind::Traversal(base, steps)) =
                call.arguments.get(name).map(|it| &it.kind)
            && let ExprKind::Variable(root) = &base.kind
            && let Some((Reference::Variable(outer), used)) = Reference::parse(root, steps)
            && used == steps.len()
        {
            names.extend(self.evaluator.scope(*caller).names_of_variable(&outer));
        }
        names
    }

    /// Every module instance that has been reached, callers first.
    pub fn all(evaluator: &Evaluator<'a>) -> Vec<ModuleId> {
        (0..evaluator.modules.borrow().len()).map(ModuleId).collect()
    }
}

pub(super) fn names<T>(declared: &SortedMap<Name, T>) -> impl Iterator<Item = &str> {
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
