//! A unit that a stack generates has no files of its own, so it gets a copy of its template.

use super::parts::Changes;
use super::{Moving, Place, copy};
use crate::base::diagnostic::{Diagnostic, Span};
use crate::base::files::{EntryKind, Files, path};
use crate::base::sorted::SortedMap;
use crate::commands::handover::rewrite::text::{Edit, edited, literal};
use crate::commands::handover::rewrite::{Rewrite, Rewritten, refusal, unreadable};
use crate::convert::Conversion;
use crate::terraform::terragrunt::Unit;

pub const TEMPLATES: &str = "tf2argo-units";
/// What `terragrunt stack generate` adds to a template.
const GENERATED: [&str; 2] = ["terragrunt.autoinclude.hcl", "terragrunt.values.hcl"];

/// Moves the changes to a generated unit's folder into its template.
pub fn relocate(place: &Place<'_>, rewrite: &mut Rewrite) -> Result<(), Diagnostic> {
    let Some(generator) = &place.unit.settled.generator else { return Ok(()) };
    let Some(stack_file) = &generator.stack_file else {
        return Err(refusal("this unit must change, and another stack generates its stack")
            .at(generator.source)
            .hint("write this `unit` block in the outermost terragrunt.stack.hcl"));
    };
    let here = &place.project.source;
    let mut template = path::parent(&place.unit.settled.file);
    let mut changes = Changes::new();
    if !has_own_template(place.unit) {
        let private = path::join(&path::parent(stack_file), &private_template(stack_file, here));
        let private = path::relative(here, &private);
        if place.stored.kind(&private).map_err(unreadable)?.is_some() {
            return Err(refusal(format!("`{private}` is in the way of this unit's template"))
                .hint("rename it"));
        }
        copy_template(place, &private, &mut changes)?;
        rewrite.copies.insert(private.clone(), template);
        template = private;
    }
    let moved = |way: String| if way.starts_with("..") { way } else { path::join(&template, &way) };
    for (way, change) in std::mem::take(&mut rewrite.files) {
        changes.insert(moved(way), change);
    }
    rewrite.files = changes;
    let copies = std::mem::take(&mut rewrite.copies).into_iter();
    rewrite.copies = copies.map(|(to, from)| (moved(to), from)).collect();
    Ok(())
}

fn copy_template(place: &Place<'_>, to: &str, changes: &mut Changes) -> Result<(), Diagnostic> {
    let mut pending = vec![".".to_owned()];
    while let Some(folder) = pending.pop() {
        for (name, kind) in place.copy.unlayered().list(&folder).map_err(unreadable)? {
            let way = path::join(&folder, &name);
            let is_left_by_tool = name.contains(".tfstate")
                || name != ".terraform.lock.hcl" && name.starts_with(".terra")
                || GENERATED.contains(&name.as_str());
            match kind {
                _ if is_left_by_tool => {}
                EntryKind::Folder => pending.push(way),
                EntryKind::File => {
                    let target = path::join(to, &way);
                    let change = copy::file(place, &way, &target)?;
                    changes.insert(target, change);
                }
            }
        }
    }
    Ok(())
}

fn has_own_template(unit: &Unit) -> bool {
    unit.settled.file.split('/').any(|part| part == TEMPLATES)
}

/// The way from a stack's folder to the template of the unit in an absolute folder.
fn private_template(stack_file: &str, unit: &str) -> String {
    let way = path::relative(&path::parent(stack_file), unit);
    format!("./{TEMPLATES}/{}", way.trim_start_matches(".terragrunt-stack/"))
}

/// Points each generated unit at its new template. The units of one stack share its file, so each
/// of their rewrites holds the edits of all.
pub fn repoint(all: &mut [Moving<'_>]) {
    let mut edits: SortedMap<&str, Vec<Edit>> = SortedMap::new();
    for Moving { project, conversion, .. } in &*all {
        if let Some((file, span)) = stack_source(conversion) {
            let source = literal(&private_template(file, &project.source).into());
            edits.entry(file).or_default().push(Edit::new(span.range(), source));
        }
    }
    for Moving { project, conversion, rewrite } in all {
        let Some((file, span)) = stack_source(conversion) else { continue };
        let text = &conversion.sources.file(span.file).text;
        let new = edited(text, 0..text.len(), edits[file].clone());
        let origin = path::relative(&project.source, file);
        let old = Some(text.as_bytes().to_vec());
        rewrite.files.insert(origin.clone(), Rewritten { origin, old, new: Some(new.into()) });
    }
}

/// The stack's file, and the unit's `source` in it if that must change.
fn stack_source(conversion: &Conversion) -> Option<(&str, Span)> {
    let unit = conversion.root.unit.as_ref().filter(|unit| !has_own_template(unit))?;
    let generator = unit.settled.generator.as_ref()?;
    Some((generator.stack_file.as_deref()?, generator.source))
}
