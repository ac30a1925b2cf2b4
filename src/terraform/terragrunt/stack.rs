//! `terragrunt.stack.hcl`: the folders that `terragrunt stack generate` would write, as mounts.

use super::address::Address;
use super::document::Document;
use super::mounts::{Mount, Origin};
use super::reader::{Reader, switch, text};
use super::{schema, source};
use crate::base::diagnostic::{Code, Diagnostic, Fault, Span};
use crate::base::files::{EntryKind, Files, path};
use crate::base::limits;
use crate::terraform::config::invalid;
use crate::terraform::eval::{Evaluated, past_limit};
use crate::terraform::syntax::ast::Block;
use crate::terraform::value::Value;

pub(super) const STACK_FILE: &str = "terragrunt.stack.hcl";
const STACK_FOLDER: &str = ".terragrunt-stack";
const BESIDE: &str = "no_dot_terragrunt_stack";

/// The `unit` block that generates a unit.
#[derive(Debug, Clone)]
pub struct Generator {
    /// The absolute path of its file, unless another stack generates that file in turn.
    pub stack_file: Option<String>,
    /// The value of its `source`.
    pub source: Span,
}

/// A `unit` or `stack` block.
struct Component<'b> {
    block: &'b Block,
    /// An absolute path.
    folder: String,
}

/// Mounts what the stacks above the unit generate on the way to it. Gives the block that
/// generates the unit, and its `autoinclude`.
pub(super) fn generate_unit<'a>(
    reader: &'a Reader<'a>,
) -> Evaluated<Option<(Generator, Option<Document<'a>>)>> {
    let unit = reader.files.root();
    for folder in reader.folders_up_from(unit).iter().skip(1).rev() {
        let file = path::join(folder, STACK_FILE);
        // Outside a repository the folders above may not be read.
        if !matches!(reader.kind(&file), Ok(Some(EntryKind::File))) {
            continue;
        }
        let stack = Document::parse(reader, &file, Some(schema::STACK), None)?;
        let is_in_stack = path::within(&path::join(folder, STACK_FOLDER), unit).is_some();
        if !is_in_stack && stack.body.blocks.iter().all(|it| it.body.attribute(BESIDE).is_none()) {
            continue;
        }
        let components = as_original(&stack, || generate(&stack))?;
        let own = components.iter().find(|it| it.folder == unit && &*it.block.kind == "unit");
        if let Some(Component { block, .. }) = own {
            let source = block.body.attribute("source").map_or(block.header, |it| it.value.span);
            let is_generated = reader.files.behind(&reader.way_to(&file)).is_some();
            let generator = Generator { stack_file: (!is_generated).then_some(file), source };
            let autoinclude = block.body.blocks_of("autoinclude").next();
            return Ok(Some((generator, autoinclude.map(|block| stack.excerpt(block)))));
        }
    }
    Ok(None)
}

/// The absolute folders of the units that the stack in a folder generates, at every depth.
pub(super) fn units<'a>(
    reader: &'a Reader<'a>,
    folder: &str,
    depth: usize,
) -> Evaluated<Vec<String>> {
    let stack =
        Document::parse(reader, &path::join(folder, STACK_FILE), Some(schema::STACK), None)?;
    let mut found = Vec::new();
    for Component { block, folder } in as_original(&stack, || generate(&stack))? {
        if &*block.kind == "unit" {
            found.push(folder);
        } else if depth < limits::RECURSION {
            found.extend(units(reader, &folder, depth + 1)?);
        } else {
            return Err(past_limit("stacks within stacks", limits::RECURSION, block.header).into());
        }
    }
    Ok(found)
}

fn as_original<T>(stack: &Document<'_>, run: impl FnOnce() -> T) -> T {
    let unit = stack.reader.original.replace(stack.files.root().to_owned());
    let result = run();
    stack.reader.original.replace(unit);
    result
}

fn generate<'b>(stack: &'b Document<'_>) -> Evaluated<Vec<Component<'b>>> {
    let mut components = Vec::new();
    for block in stack.body.blocks.iter().filter(|block| &*block.kind != "locals") {
        if let Some(folder) = folder_of(stack, block)? {
            components.push(Component { block, folder });
        }
    }
    let paths = |kind: &str| {
        let of_kind = components.iter().filter(|it| &*it.block.kind == kind);
        let path = |it: &Component<'_>| Value::object([("path", Value::from(it.folder.as_str()))]);
        Value::object(of_kind.map(|it| (it.block.labels.concat(), path(it))))
    };
    stack.components.get_or_init(|| Value::object(["unit", "stack"].map(|it| (it, paths(it)))));
    for component in &components {
        let arguments = stack.object_of(&component.block.body)?;
        mount(stack, component, &arguments)?;
        if let Some(values) = arguments.get("values").filter(|values| !values.is_null()) {
            stack.reader.stack_values.borrow_mut().insert(component.folder.clone(), values.clone());
        }
    }
    Ok(components)
}

/// `None` if the block is switched off.
fn folder_of(stack: &Document<'_>, block: &Block) -> Evaluated<Option<String>> {
    let mut arguments = Vec::new();
    for name in ["path", "enabled", BESIDE] {
        if let Some(attribute) = block.body.attribute(name) {
            arguments.push((name, stack.evaluate(&attribute.value)?));
        }
    }
    let arguments = Value::object(arguments);
    let at_block = |fault: Fault| fault.at(block.header);
    if switch(&arguments, "enabled").map_err(at_block)? == Some(false) {
        return Ok(None);
    }
    let is_beside = switch(&arguments, BESIDE).map_err(at_block)? == Some(true);
    let top = path::join(stack.files.root(), if is_beside { "." } else { STACK_FOLDER });
    let folder = path::join(&top, text(&arguments, "path").map_err(at_block)?.unwrap_or("."));
    if folder == stack.files.root() || path::within(&top, &folder).is_none() {
        return Err(invalid(block.header, "`path` must name a folder inside the stack").into());
    }
    Ok(Some(folder))
}

fn mount(stack: &Document<'_>, component: &Component<'_>, arguments: &Value) -> Evaluated<()> {
    let reader = stack.reader;
    let Component { block, folder } = component;
    let at_block = |fault: Fault| fault.at(block.header);
    let written = text(arguments, "source").map_err(at_block)?;
    let written =
        Address::parse(written.ok_or_else(|| invalid(block.header, "`source` is missing"))?);
    let address = written.mapped(&reader.surroundings.options.source_map).unwrap_or(written);
    let is_on_the_way = path::within(folder, reader.files.root()).is_some();

    let package = match address.local() {
        Some(package) => path::join(stack.files.root(), package),
        None => {
            let package = format!("{folder}.download");
            if source::in_history(reader, &address, &package, block.header)
                .map_err(at_block)?
                .is_none()
            {
                return if is_on_the_way { as_generated(reader, component) } else { Ok(()) };
            }
            package
        }
    };
    let from = path::join(&package, &address.folder);
    if reader.kind(&from).map_err(at_block)? != Some(EntryKind::Folder) {
        // Another unit's fault is for that unit to report.
        if !is_on_the_way {
            return Ok(());
        }
        let message = format!(
            "this `source` names no folder: `{}`",
            path::relative(stack.files.root(), &from)
        );
        return Err(Diagnostic::error(Code::File, message).at(block.header).into());
    }
    reader.files.mount(Mount { at: folder.clone(), from, origin: Origin::Stored });
    Ok(())
}

/// For a remote source there is only what Terragrunt has generated, which records no version.
fn as_generated(reader: &Reader<'_>, component: &Component<'_>) -> Evaluated<()> {
    let header = component.block.header;
    let hint = "run `terragrunt stack generate` first, or name a checkout with `--source-map`";
    let way = reader.way_to(&component.folder);
    if reader.files.stored.kind(&way).map_err(|fault| fault.at(header))?.is_none() {
        let message = "this `source` has not been downloaded";
        return Err(Diagnostic::error(Code::MissingModule, message).at(header).hint(hint).into());
    }
    let message = "this `source` is remote, so it was read as Terragrunt last generated it, which may be another version";
    reader.warn(Diagnostic::warning(Code::Terragrunt, message).at(header).hint(hint));
    Ok(())
}
