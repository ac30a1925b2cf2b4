//! Takes the moved blocks out of one file, and mends what stays in it.

use super::additions::Export;
use super::mend::Mender;
use super::removal::{without_arguments, without_blocks, without_items};
use super::text::{Edit, with_comments};
use super::{Context, refusal};
use crate::base::diagnostic::{Code, Diagnostic, Span};
use crate::base::sorted::SortedSet;
use crate::terraform::address::without_keys;
use crate::terraform::config::{Mode, ResourceName};
use crate::terraform::eval::{Reference, SiteId};
use crate::terraform::syntax::ast::{Attribute, Block, Body, Expr, ExprKind, Name};

pub struct Stripper<'s, 'a> {
    pub context: &'s Context<'a>,
    pub site: SiteId,
    pub mender: &'s Mender<'s, 'a>,
    /// The module calls that go altogether.
    pub spent: &'s SortedSet<Name>,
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
    /// `path` is the file's, as stored.
    pub fn file(&mut self, path: &str, body: &Body, exports: &[(&String, &Export)]) {
        let mut floor = 0;
        let mut gone = SortedSet::new();
        for block in &body.blocks {
            let whole = with_comments(self.text, block.span.range(), floor);
            floor = block.span.range().end;
            let name = resource_name(block);
            let own = exports.iter().filter(|(_, it)| name.is_some() && it.in_place_of == name);
            let mut own: Vec<_> = own.map(|(name, export)| export.block(self.site, name)).collect();
            if let Some(name) = &name
                && self.context.moved(self.site, name).is_some_and(|it| it.file == path)
            {
                own.extend(self.mender.data_sources.borrow().get(name).cloned());
            }
            let is_replaced = exports.iter().any(|(name, export)| {
                export.in_place_of.is_some() && exported_name(block) == Some(name)
            });
            let leaves = !self.context.options.bootstrap_only && self.leaves(block);
            if leaves && !own.is_empty() {
                self.edits.push(Edit::new(whole, own.join("\n")));
            } else if leaves || is_replaced {
                gone.insert(block.span);
            } else if !own.is_empty() {
                self.edits.push(Edit::insert(whole.start, own.join("\n") + "\n"));
            } else if !self.context.options.bootstrap_only {
                self.block(block);
            }
        }
        self.edits.extend(without_blocks(self.text, body, &|block| gone.contains(&block.span)));
    }

    fn leaves(&self, block: &Block) -> bool {
        match (&*block.kind, block.body.attribute("to")) {
            // Terraform refuses an `import` into a block that is gone.
            ("import", Some(to)) => self.is_leaving(&self.context.sources.text(to.value.span)),
            ("module", _) => block.labels.iter().any(|name| self.spent.contains(name)),
            _ => {
                resource_name(block).is_some_and(|it| self.context.moved(self.site, &it).is_some())
            }
        }
    }

    /// Whether the text of a reference names a block that moves, or an instance of one.
    pub fn is_leaving(&self, reference: &str) -> bool {
        let address = self.context.outline.site(self.site).prefix() + &without_keys(reference);
        self.context.leaving().any(|block| block.address.as_str() == address)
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
            match &*attribute.name {
                "depends_on" if &*block.kind != "locals" => self.depends_on(block, attribute),
                "replace_triggered_by" if &*block.kind == "lifecycle" => self.triggers(attribute),
                "value" if &*block.kind == "output" && self.site == SiteId::ROOT => {
                    self.root_output(&attribute.value)
                }
                _ => self.edits.extend(self.mender.staying(&attribute.value, self.diagnostics)),
            }
        }
        for inner in &block.body.blocks {
            self.block(inner);
        }
    }

    /// One that reads a live object is null while there is none, so that it breaks no plan.
    fn root_output(&mut self, value: &Expr) {
        let mut found = Vec::new();
        self.edits.extend(self.mender.staying(value, &mut found));
        let range = value.span.range();
        let text = &self.text[range.clone()];
        let reads_live = found.iter().any(|it| it.code == Code::ExternalDependency);
        if reads_live && !text.starts_with("try(") && !text.contains("<<") {
            self.edits
                .extend([Edit::insert(range.start, "try("), Edit::insert(range.end, ", null)")]);
        }
        self.diagnostics.extend(found);
    }

    fn triggers(&mut self, attribute: &Attribute) {
        attribute.value.references(&mut |root, steps, span| {
            if let Some((resource, _)) = self.mender.target(root, steps) {
                self.diagnostics.push(self.lost_trigger(&self.mender.address(resource), span));
            }
        });
    }

    pub fn lost_trigger(&self, address: &str, span: Span) -> Diagnostic {
        let error =
            refusal(format!("Terraform will no longer see changes to {address}, which moves"));
        error.at(span).hint(self.context.keep_hint(address))
    }

    /// The entries go. Pointed at the bootstrap they would still not wait for Argo CD, and would
    /// put off every data source behind them, which can replace live resources.
    fn depends_on(&mut self, block: &Block, attribute: &Attribute) {
        let ExprKind::Tuple(items) = &attribute.value.kind else { return };
        let mut gone = Vec::new();
        for item in items {
            let mut moves = item.as_text().is_some_and(|legacy| self.is_leaving(legacy));
            item.references(&mut |root, steps, _| {
                moves |= match Reference::parse(root, steps) {
                    Some((Reference::Module(name), _)) => self.spent.contains(&name),
                    _ => self.mender.target(root, steps).is_some(),
                };
            });
            gone.push(moves);
        }
        let Some(first) = gone.iter().position(|is_gone| *is_gone) else { return };
        if &*block.kind != "output" {
            self.diagnostics.push(lost_dependency(items[first].span));
        }
        self.edits.extend(if gone.contains(&false) {
            without_items(self.text, items, &gone)
        } else {
            without_arguments(self.text, &block.body, &|it| it.name == attribute.name)
        });
    }
}

pub fn lost_dependency(entry: Span) -> Diagnostic {
    let message =
        "this will no longer wait for what moves, since Argo CD makes that in its own time";
    let hint =
        "on a new cluster it may take a second apply; if that will not do, `--keep` what it needs";
    Diagnostic::warning(Code::ExternalDependency, message).at(entry).hint(hint)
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
