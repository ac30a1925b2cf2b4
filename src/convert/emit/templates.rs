//! Puts the documents of one block, in every environment, together in a template file.

use std::collections::BTreeSet;
use std::fmt::Write as _;

use super::{Renderer, environments};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::convert::layout::OWN_KEY;
use crate::convert::plan::{Block, EnvironmentId};
use crate::convert::providers::Family;
use crate::convert::template::{self, PROVIDED, Pipeline, Shared, Supply, Usage, Writer, scalar};
use crate::terraform::address::Address;
use crate::terraform::eval::Guard;
use crate::terraform::syntax::ast::Name;
use crate::terraform::value::Value;

pub const REPLACING: &str = "tf2argo.replacing";

const HELPERS: [(&str, &str); 2] = [
    (PROVIDED, include_str!("../../../templates/helpers/provided.tpl")),
    (REPLACING, include_str!("../../../templates/helpers/replacing.tpl")),
];

pub struct Document<'d> {
    pub environment: EnvironmentId,
    pub guards: &'d [Guard],
    pub body: Value,
    /// Words for the names of its inputs and named templates.
    pub site: Vec<String>,
}

#[derive(Default)]
pub struct Template {
    pub text: String,
    pub usage: Usage,
}

/// The words of an address, without those that every address has.
pub fn site_of(address: &Address) -> Vec<String> {
    words_of(&address.distinguishing_text())
}

pub fn words_of(text: &str) -> Vec<String> {
    /// A `for_each` key can be a whole document.
    const MOST: usize = 8;
    let words = text.split(|c: char| !c.is_alphanumeric() && !matches!(c, '_' | '-'));
    words.filter(|word| !word.is_empty()).take(MOST).map(str::to_owned).collect()
}

impl Renderer<'_> {
    /// `defined` holds the names of the chart's named templates, which all its files share.
    pub(super) fn template(
        &mut self,
        block: Option<&Block>,
        documents: &[Document<'_>],
        shared: &Shared,
        defined: &mut template::Definitions,
    ) -> Template {
        let mut usage = Usage::default();
        let mut texts = Vec::new();
        for (at, environment) in self.plan.environments.iter_enumerated() {
            let mut text = String::new();
            for document in documents.iter().filter(|document| document.environment == at) {
                let mut writer = Writer::new(
                    &self.live_variables,
                    &mut self.inputs[at],
                    shared,
                    defined,
                    document.site.clone(),
                );
                writer.omits_empty =
                    block.is_some_and(|block| Family::of(block.name()) == Some(Family::Typed));
                let written = writer.document(document.guards, &document.body);
                let obstacle = writer.usage.obstacles.first().map(|obstacle| obstacle.what.clone());
                match (written, obstacle) {
                    (Ok(written), None) => text.push_str(&written),
                    (Err(template::Blocked(what)), _) | (_, Some(what)) => {
                        self.diagnostics.push(unwritable(block, &what))
                    }
                }
                usage.absorb(writer.usage);
            }
            texts.push((environment.name.as_deref().unwrap_or_default(), text));
        }
        let (mut text, differs) = environments::joined(&texts);
        usage.variables.extend(differs.then(|| OWN_KEY.into()));
        let required = self.required_among(&usage);
        if !required.is_empty() {
            usage.helpers.push(PROVIDED);
            let test =
                template::provided(Pipeline::atom(".Values"), required.iter().map(|it| &**it));
            text = format!("{{{{- if {test} }}}}\n{text}{{{{- end }}}}\n");
        }
        Template { text: defined.take_new() + &text, usage }
    }

    fn required_among(&self, usage: &Usage) -> BTreeSet<Name> {
        let open: BTreeSet<&Name> = usage.in_the_open.iter().collect();
        let is_required = |name: &&Name| {
            self.live_variables
                .by_name
                .get(*name)
                .is_some_and(|live| live.supply == Supply::Required)
                || !open.contains(name)
        };
        usage
            .variables
            .iter()
            .filter(|name| &***name != OWN_KEY)
            .filter(is_required)
            .cloned()
            .collect()
    }
}

fn unwritable(block: Option<&Block>, what: &str) -> Diagnostic {
    let error = Diagnostic::error(
        Code::NoCounterpart,
        format!("this cannot be written as a template: Helm has no exact form of {what}"),
    );
    match block {
        Some(block) => error
            .at(block.header)
            .within(&block.address)
            .hint(format!("leave it in Terraform with --keep {}", block.address)),
        None => error,
    }
}

/// The comment that starts a block's template.
pub fn heading(block: &Block) -> String {
    scalar::escape_actions(&scalar::comment(&format!("{} in {}", block.address, block.file)))
        .into_owned()
}

/// `_helpers.tpl`, or nothing if no template calls anything.
pub fn helpers(usage: &Usage, locals: &[String]) -> Option<String> {
    let fixed =
        HELPERS.iter().filter(|(name, _)| usage.helpers.contains(name)).map(|(_, text)| *text);
    let mut text = String::new();
    for definition in locals.iter().map(String::as_str).chain(fixed) {
        let _ = write!(text, "{}{definition}", if text.is_empty() { "" } else { "\n" });
    }
    Some(text).filter(|text| !text.is_empty())
}
