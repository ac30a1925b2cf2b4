//! `ignore_changes`, from the provider's names to the API's.

use super::binding::{Argument, Block, Fate};
use super::provider::{Form, Nesting};
use crate::base::diagnostic::{Code, Diagnostic, did_you_mean};
use crate::base::sorted::Arrange;
use crate::convert::kubernetes::Schema;
use crate::convert::providers::{Context, Stop};
use crate::terraform::value::{Path, PathStep};

pub(super) fn fields(context: &mut Context<'_>, root: &Block) -> Result<Vec<Path>, Stop> {
    let mut patterns = Vec::new();
    for path in &context.resource.lifecycle.ignore_changes {
        if let Err(message) = in_block(root, &path.steps.0, &[], &mut patterns) {
            let error = Diagnostic::error(Code::UnknownArgument, message).at(path.span);
            context.diagnostics.push(error);
            return Err(Stop::Failed);
        }
    }
    patterns.arrange();
    patterns.dedup();
    Ok(patterns)
}

fn in_block(
    block: &Block,
    steps: &[PathStep],
    prefix: &[PathStep],
    patterns: &mut Vec<Path>,
) -> Result<(), String> {
    let is_own_metadata = prefix == [PathStep::Key("metadata".into())];
    // What names the object cannot change, and Argo CD must go on seeing it.
    let can_change = |name: &str| !is_own_metadata || matches!(name, "labels" | "annotations");
    match steps {
        [] => {
            let mut all = block.arguments().iter().filter(|argument| can_change(&argument.key));
            all.try_for_each(|argument| in_argument(argument, &[], prefix, patterns))
        }
        [PathStep::Key(name), rest @ ..] => match block.argument(name) {
            Some(argument) if can_change(name) => in_argument(argument, rest, prefix, patterns),
            Some(_) => Ok(()),
            None => {
                let known = block.arguments().iter().map(|argument| argument.declared.name);
                let suggestion = did_you_mean(name, known);
                Err(format!(
                    "`ignore_changes` names `{name}`, which is no argument here{suggestion}"
                ))
            }
        },
        [PathStep::Index(_) | PathStep::Every, ..] => {
            Err("`ignore_changes` has an index in place of a name".into())
        }
    }
}

fn in_argument(
    argument: &Argument,
    steps: &[PathStep],
    prefix: &[PathStep],
    patterns: &mut Vec<Path>,
) -> Result<(), String> {
    let (index, rest) = match steps {
        [PathStep::Index(index), rest @ ..] => (Some(*index), rest),
        [PathStep::Key(key), rest @ ..] if let Ok(index) = key.parse() => (Some(index), rest),
        _ => (None, steps),
    };
    let field = match (&argument.fate, &argument.block) {
        (Fate::Field(field), _) => field,
        (Fate::Inlined, Some(block)) => return in_block(block, rest, prefix, patterns),
        _ => return Ok(()),
    };
    let keys = argument.successor.map_or_else(|| vec![&*field.name], <[_]>::to_vec);
    let mut pattern = prefix.to_vec();
    pattern.extend(keys.into_iter().map(|key| PathStep::Key(key.into())));
    // In a set or a spread list, the author's index does not tell where the item lands.
    let keeps_order = argument.spread.is_none()
        && !matches!(argument.declared.form, Form::Nested(Nesting::Unordered, _));
    match (&field.schema, &argument.block, steps) {
        (Schema::Map(_), _, [PathStep::Key(key), ..]) => pattern.push(PathStep::Key(key.clone())),
        (Schema::Map(_), _, [PathStep::Index(key), ..]) => {
            pattern.push(PathStep::Key(key.to_string().into()));
        }
        (Schema::List(_), block, [_, ..]) if keeps_order => {
            pattern.push(index.map_or(PathStep::Every, PathStep::Index));
            if let (Some(block), [_, ..]) = (block, rest) {
                return in_block(block, rest, &pattern, patterns);
            }
        }
        (Schema::Record(_), Some(block), _)
            if !rest.is_empty() || (prefix.is_empty() && &*field.name == "metadata") =>
        {
            return in_block(block, rest, &pattern, patterns);
        }
        _ => {}
    }
    patterns.push(Path(pattern));
    Ok(())
}
