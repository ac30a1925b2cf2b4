//! What each code means, why it matters and how to fix it.

use super::Code;

/// For each code its name on a line, then three lines; a blank line comes between two codes.
const TEXT: &str = include_str!("explanations.txt");

#[derive(Debug, Clone, Copy)]
pub struct Explanation {
    pub what: &'static str,
    pub why: &'static str,
    pub fix: &'static str,
}

impl Code {
    pub fn explanation(self) -> Explanation {
        let mut lines = TEXT.lines().skip_while(|line| *line != self.name()).skip(1);
        let mut next =
            |label| lines.next().and_then(|it| it.strip_prefix(label)).unwrap_or_default();
        Explanation { what: next("What: "), why: next("Why: "), fix: next("Fix: ") }
    }
}

#[cfg(test)]
mod tests {
    use std::{env, fs};

    use super::*;

    const INTRODUCTION: &str = "\
# Diagnostics

<!-- Generated from src/base/diagnostic/explanations.txt by `UPDATE_DOCS=1 cargo test`. -->

Every error and warning has a stable code, and `tf2argo explain CODE` prints the text below. To
accept a warning, [allow it in the settings](settings.md#allowing-a-warning).
";

    #[test]
    fn every_code_and_no_other_is_explained() {
        for code in Code::ALL {
            let Explanation { what, why, fix } = code.explanation();
            assert!(![what, why, fix].contains(&""), "explanations.txt lacks `{code}`");
        }
        assert_eq!(TEXT.matches("What: ").count(), Code::ALL.len());
    }

    #[test]
    fn the_manual_is_fresh() {
        let sections = Code::ALL.iter().map(|code| {
            let Explanation { what, why, fix } = code.explanation();
            format!("\n## {code}\n\n{what}\n\n**Why.** {why}\n\n**Fix.** {fix}\n")
        });
        let page: String = [INTRODUCTION.to_owned()].into_iter().chain(sections).collect();
        let file = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/diagnostics.md");
        if env::var_os("UPDATE_DOCS").is_some() {
            fs::write(file, &page).unwrap();
        }
        let written = fs::read_to_string(file).unwrap().replace("\r\n", "\n");
        assert!(written == page, "docs/diagnostics.md is stale; run `UPDATE_DOCS=1 cargo test`");
    }
}
