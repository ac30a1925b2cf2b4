//! Takes the moved blocks out of a `.tf.json` file, and mends what stays in it.

use super::code::CodeFile;
use super::refusal;
use super::removal::without_json_parts;
use super::strip::{Stripper, lost_dependency};
use super::text::{Edit, edited};
use crate::base::diagnostic::{Diagnostic, Exposure, Span};
use crate::base::sorted::SortedSet;
use crate::terraform::config::{Mode, ResourceName};
use crate::terraform::syntax::ast::{Expr, ExprKind, Name};
use crate::terraform::syntax::{parse_json, parse_template};

/// An entry of an object.
struct Entry<'e> {
    name: &'e Name,
    key: Span,
    value: &'e Expr,
}

/// Terraform takes an array of objects wherever it takes one.
fn entries(value: &Expr) -> Vec<Entry<'_>> {
    match &value.kind {
        ExprKind::Tuple(items) => items.iter().flat_map(entries).collect(),
        ExprKind::Object(all) => all
            .iter()
            .filter_map(|(key, value)| Some(Entry { name: key.as_text()?, key: key.span, value }))
            .collect(),
        _ => Vec::new(),
    }
}

/// The keys of entries, and the items of arrays, that go.
type Gone = SortedSet<Span>;

fn without(value: &Expr, gone: &Gone) -> Vec<Edit> {
    let parts: Vec<(Span, &Expr)> = match &value.kind {
        ExprKind::Object(all) => all.iter().map(|(key, value)| (key.span, value)).collect(),
        ExprKind::Tuple(items) => items.iter().map(|item| (item.span, item)).collect(),
        _ => Vec::new(),
    };
    let mut edits = without_json_parts(value, &|at| gone.contains(&parts[at].0));
    for (_, part) in parts.iter().filter(|(span, _)| !gone.contains(span)) {
        edits.extend(without(part, gone));
    }
    edits
}

/// An entry goes with the last of its own.
fn close_up(entry: &Entry<'_>, gone: &mut Gone) {
    let inner = entries(entry.value);
    if !inner.is_empty() && inner.iter().all(|it| gone.contains(&it.key)) {
        gone.insert(entry.key);
    }
}

impl Stripper<'_, '_> {
    pub fn json_file(&mut self, file: &CodeFile) -> Result<(), Diagnostic> {
        let document = parse_json(file.id, &file.text)?;
        let top = entries(&document);
        let mut gone = Gone::new();
        for entry in &top {
            match &**entry.name {
                "resource" => {
                    for kind in entries(entry.value) {
                        self.json_resources(&kind, &mut gone);
                    }
                    close_up(entry, &mut gone);
                }
                "import" => self.json_imports(entry, &mut gone),
                "moved" | "removed" | "terraform" | "variable" | "//" => {}
                _ => self.json_value(entry.value, &mut gone),
            }
        }
        if !top.is_empty() && top.iter().all(|entry| gone.contains(&entry.key)) {
            self.edits.push(Edit::new(0..file.text.len(), ""));
        } else {
            self.edits.extend(without(&document, &gone));
        }
        Ok(())
    }

    fn json_resources(&mut self, kind: &Entry<'_>, gone: &mut Gone) {
        for block in entries(kind.value) {
            let name = ResourceName {
                mode: Mode::Managed,
                kind: kind.name.clone(),
                label: block.name.clone(),
            };
            if self.context.moved(self.site, &name).is_some() {
                gone.insert(block.key);
            } else {
                self.json_value(block.value, gone);
            }
        }
        close_up(kind, gone);
    }

    fn json_imports(&self, imports: &Entry<'_>, gone: &mut Gone) {
        let leaves = |block: &Expr| {
            let to = entries(block).into_iter().find(|entry| &**entry.name == "to");
            to.and_then(|it| it.value.as_text()).is_some_and(|it| self.is_leaving(it))
        };
        match &imports.value.kind {
            ExprKind::Tuple(blocks) if !blocks.iter().all(leaves) => {
                gone.extend(blocks.iter().filter(|it| leaves(it)).map(|it| it.span));
            }
            _ if leaves(imports.value) => drop(gone.insert(imports.key)),
            _ => {}
        }
    }

    fn json_value(&mut self, value: &Expr, gone: &mut Gone) {
        match &value.kind {
            ExprKind::String(text) if text.contains('{') => self.json_template(text, value.span),
            ExprKind::Tuple(items) => {
                for item in items {
                    self.json_value(item, gone);
                }
            }
            ExprKind::Object(all) => {
                for (key, value) in all {
                    match (key.as_text().map(|name| &**name), &value.kind) {
                        (Some("//"), _) => {}
                        (Some("depends_on"), ExprKind::Tuple(items)) => {
                            self.json_dependencies(key, items, gone)
                        }
                        (Some("replace_triggered_by"), ExprKind::Tuple(items)) => {
                            self.json_triggers(items)
                        }
                        _ => {
                            self.json_value(key, gone);
                            self.json_value(value, gone);
                        }
                    }
                }
            }
            _ => {}
        }
    }

    fn json_dependencies(&mut self, key: &Expr, items: &[Expr], gone: &mut Gone) {
        let leaving: Vec<&Expr> = items
            .iter()
            .filter(|item| item.as_text().is_some_and(|it| self.is_leaving(it)))
            .collect();
        let Some(first) = leaving.first() else { return };
        self.diagnostics.push(lost_dependency(first.span));
        gone.extend(leaving.iter().map(|item| item.span));
        if leaving.len() == items.len() {
            gone.insert(key.span);
        }
    }

    fn json_triggers(&mut self, items: &[Expr]) {
        for item in items {
            let parts = item.as_text().into_iter().flat_map(|it| it.split(['.', '['])).take(2);
            let name = parts.collect::<Vec<_>>().join(".");
            if self.is_leaving(&name) {
                let address = self.context.outline.site(self.site).prefix() + &name;
                self.diagnostics.push(self.lost_trigger(&address, item.span));
            }
        }
    }

    /// A string's text is a template, in which the spans of the file mean nothing.
    fn json_template(&mut self, text: &Name, span: Span) {
        let id = self.context.sources.add("", text.clone(), Exposure::Confidential);
        let Ok(template) = parse_template(id, text) else {
            return self.diagnostics.push(refusal("this string is no valid template").at(span));
        };
        let mut found = Vec::new();
        let edits = self.mender.staying(&template, &mut found);
        self.diagnostics.extend(found.into_iter().map(|diagnostic| diagnostic.at(span)));
        if !edits.is_empty() {
            let mended = serde_json::Value::from(edited(text, 0..text.len(), edits));
            self.edits.push(Edit::new(span.range(), mended.to_string()));
        }
    }
}

/// Points a call at a private copy. A local source takes no `version`.
pub fn repoint(file: &CodeFile, call: &str, source: &str) -> Result<Vec<Edit>, Diagnostic> {
    let document = parse_json(file.id, &file.text)?;
    let modules = entries(&document).into_iter().filter(|entry| &**entry.name == "module");
    let calls = modules.flat_map(|it| entries(it.value)).filter(|it| &**it.name == call);
    let mut gone = Gone::new();
    let mut edits = Vec::new();
    for argument in calls.flat_map(|it| entries(it.value)) {
        if &**argument.name == "version" {
            gone.insert(argument.key);
        } else if &**argument.name == "source" {
            edits.push(Edit::new(
                argument.value.span.range(),
                serde_json::Value::from(source).to_string(),
            ));
        }
    }
    edits.extend(without(&document, &gone));
    Ok(edits)
}
