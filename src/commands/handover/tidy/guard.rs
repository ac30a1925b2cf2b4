//! Takes dead variables out of the bootstrap's conditions, which must still tell environments apart.

use crate::base::sorted::SortedSet;
use crate::commands::handover::rewrite::CONDITIONS;
use crate::commands::handover::rewrite::code::CodeFile;
use crate::commands::handover::rewrite::table::Table;
use crate::commands::handover::rewrite::text::{Edit, literal};
use crate::terraform::eval::Reference;
use crate::terraform::syntax::ast::{Expr, Name};

/// It stands in for the variables that told the environments apart.
pub const NAME_VARIABLE: &str = "tf2argo_environment";
const WORKSPACE: &str = "\"terraform.workspace\"";

pub struct Guard<'a> {
    pub file: &'a CodeFile,
    pub value: &'a Expr,
    table: Table,
}

impl<'a> Guard<'a> {
    pub fn find(root: &'a [CodeFile]) -> Option<Self> {
        root.iter().find_map(|file| {
            let mut blocks = file.body.blocks_of("locals");
            let value = &blocks.find_map(|block| block.body.attribute(CONDITIONS))?.value;
            Some(Self { file, value, table: Table::read(&file.text, value)? })
        })
    }

    /// The variables that it reads in a condition of another name, which the user has written.
    pub fn foreign_reads(&self) -> SortedSet<Name> {
        let mut read = SortedSet::new();
        self.value.references(&mut |root, steps, _| {
            if let Some((Reference::Variable(name), _)) = Reference::parse(root, steps) {
                read.insert(name);
            }
        });
        read.retain(|name| self.table.tables().all(|(_, own)| own.get(name).is_none()));
        read
    }

    /// Those of `dead` without which one environment could pass for another.
    pub fn telling(&self, dead: &SortedSet<Name>) -> SortedSet<Name> {
        let mut telling = SortedSet::new();
        for (left_name, left) in self.table.tables() {
            for (right_name, right) in self.table.tables().filter(|(name, _)| *name < left_name) {
                let differing = left.entries().filter(|(key, text)| right.get(key) != Some(*text));
                let (gone, staying): (Vec<_>, Vec<_>) =
                    differing.partition(|(key, _)| dead.contains(*key));
                let names_one = |(key, text): &(&str, &str)| {
                    *key == WORKSPACE
                        || text.contains(left_name)
                        || right.get(key).is_some_and(|it| it.contains(right_name))
                };
                if !staying.iter().any(names_one) {
                    telling.extend(gone.into_iter().map(|(key, _)| Name::from(key)));
                }
            }
        }
        telling
    }

    /// With [`NAME_VARIABLE`] among the conditions of each of `named`.
    pub fn edits(&self, dead: &SortedSet<Name>, named: &[&str]) -> Vec<Edit> {
        let mut table = self.table.clone();
        table.remove(&|key| dead.contains(key));
        for name in named {
            let condition = format!("var.{NAME_VARIABLE} == {}", literal(&(*name).into()));
            table.inner(name).set(NAME_VARIABLE, condition);
        }
        let mut edits = Vec::new();
        if table != self.table {
            edits.push(Edit::new(self.value.span.range(), table.text(1)));
        }
        if !named.is_empty() {
            let declaration = format!(
                "\nvariable \"{NAME_VARIABLE}\" {{\n  description = \"The environment whose root \
                 Application is installed.\"\n  type        = string\n}}\n"
            );
            edits.push(Edit::insert(self.file.text.len(), declaration));
        }
        edits
    }
}
