//! Go's regular expressions, rewritten for the `regex` crate.

use std::cell::RefCell;
use std::fmt::Write;
use std::rc::Rc;

use regex::Regex;
use rustc_hash::FxHashMap;

use crate::base::diagnostic::Fault;

const MOST_CACHED: usize = 256;
/// Go's own limit on `{n,m}`.
const MOST_REPEATS: u32 = 1000;

pub(super) struct Pattern {
    pub regex: Regex,
    /// The name of each group after the whole match. Go allows names that the crate does not.
    pub groups: Vec<Option<String>>,
}

pub(super) fn compile(source: &str) -> Result<Rc<Pattern>, Fault> {
    thread_local! {
        static CACHE: RefCell<FxHashMap<String, Rc<Pattern>>> = RefCell::default();
    }
    CACHE.with_borrow_mut(|cache| {
        if let Some(pattern) = cache.get(source) {
            return Ok(Rc::clone(pattern));
        }
        let pattern = translate(source).map_err(|cause| format!("invalid pattern: {cause}"))?;
        if cache.len() == MOST_CACHED {
            cache.clear();
        }
        Ok(Rc::clone(cache.entry(source.to_owned()).or_insert(Rc::new(pattern))))
    })
}

fn translate(source: &str) -> Result<Pattern, String> {
    let mut translator = Translator { rest: source, out: String::new(), groups: Vec::new() };
    translator.all()?;
    let regex = Regex::new(&translator.out).map_err(|error| {
        // The lines before the last quote the rewritten pattern.
        let message = error.to_string();
        message.lines().last().unwrap_or_default().trim_start_matches("error: ").to_owned()
    })?;
    Ok(Pattern { regex, groups: translator.groups })
}

type Step<T = ()> = Result<T, &'static str>;

struct Translator<'a> {
    rest: &'a str,
    out: String,
    groups: Vec<Option<String>>,
}

impl<'a> Translator<'a> {
    fn next(&mut self) -> Option<char> {
        let first = self.rest.chars().next()?;
        self.rest = &self.rest[first.len_utf8()..];
        Some(first)
    }

    fn eat(&mut self, prefix: &str) -> bool {
        self.rest.strip_prefix(prefix).map(|rest| self.rest = rest).is_some()
    }

    fn until(&mut self, end: &str) -> Option<&'a str> {
        let (before, rest) = self.rest.split_once(end)?;
        self.rest = rest;
        Some(before)
    }

    fn literal(&mut self, character: char) {
        let _ = write!(self.out, "\\x{{{:x}}}", u32::from(character));
    }

    fn all(&mut self) -> Step {
        let mut follows_repeat = false;
        while !self.rest.is_empty() {
            let is_repeat = self.repeat()?;
            if is_repeat && follows_repeat {
                return Err("a repetition is repeated");
            }
            follows_repeat = is_repeat;
            if !is_repeat {
                self.atom()?;
            }
        }
        Ok(())
    }

    /// Copies a repetition, if one is next. A `{` that starts none is a literal.
    fn repeat(&mut self) -> Step<bool> {
        let length = match self.rest.as_bytes() {
            [b'*' | b'+' | b'?', ..] => 1,
            [b'{', inside @ ..] => {
                let length =
                    inside.iter().take_while(|c| c.is_ascii_digit() || **c == b',').count();
                let bounds = &self.rest[1..=length];
                let bounds: Vec<_> =
                    bounds.strip_suffix(',').unwrap_or(bounds).split(',').collect();
                let is_count = |n: &&str| *n == "0" || n.starts_with(|c| matches!(c, '1'..='9'));
                if inside.get(length) != Some(&b'}')
                    || bounds.len() > 2
                    || !bounds.iter().all(is_count)
                {
                    return Ok(false);
                }
                if bounds.iter().any(|n| !n.parse().is_ok_and(|n: u32| n <= MOST_REPEATS)) {
                    return Err("a count is over 1000");
                }
                length + 2
            }
            _ => return Ok(false),
        };
        let length = length + usize::from(self.rest[length..].starts_with('?'));
        self.out.push_str(&self.rest[..length]);
        self.rest = &self.rest[length..];
        Ok(true)
    }

    fn atom(&mut self) -> Step {
        const ANCHORS: [(&str, &str); 4] =
            [(r"\A", r"\A"), (r"\z", r"\z"), (r"\b", r"(?-u:\b)"), (r"\B", r"(?-u:\B)")];
        if let Some((_, anchor)) = ANCHORS.iter().find(|(go, _)| self.eat(go)) {
            self.out.push_str(anchor);
        } else if self.eat(r"\Q") {
            let quoted = self.until(r"\E").unwrap_or_else(|| std::mem::take(&mut self.rest));
            for character in quoted.chars() {
                self.literal(character);
            }
        } else if self.eat("(") {
            self.group()?;
        } else if self.eat("[") {
            self.class()?;
        } else if let Some(sign) = [")", "|", "^", "$", "."].iter().find(|sign| self.eat(sign)) {
            self.out.push_str(sign);
        } else if !self.named_class()? {
            let character = self.character()?;
            self.literal(character);
        }
        Ok(())
    }

    fn group(&mut self) -> Step {
        self.out.push('(');
        if self.eat("?P<") || self.eat("?<") {
            let is_word = |c: char| c.is_ascii_alphanumeric() || c == '_';
            let name = self.until(">").filter(|name| !name.is_empty() && name.chars().all(is_word));
            self.groups.push(Some(name.ok_or("a group's name is not valid")?.to_owned()));
        } else if self.eat("?") {
            let length =
                self.rest.len() - self.rest.trim_start_matches(['i', 'm', 's', 'U', '-']).len();
            if !self.rest[length..].starts_with([':', ')']) {
                return Err("Go has no look-around, and only the flags i, m, s and U");
            }
            self.out.extend(["?", &self.rest[..=length]]);
            self.rest = &self.rest[length + 1..];
        } else {
            self.groups.push(None);
        }
        Ok(())
    }

    fn class(&mut self) -> Step {
        let opening = if self.eat("^") { "[^" } else { "[" };
        self.out.push_str(opening);
        loop {
            self.class_member()?;
            if self.eat("]") {
                self.out.push(']');
                return Ok(());
            }
        }
    }

    fn class_member(&mut self) -> Step {
        const POSIX: &str =
            "alnum alpha ascii blank cntrl digit graph lower print punct space upper word xdigit";
        if self.rest.starts_with("[:")
            && let Some((name, rest)) = self.rest[2..].split_once(":]")
        {
            if !POSIX.split(' ').any(|known| known == name.strip_prefix('^').unwrap_or(name)) {
                return Err("a class has an unknown name");
            }
            self.out.extend(["[:", name, ":]"]);
            self.rest = rest;
        } else if !self.named_class()? {
            let first = self.character()?;
            self.literal(first);
            if !self.rest.starts_with("-]") && self.eat("-") {
                let last = self.character()?;
                self.out.push('-');
                self.literal(last);
            }
        }
        Ok(())
    }

    /// Copies `\d`, `\pL` or the like, if one is next.
    fn named_class(&mut self) -> Step<bool> {
        let [b'\\', letter, ..] = *self.rest.as_bytes() else { return Ok(false) };
        let members = match letter.to_ascii_lowercase() {
            b'd' => "0-9",
            b'w' => "0-9A-Za-z_",
            b's' => r"\t\n\f\r ",
            b'p' => "",
            _ => return Ok(false),
        };
        self.rest = &self.rest[2..];
        let mut is_negated = letter.is_ascii_uppercase();
        let members = if !members.is_empty() {
            members.to_owned()
        } else if self.eat("{") {
            is_negated ^= self.eat("^");
            format!(r"\p{{{}}}", self.until("}").ok_or("a `}` is missing")?)
        } else {
            format!(r"\p{{{}}}", self.next().ok_or("a class has no name")?)
        };
        self.out.extend([if is_negated { "[^" } else { "[" }, &members, "]"]);
        Ok(true)
    }

    /// One character, written as itself or as an escape.
    fn character(&mut self) -> Step<char> {
        const INVALID: &str = "an escape is not valid";
        let first = self.next().ok_or("a `]` is missing")?;
        if first != '\\' {
            return Ok(first);
        }
        let octal = self.rest.bytes().take(3).take_while(|c| matches!(c, b'0'..=b'7')).count();
        let (digits, radix) = if octal > 1 || self.rest.starts_with('0') {
            (self.take(octal), 8)
        } else if self.eat("x{") {
            (self.until("}"), 16)
        } else if self.eat("x") {
            (self.take(2), 16)
        } else {
            return match self.next().ok_or(INVALID)? {
                'a' => Ok('\u{7}'),
                'f' => Ok('\u{c}'),
                'n' => Ok('\n'),
                'r' => Ok('\r'),
                't' => Ok('\t'),
                'v' => Ok('\u{b}'),
                sign if sign.is_ascii() && !sign.is_ascii_alphanumeric() => Ok(sign),
                _ => Err(INVALID),
            };
        };
        let code = digits.and_then(|digits| u32::from_str_radix(digits, radix).ok());
        code.and_then(char::from_u32).ok_or(INVALID)
    }

    fn take(&mut self, bytes: usize) -> Option<&'a str> {
        let (taken, rest) = self.rest.split_at_checked(bytes)?;
        self.rest = rest;
        Some(taken)
    }
}
