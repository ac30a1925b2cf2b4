//! Takes the moved blocks out of one file, and mends what stays in it.

use std::ops::Range;

use super::additions::Export;
use super::mend::Mender;
use super::text::{Edit, line_after, line_before, own_lines, past_blank_lines, with_comments};
use super::{Context, keep_hint, refusal};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::terraform::address::without_keys;
use crate::terraform::config::{Mode, ResourceName};
use crate::terraform::eval::SiteId;
use crate::terraform::syntax::ast::{Attribute, Block, Body, ExprKind};

pub struct Stripper<'s, 'a> {
    pub context: &'s Context<'a>,
    pub site: SiteId,
    pub mender: &'s Mender<'s, 'a>,
    pub text: &'s str,
    pub edits: Vec<Edit>,
    pub diagnostics: &'s mut Vec<Diagnostic>,
}

pub fn resource_name(block: &Block) -> Option<ResourceName> {
    let [kind, label] = &block.labels[..] else { return None };
    (&*block.kind == "resource").then(|| ResourceName {
        mode: Mode::Managed,
        kind: kind.clone(),
        label: label.clone(),
    })
}

/// The name of an output, or of a local that has a block to itself.
pub fn exported_name(block: &Block) -> Option<&str> {
    match (&*block.kind, &block.labels[..], &block.body.attributes[..]) {
        ("output", [name], _) | ("locals", _, [Attribute { name, .. }]) => Some(name),
        _ => None,
    }
}

impl Stripper<'_, '_> {
    /// `exports` are written before the blocks that they come from, each over an earlier self.
    pub fn file(&mut self, body: &Body, exports: &[(&String, &Export)]) {
        let (mut floor, mut gone) = (0, Vec::<Range<usize>>::new());
        for block in &body.blocks {
            let whole = with_comments(self.text, block.span.range(), floor);
            floor = block.span.range().end;
            let name = resource_name(block);
            let own = exports.iter().filter(|(_, it)| name.is_some() && it.in_place_of == name);
            let own: Vec<_> = own.map(|(name, export)| export.block(self.site, name)).collect();
            let is_replaced = exports.iter().any(|(name, export)| {
                export.in_place_of.is_some() && exported_name(block) == Some(name)
            });
            let leaves = !self.context.options.bootstrap_only && self.leaves(block);
            if leaves && !own.is_empty() {
                self.edits.push(Edit::new(whole, own.join("\n")));
            } else if leaves || is_replaced {
                let end = past_blank_lines(self.text, whole.end);
                let start = gone.pop_if(|last| last.end == whole.start).unwrap_or(whole).start;
                gone.push(start..end);
            } else if !own.is_empty() {
                self.edits.push(Edit::insert(whole.start, own.join("\n") + "\n"));
            } else if !self.context.options.bootstrap_only {
                self.block(block);
            }
        }
        for mut range in gone {
            while range.end == self.text.len() && is_blank_line(line_before(self.text, range.start))
            {
                range.start -= line_before(self.text, range.start).len();
            }
            self.edits.push(Edit::new(range, ""));
        }
    }

    /// Terraform refuses an `import` into a block that is gone.
    fn leaves(&self, block: &Block) -> bool {
        match block.body.attribute("to").filter(|_| &*block.kind == "import") {
            Some(to) => {
                let prefix = self.context.outline.site(self.site).prefix();
                let address = prefix + &without_keys(&self.context.sources.text(to.value.span));
                self.context.leaving().any(|block| block.address.as_str() == address)
            }
            None => {
                resource_name(block).is_some_and(|it| self.context.moved(self.site, &it).is_some())
            }
        }
    }

    /// A `moved` block stays: without it, a state that still has the old address would destroy.
    fn block(&mut self, block: &Block) {
        if matches!(&*block.kind, "moved" | "removed" | "terraform") {
            return;
        }
        if let Some((for_each, iterator)) = block.body.attribute("for_each").zip(iterator(block)) {
            self.mender.reads.borrow_mut().add_for_each(&for_each.value, iterator, &block.body);
        }
        for attribute in &block.body.attributes {
            self.mender.reads.borrow_mut().add_expression(&attribute.value);
            match &*attribute.name {
                "depends_on" if &*block.kind != "locals" => self.depends_on(block, attribute),
                "replace_triggered_by" if &*block.kind == "lifecycle" => self.triggers(attribute),
                _ => attribute.value.references(&mut |root, steps, span| match self
                    .mender
                    .reference(root, steps, span)
                {
                    Ok(edits) => self.edits.extend(edits),
                    Err(error) => self.diagnostics.push(error),
                }),
            }
        }
        for inner in &block.body.blocks {
            self.block(inner);
        }
    }

    fn triggers(&mut self, attribute: &Attribute) {
        attribute.value.references(&mut |root, steps, span| {
            let Some((resource, _)) = self.mender.target(root, steps) else { return };
            let address = self.mender.address(resource);
            let error =
                refusal(format!("Terraform will no longer see changes to {address}, which moves"));
            self.diagnostics.push(error.at(span).hint(keep_hint(&address)));
        });
    }

    /// The entries go. Pointed at the bootstrap they would still not wait for Argo CD, and would
    /// put off every data source behind them, which can replace live resources.
    fn depends_on(&mut self, block: &Block, attribute: &Attribute) {
        let ExprKind::Tuple(items) = &attribute.value.kind else { return };
        let mut gone = Vec::new();
        for item in items {
            let legacy = item.as_text().map(|text| without_keys(text));
            let prefix = self.context.outline.site(self.site).prefix();
            let mut moves = legacy.is_some_and(|name| {
                self.context
                    .leaving()
                    .any(|it| it.address.as_str().strip_prefix(&prefix) == Some(&name))
            });
            item.references(&mut |root, steps, _| {
                moves |= self.mender.target(root, steps).is_some()
            });
            gone.push(moves);
        }
        let Some(first) = gone.iter().position(|is_gone| *is_gone) else { return };
        if &*block.kind != "output" {
            let message =
                "this will no longer wait for what moves, since Argo CD makes that in its own time";
            let warning = Diagnostic::warning(Code::ExternalDependency, message);
            let hint = "on a new cluster it may take a second apply; if that will not do, `--keep` what it needs";
            self.diagnostics.push(warning.at(items[first].span).hint(hint));
        }
        if gone.iter().all(|is_gone| *is_gone)
            && let Some(lines) = removable(self.text, attribute)
        {
            return self.edits.push(Edit::new(lines, ""));
        }
        let last_kept = gone.iter().rposition(|is_gone| !is_gone);
        for (at, item) in items.iter().enumerate().filter(|(at, _)| gone[*at]) {
            let own = item.span.range();
            let range = own_lines(self.text, own.clone()).unwrap_or_else(|| {
                let rest = self.text[own.end..].trim_start_matches(' ');
                let after = rest.strip_prefix(',').map_or(rest, |it| it.trim_start_matches(' '));
                let end = self.text.len() - after.len();
                let before = self.text[..own.start].trim_end_matches(' ');
                match before.strip_suffix(',').filter(|_| last_kept < Some(at)) {
                    Some(before) => before.len()..if last_kept.is_some() { own.end } else { end },
                    None => own.start..end,
                }
            });
            self.edits.push(Edit::new(range, ""));
        }
    }
}

/// The name by which a block's body knows the current item of its `for_each`.
fn iterator(block: &Block) -> Option<&str> {
    match (&*block.kind, block.body.attribute("iterator").map(|it| &it.value.kind)) {
        ("resource" | "data" | "module", _) => Some("each"),
        ("dynamic", Some(ExprKind::Variable(name))) => Some(name),
        ("dynamic", None) => block.labels.first().map(|label| &**label),
        _ => None,
    }
}

fn is_blank_line(line: &str) -> bool {
    !line.is_empty() && line.trim().is_empty()
}

/// An argument's lines, if no neighbour's alignment would change without them.
pub fn removable(text: &str, attribute: &Attribute) -> Option<Range<usize>> {
    let lines = own_lines(text, attribute.span.range())?;
    let (before, after) = (line_before(text, lines.start), line_after(text, lines.end));
    let aligns = |line: &str| line.contains(" = ") && !line.trim_end().ends_with(['{', '[', '(']);
    let is_one_line = !text[attribute.span.range()].contains('\n');
    if (is_one_line && (aligns(before) || aligns(after))) || (aligns(before) && aligns(after)) {
        return None;
    }
    Some(if is_blank_line(before) && (is_blank_line(after) || after.trim() == "}") {
        lines.start - before.len()..lines.end
    } else if is_blank_line(after) && before.trim_end().ends_with('{') {
        lines.start..lines.end + after.len()
    } else {
        lines
    })
}
