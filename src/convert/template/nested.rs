//! A `for`, a deep `merge` or a `flatten` inside another expression. Helm has no such expressions, so
//! a named template writes the collection as YAML, which is read back.

use super::node::{Layout, Node, Piece};
use super::print::Printer;
use super::tidy::Facts;
use super::writer::{Nulls, Translated, Writer};
use crate::terraform::value::Value;

/// `fromYaml` reads only a map, so the collection stands under this key.
const KEY: &str = "result";

impl Writer<'_> {
    pub(super) fn suits_named_collection(&self, value: &Value) -> bool {
        self.may_stay_live(value) && (value.ty().is_mapping() || value.ty().is_sequence())
    }

    pub(super) fn named_collection(&mut self, collection: &Value) -> Translated {
        let nulls = std::mem::replace(&mut self.nulls, Nulls::Written);
        let omits_empty = std::mem::take(&mut self.omits_empty);
        let node = if collection.ty().is_mapping() {
            self.entries(collection, &[]).map(|pieces| Node::Collection(Layout::Map, pieces))
        } else {
            self.items(collection, false).map(|pieces| Node::Collection(Layout::List, pieces))
        };
        self.nulls = nulls;
        self.omits_empty = omits_empty;
        let pieces = Facts::default().tidied(vec![Piece::Entry(Some(KEY.to_owned()), node?)]);
        let mut printer = Printer::for_template();
        printer.document(&Node::Filled(pieces), 0);
        // The line break may end a text of several lines.
        let body = printer.finish();
        let name = self.authored.and_then(|authored| authored.name_of(collection));
        let stem = name.map_or_else(|| self.stem(), ToString::to_string);
        Ok(self.included(&format!("collection.{stem}"), &body).pipe("fromYaml").field(KEY))
    }
}
