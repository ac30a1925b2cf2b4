//! What a conversion's values from outside git mean for the repository: those that are written are
//! announced, and the gate is told of those that are secret.

use aho_corasick::{AhoCorasick, BuildError};

use super::Project;
use super::git::{Checkout, Withholding};
use super::settings::Recorded;
use super::variables;
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::gate::{self, Watched};
use crate::base::shell;
use crate::base::sorted::{SortedMap, SortedSet};
use crate::base::words::listed;
use crate::convert::Conversion;
use crate::convert::emit::ValueSource;
use crate::convert::secrets::{Provenance, telling_texts, texts};
use crate::terraform::address::without_keys;
use crate::terraform::syntax::ast::Name;
use crate::terraform::value::Value;

pub(super) struct Secrecy<'a> {
    pub project: &'a Project,
    pub conversion: &'a Conversion,
    pub files: &'a Withholding<'a>,
}

impl Secrecy<'_> {
    pub fn inform_gate(&self) -> Result<(), BuildError> {
        let mut watched = Vec::new();
        let mut add = |name: String, value: &Value| {
            let named = |text| Watched { name: name.clone(), text };
            watched.extend(telling_texts(value).into_iter().map(named));
        };
        let findings = &self.conversion.plan.secrets;
        for name in findings.outside.keys() {
            let is_hidden = || findings.feeding.contains(name) && !self.is_in_output(name);
            if findings.secret.contains(name) || is_hidden() {
                for value in self.values(name) {
                    add(format!("var.{name}"), value);
                }
            }
        }
        for (file, reading) in self.files.readings().iter().filter(|(_, it)| it.is_withheld) {
            if let Some(text) = reading.bytes.as_deref().and_then(|it| str::from_utf8(it).ok()) {
                add(format!("`{file}`"), &text.into());
            }
        }
        gate::watch(self.without_public(watched)?)
    }

    /// A text that the output may get from elsewhere too is no sign of a leak.
    fn without_public(&self, mut watched: Vec<Watched>) -> Result<Vec<Watched>, BuildError> {
        if watched.is_empty() {
            return Ok(watched);
        }
        let searcher = AhoCorasick::new(watched.iter().map(|it| &it.text))?;
        let mut public = SortedSet::new();
        let mut search = |bytes: &[u8]| {
            let found = searcher.find_overlapping_iter(bytes);
            public.extend(found.map(|it| watched[it.pattern().as_usize()].text.clone()));
        };
        for reading in self.files.readings().values() {
            search(reading.open_content().unwrap_or_default());
        }
        let plan = &self.conversion.plan;
        for name in plan.variables.keys().filter(|name| !plan.secrets.secret.contains(*name)) {
            if plan.secrets.outside.contains_key(name) && !self.is_written(name) {
                continue;
            }
            for text in self.values(name).flat_map(texts) {
                search(text.as_bytes());
            }
        }
        let repository = &self.project.settings.repository;
        for text in [&repository.url, &repository.revision, &repository.path] {
            search(text.as_bytes());
        }
        watched.retain(|it| !public.contains(&it.text));
        Ok(watched)
    }

    /// `stored` are the settings as their file has them.
    pub fn announcement(&self, wanted: &Recorded, stored: &Recorded) -> Option<Diagnostic> {
        Checkout::around(&self.project.out)?;
        let mut unaccepted = self.written_variables(wanted, stored);
        let settings = &self.project.settings;
        let facts = self.state_facts().into_iter().filter(|name| !settings.publish.names.has(name));
        for name in facts {
            unaccepted.entry(Provenance::State).or_default().insert(name);
        }
        // The var files of several environments mostly set the same variables.
        let mut origins: SortedMap<SortedSet<String>, Vec<String>> = SortedMap::new();
        for (provenance, names) in unaccepted {
            origins.entry(names).or_default().push(provenance.to_string());
        }
        let mut lists = Vec::new();
        let mut entries = SortedSet::new();
        for (names, origins) in origins {
            let names = Vec::from_iter(names);
            lists.push(format!("{} from {}", names.join(", "), listed(&origins, origins.len())));
            entries.extend(names);
        }
        for (file, reading) in self.files.readings().iter() {
            if reading.is_ignored_code() && !settings.publish.has_file(file) {
                lists.push(format!("what the resources take from `{file}`"));
                entries.insert(file.clone());
            }
        }
        if entries.is_empty() {
            return None;
        }
        let flags: Vec<_> =
            entries.iter().map(|entry| format!("--publish {}", shell::word(entry))).collect();
        let message = format!("the output puts into git what is outside it: {}", lists.join("; "));
        let hint = format!(
            "declare each secret among them `sensitive`; to accept them, convert with `{}`",
            flags.join(" ")
        );
        Some(Diagnostic::warning(Code::OutsideGit, message).hint(hint))
    }

    fn written_variables(
        &self,
        wanted: &Recorded,
        stored: &Recorded,
    ) -> SortedMap<Provenance, SortedSet<String>> {
        let settings = &self.project.settings;
        let mut found: SortedMap<Provenance, SortedSet<String>> = SortedMap::new();
        for (name, provenances) in &self.conversion.plan.secrets.outside {
            let is_named =
                settings.publish.names.has_variable(name) || settings.not_secret.has_variable(name);
            if is_named || !self.is_written(name) {
                continue;
            }
            let is_recorded = variables::given(wanted)
                .filter(|(own, _)| ***own == **name)
                .all(|given| variables::given(stored).any(|recorded| recorded == given));
            for provenance in provenances {
                let is_accepted = match provenance.file() {
                    Some(file) => settings.publish.has_file(file),
                    None => is_recorded,
                };
                if !is_accepted {
                    found.entry(provenance.clone()).or_default().insert(format!("var.{name}"));
                }
            }
        }
        found
    }

    /// What `from-state.json` and the inputs files get.
    fn state_facts(&self) -> SortedSet<String> {
        let Conversion { plan, rendered, .. } = self.conversion;
        let mut names = SortedSet::new();
        for (at, environment) in plan.environments.iter_enumerated() {
            // A checksum is of the configuration.
            for name in environment.state.used().keys().filter(|it| !it.starts_with("checksum(")) {
                let inner = name.strip_prefix("keys(").and_then(|it| it.strip_suffix(')'));
                names.insert(without_keys(inner.unwrap_or(name)));
            }
            for value in &rendered.values {
                if let ValueSource::Input(expressions) = &value.source
                    && expressions.get(&at).is_some_and(|it| environment.deployed(it).is_some())
                {
                    names.insert(value.key.to_string());
                }
            }
        }
        // The version of a chart is public.
        names.retain(|name| !(name.contains("helm_release.") && name.ends_with(".version")));
        names
    }

    fn values<'s>(&'s self, name: &'s Name) -> impl Iterator<Item = &'s Value> {
        self.conversion.plan.environments.iter().filter_map(move |it| it.values.get(name))
    }

    /// Whether the output holds a variable's value, or what was computed from it.
    fn is_written(&self, name: &Name) -> bool {
        let Conversion { plan, rendered, .. } = self.conversion;
        let is_chart_value = rendered.values.iter().any(|value| {
            !value.required && matches!(&value.source, ValueSource::Variable(own) if own == name)
        });
        let variable = &plan.variables[name];
        let is_fixed = variable.fixed.is_some() && plan.secrets.used.contains(name);
        let is_delicate = variable.is_secret || plan.secrets.feeding.contains(name);
        is_chart_value
            || is_fixed
                && !plan.secrets.secret.contains(name)
                && (!is_delicate || self.is_in_output(name))
    }

    fn is_in_output(&self, name: &Name) -> bool {
        let own: Vec<_> = self.values(name).flat_map(texts).filter(|it| !it.is_empty()).collect();
        let files = self.conversion.rendered.files.values();
        let mut files = files.filter_map(|file| str::from_utf8(&file.bytes).ok());
        files.any(|file| own.iter().any(|text| file.contains(text)))
    }
}
