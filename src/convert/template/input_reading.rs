//! Reading an input, and where a chart makes sure that it is set.
//!
//! An input is required only where it is used, since Terraform has none for a resource that is
//! off. One that is always used is in the chart's check, one that a whole document uses is in a
//! check around that document, and any other is checked in its expression.

use super::arithmetic::is_count;
use super::input::{REQUIRE, may_be_empty, require};
use super::node::Piece;
use super::pipeline::Pipeline;
use super::schema_rule::SchemaRule;
use super::writer::{Translated, Writer};
use crate::convert::layout::{INPUTS_KEY, ValueKey};
use crate::terraform::value::Value;

impl Writer<'_> {
    pub(super) fn checked_document(&mut self, body: &Value) -> Translated<Piece> {
        self.document_depth = Some(self.depth());
        let document = Piece::Document(self.node(body)?);
        if self.usage.document_checks.is_empty() {
            return Ok(document);
        }
        self.usage.helpers.push(REQUIRE);
        let check = require(self.values(), self.usage.document_checks.iter().map(String::as_str));
        Ok(Piece::If(check, vec![document], Vec::new()))
    }

    pub(super) fn read_input(&mut self, value: &Value, rule: Option<SchemaRule>) -> Pipeline {
        let value = value.clone().sensitive_if(self.in_secret);
        let input = self.inputs.register(&value, || {
            self.site.iter().cloned().chain(self.field.as_deref().map(str::to_owned)).collect()
        });
        input.demands.extend(rule);
        let key = input.key.clone();
        let requirement = input.requirement();
        self.usage.inputs.push(key.clone());
        let is_sure = self.document_depth == Some(self.depth());
        if is_sure && self.depth() == 0 {
            self.usage.sure_inputs.push(key.clone());
        }
        let place = self.values().field(INPUTS_KEY).field(&key);
        let input = if self.shared.checked_inputs.contains(&key) {
            self.usage.chart_checks.push(requirement);
            place
        } else if self.usage.document_checks.contains(&requirement) {
            place
        } else if is_sure {
            self.usage.document_checks.push(requirement);
            place
        } else {
            self.fallible_count += 1;
            self.checked_in_place(&value, &ValueKey::Input(key), place)
        };
        // Helm reads every number as a float.
        if is_count(&value) { input.pipe("int64") } else { input }
    }

    fn checked_in_place(&mut self, value: &Value, key: &ValueKey, place: Pipeline) -> Pipeline {
        let name = key.to_string();
        if may_be_empty(value) {
            self.usage.helpers.push(REQUIRE);
            return Pipeline::call("and", [require(self.values(), [name.as_str()]), place]);
        }
        let message = Pipeline::string(&format!("{name} is required"));
        let input = Pipeline::call("required", [message, place]);
        // Under `helm lint`, `required` gives "" for what is missing.
        match value.ty() {
            ty if ty.is_mapping() => input.pipe("default dict"),
            ty if ty.is_sequence() => input.pipe("default list"),
            _ => input,
        }
    }
}
