//! Writes what one instance gives, in place of a loop over all that is indexed by a constant.

use super::{Mender, Source, agree, steps_text};
use crate::base::diagnostic::Exposure;
use crate::commands::handover::rewrite::probe::Variables;
use crate::commands::handover::rewrite::text::{Edit, edited, literal};
use crate::terraform::config::{Repetition, Resource};
use crate::terraform::syntax::ast::ExprKind;
use crate::terraform::syntax::parse_expression;
use crate::terraform::value::PathStep;

impl Mender<'_, '_> {
    /// `all` is what the attribute at `path` gives for every instance.
    pub(super) fn of_instance(
        &self,
        resource: &Resource,
        key: &PathStep,
        path: &[PathStep],
        all: &Source,
    ) -> Option<Source> {
        let item = all.item.as_ref()?;
        let written = Source::term(match key {
            PathStep::Key(name) => literal(&name.clone().into()),
            PathStep::Index(index) => index.to_string(),
            PathStep::Every => return None,
        });
        let original = format!("{}[{}]{}", resource.name, written.text, steps_text(path));
        let expected = self.samples(&original, Variables::Given)?;
        // The item of a map is looked up, and that of a set is its key.
        let mut values = Vec::new();
        if let Repetition::ForEach(collection) = &resource.repetition {
            values.push(self.expression(collection).ok()?.followed_by(std::slice::from_ref(key)));
        }
        values.push(written.clone());
        let mut candidates = values.iter().filter_map(|value| self.bound(item, &written, value));
        candidates.find(|source| {
            self.samples(&source.text, Variables::Given).is_some_and(|it| agree(&expected, &it))
        })
    }

    /// A loop's body with this key and value. If it then refers to nothing, it is its result.
    fn bound(&self, item: &str, key: &Source, value: &Source) -> Option<Source> {
        let parsed = |text: &str| {
            let id = self.context.sources.add("", text.into(), Exposure::Confidential);
            parse_expression(id, text).ok()
        };
        let mut edits = Vec::new();
        parsed(item)?.references(&mut |root, _, span| {
            let source = match root {
                "each_key" | "count_index" => key,
                "each_value" => value,
                _ => return,
            };
            let name = span.range().start..span.range().start + root.len();
            edits.push(
                source
                    .spliced(item, name.clone())
                    .unwrap_or_else(|| Edit::new(name, source.operand())),
            );
        });
        let text = edited(item, 0..item.len(), edits);
        let expression = parsed(&text)?;
        let mut is_constant = !text.contains("file");
        expression.references(&mut |_, _, _| is_constant = false);
        if is_constant
            && let Some(sample) = self.samples(&text, Variables::Open)?.first()
            && sample.value.as_str().is_some()
        {
            return Some(Source::term(literal(&sample.value)));
        }
        let is_operation = matches!(
            expression.kind,
            ExprKind::Unary(..) | ExprKind::Binary(..) | ExprKind::Conditional(_)
        );
        Some(Source { is_term: !is_operation && !text.contains('*'), ..Source::term(text) })
    }
}
