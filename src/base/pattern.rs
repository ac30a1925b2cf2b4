//! Regular expressions that are written in the code.

use regex::Regex;

pub fn pattern(text: &'static str) -> Regex {
    Regex::new(text).expect("the pattern is valid")
}
