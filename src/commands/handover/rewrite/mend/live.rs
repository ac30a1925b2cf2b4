//! Turns a read of a moved Service's or Ingress's address into one of a data source.

use std::fmt::Write as _;

use super::{Iterators, Mender};
use crate::base::diagnostic::{Code, Diagnostic, Span};
use crate::commands::handover::rewrite::projection::constant_step;
use crate::commands::handover::rewrite::table::arguments;
use crate::commands::handover::rewrite::text::{Edit, reindented};
use crate::terraform::config::{Mode, Repetition, Resource, ResourceName};
use crate::terraform::syntax::ast::{Expr, Step, StepKind};
use crate::terraform::value::PathStep;

/// The comment in each such data source.
pub const LIVE_READ: &str =
    "# Argo CD runs this now. On a new cluster it exists only after its first sync.";

/// Their data sources have the attributes of the resources.
const KINDS: [&str; 4] =
    ["kubernetes_service", "kubernetes_service_v1", "kubernetes_ingress", "kubernetes_ingress_v1"];
const ASSIGNED: [&str; 4] = ["status", "load_balancer_ingress", "spec", "metadata"];

impl Mender<'_, '_> {
    /// The edit for a traversal, and the warning that goes with it.
    pub(super) fn read_live(
        &self,
        root: &str,
        steps: &[Step],
        span: Span,
    ) -> Option<(Edit, Diagnostic)> {
        let (resource, after) = self.target(root, steps)?;
        let attribute = match (&after.first()?.kind, &resource.repetition) {
            (StepKind::Splat(each), _) => each.first()?,
            (_, Repetition::Single) => after.first()?,
            _ => after.get(1)?,
        };
        let PathStep::Key(attribute) = constant_step(attribute)? else { return None };
        let is_json =
            self.context.sources.file(resource.span.file).path.strip_suffix(".json").is_some();
        if is_json || !KINDS.contains(&&*resource.name.kind) || !ASSIGNED.contains(&&*attribute) {
            return None;
        }
        let mut name = ResourceName { mode: Mode::Data, ..resource.name.clone() };
        while self.context.outline.site(self.site).module.resources.contains_key(&name) {
            name.label = format!("{}_live", name.label).into();
        }
        let block = self.data_block(resource, &name)?;
        self.data_sources.borrow_mut().insert(resource.name.clone(), block);

        let label = &steps[steps.len() - after.len() - 1];
        let message = format!(
            "this will read the live object of {}, which on a new cluster exists only after its first sync",
            self.address(resource)
        );
        let hint = "there, apply with `-target=helm_release.tf2argo` first, and again without it once Argo CD has synced";
        let warning = Diagnostic::warning(Code::ExternalDependency, message).at(span).hint(hint);
        Some((Edit::new(span.range().start..label.span.range().end, name.to_string()), warning))
    }

    fn data_block(&self, resource: &Resource, name: &ResourceName) -> Option<String> {
        let argument = |name: &str, value: &Expr, depth: usize| {
            let text = self.rewritten(value, Iterators::Kept).ok()?.text;
            Some((name.to_owned(), reindented(&text, 2, 2 * depth)))
        };
        let mut outer = Vec::new();
        match &resource.repetition {
            Repetition::Single => {}
            Repetition::Count(count) => outer.push(argument("count", count, 1)?),
            Repetition::ForEach(collection) => {
                self.reads.borrow_mut().add_for_each(collection, "each", &resource.body);
                outer.push(argument("for_each", collection, 1)?);
            }
        }
        if resource.provider.to_string() != "kubernetes" {
            outer.push(("provider".to_owned(), resource.provider.to_string()));
        }
        let metadata = &resource.body.blocks_of("metadata").next()?.body;
        let mut inner = vec![argument("name", &metadata.attribute("name")?.value, 2)?];
        if let Some(namespace) = metadata.attribute("namespace") {
            inner.push(argument("namespace", &namespace.value, 2)?);
        }
        let mut text = format!("data \"{}\" \"{}\" {{\n", name.kind, name.label);
        if !outer.is_empty() {
            let _ = writeln!(text, "{}", arguments(&outer, 1));
        }
        let _ = writeln!(text, "  {LIVE_READ}\n  metadata {{\n{}  }}\n}}", arguments(&inner, 2));
        Some(text)
    }
}
