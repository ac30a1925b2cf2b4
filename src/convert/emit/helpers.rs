//! A chart's `_helpers.tpl`.

use super::Renderer;
use crate::base::sorted::SortedSet;
use crate::convert::layout::{self, APPS, HELPERS_FILE};
use crate::convert::template::{self, AS_SCALAR, AS_TEXT, Pipeline, REQUIRE, Usage};

pub const REPLACING: &str = "tf2argo.replacing";
/// The chart's one check of its required values.
pub const HAS_VALUES: &str = "tf2argo.hasValues";

const FIXED: [(&str, &str); 4] = [
    (REQUIRE, include_str!("../../../templates/helpers/require.tpl")),
    (REPLACING, include_str!("../../../templates/helpers/replacing.tpl")),
    (AS_TEXT, include_str!("../../../templates/helpers/text.tpl")),
    (AS_SCALAR, include_str!("../../../templates/helpers/scalar.tpl")),
];

impl Renderer<'_> {
    /// Writes nothing if no template calls anything. `own` are definitions of this chart alone.
    pub(super) fn write_helpers(&mut self, chart: &str, usage: &Usage, mut own: Vec<String>) {
        if !usage.chart_checks.is_empty() {
            own.insert(0, self.check_definition(chart, usage));
        }
        for (name, text) in FIXED {
            if usage.helpers.contains(&name) {
                own.push(text.to_owned());
            }
        }
        if !own.is_empty() {
            self.write(layout::within(chart, HELPERS_FILE), own.join("\n"));
        }
    }

    /// The App-of-Apps keeps the helpers of each round of handover, which must not replace each other.
    pub(super) fn helper_name(&self, chart: &str, name: &str) -> String {
        match self.history.carried.rounds {
            rounds if rounds > 0 && chart == APPS => format!("{name}.{}", rounds + 1),
            _ => name.to_owned(),
        }
    }

    fn check_definition(&self, chart: &str, usage: &Usage) -> String {
        let names: SortedSet<&str> = usage.chart_checks.iter().map(String::as_str).collect();
        let mut body = format!("{{{{- include {} (list .Values", Pipeline::string(REQUIRE));
        for name in names {
            body.extend(["\n  ", &Pipeline::string(name).argument()]);
        }
        body.push_str("\n) }}");
        let definition = template::definition(&self.helper_name(chart, HAS_VALUES), &body);
        format!("{{{{/* The values that this chart always needs. */}}}}\n{definition}")
    }
}
