//! Names and types the columns of a table of module calls.

use std::rc::Rc;

use indexmap::IndexMap;

use super::identifier;
use super::pattern::Column;
use crate::base::sorted::SortedMap;
use crate::terraform::eval::Authored;
use crate::terraform::value::{Formula, Type, Value};

/// By call.
pub type Rows = SortedMap<String, IndexMap<Rc<str>, Value>>;

/// The columns that one template adds to a table.
pub struct Draft<'d> {
    pub rows: &'d Rows,
    pub row_names: &'d [&'d String],
    /// What starts the addresses of each row.
    pub prefixes: &'d [String],
    /// The loop's current row.
    pub row: Value,
    pub label: &'d str,
    pub authored: &'d Authored,
    pub columns: Vec<Column>,
}

impl Draft<'_> {
    /// The module's arguments that differ between the calls.
    pub fn arguments(&self) -> Vec<Column> {
        let given = |prefix: &String| self.authored.arguments.get(prefix.as_str());
        let mut columns = Vec::new();
        for name in given(&self.prefixes[0]).into_iter().flat_map(SortedMap::keys) {
            let cells: Option<Vec<Value>> =
                self.prefixes.iter().map(|it| given(it)?.get(name).cloned()).collect();
            let Some(cells) = cells.filter(|cells| cells.iter().any(|cell| *cell != cells[0]))
            else {
                continue;
            };
            if self.can_hold(name, &cells) {
                columns.extend(self.read(name, &cells));
            }
        }
        columns
    }

    pub fn column(&mut self, keys: &[Rc<str>], cells: &[Value]) -> Option<Value> {
        let is_text = cells.iter().all(|cell| cell.as_str().is_some());
        if let Some(same) = self.columns.iter().find(|it| is_text && it.cells == cells) {
            return Some(same.read.clone());
        }
        let word = |key: &Rc<str>| identifier(key.rsplit('/').next().unwrap_or(key));
        let mut words: Vec<String> =
            keys.iter().map(word).filter(|it| !matches!(&**it, "" | "value" | "spec")).collect();
        words.insert(0, identifier(self.label));
        // Only the same text is surely the same thing.
        let is_free = |name: &str| (is_text && self.can_hold(name, cells)) || self.is_unused(name);
        let ends = (0..words.len()).rev().map(|start| words[start..].join("_"));
        let name = self.first_free(ends, &words.join("_"), &is_free)?;
        self.add(&name, cells)
    }

    /// A column that says which calls have this resource.
    pub fn switch(&mut self, kind: &str) -> Option<Value> {
        let kind = kind.to_lowercase();
        let whole = format!("has_{kind}_{}", identifier(self.label));
        let names = [format!("has_{kind}"), whole.clone()];
        let name = self.first_free(names.into_iter(), &whole, &|name| self.is_unused(name))?;
        self.add(&name, &vec![true.into(); self.row_names.len()])
    }

    fn first_free(
        &self,
        names: impl Iterator<Item = String>,
        stem: &str,
        is_free: &dyn Fn(&str) -> bool,
    ) -> Option<String> {
        let is_argument = |name: &str| {
            let mut given =
                self.prefixes.iter().filter_map(|it| self.authored.arguments.get(it.as_str()));
            given.any(|arguments| arguments.contains_key(name))
        };
        let numbered = (2..100).map(|number| format!("{stem}_{number}"));
        names.chain(numbered).find(|name| {
            !is_argument(name) && self.columns.iter().all(|it| it.name != *name) && is_free(name)
        })
    }

    fn add(&mut self, name: &str, cells: &[Value]) -> Option<Value> {
        let column = self.read(name, cells)?;
        let read = column.read.clone();
        self.columns.push(column);
        Some(read)
    }

    fn is_unused(&self, name: &str) -> bool {
        self.rows.values().all(|row| !row.contains_key(name))
    }

    /// Whether no row has something else under this name.
    fn can_hold(&self, name: &str, cells: &[Value]) -> bool {
        let mut pairs = self.row_names.iter().zip(cells);
        pairs.all(|(row, cell)| self.rows[*row].get(name).is_none_or(|held| held == cell))
    }

    /// `None` for cells that a values file cannot hold as they are.
    fn read(&self, name: &str, cells: &[Value]) -> Option<Column> {
        let present: Vec<&Value> = cells.iter().filter(|cell| !cell.is_null()).collect();
        if present.iter().any(|cell| is_altered(cell)) {
            return None;
        }
        let ty_of = |cell: &&Value| match cell.ty() {
            ty if ty.is_primitive() => ty,
            // A typed resource's template leaves out a collection that turns out empty.
            _ if cell.parts().is_empty() => Type::Dynamic,
            ty if ty.is_mapping() => Type::map(Type::Dynamic),
            _ => Type::list(Type::Dynamic),
        };
        let first = ty_of(present.first()?);
        let ty =
            if present.iter().all(|cell| ty_of(cell) == first) { first } else { Type::Dynamic };
        let read = Value::unknown(ty, Formula::Index(self.row.clone(), name.into()));
        Some(Column { name: name.to_owned(), cells: cells.to_vec(), read })
    }
}

/// Helm drops a null, and `toYaml` writes the key `<<` as YAML's merge.
fn is_altered(value: &Value) -> bool {
    value.is_null() || value.get("<<").is_some() || value.parts().into_iter().any(is_altered)
}
