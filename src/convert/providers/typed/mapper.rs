//! Walks a resource's arguments and the API's type together, and builds what the provider sends.

use std::rc::Rc;

use super::binding::{Argument, Block, Fallback, Fate, Notation, Zero};
use super::provider::{Form, Nesting};
use super::scalar::{Scalar, is_blank, is_empty_collection, is_zero};
use super::{blocks, collection, gate};
use crate::base::diagnostic::{Code, Diagnostic, did_you_mean};
use crate::convert::kubernetes::Schema;
use crate::convert::providers::{Context, Stop};
use crate::terraform::value::{Entries, MappingKind, Path, PathStep, Type, Value};

pub(super) struct Mapper<'a, 'b> {
    context: &'a mut Context<'b>,
    /// Of the arguments.
    path: Path,
    failed: bool,
}

impl<'a, 'b> Mapper<'a, 'b> {
    /// Reports every error that it finds before it gives up.
    pub fn run(context: &'a mut Context<'b>, root: &Block) -> Result<Value, Stop> {
        let arguments = context.arguments.clone();
        let mut mapper = Self { context, path: Path::default(), failed: false };
        let object = mapper.block(&arguments, root);
        if mapper.failed { Err(Stop::Failed) } else { object }
    }

    fn within<T>(&mut self, step: impl Into<PathStep>, work: impl FnOnce(&mut Self) -> T) -> T {
        self.path.0.push(step.into());
        let result = work(self);
        self.path.0.pop();
        result
    }

    fn report(&mut self, diagnostic: Diagnostic) {
        self.failed |= diagnostic.is_error();
        self.context.report(&self.path, diagnostic);
    }

    /// Gives null, to go on with.
    fn invalid(&mut self, message: String) -> Value {
        self.report(Diagnostic::error(Code::InvalidConfiguration, message));
        Value::NULL
    }

    fn quirk(&mut self, message: String) {
        let hint =
            "the chart builds the same object as Terraform; edit it there if you meant otherwise";
        self.report(Diagnostic::warning(Code::ProviderQuirk, message).hint(hint));
    }

    /// For a message: the block that the walk is in.
    fn place(&self) -> String {
        let name = self.path.0.iter().rev().find_map(|step| match step {
            PathStep::Key(name) => Some(name),
            PathStep::Index(_) | PathStep::Every => None,
        });
        format!("`{}`", name.unwrap_or(&self.context.resource.name.kind))
    }

    fn block(&mut self, value: &Value, block: &Block) -> Result<Value, Stop> {
        value.map_branches(&mut |branch| {
            if let Some(mapping) = branch.as_mapping() {
                let fields = self.fields(&mapping.entries, block, branch.is_sensitive())?;
                return Ok(Value::mapping(MappingKind::Object, fields));
            }
            match branch.spelled_out() {
                Some(object) => Ok(branch.unless_null(self.block(&object, block)?)),
                None if branch.is_null() => Ok(Value::NULL),
                None if branch.is_wholly_known() => {
                    let place = self.place();
                    let found = branch.describe();
                    Ok(self.invalid(format!("{place} must be a block, not {found}")))
                }
                None => {
                    Err(Stop::NeedsKnown { value: branch.clone(), what: "a block's arguments" })
                }
            }
        })
    }

    fn fields(&mut self, given: &Entries, block: &Block, marked: bool) -> Result<Entries, Stop> {
        let mut fields = Entries::default();
        let mut misspelt = false;
        for (name, value) in given {
            match block.argument(name) {
                None => {
                    misspelt = true;
                    self.unknown_argument(name, block);
                }
                Some(_) if value.is_null() => {}
                Some(argument) => {
                    let value = value.clone().sensitive_if(marked);
                    self.within(name, |this| this.argument(&value, argument, given, &mut fields))?;
                }
            }
        }
        for argument in block.arguments() {
            let sent =
                matches!(argument.fallback, Some(Fallback::Sent(_) | Fallback::SentIfFilled(_)));
            let required = argument.declared.is_required();
            if !sent && !required {
                continue;
            }
            let value = given.get(&argument.key).filter(|value| !value.is_null());
            let no_blocks = matches!(argument.declared.form, Form::Nested(nesting, _) if nesting != Nesting::Objects)
                && value.and_then(Value::as_items).is_some_and(<[Value]>::is_empty);
            if required && (value.is_none() || no_blocks) && !misspelt {
                let what = if argument.block.is_some() { "block" } else { "argument" };
                self.invalid(format!("{} needs the {what} `{}`", self.place(), argument.key));
            } else if sent && value.is_none() {
                self.argument(&Value::NULL, argument, given, &mut fields)?;
            }
        }
        if block.owners.last() == Some(&"core.v1.PodSpec") {
            self.check_non_root(given);
        }
        Ok(fields)
    }

    fn unknown_argument(&mut self, name: &Rc<str>, block: &Block) {
        let known = block.arguments().iter().map(|argument| argument.declared.name);
        let message = format!(
            "{} has no argument or block `{name}`{}",
            self.place(),
            did_you_mean(name, known)
        );
        let hint = "if a newer provider has it, write the object as a `kubernetes_manifest`";
        let error = Diagnostic::error(Code::UnknownArgument, message).hint(hint);
        self.within(name, |this| this.report(error));
    }

    fn argument(
        &mut self,
        value: &Value,
        argument: &Argument,
        siblings: &Entries,
        fields: &mut Entries,
    ) -> Result<(), Stop> {
        let name = &argument.key;
        match &argument.fate {
            Fate::Field(field) => {
                let mut result = self.field(value, argument, &field.schema, siblings)?;
                if let Some(earlier) = fields.get(&field.name).filter(|_| !result.is_null()) {
                    result = match argument.notation {
                        Notation::Base64 => collection::merged(&result, earlier),
                        _ => collection::merged(earlier, &result),
                    };
                }
                if !result.is_null() {
                    fields.insert(field.name.clone(), result);
                }
            }
            Fate::Inlined => {
                let inner = self.one_block(value, argument)?;
                if inner.as_unknown().is_some() {
                    return Err(blocks::needs_count(&inner));
                }
                for (key, item) in inner.as_mapping().into_iter().flat_map(|all| &all.entries) {
                    fields.insert(key.clone(), item.clone().sensitive_if(inner.is_sensitive()));
                }
            }
            Fate::NeverSent if argument.declared.is_read_only() => {
                self.invalid(format!("`{name}` cannot be set, as the server assigns it"));
            }
            Fate::NeverSent => drop(self.each_block(value, argument)?),
            Fate::Dropped(effect) if !is_blank(value) => {
                self.quirk(format!("the provider does not send `{name}`, so {effect}"));
            }
            Fate::Dropped(_) => {}
            Fate::Unmapped => {
                let message = format!("`{name}` has no known field in the Kubernetes API");
                self.report(Diagnostic::error(Code::UnknownArgument, message));
            }
        }
        Ok(())
    }

    /// Gives null for what is left out.
    fn field(
        &mut self,
        value: &Value,
        argument: &Argument,
        schema: &Schema,
        siblings: &Entries,
    ) -> Result<Value, Stop> {
        let holds = match argument.gate {
            Some(_) if is_empty_collection(value) => return Ok(Value::NULL),
            Some(gate) => gate.holds(siblings)?,
            None => true.into(),
        };
        if let (Some(gate), Some(false)) = (argument.gate, holds.as_bool()) {
            let is_default = match argument.fallback {
                Some(Fallback::LeftToServer(default)) => *value == default.into(),
                _ => is_blank(value),
            };
            if !is_default {
                self.quirk(format!("`{}` is ignored: it counts only if {gate}", argument.key));
            }
            return Ok(Value::NULL);
        }
        // The newer API has one field for a port's number and another for its name.
        let splits = argument.successor.is_some() && matches!(schema, Schema::IntOrString);
        if splits && !value.is_wholly_known() && value.ty() != Type::Number {
            let what = "whether the port is a number or a name";
            return Err(Stop::NeedsKnown { value: value.clone(), what });
        }
        let default = match argument.fallback {
            Some(Fallback::Sent(default)) => Some(default.into()),
            Some(Fallback::SentIfFilled(default)) => {
                Some(Value::conditional(gate::is_filled(siblings), default.into(), Value::NULL))
            }
            _ => None,
        };
        let or_default = |value: Value| match default {
            Some(default) => value.or_default(default),
            None => value,
        };
        let result = match (&argument.declared.form, schema) {
            (Form::Nested(..), Schema::List(_)) => self.list_of_blocks(value, argument)?,
            (Form::Nested(..), _) => or_default(self.one_block(value, argument)?),
            (Form::Value(ty), _) => self.value(&or_default(value.clone()), argument, ty, schema),
        };
        Ok(Value::conditional(holds, result, Value::NULL))
    }

    fn value(&mut self, value: &Value, argument: &Argument, ty: &Type, schema: &Schema) -> Value {
        let name = &argument.key;
        if let Zero::Omitted(Some(effect)) = argument.zero
            && is_zero(value)
        {
            self.quirk(format!(
                "the provider does not send `{name}` if it is empty or 0, so {effect}"
            ));
        }
        let converted = if let Schema::List(element) | Schema::Map(element) = schema {
            collection::convert(value, argument, ty, element)
        } else {
            Scalar { declared: ty, schema, notation: argument.notation, zero: argument.zero }
                .convert(value)
        };
        converted.unwrap_or_else(|fault| self.invalid(format!("`{name}`: {}", fault.message)))
    }

    /// A sequence of objects, or null.
    fn each_block(&mut self, value: &Value, argument: &Argument) -> Result<Value, Stop> {
        let (Some(block), Form::Nested(nesting, _)) = (&argument.block, &argument.declared.form)
        else {
            return Ok(Value::NULL);
        };
        let name = &argument.key;
        blocks::as_sequence(value).map_branches(&mut |branch| {
            let count = branch.as_items().map_or(0, <[Value]>::len);
            if count > 1 && matches!(nesting, Nesting::Block | Nesting::Object) {
                let message =
                    format!("there may be only one `{name}` block, and there are {count}");
                return Ok(self.within(1, |this| this.invalid(message)));
            }
            if !branch.is_null() && branch.as_items().is_none() && !branch.ty().is_sequence() {
                return self.block(branch, block);
            }
            branch.map_items(&mut |index, item| match index {
                Some(index) => self.within(index, |this| this.block(item, block)),
                None => self.block(item, block),
            })
        })
    }

    fn one_block(&mut self, value: &Value, argument: &Argument) -> Result<Value, Stop> {
        let all = self.each_block(value, argument)?;
        if all.as_items().is_some_and(|items| items.len() > 1) {
            let message = format!("the provider sends only the first `{}` block", argument.key);
            self.within(1, |this| this.quirk(message));
        }
        blocks::first(&all)
    }

    fn list_of_blocks(&mut self, value: &Value, argument: &Argument) -> Result<Value, Stop> {
        let mut all = self.each_block(value, argument)?;
        if let (Some(order), Some(block)) = (argument.spread, &argument.block) {
            all = spread(&all, order, block)?;
        }
        all.map_branches(&mut |branch| {
            let items = branch.as_items().unwrap_or_default();
            if argument.void_if_first_empty && items.first().is_some_and(is_empty_collection) {
                if items.len() > 1 {
                    let name = &argument.key;
                    self.quirk(format!(
                        "the provider sends no `{name}`, as the first one is empty"
                    ));
                }
                return Ok(Value::NULL);
            }
            Ok(match argument.declared.form {
                _ if is_empty_collection(branch) => Value::NULL,
                Form::Nested(Nesting::Unordered, _) => {
                    collection::in_checksum_order(branch.clone(), |item| {
                        Some(format!("name:{};", item.get("name").map_or(Some(""), Value::as_str)?))
                    })
                }
                _ => branch.clone(),
            })
        })
    }

    /// The one default that undoes what the author wrote elsewhere.
    fn check_non_root(&mut self, pod: &Entries) {
        let security = |holder: Option<&Value>| blocks::first(&blocks::as_sequence(holder?)).ok();
        let pod_security = security(pod.get("security_context"));
        if pod_security.and_then(|all| all.get("run_as_non_root")?.as_bool()) != Some(true) {
            return;
        }
        for kind in ["container", "init_container"] {
            let containers = pod.get(kind).and_then(Value::as_items).unwrap_or_default();
            for (index, container) in containers.iter().enumerate() {
                let Some(own) = security(container.get("security_context")) else { continue };
                if own.as_mapping().is_some() && own.get("run_as_non_root").is_none() {
                    let message = "the provider adds `runAsNonRoot: false` here, which overrides the pod's `true`";
                    let warning = Diagnostic::warning(Code::ProviderQuirk, message)
                        .hint("set `run_as_non_root` in the container's `security_context` too");
                    let path = self.path.join(kind).join(index).join("security_context");
                    self.context.report(&path, warning);
                }
            }
        }
    }
}

/// Turns blocks that each hold lists into one list, with an object of one field for each item.
fn spread(all: &Value, order: &[&str], block: &Block) -> Result<Value, Stop> {
    let lists = all.map_items(&mut |_, holder| {
        let mut lists = Vec::new();
        for argument in order.iter().filter_map(|name| block.argument(name)) {
            if let Fate::Field(field) = &argument.fate
                && let Some(items) = holder.get(&field.name)
            {
                let wrap = |item: &Value| Value::object([(field.name.clone(), item.clone())]);
                lists.push(items.map_items(&mut |_, item| Ok(wrap(item)))?);
            }
        }
        Ok(blocks::concatenated(&lists).sensitive_if(holder.is_sensitive()))
    })?;
    Ok(blocks::flattened(&lists))
}
