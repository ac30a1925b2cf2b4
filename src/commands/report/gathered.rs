//! The reports of several roots as one.

use serde_json::Value as Json;

use super::excerpt::{Excerpt, Quoter};
use super::{Format, Report, github, json, text};
use crate::base::diagnostic::{Code, Diagnostic, Located};
use crate::base::sorted::SortedMap;
use crate::commands::console;

/// One root's report, free of its conversion, so that it can leave that one's thread.
#[derive(Debug, Default)]
pub struct Detached {
    findings: Vec<Finding>,
    resources: Vec<Json>,
    values: Vec<Json>,
}

#[derive(Debug)]
struct Finding {
    located: Located,
    excerpt: Option<Excerpt>,
    root: Option<String>,
}

impl Report<'_> {
    pub fn detached(self, format: Format) -> Detached {
        let mut detached = Detached::default();
        let conversion = self.conversion.map(|(conversion, _)| conversion);
        if format == Format::Json {
            detached.resources = json::all_resources(conversion);
            detached.values = json::all_values(conversion);
        }
        let mut quoter = conversion.map(|it| Quoter::new(&it.sources, &it.plan.blocks.raw));
        let mut counts: SortedMap<Code, usize> = SortedMap::new();
        for located in self.diagnostics {
            let Diagnostic { span, code, .. } = located.diagnostic;
            let count = counts.entry(code).or_default();
            *count += 1;
            let excerpt = match (&mut quoter, span) {
                (Some(quoter), Some(span)) if *count <= text::ERRORS_IN_FULL => {
                    quoter.excerpt(span, code)
                }
                _ => None,
            };
            detached.findings.push(Finding { located, excerpt, root: None });
        }
        detached
    }
}

#[derive(Debug, Default)]
pub struct Gathered {
    all: Detached,
    roots: usize,
    /// For the JSON: a description of each root.
    pub descriptions: Vec<Json>,
}

impl Gathered {
    pub fn add_root(&mut self, root: &str, report: Detached) {
        let of_root = |mut entry: Json| {
            entry["root"] = root.into();
            entry
        };
        self.roots += 1;
        self.all.resources.extend(report.resources.into_iter().map(of_root));
        self.all.values.extend(report.values.into_iter().map(of_root));
        for finding in report.findings {
            self.all.findings.push(Finding { root: Some(root.to_owned()), ..finding });
        }
    }

    pub fn add(&mut self, root: Option<&str>, located: impl Into<Located>) {
        let root = root.map(str::to_owned);
        self.all.findings.push(Finding { located: located.into(), excerpt: None, root });
    }

    pub fn errors(&self) -> usize {
        self.all.findings.iter().filter(|it| it.located.diagnostic.is_error()).count()
    }

    pub fn print(mut self, format: Format) {
        self.tell_common_findings_once();
        let Detached { mut findings, resources, values } = self.all;
        let shown: Vec<Located> = findings.iter().map(Finding::with_its_root).collect();
        let text = text::render(&shown, &mut |asked| {
            let at = shown.iter().position(|it| std::ptr::eq(&raw const it.diagnostic, asked))?;
            findings[at].excerpt.take()
        });
        console::err(&if format == Format::Github { github::inert(&text) } else { text });
        match format {
            Format::Text => {}
            Format::Github => console::out_exactly(&github::annotations(&shown)),
            Format::Json => {
                let described = findings.iter().map(|finding| {
                    let mut entry = json::diagnostic(&finding.located);
                    entry["root"] = finding.root.as_deref().into();
                    entry
                });
                let mut document = json::of_parts(resources, values, described.collect());
                document["roots"] = self.descriptions.into();
                console::out_exactly(&format!("{document:#}\n"));
            }
        }
    }

    /// What has no place and is said of every root is about the settings on top.
    fn tell_common_findings_once(&mut self) {
        let mut counts: SortedMap<String, usize> = SortedMap::new();
        for finding in self.all.findings.iter().filter(|it| it.located.file.is_none()) {
            *counts.entry(finding.located.diagnostic.message.clone()).or_default() += 1;
        }
        counts.retain(|_, count| self.roots > 1 && *count == self.roots);
        self.all.findings.retain_mut(|finding| {
            let Some(left) = counts.get_mut(&finding.located.diagnostic.message) else {
                return true;
            };
            finding.root = None;
            std::mem::take(left) > 0
        });
    }
}

impl Finding {
    /// A shared module's line does not tell which root it was read for.
    fn with_its_root(&self) -> Located {
        let mut located = self.located.clone();
        let Some(root) = &self.root else { return located };
        let diagnostic = &mut located.diagnostic;
        match (&diagnostic.address, &located.file) {
            (Some(address), _) => {
                diagnostic.address = Some(format!("{address} of the root {root}"))
            }
            (None, Some(_)) => diagnostic.address = Some(format!("the root {root}")),
            (None, None) => diagnostic.message = format!("{root}: {}", diagnostic.message),
        }
        located
    }
}
