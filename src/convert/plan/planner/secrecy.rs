//! The planner's part of the secret policy: the question about the field, and what was found.

use super::Planner;
use crate::base::diagnostic::Exposure;
use crate::base::files::Custody;
use crate::base::shell;
use crate::base::sorted::SortedSet;
use crate::convert::plan::pass::{Lowered, Pass};
use crate::convert::plan::secret_cause::{self, Store};
use crate::convert::plan::variables::{RootVariable, View};
use crate::convert::plan::{Status, external_secrets};
use crate::convert::providers::{Keep, Payload};
use crate::convert::secrets::{
    Findings, Provenance, Source, Suspects, is_secret_under, secrets_in, texts,
};
use crate::terraform::address::without_keys;
use crate::terraform::eval::{BlockId, Constants};
use crate::terraform::syntax::ast::Name;
use crate::terraform::value::Value;

/// Shorter text turns up inside other text by chance.
const SHORTEST_SECRET: usize = 6;

impl Planner<'_, '_> {
    /// Makes a secret of each value from outside git that lands where one is expected. If there is
    /// any, evaluates again.
    pub(super) fn with_fields_asked(&mut self, given: Pass) -> Pass {
        let in_templates = self.suspects_in_templates(&given);
        let suspects = self.suspects_by_block(&given);
        let variables = self.variables_in_secret_fields(&given, &suspects, &in_templates);
        let is_secret = |name: &String| !self.input.settings.not_secret.has(name);
        let mut attributes = self.facts_in_secret_fields(&suspects);
        attributes.extend(suspects.into_iter().flat_map(|(_, found)| found.attributes));
        attributes.retain(is_secret);
        // One that only another value would put there stays an input, but is not filled in.
        let mut withheld = in_templates.attributes;
        withheld.retain(is_secret);
        withheld.extend(attributes.iter().cloned());
        let mut was_relied_on = false;
        for environment in &self.variables.environments {
            was_relied_on |= environment.state.withhold(withheld.clone());
        }
        if variables.is_empty() && attributes.is_empty() && !was_relied_on {
            return given;
        }
        for (name, variable) in &mut self.variables.by_name {
            if variables.contains(name) {
                variable.make_secret();
            }
        }
        for (at, environment) in self.variables.environments.iter_mut_enumerated() {
            for (name, value) in &mut environment.values {
                *value = value.clone().sensitive_if(variables.contains(name));
            }
            // What was learnt with fewer secrets must be learnt again.
            self.constants[at] = Constants::default();
        }
        self.policy.by_field = attributes;
        self.fixed.clear();
        self.with_given_values()
    }

    /// A variable from outside git that nothing has made a secret yet.
    fn candidate(&self, name: &Name) -> Option<&RootVariable> {
        let variable = self.variables.by_name.get(name)?;
        let is_open = !variable.is_secret && !variable.outside.is_empty();
        (is_open && !self.input.settings.not_secret.has_variable(name)).then_some(variable)
    }

    fn suspects_by_block(&self, given: &Pass) -> Vec<(BlockId, Suspects)> {
        // Known text is only ever compared with a value from outside git.
        let has_candidate =
            self.variables.by_name.keys().any(|name| self.candidate(name).is_some());
        let has_fact = self.variables.environments.iter().any(|it| !it.state.used().is_empty());
        let add = if has_candidate || has_fact { Suspects::add } else { Suspects::add_unknowns };
        given.blocks.iter_enumerated().map(|(id, block)| (id, suspects_in(block, add))).collect()
    }

    /// With the variables as unknowns, which shows a flow through any function and into what is
    /// switched off. It costs an evaluation, so it is empty if no value could be written.
    fn suspects_in_templates(&self, given: &Pass) -> Suspects {
        let mut candidates = self.variables.by_name.keys().filter_map(|name| self.candidate(name));
        let has_state = self.variables.environments.iter().any(|it| !it.state.is_empty());
        if !has_state && candidates.all(|variable| given_texts(variable).is_empty()) {
            return Suspects::default();
        }
        suspects_in(self.pass(View::Live, Some(given)).blocks.iter().flatten(), Suspects::add)
    }

    fn variables_in_secret_fields(
        &self,
        given: &Pass,
        suspects: &[(BlockId, Suspects)],
        in_templates: &Suspects,
    ) -> SortedSet<Name> {
        let mut found = SortedSet::new();
        let candidates: Vec<_> = self
            .variables
            .by_name
            .keys()
            .filter_map(|it| Some((it, self.candidate(it)?)))
            .collect();
        if candidates.is_empty() {
            return found;
        }
        // By the text, which works wherever the names of the fields are computed.
        for (id, suspects) in suspects.iter().filter(|(_, it)| !it.texts.is_empty()) {
            for name in self.dependencies.variables_of(*id) {
                let own = self.candidate(&name).map(given_texts).unwrap_or_default();
                if own.iter().any(|text| suspects.field_with(text).is_some()) {
                    found.insert(name);
                }
            }
        }
        for (part, meaning) in
            suspects.iter().flat_map(|(_, it)| &it.parts).chain(&in_templates.parts)
        {
            let Some(variable) = self.candidate(&part.variable) else { continue };
            let values = variable.live.samples.iter().flat_map(|sample| part.within(sample));
            let is_secret = if variable.live.samples.is_empty() {
                is_secret_under(*meaning, "any")
            } else {
                values.flat_map(texts).any(|text| is_secret_under(*meaning, &text))
            };
            found.extend(is_secret.then(|| part.variable.clone()));
        }
        for (name, variable) in candidates {
            let mut own = variable.live.samples.iter().filter_map(Value::as_str);
            if own.any(|text| self.policy.is_password(text) && is_shown(given, text)) {
                found.insert(name.clone());
            }
        }
        found
    }

    fn facts_in_secret_fields(&self, suspects: &[(BlockId, Suspects)]) -> SortedSet<String> {
        let mut found = SortedSet::new();
        for (name, fact) in self.variables.environments.iter().flat_map(|it| it.state.used()) {
            let is_suspect =
                |text: &String| suspects.iter().any(|(_, it)| it.field_with(text).is_some());
            if texts(&Value::from(&fact)).iter().any(is_suspect) {
                found.insert(without_keys(&name));
            }
        }
        found
    }

    /// Code cannot be withheld, so a secret that is written in ignored code keeps its readers.
    pub(super) fn keep_secrets_of_ignored_code(&mut self, given: &Pass) {
        let input = self.input;
        for file in input.sources.all() {
            let is_unversioned = file.exposure == Exposure::Quotable
                && matches!((input.custody)(&file.path), Custody::Ignored | Custody::Encrypted)
                && !input.settings.publish.has_file(&file.path);
            if !is_unversioned {
                continue;
            }
            let is_literal = |text: &str| file.text.contains(&format!("\"{text}\""));
            let named = secrets_in(&file.text).into_iter().map(|range| &file.text[range]);
            let named: Vec<&str> = named.filter(|text| text.len() >= SHORTEST_SECRET).collect();
            for (id, block) in given.blocks.iter_enumerated() {
                let is_in_field = || {
                    let found = suspects_in(block, Suspects::add).texts;
                    found.iter().any(|(text, _)| is_literal(text))
                };
                let has_named = || named.iter().any(|text| block.iter().any(|it| shows(it, text)));
                if self.moves(id) && (is_in_field() || has_named()) {
                    let path = &file.path;
                    self.statuses[id] = Status::Kept(Keep::new(
                        format!("it holds a secret from `{path}`, which git does not show"),
                        format!(
                            "wrap the secret in `sensitive()`; or, if it is none, give \
                             `--publish {}`",
                            shell::word(path)
                        ),
                    ));
                }
            }
        }
    }

    /// Gives each block that stays for a secret the cause of all of its instances together.
    pub(super) fn explain_secrets(&mut self, given: &Pass) {
        let logins = external_secrets::logins(given);
        for (id, status) in self.statuses.iter_mut_enumerated() {
            let Status::Kept(keep) = status else { continue };
            let instances = &given.blocks[id];
            if keep.secret.is_some() && instances.iter().any(Lowered::holds_secret) {
                let store =
                    if logins.contains(&id) { Store::LogsInWithIt } else { Store::MayServeIt };
                let address = &self.outline.block(id).address;
                *keep = secret_cause::keep(instances, address, store, self.input.settings);
            }
        }
    }

    pub(super) fn findings(&self, given: &Pass) -> Findings {
        let mut findings = Findings { feeding: self.feeding.clone(), ..Findings::default() };
        for (name, variable) in &self.variables.by_name {
            if !variable.outside.is_empty() {
                findings.outside.insert(name.clone(), variable.outside.clone());
            }
            if variable.is_secret && !self.released.contains(name) {
                findings.secret.insert(name.clone());
            }
        }
        let moving = self.statuses.keys().filter(|id| self.moves(*id));
        findings.used = self.dependencies.variables_of_all(moving);
        for (id, block) in given.blocks.iter_enumerated() {
            for lowered in block {
                let is_required = self.moves(id)
                    && lowered.outcome.as_ref().is_ok_and(|it| it.content().holds_secret());
                for landing in
                    lowered.secrets.landings.iter().filter(|it| is_required || !it.is_data)
                {
                    match &landing.source {
                        Source::File(file) | Source::EncryptedFile(file) => {
                            findings.needed_files.insert(file.clone());
                        }
                        Source::Attribute(name) if name.contains("data.local_") => {
                            findings.needs_unnamed_file = true;
                        }
                        _ => {}
                    }
                }
            }
        }
        findings
    }
}

fn suspects_in<'l>(
    instances: impl IntoIterator<Item = &'l Lowered>,
    add: fn(&mut Suspects, &Payload),
) -> Suspects {
    let mut suspects = Suspects::default();
    for payload in instances.into_iter().filter_map(|lowered| lowered.outcome.as_ref().ok()) {
        add(&mut suspects, payload);
    }
    suspects
}

/// Those of the values that it gets from outside git.
fn given_texts(variable: &RootVariable) -> Vec<String> {
    if variable.outside.iter().all(|provenance| *provenance == Provenance::Later) {
        return Vec::new();
    }
    variable.live.samples.iter().flat_map(texts).collect()
}

fn is_shown(pass: &Pass, text: &str) -> bool {
    text.len() >= SHORTEST_SECRET && pass.blocks.iter().flatten().any(|it| shows(it, text))
}

fn shows(lowered: &Lowered, text: &str) -> bool {
    let payload = lowered.outcome.as_ref();
    payload.is_ok_and(|it| texts(&it.content()).iter().any(|own| own.contains(text)))
}
