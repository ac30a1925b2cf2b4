//! The policy as the evaluator meets it: the providers' rules, with the user's exceptions.

use std::cell::RefCell;

use rustc_hash::FxHashSet;

use super::fields::texts;
use super::flow::Reference;
use super::is_typed_secret;
use super::provenance::Names;
use super::sources::{is_secret_attribute, is_store};
use super::trace::Source;
use crate::base::diagnostic::Fault;
use crate::base::files::{Custody, Files, path};
use crate::base::sorted::{SortedMap, SortedSet};
use crate::convert::providers::Providers;
use crate::terraform::address::without_keys;
use crate::terraform::config::{Mode, ResourceName, State};
use crate::terraform::eval::{Instance, Mark, Provider, Query};
use crate::terraform::value::{External, Formula, Operation, Value};

pub struct Policy<'a> {
    providers: Providers,
    not_secret: &'a Names,
    files: &'a dyn Files,
    custody: &'a dyn Fn(&str) -> Custody,
    /// The attributes that are secret because of a field that they reach.
    pub by_field: SortedSet<String>,
    /// What each mark was put on. A value does not remember where its mark is from.
    marks: RefCell<SortedMap<Source, Marked>>,
    /// What Secrets hold under a key such as `password`.
    passwords: RefCell<SortedSet<String>>,
}

#[derive(Default)]
struct Marked {
    texts: SortedSet<String>,
    unknowns: FxHashSet<Value>,
}

impl<'a> Policy<'a> {
    pub fn new(
        providers: Providers,
        not_secret: &'a Names,
        files: &'a dyn Files,
        custody: &'a dyn Fn(&str) -> Custody,
    ) -> Self {
        Self {
            providers,
            not_secret,
            files,
            custody,
            by_field: SortedSet::new(),
            marks: RefCell::default(),
            passwords: RefCell::default(),
        }
    }

    pub fn note_mark(&self, source: Source, value: &Value) {
        self.marks.borrow_mut().entry(source).or_default().add(value);
    }

    pub(super) fn note_password(&self, value: &Value) {
        self.passwords.borrow_mut().extend(value.as_str().map(str::to_owned));
    }

    pub fn is_password(&self, text: &str) -> bool {
        self.passwords.borrow().contains(text)
    }

    /// Adds what makes a value of the block at `address` secret, as far as that can be told.
    pub(super) fn add_sources(&self, secret: &Value, address: &str, found: &mut SortedSet<Source>) {
        self.add_inherent(secret, found);
        let own = texts(secret);
        for (source, marked) in self.marks.borrow().iter() {
            let is_elsewhere = matches!(source, Source::Variable(name)
                if name.rsplit_once("var.").is_some_and(|(module, _)| !address.starts_with(module)));
            if !is_elsewhere && marked.is_in(secret, &own) {
                found.insert(source.clone());
            }
        }
    }

    fn add_inherent(&self, value: &Value, found: &mut SortedSet<Source>) {
        if !value.holds_secret() {
            return;
        }
        if let Some(reference) = Reference::of(value)
            && self.is_inherently_secret(&reference)
        {
            found.insert(Source::Attribute(reference.name()));
            return;
        }
        found.extend(self.withheld_file(value));
        for part in value.parts() {
            self.add_inherent(part, found);
        }
    }

    fn is_inherently_secret(&self, reference: &Reference<'_>) -> bool {
        let referent = &reference.external.referent;
        let name = reference.name();
        let is_secret = referent.as_resource().is_some_and(is_store)
            || referent.is_data_source("local_file")
            || referent.is_data_source("local_sensitive_file")
            || reference.attributes.iter().any(|it| is_secret_attribute(referent, it))
            || self.is_secret_by_field(&name);
        is_secret && !self.not_secret.has(&name)
    }

    fn is_secret_by_field(&self, name: &str) -> bool {
        let starts = name.match_indices('.').map(|(end, _)| &name[..end]);
        starts.chain([name]).any(|start| self.by_field.contains(start))
    }

    /// A call that reads a file whose path is known stays unknown only if the file is withheld.
    fn withheld_file(&self, value: &Value) -> Option<Source> {
        let Formula::Call(operation, arguments) = value.formula()? else { return None };
        let file = arguments.first()?;
        let reads = operation.reads_files() || *operation == Operation::TemplateFile;
        if !reads || file.holds_secret() || file.as_str()?.starts_with('~') {
            return None;
        }
        let place = path::join(self.files.root(), file.as_str()?);
        let file = self.files.stored_at(&path::relative(self.files.root(), &place));
        match (self.custody)(&file) {
            Custody::InGit => None,
            Custody::Encrypted => Some(Source::EncryptedFile(file)),
            Custody::Ignored | Custody::OutsideGit => Some(Source::File(file)),
        }
    }
}

impl Marked {
    fn add(&mut self, value: &Value) {
        if value.as_unknown().is_some() {
            self.unknowns.insert(value.clone());
        } else if value.ty().is_primitive() {
            self.texts.extend(texts(value).into_iter().filter(|text| !text.is_empty()));
        } else {
            for part in value.parts() {
                self.add(part);
            }
        }
    }

    /// `texts` are those of `value`.
    fn is_in(&self, value: &Value, texts: &[String]) -> bool {
        /// Shorter text turns up inside other text by chance.
        const SHORTEST_PART: usize = 4;
        let holds = |text: &String, own: &String| {
            text == own || own.len() >= SHORTEST_PART && text.contains(own.as_str())
        };
        self.texts.iter().any(|own| texts.iter().any(|text| holds(text, own)))
            || !self.unknowns.is_empty() && self.has_unknown_in(value)
    }

    fn has_unknown_in(&self, value: &Value) -> bool {
        !value.is_wholly_known()
            && (self.unknowns.contains(value)
                || value.parts().into_iter().any(|part| self.has_unknown_in(part)))
    }
}

/// A reference without the marks on the way to it. Those on its keys stay.
fn unmarked(reference: &Value) -> Value {
    let formula = match reference.formula() {
        Some(Formula::Index(whole, key)) => Formula::Index(unmarked(whole), key.clone()),
        Some(Formula::Splat(whole)) => Formula::Splat(unmarked(whole)),
        _ => return reference.clone().unmarked(),
    };
    Value::unknown(reference.ty(), formula)
}

#[warn(clippy::missing_trait_methods, reason = "a default would hide what the providers do")]
impl Provider for Policy<'_> {
    fn resolves(&self, name: &ResourceName) -> bool {
        self.providers.resolves(name)
    }

    fn attributes(&self, query: &Query<'_>) -> Result<Value, Fault> {
        if is_typed_secret(&query.name.kind)
            && let Some(data) = query.arguments.get("data")
        {
            let address = without_keys(&query.external.to_string());
            self.note_mark(Source::OtherSecret(address), data);
        }
        self.providers.attributes(query)
    }

    fn completed(&self, instance: &Instance, state: &State) -> Option<Value> {
        self.providers.completed(instance, state)
    }

    fn is_secret_store(&self, name: &ResourceName) -> bool {
        self.providers.is_secret_store(name)
    }

    fn is_secret(&self, external: &External, attribute: &str) -> bool {
        self.providers.is_secret(external, attribute)
    }

    fn hides_secret(&self, value: &Value) -> bool {
        self.providers.hides_secret(value)
    }

    fn judged(&self, value: Value) -> Value {
        if self.not_secret.is_empty() && self.by_field.is_empty() {
            return value;
        }
        let Some(reference) = Reference::of(&value) else { return value };
        let name = reference.name();
        // Terraform lets no ephemeral value into the bootstrap's values.
        let resource = reference.external.referent.as_resource();
        let is_ephemeral = resource.is_some_and(|it| it.mode == Mode::Ephemeral);
        if !is_ephemeral && self.not_secret.has(&name) {
            return unmarked(&value);
        }
        value.sensitive_if(self.is_secret_by_field(&name))
    }

    fn marked(&self, mark: &Mark, value: Value) -> Value {
        let source = match mark {
            Mark::Variable(names) if names.iter().any(|name| self.not_secret.has(name)) => {
                return value;
            }
            Mark::Output(name) if self.not_secret.has(name) => return value,
            Mark::Variable(names) => Source::Variable(names.last().cloned().unwrap_or_default()),
            Mark::Output(name) => Source::Attribute(name.clone()),
            Mark::Call => Source::Marked,
        };
        self.note_mark(source, &value);
        value.sensitive_if(true)
    }
}
