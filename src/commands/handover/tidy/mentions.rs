//! Whether what stays in Terraform may read a file. In doubt it does.

use crate::base::files::path;
use crate::commands::handover::rewrite::code::CodeFile;
use crate::terraform::syntax::ast::{Body, Expr, ExprKind, TemplatePart};

/// Stands for any text in a pattern.
const ANY: char = '*';

#[derive(Default)]
pub struct Mentions {
    texts: Vec<String>,
    /// Each may be the end of the path of a file or folder that is read.
    patterns: Vec<String>,
}

impl Mentions {
    pub fn add_code(&mut self, file: &CodeFile) {
        self.texts.push(file.text.to_string());
        if file.is_json() && file.text.contains("file") {
            self.patterns.push(ANY.to_string());
        }
        // The bootstrap reads its own chart alone.
        for block in
            file.body.blocks.iter().filter(|it| it.labels.join(".") != "helm_release.tf2argo")
        {
            self.add_body(&block.body);
        }
    }

    pub fn add_terragrunt(&mut self, text: &str, body: &Body) {
        self.texts.push(text.to_owned());
        self.add_body(body);
    }

    fn add_body(&mut self, body: &Body) {
        for attribute in &body.attributes {
            self.add_expression(&attribute.value);
        }
        for block in &body.blocks {
            self.add_body(&block.body);
        }
    }

    fn add_expression(&mut self, expression: &Expr) {
        match &expression.kind {
            ExprKind::String(text) if !text.contains(ANY) => self.add_pattern(text),
            ExprKind::Template(parts) if parts.iter().any(is_folder_of_module) => {
                self.add_pattern(&pattern(expression));
            }
            ExprKind::Call(call) if call.name.contains("file") => {
                let count = if &*call.name == "fileset" { 2 } else { 1 };
                let parts: Vec<String> = call.arguments.iter().take(count).map(pattern).collect();
                self.add_pattern(&parts.join("/"));
            }
            _ => {}
        }
        expression.each_part(&mut |part| self.add_expression(part));
    }

    pub fn add_pattern(&mut self, text: &str) {
        let parts: Vec<&str> = text.split('/').filter(|it| !["", ".", ".."].contains(it)).collect();
        // `fileset` has further wildcards.
        let is_plain = |part: &&str| !part.contains(['?', '[', '{']);
        let parts: Vec<&str> =
            parts.into_iter().map(|it| if is_plain(&it) { it } else { "*" }).collect();
        if !parts.is_empty() && (text.contains(['/', '.', ANY])) {
            self.patterns.push(parts.join("/").replace("**/", "*"));
        }
    }

    /// `file` is a path from the root.
    pub fn may_read(&self, file: &str) -> bool {
        // A pattern may start with a folder that turns out to be the root.
        let file = &format!("./{file}");
        let starts = || [0].into_iter().chain(file.match_indices('/').map(|(at, _)| at + 1));
        let ends = || file.match_indices('/').map(|(at, _)| at).chain([file.len()]);
        let is_matched = |pattern: &String| {
            starts()
                .any(|start| ends().any(|end| start < end && matches(pattern, &file[start..end])))
        };
        self.names(file) || self.patterns.iter().any(is_matched)
    }

    /// Whether the file's name is written out somewhere.
    pub fn names(&self, file: &str) -> bool {
        self.texts.iter().any(|text| text.contains(path::file_name(file)))
    }
}

fn is_folder_of_module(part: &TemplatePart) -> bool {
    matches!(part, TemplatePart::Interpolation(inner) if is_path(inner))
}

fn is_path(expression: &Expr) -> bool {
    let ExprKind::Traversal(base, _) = &expression.bare().kind else { return false };
    matches!(&base.kind, ExprKind::Variable(name) if &**name == "path")
}

fn pattern(expression: &Expr) -> String {
    match &expression.bare().kind {
        ExprKind::String(text) => text.to_string(),
        ExprKind::Template(parts) => {
            let piece = |part: &TemplatePart| match part {
                TemplatePart::Text(text) => text.to_string(),
                TemplatePart::Interpolation(inner) => pattern(inner),
                _ => ANY.to_string(),
            };
            parts.iter().map(piece).collect()
        }
        _ if is_path(expression) => "/".to_owned(),
        _ => ANY.to_string(),
    }
}

fn matches(pattern: &str, text: &str) -> bool {
    let Some((first, rest)) = pattern.split_once(ANY) else { return pattern == text };
    let (middle, last) = rest.rsplit_once(ANY).unwrap_or(("", rest));
    let inner = text.strip_prefix(first).and_then(|it| it.strip_suffix(last));
    let after = |text, piece| str::split_once(text, piece).map(|(_, rest)| rest);
    inner.and_then(|inner| middle.split(ANY).try_fold(inner, after)).is_some()
}
