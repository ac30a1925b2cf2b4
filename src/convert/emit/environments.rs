//! One template for environments whose texts differ, because a fixed variable does.

use std::fmt::Write as _;

use crate::convert::layout::OWN_KEY;
use crate::convert::template::Pipeline;

/// `texts` has each environment's name and text. Says too whether they differ.
pub fn joined(texts: &[(&str, String)]) -> (String, bool) {
    if let [(_, first), others @ ..] = texts
        && others.iter().all(|(_, other)| other == first)
    {
        return (first.clone(), false);
    }
    let mut variants: Vec<(Vec<&str>, Vec<&str>)> = Vec::new();
    for (name, text) in texts {
        let lines: Vec<&str> = text.split_inclusive('\n').collect();
        match variants.iter_mut().find(|(_, other)| *other == lines) {
            Some((names, _)) => names.push(name),
            None => variants.push((vec![name], lines)),
        }
    }
    (
        line_by_line(&variants).unwrap_or_else(|| {
            choice(variants.iter().map(|(names, lines)| (names, lines.concat())), "")
        }),
        true,
    )
}

/// Where the texts are alike but for some lines that each hold one whole entry.
fn line_by_line(variants: &[(Vec<&str>, Vec<&str>)]) -> Option<String> {
    let (_, first) = variants.first()?;
    variants.iter().all(|(_, lines)| lines.len() == first.len()).then_some(())?;
    let mut text = String::new();
    let mut block_indent = None;
    for (at, line) in first.iter().enumerate() {
        let indent = &line[..line.len() - line.trim_start_matches(' ').len()];
        block_indent = block_indent.filter(|outer| indent.len() > *outer || line.trim().is_empty());
        if variants.iter().all(|(_, lines)| lines[at] == *line) {
            text.push_str(line);
        } else {
            // Trimming around an action is harmless between entries, but not within text.
            let is_entry = |line: &str| {
                !line.contains("{{-")
                    && !line.trim().is_empty()
                    && !opens_block(line)
                    && line.trim_end() == line.trim_end_matches('\n')
            };
            (block_indent.is_none() && variants.iter().all(|(_, lines)| is_entry(lines[at])))
                .then_some(())?;
            text.push_str(&choice(
                variants.iter().map(|(names, lines)| (names, lines[at].to_owned())),
                indent,
            ));
        }
        block_indent = block_indent.or(opens_block(line).then_some(indent.len()));
    }
    Some(text)
}

fn opens_block(line: &str) -> bool {
    [" |", " |-", " |+"].iter().any(|end| line.trim_end().ends_with(end))
}

fn choice<'t>(variants: impl Iterator<Item = (&'t Vec<&'t str>, String)>, indent: &str) -> String {
    let mut text = String::new();
    for (names, body) in variants.filter(|(_, body)| !body.is_empty()) {
        let keyword = if text.is_empty() { "if" } else { "else if" };
        let current = Pipeline::atom(format!("$.Values.{OWN_KEY}.environment"));
        let test = Pipeline::call(
            "eq",
            [current].into_iter().chain(names.iter().map(|name| Pipeline::string(name))),
        );
        let _ = write!(text, "{indent}{{{{- {keyword} {test} }}}}\n{body}");
    }
    format!("{text}{indent}{{{{- end }}}}\n")
}
