//! A review as a pull-request comment. The user's text appears only inside code.

use indexmap::IndexMap;

use super::compare::{Action, Review};
use super::fields::shortened;
use crate::base::sorted::Arrange;
use crate::base::words::printable;

/// GitHub takes 65,536 characters. The rest is for headings, and for what a CI job adds.
const ROOM: usize = 60_000;
const LONGEST_PICTURE: usize = 15_000;
/// A longer section starts folded.
const MOST_OPEN_LINES: usize = 30;
const MOST_DIFF_LINES: usize = 60;
const MOST_TITLES: usize = 10;
const MOST_OPEN_DANGERS: usize = 15;

struct Section {
    title: &'static str,
    /// Each entry, and the number of objects that it covers.
    entries: Vec<(String, usize)>,
}

impl Review {
    pub fn markdown(&self) -> String {
        let item = |text: &String| (format!("- {}\n", code(text)), 1);
        let titled = |action| self.shared_changes(action).iter().map(|(it, _)| item(it)).collect();
        let mut dangers = Vec::new();
        for (subject, (risk, detail)) in self.shared_dangers() {
            let entry = format!("- **{}** {}: {}\n", risk.heading(), code(&subject), prose(detail));
            dangers.push((entry, 1));
        }
        let further = dangers.split_off(dangers.len().min(MOST_OPEN_DANGERS));
        let mut parts =
            vec![format!("### Cluster changes since {}\n\n{}\n", code(&self.base), self.tally())];
        if !dangers.is_empty() {
            let list: String = dangers.into_iter().map(|(entry, _)| entry).collect();
            parts.push(format!("#### ⚠️ Dangerous ({})\n\n{list}", self.dangerous.len()));
        }
        let picture = self.order.as_ref().map(super::order::Order::mermaid);
        let picture = picture.filter(|picture| picture.len() <= LONGEST_PICTURE);
        let picture =
            picture.map(|it| format!("#### The order changed\n\n```mermaid\n{it}\n```\n"));
        let sections = [
            Section { title: "Also dangerous", entries: further },
            Section {
                title: "Will restart",
                entries: self.shared_restarts().iter().map(item).collect(),
            },
            Section { title: "Removed", entries: titled(Action::Removed) },
            Section { title: "Changed", entries: self.changed() },
            Section { title: "Added", entries: titled(Action::Added) },
            Section { title: "Not compared", entries: self.notes.iter().map(item).collect() },
        ];
        let used: usize = parts.iter().chain(&picture).map(String::len).sum();
        let share = fair_share(&sections, ROOM.saturating_sub(used));
        parts
            .extend(sections.iter().filter(|it| !it.entries.is_empty()).map(|it| it.folded(share)));
        parts.extend(picture);
        parts.join("\n")
    }

    /// Objects that change alike share an entry.
    fn changed(&self) -> Vec<(String, usize)> {
        let mut alike: IndexMap<Vec<String>, Vec<String>> = IndexMap::new();
        for (title, lines) in self.shared_changes(Action::Changed) {
            alike.entry(lines).or_default().push(title);
        }
        let entry = |(mut lines, titles): (Vec<String>, Vec<String>)| {
            let mut named: Vec<_> = titles.iter().take(MOST_TITLES).map(|it| code(it)).collect();
            named.extend(
                (titles.len() > MOST_TITLES)
                    .then(|| format!("and {} more", titles.len() - MOST_TITLES)),
            );
            if lines.len() > MOST_DIFF_LINES {
                let rest = lines.split_off(MOST_DIFF_LINES).len();
                lines.push(format!("  … {rest} more lines"));
            }
            let diff = lines.join("\n");
            let fence = "`".repeat(longest_backticks(&diff).max(2) + 1);
            (format!("{}\n\n{fence}diff\n{diff}\n{fence}\n\n", named.join(", ")), titles.len())
        };
        alike.into_iter().map(entry).collect()
    }
}

impl Section {
    fn bytes(&self) -> usize {
        self.entries.iter().map(|(entry, _)| entry.len()).sum()
    }

    fn folded(&self, room: usize) -> String {
        let mut text = String::new();
        let mut total = 0;
        let mut cut = 0;
        let mut entries: Vec<_> = self.entries.iter().collect();
        if self.bytes() > room {
            // A few long entries must not crowd out all the others.
            entries.arrange_by_key(|(entry, objects)| entry.len() / objects);
        }
        for (entry, objects) in entries {
            total += objects;
            if text.len() + entry.len() <= room {
                text += entry;
            } else {
                cut += objects;
            }
        }
        let open = if text.lines().count() <= MOST_OPEN_LINES { " open" } else { "" };
        let note = match cut {
            0 => String::new(),
            _ => format!("\n*{cut} more were cut to fit a comment. `tf2argo diff` shows all.*\n"),
        };
        let summary = format!("<summary><b>{}</b> ({total})</summary>", self.title);
        format!("<details{open}>{summary}\n\n{}\n{note}\n</details>\n", text.trim_end())
    }
}

/// The most bytes that a section may take: small ones stay whole, and large ones share the rest.
fn fair_share(sections: &[Section], mut room: usize) -> usize {
    let mut sizes: Vec<_> = sections.iter().map(Section::bytes).collect();
    sizes.arrange();
    for (at, size) in sizes.iter().enumerate() {
        let share = room / (sizes.len() - at);
        if *size > share {
            return share;
        }
        room -= size;
    }
    usize::MAX
}

fn longest_backticks(text: &str) -> usize {
    text.split(|c| c != '`').map(str::len).max().unwrap_or(0)
}

fn code(text: &str) -> String {
    let text = shortened(&printable(text), 300);
    let ticks = longest_backticks(&text);
    let fence = "`".repeat(ticks + 1);
    let pad = if ticks > 0 { " " } else { "" };
    format!("{fence}{pad}{text}{pad}{fence}")
}

/// A sentence in which each word that is more than letters is code, so that it links to nothing.
fn prose(text: &str) -> String {
    let word = |word: &str| {
        let core = word.trim_end_matches([',', ';']);
        let is_plain = core.chars().all(|c| c.is_ascii_alphabetic());
        if is_plain { word.to_owned() } else { code(core) + &word[core.len()..] }
    };
    shortened(text, 300).split(' ').map(word).collect::<Vec<_>>().join(" ")
}
