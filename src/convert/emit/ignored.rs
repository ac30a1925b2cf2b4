//! The `ignore_differences` of the settings.

use super::Renderer;
use super::application::{Spec, fields, listed};
use crate::base::diagnostic::{Code, Diagnostic, did_you_mean};
use crate::base::sorted::SortedSet;
use crate::convert::plan::IgnoreDifferences;
use crate::terraform::syntax::ast::BinaryOperator;
use crate::terraform::value::{Formula, Operation, Type, Value};

impl Renderer<'_> {
    /// An Application's own `ignoreDifferences`, and then those that the settings give it.
    pub(super) fn with_ignored_by_settings(&self, spec: &Spec<'_>) -> Value {
        let rules: &[_] =
            if spec.child.is_some() { &self.settings.ignore_differences } else { &[] };
        let entries = rules.iter().filter_map(|rule| match spec.name.as_str() {
            Some(name) => (name == rule.application).then(|| entry(rule)),
            None => {
                let asked = rule.application.as_str().into();
                let test = Formula::Binary(BinaryOperator::Equal, spec.name.clone(), asked);
                let then = Value::tuple([entry(rule)]);
                let otherwise = Value::tuple([]);
                Some(Value::conditional(Value::unknown(Type::Bool, test), then, otherwise))
            }
        });
        let (own, entries): (_, Vec<_>) = (spec.ignore_differences.clone(), entries.collect());
        if entries.is_empty() {
            return own;
        }
        let all = listed([own].into_iter().chain(entries));
        Value::call(Operation::Flatten, Type::list(Type::Dynamic), vec![all])
    }

    pub(super) fn warn_of_idle_rules(&mut self) {
        let rules = &self.settings.ignore_differences;
        let schedule = self.schedule;
        let names = self
            .plan
            .instances()
            .map(|(_, it)| schedule.application_name(it).as_str().map(str::to_owned));
        if rules.is_empty() {
            return;
        }
        // A name that is not known could be any.
        let Some(names) = names.collect::<Option<SortedSet<_>>>() else { return };
        let is_new =
            |rule: &&IgnoreDifferences| !self.history.carried.ignored.contains(&rule.summary());
        for IgnoreDifferences { application, .. } in rules.iter().filter(is_new) {
            if !names.contains(application) {
                let suggestion = did_you_mean(application, names.iter().map(String::as_str));
                let message = format!(
                    "`ignore_differences` names `{application}`, which is no Application that is \
                     generated{suggestion}"
                );
                let hint = "if it was handed over, set `ignoreDifferences` and the sync option \
                            `RespectIgnoreDifferences=true` in its file in apps/templates/";
                self.diagnostics.push(Diagnostic::warning(Code::Settings, message).hint(hint));
            }
        }
    }
}

fn entry(rule: &IgnoreDifferences) -> Value {
    fields([
        ("group", rule.group.as_str().into()),
        ("kind", rule.kind.as_str().into()),
        ("name", rule.name.as_deref().map_or(Value::NULL, Value::from)),
        ("jsonPointers", listed(rule.json_pointers.iter().map(|it| it.as_str().into()))),
    ])
}
