//! Puts the documents of one block, in every environment, together in a template file.

use std::rc::Rc;

use super::helpers::HAS_VALUES;
use super::{Renderer, environments};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::sorted::SortedSet;
use crate::convert::layout::OWN_KEY;
use crate::convert::plan::{Block, EnvironmentId, Member};
use crate::convert::providers::Family;
use crate::convert::template::{
    self, Comments, Pipeline, REQUIRE, Shared, Supply, Usage, Writer, readable, scalar,
};
use crate::terraform::address::Address;
use crate::terraform::eval::Guard;
use crate::terraform::syntax::ast::Name;
use crate::terraform::value::Value;

#[derive(Clone)]
pub struct Document {
    pub environment: EnvironmentId,
    pub guards: Vec<Guard>,
    pub body: Value,
    /// Words for the names of its inputs and named templates.
    pub site: Vec<String>,
    pub comments: Option<Rc<Comments>>,
}

impl Document {
    /// One that always exists.
    pub fn new(environment: EnvironmentId, body: Value) -> Self {
        Self { environment, guards: Vec::new(), body, site: Vec::new(), comments: None }
    }

    pub fn of_member(member: &Member, body: Value, comments: Option<Rc<Comments>>) -> Self {
        let is_constant = body.is_wholly_known() && member.guards.is_empty();
        let site = if is_constant { Vec::new() } else { site_of(&member.address) };
        Self {
            environment: member.environment,
            guards: member.guards.clone(),
            body,
            site,
            comments,
        }
    }
}

#[derive(Default)]
pub struct Template {
    pub text: String,
    /// Its named templates end here.
    pub body_start: usize,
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
    /// For the chart in this folder, with no locals yet.
    pub(super) fn shared_in(&self, chart: &str) -> Shared {
        let checked_inputs = self.checked_inputs.get(chart).cloned().unwrap_or_default();
        Shared { chart: chart.to_owned(), checked_inputs, ..Shared::default() }
    }

    /// `defined` holds the names of the chart's named templates, which all its files share.
    pub(super) fn template(
        &mut self,
        block: Option<&Block>,
        documents: &[Document],
        shared: &Shared,
        defined: &mut template::Definitions,
    ) -> Template {
        let mut usage = Usage::default();
        let mut texts = Vec::new();
        let mut hints = readable::Hints::new();
        for (at, environment) in self.plan.environments.iter_enumerated() {
            let mut text = String::new();
            let mut last_comments = None;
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
                writer.authored = Some(&self.plan.authored);
                // The instances of a block have the same comments, and once is enough.
                let is_said = last_comments.replace(&document.comments) == Some(&document.comments);
                let comments = match &document.comments {
                    Some(comments) if !is_said => Comments::clone(comments),
                    _ => Comments::default(),
                };
                let written = writer.document(&document.guards, &document.body, comments);
                let obstacle = writer.usage.obstacles.first().map(|obstacle| obstacle.what.clone());
                match (written, obstacle) {
                    (Ok(written), None) => text.push_str(&written),
                    (Err(template::Blocked(what)), _) | (_, Some(what)) => {
                        self.diagnostics.push(unwritable(block, &what))
                    }
                }
                let mut own = writer.usage;
                hints.extend(own.expression_names.drain(..));
                if !own.sure_inputs.is_empty() {
                    let sure = self.sure_inputs.entry((shared.chart.clone(), at)).or_default();
                    sure.extend(own.sure_inputs.drain(..));
                }
                usage.absorb(own);
            }
            texts.push((environment.name.as_deref().unwrap_or_default(), text));
        }
        let (mut text, differs) = environments::joined(&texts);
        usage.variables.extend(differs.then(|| OWN_KEY.into()));
        let required = self.required_among(&usage);
        usage.chart_checks.extend(required.iter().map(ToString::to_string));
        text = readable::wrapped(&readable::with_variables(&text, &hints));
        if !usage.chart_checks.is_empty() {
            usage.helpers.push(REQUIRE);
            let check = Pipeline::string(&self.helper_name(&shared.chart, HAS_VALUES));
            text = format!("{{{{- if include {check} . }}}}\n{text}{{{{- end }}}}\n");
        }
        let definitions = defined.take_new();
        Template { body_start: definitions.len(), text: definitions + &text, usage }
    }

    fn required_among(&self, usage: &Usage) -> SortedSet<Name> {
        let open: SortedSet<&Name> = usage.in_the_open.iter().collect();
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
    comment(&format!("{} in {}", block.address, block.file))
}

/// Comment lines in a template.
pub fn comment(text: &str) -> String {
    scalar::escape_actions(&scalar::comment(text)).into_owned()
}
