//! How the generated templates read: the lengths of their lines, and of their inputs' names.

use std::fs;
use std::path::Path;

use anyhow::Result;
use serde_json::Value as Json;

use super::figures::{items, text};
use crate::harness::entries;

const WIDE: usize = 120;
const TOO_WIDE: usize = 500;
/// Of the lines with logic, in percent.
const MOST_WIDE: usize = 5;
const LONGEST_MEDIAN_NAME: usize = 22;

#[derive(Default)]
pub struct Readability {
    /// Of each line that holds an action or a part of one, in characters.
    lines: Vec<usize>,
    names: Vec<usize>,
}

impl Readability {
    pub fn add_report(&mut self, report: &Json) {
        let names =
            items(report, "values").filter_map(|it| text(it, "key").strip_prefix("inputs."));
        self.names.extend(names.map(str::len));
    }

    pub fn add_chart(&mut self, chart: &Path) -> Result<()> {
        let mut pending = vec![chart.join("templates")];
        while let Some(path) = pending.pop() {
            if path.is_dir() {
                pending.extend(entries(&path)?);
            } else if path.exists() {
                self.lines.extend(widths_with_logic(&fs::read_to_string(&path)?));
            }
        }
        Ok(())
    }

    fn wider_than(&self, width: usize) -> usize {
        self.lines.iter().filter(|own| **own > width).count()
    }

    fn median_name(&self) -> usize {
        let mut names = self.names.clone();
        names.sort_unstable();
        names.get(names.len() / 2).copied().unwrap_or_default()
    }

    pub fn is_sound(&self) -> bool {
        self.wider_than(WIDE) * 100 <= self.lines.len() * MOST_WIDE
            && self.wider_than(TOO_WIDE) == 0
            && self.median_name() <= LONGEST_MEDIAN_NAME
    }

    pub fn print(&self) {
        let wide = self.wider_than(WIDE);
        let tenths = wide * 1000 / self.lines.len().max(1);
        println!("Template lines with logic: {}", self.lines.len());
        println!("  longer than {WIDE} characters: {wide} ({}.{}%)", tenths / 10, tenths % 10);
        println!("  longer than {TOO_WIDE} characters: {}", self.wider_than(TOO_WIDE));
        println!("Inputs: {}", self.names.len());
        println!("  characters in the median name: {}", self.median_name());
    }
}

fn widths_with_logic(template: &str) -> Vec<usize> {
    let mut widths = Vec::new();
    let mut is_in_action = false;
    for line in template.lines() {
        if is_in_action || line.contains("{{") {
            widths.push(line.chars().count());
        }
        if line.contains("{{") || line.contains("}}") {
            is_in_action = line.rfind("{{") > line.rfind("}}");
        }
    }
    widths
}

#[cfg(test)]
mod tests {
    #[test]
    fn each_line_of_an_action_counts_and_plain_yaml_does_not() {
        assert_eq!(super::widths_with_logic("a: b\nc: {{ x\n  y }}\nd: e\n"), [7, 6]);
    }
}
