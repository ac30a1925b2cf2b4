//! A run's diagnostics and resources, for people, scripts and GitHub.

mod excerpt;
mod gathered;
pub mod github;
mod json;

mod text;

use super::console;
use crate::base::diagnostic::{Diagnostic, Located};
use crate::base::files::path;
use crate::convert::Conversion;
use crate::project::Project;
pub use excerpt::Quoter;
pub use gathered::{Detached, Gathered};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// For people
    #[default]
    Text,
    /// One document on stdout, on failure too
    Json,
    /// Text, and annotations for GitHub Actions
    Github,
}

#[derive(Debug)]
pub struct Report<'a> {
    pub diagnostics: Vec<Located>,
    /// With the absolute path of its Terraform root.
    conversion: Option<(&'a Conversion, &'a str)>,
}

impl<'a> Report<'a> {
    pub fn of(project: &'a Project, conversion: &'a Conversion) -> Self {
        let mut report =
            Self { conversion: Some((conversion, &project.source)), diagnostics: Vec::new() };
        report.extend(conversion.diagnostics.iter().cloned());
        report
    }

    pub fn of_one(located: Located) -> Self {
        Self { diagnostics: vec![located], conversion: None }
    }

    /// Its span, if it has one, points into the conversion's sources.
    pub fn add(&mut self, diagnostic: Diagnostic) {
        let Some((span, (conversion, root))) = diagnostic.span.zip(self.conversion) else {
            return self.diagnostics.push(diagnostic.into());
        };
        let (file, line) = conversion.sources.place(span);
        self.diagnostics.push(diagnostic.in_file(path::join(root, &file), Some(line)));
    }

    pub fn extend(&mut self, diagnostics: impl IntoIterator<Item = Diagnostic>) {
        for diagnostic in diagnostics {
            self.add(diagnostic);
        }
    }

    pub fn has_errors(&self) -> bool {
        self.diagnostics.iter().any(|located| located.diagnostic.is_error())
    }

    /// The diagnostics as text on stderr, and on stdout what the format adds.
    pub fn print(&self, format: Format) {
        let mut quoter =
            self.conversion.map(|(it, _)| Quoter::new(&it.sources, &it.plan.blocks.raw));
        let text =
            text::render(&self.diagnostics, &mut |it| quoter.as_mut()?.excerpt(it.span?, it.code));
        console::err(&if format == Format::Github { github::inert(&text) } else { text });
        self.print_for_machines(format);
    }

    pub fn print_for_machines(&self, format: Format) {
        let conversion = self.conversion.map(|(conversion, _)| conversion);
        match format {
            Format::Text => {}
            Format::Json => console::out_exactly(&json::document(conversion, &self.diagnostics)),
            Format::Github => console::out_exactly(&github::annotations(&self.diagnostics)),
        }
    }
}
