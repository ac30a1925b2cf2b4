//! Whole conversions, in memory.

mod errors;
mod external_secrets;
mod habits;
mod keeping;
mod language;
mod mutated;
mod ordering;
mod state;
mod templates;

use super::{Conversion, Request, convert};
use crate::base::files::{Custody, Memory};
use crate::convert::plan::{Block, Settings, Status};

struct Converted(Conversion);

/// A line `//- PATH` starts another file; the text before the first is `main.tf`.
fn run_with(text: &str, change: impl FnOnce(&mut Settings)) -> Converted {
    let text = format!("main.tf\n{text}");
    let files = Memory::new(text.split("//- ").filter_map(|file| file.split_once('\n')));
    let mut settings = Settings::default();
    change(&mut settings);
    Converted(convert(&Request {
        files: &files,
        settings: &settings,
        custody: &|_| Custody::InGit,
    }))
}

#[track_caller]
fn run(text: &str) -> Converted {
    run_with(text, |_| {}).valid()
}

/// A `kubernetes_manifest` whose object has its label for a name. `fields` are further entries of
/// the manifest, and `meta` further arguments of the block.
fn object(label: &str, kind: &str, fields: &str, meta: &str) -> String {
    let (api_version, kind) = kind.rsplit_once('/').unwrap_or(("v1", kind));
    let is_global = ["Namespace", "CustomResourceDefinition"].contains(&kind)
        || kind.ends_with("Configuration");
    let namespace = if is_global { "" } else { ", namespace = \"web\"" };
    format!(
        "resource \"kubernetes_manifest\" \"{label}\" {{\n manifest = {{\n apiVersion = \"{api_version}\"\n kind = \"{kind}\"\n \
         metadata = {{ name = \"{label}\"{namespace} }}\n {fields}\n }}\n {meta}\n}}\n"
    )
}

/// A ConfigMap labelled `it`, whose one entry `key` is an expression.
fn holding(expression: &str) -> String {
    object("it", "ConfigMap", &format!("data = {{ key = {expression} }}"), "")
}

fn release(label: &str, chart: &str, more: &str) -> String {
    format!(
        "resource \"helm_release\" \"{label}\" {{\n name = \"{label}\"\n namespace = \"web\"\n \
         repository = \"https://charts.example.com\"\n chart = \"{chart}\"\n version = \"1.0.0\"\n {more}\n}}\n"
    )
}

impl Converted {
    #[track_caller]
    fn valid(self) -> Self {
        assert!(
            !self.0.diagnostics.iter().any(crate::base::diagnostic::Diagnostic::is_error),
            "{:#?}",
            self.said()
        );
        self
    }

    /// `code line: message` for each diagnostic.
    fn said(&self) -> Vec<String> {
        let line = |span| self.0.sources.place(span).1;
        self.0
            .diagnostics
            .iter()
            .map(|it| format!("{} {}: {}", it.code, it.span.map_or(0, line), it.message))
            .collect()
    }

    /// There is one diagnostic for each text, which is part of it.
    #[track_caller]
    fn says(&self, expected: &[&str]) -> &Self {
        let said = self.said();
        assert!(
            said.len() == expected.len()
                && said.iter().zip(expected).all(|(said, part)| said.contains(part)),
            "{said:#?}"
        );
        self
    }

    /// The one file whose path ends so.
    #[track_caller]
    fn file(&self, end: &str) -> String {
        let files = &self.0.rendered.files;
        let found: Vec<_> = files.iter().filter(|(path, _)| path.ends_with(end)).collect();
        assert_eq!(found.len(), 1, "{end} among {:#?}", files.keys());
        String::from_utf8_lossy(&found[0].1.bytes).into_owned()
    }

    #[track_caller]
    fn has(&self, end: &str, part: &str) -> &Self {
        let text = self.file(end);
        assert!(text.contains(part), "no `{part}` in:\n{text}");
        self
    }

    #[track_caller]
    fn never_writes(&self, part: &str) -> &Self {
        for (path, file) in &self.0.rendered.files {
            assert!(!String::from_utf8_lossy(&file.bytes).contains(part), "`{part}` is in {path}");
        }
        self
    }

    #[track_caller]
    fn block(&self, label: &str) -> &Block {
        self.0.plan.blocks.iter().find(|block| &*block.name.label == label).unwrap()
    }

    /// The Application and wave of a block's first template.
    #[track_caller]
    fn place(&self, label: &str) -> (&str, i64) {
        let placement = &self.block(label).templates[0].placement;
        (&self.0.plan.applications[placement.application].label, placement.wave)
    }

    #[track_caller]
    fn keeps(&self, label: &str, cause: &str) -> &Self {
        let status = &self.block(label).status;
        assert!(matches!(status, Status::Kept(keep) if keep.cause.contains(cause)), "{status:?}");
        self
    }

    #[track_caller]
    fn moves(&self, label: &str) -> &Self {
        assert_eq!(self.block(label).status, Status::Converted);
        self
    }

    fn fixed(&self) -> Vec<&str> {
        self.0
            .plan
            .variables
            .iter()
            .filter(|(_, variable)| variable.fixed.is_some())
            .map(|(name, _)| &**name)
            .collect()
    }

    /// Each required value's key and source.
    fn required(&self) -> Vec<String> {
        let required = self.0.rendered.values.iter().filter(|value| value.required);
        required.map(|value| format!("{} = {}", value.key, value.source.describe())).collect()
    }
}
