//! Which lines differ between two texts.

use std::fmt::Write;
use std::ops::Range;

use imara_diff::{Algorithm, Diff, InternedInput};

/// Lines of the old text, and those that stand in their place in the new one. Either may be none.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Replacement {
    pub old: Range<usize>,
    pub new: Range<usize>,
}

impl Replacement {
    /// As it opens a hunk of a unified diff.
    pub fn header(&self) -> String {
        let place = |lines: &Range<usize>| {
            format!("{},{}", lines.start + usize::from(!lines.is_empty()), lines.len())
        };
        format!("@@ -{} +{} @@", place(&self.old), place(&self.new))
    }
}

/// Replacements that lie close together, with the lines around them.
pub struct Hunk<'a> {
    pub place: Replacement,
    /// Each with its sign: `-`, `+` or a space.
    pub lines: Vec<(char, &'a str)>,
}

/// Each with its line end.
pub fn lines_of(text: &str) -> Vec<&str> {
    text.split_inclusive('\n').collect()
}

pub fn replacements(old: &[&str], new: &[&str]) -> Vec<Replacement> {
    let mut input = InternedInput::default();
    input.update_before(old.iter().copied());
    input.update_after(new.iter().copied());
    let mut diff = Diff::compute(Algorithm::Myers, &input);
    diff.postprocess_no_heuristic(&input);
    let widened = |lines: Range<u32>| lines.start as usize..lines.end as usize;
    let hunks = diff.hunks();
    hunks.map(|hunk| Replacement { old: widened(hunk.before), new: widened(hunk.after) }).collect()
}

/// With `context` unchanged lines on either side of each change.
pub fn hunks<'a>(old: &'a str, new: &'a str, context: usize) -> Vec<Hunk<'a>> {
    let old = lines_of(old);
    let new = lines_of(new);
    let replacements = replacements(&old, &new);
    let mut hunks = Vec::new();
    for group in replacements.chunk_by(|one, next| next.old.start - one.old.end <= 2 * context) {
        let first = &group[0];
        let last = &group[group.len() - 1];
        let above = context.min(first.old.start);
        let below = context.min(old.len() - last.old.end);
        let place = Replacement {
            old: first.old.start - above..last.old.end + below,
            new: first.new.start - above..last.new.end + below,
        };
        let mut lines = Vec::new();
        let mut add = |sign: char, added: &[&'a str]| {
            lines.extend(added.iter().map(|line| (sign, *line)));
        };
        let mut shown = place.old.start;
        for replacement in group {
            add(' ', &old[shown..replacement.old.start]);
            add('-', &old[replacement.old.clone()]);
            add('+', &new[replacement.new.clone()]);
            shown = replacement.old.end;
        }
        add(' ', &old[shown..place.old.end]);
        hunks.push(Hunk { place, lines });
    }
    hunks
}

/// The hunks as `diff -u` prints them.
pub fn unified(old: &str, new: &str) -> String {
    let mut text = String::new();
    for hunk in hunks(old, new, 3) {
        let _ = writeln!(text, "{}", hunk.place.header());
        for (sign, line) in hunk.lines {
            text.push(sign);
            text.push_str(line);
            if !line.ends_with('\n') {
                text.push_str("\n\\ No newline at end of file\n");
            }
        }
    }
    text
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn distant_changes_are_hunks_of_their_own() {
        let old = "a\n1\n2\n3\n4\n5\n6\n7\nb\n";
        let new = "1\n2\n3\n4\n5\n6\n7\nc";
        let expected = "@@ -1,4 +1,3 @@\n-a\n 1\n 2\n 3\n\
            @@ -6,4 +5,4 @@\n 5\n 6\n 7\n-b\n+c\n\\ No newline at end of file\n";
        assert_eq!(unified(old, new), expected);
        assert_eq!(unified("", "a\n"), "@@ -0,0 +1,1 @@\n+a\n");
        assert_eq!(unified(old, old), "");
    }

    proptest! {
        #![proptest_config(ProptestConfig::with_cases(5000))]

        #[test]
        fn the_hunks_turn_the_old_text_into_the_new(
            old in "[ab\n\n]{0,80}",
            new in "[ab\n\n]{0,80}",
            context in 0..4_usize,
        ) {
            let mut patched = lines_of(&old);
            for hunk in hunks(&old, &new, context).into_iter().rev() {
                let without = |left_out: char| -> Vec<&str> {
                    let lines = hunk.lines.iter().filter(|(sign, _)| *sign != left_out);
                    lines.map(|(_, line)| *line).collect()
                };
                prop_assert_eq!(&lines_of(&new)[hunk.place.new], without('-'));
                let replaced: Vec<&str> = patched.splice(hunk.place.old, without('-')).collect();
                prop_assert_eq!(replaced, without('+'));
            }
            prop_assert_eq!(patched.concat(), new);
        }
    }
}
