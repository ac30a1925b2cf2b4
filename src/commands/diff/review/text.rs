//! A review for a terminal.

use anstyle::{AnsiColor, Style};

use super::compare::{Action, Review};
use super::fields;
use crate::base::words::printable;

const BOLD: Style = Style::new().bold();
const ALARM: Style = AnsiColor::Red.on_default().bold();

/// A line of a diff, in the colour of its first character.
pub fn coloured(line: &str) -> String {
    let style = match line.bytes().next() {
        Some(b'+') => AnsiColor::Green.on_default(),
        Some(b'-') => AnsiColor::Red.on_default(),
        Some(b'~') => AnsiColor::Yellow.on_default(),
        Some(b'@') => AnsiColor::Cyan.on_default(),
        _ => Style::new(),
    };
    format!("{style}{}{style:#}", printable(line))
}

impl Review {
    pub fn text(&self) -> String {
        let dangers = self.dangerous.iter().map(|danger| {
            let text = format!("{}: {}: {}", danger.risk.heading(), danger.subject, danger.detail);
            format!("  {ALARM}!{ALARM:#} {}", printable(&text))
        });
        let changes = self.changes.iter().flat_map(|change| {
            let (sign, word) = match change.action {
                Action::Removed => ('-', "removed"),
                Action::Changed => ('~', "changed"),
                Action::Added => ('+', "added"),
            };
            let title = format!("  {}", coloured(&format!("{sign} {} ({word})", change.title)));
            let details =
                fields::lines(change).into_iter().map(|it| format!("      {}", coloured(&it)));
            [title].into_iter().chain(details)
        });
        let plain =
            |lines: &[String]| lines.iter().map(|it| format!("  {}", printable(it))).collect();
        let sections: [(&str, Style, Vec<String>); 4] = [
            ("Dangerous", ALARM, dangers.collect()),
            ("Will restart", BOLD, plain(&self.restarts)),
            ("Objects", BOLD, changes.collect()),
            ("Not compared", BOLD, plain(&self.notes)),
        ];
        let sections = sections.into_iter().filter(|(.., lines)| !lines.is_empty());
        let sections = sections.map(|(title, style, lines)| {
            format!("{style}{title}{style:#}\n{}\n\n", lines.join("\n"))
        });
        sections.chain([format!("Since {}: {}\n", printable(&self.base), self.tally())]).collect()
    }
}
