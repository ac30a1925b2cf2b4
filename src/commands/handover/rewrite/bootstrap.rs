//! `helm_release.tf2argo`, which installs the root Application and passes it Terraform's values.
//!
//! Its file is the user's once written. A later run only adds to the tables in it.

use super::table::{Table, arguments};
use super::text::{Edit, edited, literal};
use super::unit::UNIT_FOLDER;
use super::{Context, Rewrite, environments, refusal};
use crate::base::diagnostic::{Diagnostic, Exposure};
use crate::base::files::path::file_name;
use crate::base::sorted::{SortedMap, SortedSet};
use crate::convert::emit::{Rendered, ValueSource};
use crate::terraform::syntax::parse_body;

pub const FILE: &str = "tf2argo.tf";
/// The variable that lets Argo CD sync by itself.
pub const AUTOMATED: &str = "tf2argo_automated";
/// The local by which the bootstrap knows its environment.
pub const CONDITIONS: &str = "tf2argo_environments";
const TEMPLATE: &str = include_str!("../../../../templates/bootstrap.tf");

pub struct Release<'r> {
    pub rendered: &'r Rendered,
    pub inputs: SortedMap<String, String>,
    /// The helm provider's alias, if it has one.
    pub provider: Option<String>,
    pub name: &'r str,
    pub namespace: &'r str,
}

impl Release<'_> {
    pub fn write(&self, context: &Context<'_>, rewrite: &mut Rewrite) -> Result<(), Diagnostic> {
        let existing = context.root.module.resources.values().find(|it| it.name.is_bootstrap());
        let stored = existing.map(|it| context.sources.place(it.header).0);
        let path = stored.as_deref().map_or(FILE, file_name).to_owned();
        let mut text = rewrite.text(context.files, &path)?.unwrap_or_default();
        if existing.is_none() {
            text = if text.is_empty() { text } else { text + "\n" } + &self.first_text(context);
        }
        let mut variables = Table::default();
        let mut inputs = Table::default();
        for value in self.rendered.values.iter().filter(|value| value.enters_at_root) {
            match &value.source {
                ValueSource::Variable(name) if value.secret => {
                    variables.set(name, format!("sensitive(var.{name})"))
                }
                ValueSource::Variable(name) => variables.set(name, format!("var.{name}")),
                ValueSource::Input(_) => {}
            }
        }
        for (key, expression) in &self.inputs {
            inputs.set(key, expression.clone());
        }
        // With nothing new to hand over, the conditions are the user's to keep as they are.
        let conditions = if existing.is_some() && context.plan.templates().next().is_none() {
            Table::default()
        } else {
            environments::conditions(context, self.rendered)?
        };

        let file = context.sources.add(&path, text.as_str().into(), Exposure::Quotable);
        let body = parse_body(file, &text).0;
        let mut edits = Vec::new();
        let tables = [
            (CONDITIONS, conditions),
            ("tf2argo_variables", variables),
            ("tf2argo_inputs", inputs),
        ];
        for (name, newer) in tables.into_iter().filter(|(_, table)| *table != Table::default()) {
            let local = body.blocks_of("locals").find_map(|block| block.body.attribute(name));
            let found = local.and_then(|it| Some((it.value.span, Table::read(&text, &it.value)?)));
            let (span, old) = found.ok_or_else(|| {
                refusal(format!("`{path}` has no local `{name}` that is written as an object"))
                    .hint("restore it from git, beside helm_release.tf2argo")
            })?;
            let mut new = old.clone();
            new.update(newer);
            edits.extend((new != old).then(|| Edit::new(span.range(), new.text(1))));
        }
        rewrite.set(context.files, &path, edited(&text, 0..text.len(), edits))
    }

    fn first_text(&self, context: &Context<'_>) -> String {
        let provider =
            self.provider.iter().map(|alias| ("provider".to_owned(), format!("helm.{alias}")));
        let own = [
            ("name", literal(&self.name.into())),
            ("namespace", literal(&self.namespace.into())),
            ("chart", "local.tf2argo_chart".to_owned()),
        ];
        let own: Vec<_> =
            provider.chain(own.map(|(name, value)| (name.to_owned(), value))).collect();
        let installers =
            context.plan.blocks.iter().filter(|block| block.installs_argocd).map(|block| {
                block
                    .top_call()
                    .map_or_else(|| block.address.to_string(), |call| format!("module.{call}"))
            });
        let installers = Vec::from_iter(installers.collect::<SortedSet<_>>());
        let depends_on = match installers.join(", ") {
            list if list.is_empty() => list,
            list => format!("  depends_on = [{list}]\n\n"),
        };
        let chart = literal(&format!("/{}/bootstrap", context.out).into());
        let start = if context.root.unit.is_some() { UNIT_FOLDER } else { "path.root" };
        let chart = chart.replacen('"', &format!("\"${{{start}}}"), 1);
        TEMPLATE
            .replace("@ARGUMENTS@\n", &arguments(&own, 1))
            .replace("@DEPENDS_ON@\n", &depends_on)
            .replace("@CHART@", &chart)
    }
}
