//! Diagnostics for people.

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};

use super::excerpt::Excerpt;
use crate::base::diagnostic::{Code, Diagnostic, Located};
use crate::base::sorted::{Arrange, SortedMap, SortedSet};
use crate::base::words::{counted, printable};
use crate::commands::console::shown;

/// Of one code: how many are shown with their source, and how many more get a line each.
const WARNINGS_IN_FULL: usize = 2;
pub const ERRORS_IN_FULL: usize = 20;
const IN_BRIEF: usize = 8;

type Quote<'a> = dyn FnMut(&Diagnostic) -> Option<Excerpt> + 'a;

/// The warnings first, so that the errors are what stays on the screen.
pub fn render(diagnostics: &[Located], quote: &mut Quote) -> String {
    let mut groups: Vec<Vec<&Located>> = Vec::new();
    let mut positions: SortedMap<(bool, Code), usize> = SortedMap::new();
    for located in diagnostics {
        let key = (located.diagnostic.is_error(), located.diagnostic.code);
        let position = *positions.entry(key).or_insert(groups.len());
        groups.resize_with(groups.len().max(position + 1), Vec::new);
        groups[position].push(located);
    }
    groups.arrange_by_key(|group| group[0].diagnostic.is_error());
    groups.iter().map(|group| of_one_code(group, quote)).collect()
}

fn of_one_code(all: &[&Located], quote: &mut Quote) -> String {
    let first = &all[0].diagnostic;
    let (noun, in_full) =
        if first.is_error() { ("error", ERRORS_IN_FULL) } else { ("warning", WARNINGS_IN_FULL) };
    // The instances of one block tend to share a fault.
    let mut seen = SortedSet::new();
    let is_new =
        |it: &&&Located| seen.insert((it.file.clone(), it.line, it.diagnostic.message.clone()));
    let distinct: Vec<_> = all.iter().filter(is_new).take(in_full + IN_BRIEF).collect();
    let (full, brief) = distinct.split_at(in_full.min(distinct.len()));

    let mut text: Vec<String> =
        full.iter().map(|it| in_detail(it, quote(&it.diagnostic).as_ref()) + "\n").collect();
    if all.len() > full.len() {
        let more = counted(all.len() - full.len(), &format!("more `{}` {noun}", first.code));
        text.push(format!("and {more}{}", if brief.is_empty() { "" } else { ":" }));
        text.extend(brief.iter().map(|it| format!("  {}", printable(&in_brief(it)))));
        if all.len() > distinct.len() {
            text.push("  (`--format json` lists them all)".to_owned());
        }
        text.push(String::new());
    }
    text.join("\n") + "\n"
}

fn in_brief(Located { diagnostic, file, line }: &Located) -> String {
    match (file, line) {
        (Some(file), Some(line)) => format!("{}:{line}: {}", shown(file), diagnostic.message),
        _ => diagnostic.message.clone(),
    }
}

fn in_detail(Located { diagnostic, file, line }: &Located, excerpt: Option<&Excerpt>) -> String {
    let level = if diagnostic.is_error() { Level::ERROR } else { Level::WARNING };
    let title = level.primary_title(&diagnostic.message).id(diagnostic.code.name());
    let mut group = Group::with_title(title);
    let file = file.as_ref().map(|file| printable(&shown(file)).into_owned());
    group = match (file, *line, excerpt) {
        (Some(file), Some(line), Some(excerpt)) => {
            let caret = AnnotationKind::Primary.span(excerpt.marked.clone());
            group.element(
                Snippet::source(&excerpt.text).path(file).line_start(line).annotation(caret),
            )
        }
        (Some(file), Some(line), None) => group.element(Origin::path(file).line(line)),
        (Some(file), None, _) => group.element(Origin::path(file)),
        (None, ..) => group,
    };
    if let Some(address) = &diagnostic.address {
        group = group.element(Level::NOTE.message(format!("in {}", printable(address))));
    }
    if let Some(hint) = &diagnostic.hint {
        let lines: Vec<_> = hint.lines().map(printable).collect();
        group = group.element(Level::HELP.message(lines.join("\n")));
    }
    Renderer::styled().render(&[group])
}
