//! From the blocks of a folder to a module.

use super::folder::Declarations;
use super::meta::{self, Read};
use super::{
    Lifecycle, Mode, Module, ModuleCall, Output, ProviderName, Resource, ResourceName, Validation,
    Variable, invalid, is_evaluated,
};
use crate::base::diagnostic::{Code, Diagnostic, Span, closest};
use crate::base::sorted::SortedMap;
use crate::terraform::syntax::ast::{Block, Body, Expr, ExprKind, Name};

/// A module whose calls have not been followed yet.
pub(super) struct Decoded {
    pub module: Module,
    pub calls: Vec<PendingCall>,
    pub errors: Vec<Diagnostic>,
}

pub(super) struct PendingCall {
    pub call: ModuleCall,
    pub source: Expr,
    pub version: Option<Expr>,
    /// Where each argument is, from its name on.
    pub places: SortedMap<Name, Span>,
}

impl Decoded {
    pub fn new(folder: &str, declarations: Declarations) -> Self {
        let Declarations { blocks, locals, backend, errors } = declarations;
        let module = Module {
            folder: folder.into(),
            locals: locals.into_iter().map(|(name, local)| (name, local.value)).collect(),
            backend,
            ..Module::default()
        };
        let mut decoded = Self { module, calls: Vec::new(), errors };
        for (key, block) in blocks {
            if let Err(error) = decoded.add(&key, block) {
                decoded.errors.push(error);
            }
        }
        decoded
    }

    fn add(&mut self, key: &[Name], block: Block) -> Read<()> {
        let [kind, name, rest @ ..] = key else { return Ok(()) };
        let name = name.clone();
        let second = rest.first().cloned();
        let module = &mut self.module;
        match (&**kind, second) {
            ("provider", alias) => {
                drop(module.providers.insert(ProviderName { name, alias }, block))
            }
            ("variable", _) => drop(module.variables.insert(name.clone(), variable(name, block)?)),
            ("output", _) => drop(module.outputs.insert(name, output(block)?)),
            (_, None) => self.calls.push(call(name, block)?),
            (kind, Some(label)) => {
                let mode = match kind {
                    "data" => Mode::Data,
                    "ephemeral" => Mode::Ephemeral,
                    _ => Mode::Managed,
                };
                let name = ResourceName { mode, kind: name, label };
                module.resources.insert(name.clone(), Box::new(resource(name, block)?));
            }
        }
        Ok(())
    }
}

fn variable(name: Name, block: Block) -> Read<Variable> {
    let Block { mut body, header, .. } = block;
    refuse_slips(
        &body,
        &["default", "description", "ephemeral", "nullable", "sensitive", "type", "validation"],
    )?;
    if let Some(default) = body.blocks_of("default").next() {
        return Err(invalid(default.header, "`default` is an argument, not a block")
            .hint("write `default = {`, with an `=`"));
    }
    let description = body.take_attribute("description");
    Ok(Variable {
        name,
        constraint: body.take_attribute("type").as_ref().map(meta::constraint).transpose()?,
        default: body.take_attribute("default"),
        description: description.as_ref().and_then(Expr::as_text).map(ToString::to_string),
        sensitive: is_secret(&mut body)?,
        nullable: meta::flag(&mut body, "nullable")?.unwrap_or(true),
        validations: conditions(&mut body, "validation")?,
        header,
    })
}

fn output(mut block: Block) -> Read<Output> {
    refuse_slips(&block.body, &["depends_on", "description", "ephemeral", "sensitive", "value"])?;
    Ok(Output {
        value: required(&mut block, "value")?,
        sensitive: is_secret(&mut block.body)?,
        depends_on: meta::references(&mut block.body, "depends_on")?,
    })
}

fn is_secret(body: &mut Body) -> Read<bool> {
    Ok([meta::flag(body, "sensitive")?, meta::flag(body, "ephemeral")?].contains(&Some(true)))
}

fn call(name: Name, mut block: Block) -> Read<PendingCall> {
    let source = required(&mut block, "source")?;
    let Block { mut body, header, .. } = block;
    let version = body.take_attribute("version");
    let mut call = ModuleCall {
        name,
        source: String::new(),
        module: None,
        arguments: SortedMap::new(),
        repetition: meta::repetition(&mut body)?,
        depends_on: meta::references(&mut body, "depends_on")?,
        providers: meta::provider_map(body.take_attribute("providers"))?,
        header,
    };
    refuse_enabled(&body)?;
    lifecycle(&mut body)?;
    unescape(&mut body);
    if let Some(inner) = body.blocks.first() {
        return Err(invalid(inner.header, "a module call takes arguments, not blocks")
            .hint(format!("write `{} = {{`, with an `=`", inner.kind)));
    }
    let places =
        body.attributes.iter().map(|argument| (argument.name.clone(), argument.span)).collect();
    call.arguments
        .extend(body.attributes.into_iter().map(|argument| (argument.name, argument.value)));
    Ok(PendingCall { call, source, version, places })
}

fn resource(name: ResourceName, block: Block) -> Read<Resource> {
    let Block { mut body, header, span, .. } = block;
    if is_evaluated(&name.kind) {
        refuse_enabled(&body)?;
    }
    let provider = match body.take_attribute("provider") {
        Some(written) => meta::provider_name(&written)?,
        None => ProviderName {
            name: name.kind.split('_').next().unwrap_or_default().into(),
            alias: None,
        },
    };
    let mut resource = Resource {
        name,
        repetition: meta::repetition(&mut body)?,
        depends_on: meta::references(&mut body, "depends_on")?,
        provider,
        lifecycle: lifecycle(&mut body)?,
        provisioners: body.take_blocks(&["provisioner", "connection"]),
        body,
        header,
        span,
    };
    unescape(&mut resource.body);
    Ok(resource)
}

/// A `_` block holds arguments whose names would otherwise be taken for meta-arguments.
fn unescape(body: &mut Body) {
    for escaped in body.take_blocks(&["_"]) {
        body.attributes.extend(escaped.body.attributes);
        body.blocks.extend(escaped.body.blocks);
    }
}

/// OpenTofu's third way to repeat a block. On what stays in Terraform it makes no difference.
fn refuse_enabled(body: &Body) -> Read<()> {
    let enabled = body.blocks_of("lifecycle").find_map(|block| block.body.attribute("enabled"));
    match enabled.filter(|enabled| !matches!(enabled.value.kind, ExprKind::Bool(true))) {
        Some(enabled) => Err(invalid(enabled.span, "`enabled` cannot be converted")
            .hint("write `count = CONDITION ? 1 : 0` in its place, with a `moved` block")),
        None => Ok(()),
    }
}

fn lifecycle(parent: &mut Body) -> Read<Lifecycle> {
    let mut blocks = parent.take_blocks(&["lifecycle"]).into_iter();
    let Some(Block { mut body, .. }) = blocks.next() else { return Ok(Lifecycle::default()) };
    if let Some(second) = blocks.next() {
        return Err(
            invalid(second.header, "a block can have only one `lifecycle`").hint("merge them")
        );
    }
    refuse_slips(
        &body,
        &[
            "enabled",
            "ignore_changes",
            "postcondition",
            "precondition",
            "prevent_destroy",
            "replace_triggered_by",
        ],
    )?;
    Ok(Lifecycle {
        prevent_destroy: meta::flag(&mut body, "prevent_destroy")?.unwrap_or(false),
        ignore_changes: meta::ignored_paths(body.take_attribute("ignore_changes"))?,
        replace_triggered_by: meta::references(&mut body, "replace_triggered_by")?,
        preconditions: conditions(&mut body, "precondition")?,
    })
}

fn conditions(body: &mut Body, kind: &str) -> Read<Vec<Validation>> {
    let checks = body.take_blocks(&[kind]).into_iter().map(|mut block| {
        let condition = required(&mut block, "condition")?;
        Ok(Validation { condition, error_message: required(&mut block, "error_message")? })
    });
    checks.collect()
}

fn required(block: &mut Block, name: &str) -> Read<Expr> {
    if let Some(value) = block.body.take_attribute(name) {
        return Ok(value);
    }
    refuse_slips(&block.body, &[name])?;
    Err(invalid(block.header, format!("this `{}` block has no `{name}`", block.kind))
        .hint(format!("add `{name} = ...`")))
}

/// Refuses a name that is nearly one of `known`. Any other may come from a newer Terraform.
fn refuse_slips(body: &Body, known: &[&str]) -> Read<()> {
    let attributes = body.attributes.iter().map(|attribute| (&attribute.name, attribute.span));
    let blocks = body.blocks.iter().map(|block| (&block.kind, block.header));
    for (name, span) in attributes.chain(blocks).filter(|(name, _)| !known.contains(&&***name)) {
        if let Some(meant) = closest(name, known.iter().copied()) {
            let message = format!("this block takes no `{name}`; did you mean `{meant}`?");
            return Err(Diagnostic::error(Code::UnknownArgument, message).at(span));
        }
    }
    Ok(())
}
