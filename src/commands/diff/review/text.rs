//! A review for a terminal.

use anstyle::{AnsiColor, Style};

use super::compare::{Action, Review};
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
        let dangers = self.shared_dangers().into_iter().map(|(subject, (risk, detail))| {
            let text = format!("{}: {subject}: {detail}", risk.heading());
            format!("  {ALARM}!{ALARM:#} {}", printable(&text))
        });
        let mut changes = Vec::new();
        for (action, sign, word) in [
            (Action::Removed, '-', "removed"),
            (Action::Changed, '~', "changed"),
            (Action::Added, '+', "added"),
        ] {
            for (title, lines) in self.shared_changes(action) {
                changes.push(format!("  {}", coloured(&format!("{sign} {title} ({word})"))));
                changes.extend(lines.iter().map(|line| format!("      {}", coloured(line))));
            }
        }
        let plain =
            |lines: &[String]| lines.iter().map(|it| format!("  {}", printable(it))).collect();
        let sections: [(&str, Style, Vec<String>); 4] = [
            ("Dangerous", ALARM, dangers.collect()),
            ("Will restart", BOLD, plain(&self.shared_restarts())),
            ("Objects", BOLD, changes),
            ("Not compared", BOLD, plain(&self.notes)),
        ];
        let sections = sections.into_iter().filter(|(.., lines)| !lines.is_empty());
        let sections = sections.map(|(title, style, lines)| {
            format!("{style}{title}{style:#}\n{}\n\n", lines.join("\n"))
        });
        sections.chain([format!("Since {}: {}\n", printable(&self.base), self.tally())]).collect()
    }
}
