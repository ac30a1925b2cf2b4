//! The grammar of Helm's `--set`: `a.b[0]=x,c={y,z}`.

use std::fmt::Write;
use std::str::Chars;

use crate::terraform::value::{Path, PathStep, Value};

/// Helm's own limits.
const LAST_INDEX: usize = 65_536;
const LEVELS: usize = 30;

type Problem = &'static str;

/// A value with its escapes undone, before it is given a type.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) enum Text {
    One(String),
    List(Vec<String>),
}

pub(super) fn parse(line: &str) -> Result<Vec<(Path, Text)>, Problem> {
    let mut rest = line.chars();
    let mut assignments = Vec::new();
    while !rest.as_str().is_empty() {
        let path = name(&mut rest)?;
        let text = value(&mut rest)?;
        // Helm stores nothing under an empty key.
        if !path.0.contains(&"".into()) {
            assignments.push((path, text));
        }
    }
    Ok(assignments)
}

/// The text up to the first of the stops that no backslash protects, and that stop.
fn until(rest: &mut Chars<'_>, stops: &str) -> (String, Option<char>) {
    let mut text = String::new();
    loop {
        match rest.next() {
            Some('\\') => text.extend(rest.next()),
            Some(next) if !stops.contains(next) => text.push(next),
            stop => return (text, stop),
        }
    }
}

fn name(rest: &mut Chars<'_>) -> Result<Path, Problem> {
    let mut steps = Vec::new();
    loop {
        let (key, mut stop) = until(rest, "=[,.");
        steps.push(key.as_str().into());
        while stop == Some('[') && steps.len() <= 2 * LEVELS {
            let index = until(rest, "]").0.parse().ok().filter(|index| *index <= LAST_INDEX);
            steps.push(PathStep::Index(index.ok_or("an index must be a number from 0 to 65536")?));
            let (between, next) = until(rest, "[.=");
            if !between.is_empty() {
                return Err("only `.` or `[` may follow an index");
            }
            stop = next;
        }
        match stop {
            _ if steps.len() > 2 * LEVELS => return Err("the name is nested too deeply"),
            Some('=') => return Ok(Path(steps)),
            Some('.') => {}
            _ => return Err("a comma starts another setting, which has no value; write `\\\\,`"),
        }
    }
}

fn value(rest: &mut Chars<'_>) -> Result<Text, Problem> {
    let Some(list) = rest.as_str().strip_prefix('{') else {
        return Ok(Text::One(until(rest, ",").0));
    };
    *rest = list.chars();
    let mut items = Vec::new();
    loop {
        let (item, stop) = until(rest, ",}");
        items.push(item);
        if stop.ok_or("a value that starts with `{` is a list, and must end with `}`")? == '}' {
            *rest = rest.as_str().strip_prefix(',').unwrap_or(rest.as_str()).chars();
            return Ok(Text::List(items));
        }
    }
}

impl Text {
    pub(super) fn typed(&self, force_string: bool) -> Value {
        let one = |text: &String| if force_string { text.as_str().into() } else { typed(text) };
        match self {
            Self::One(text) => one(text),
            Self::List(items) => Value::tuple(items.iter().map(one)),
        }
    }

    /// Text that parses as this.
    pub(super) fn escaped(&self) -> String {
        match self {
            Self::One(text) if text.starts_with('{') => format!("\\{}", escape(text, ",")),
            Self::One(text) => escape(text, ","),
            Self::List(items) => {
                let items: Vec<_> = items.iter().map(|item| escape(item, ",}")).collect();
                format!("{{{}}}", items.join(","))
            }
        }
    }
}

fn typed(text: &str) -> Value {
    let is = |word: &str| text.eq_ignore_ascii_case(word);
    match text.parse::<i64>() {
        Ok(number) if text == "0" || !text.starts_with('0') => number.into(),
        _ if is("true") || is("false") => is("true").into(),
        _ if is("null") => Value::NULL,
        _ => text.into(),
    }
}

fn escape(text: &str, special: &str) -> String {
    let mut escaped = String::new();
    for character in text.chars() {
        if character == '\\' || special.contains(character) {
            escaped.push('\\');
        }
        escaped.push(character);
    }
    escaped
}

/// The name that parses as this path.
pub(super) fn spell(path: &[PathStep]) -> String {
    let mut name = String::new();
    for step in path {
        let dot = if name.is_empty() { "" } else { "." };
        let _ = match step {
            PathStep::Key(key) => write!(name, "{dot}{}", escape(key, "=[,.")),
            PathStep::Index(index) => write!(name, "[{index}]"),
            PathStep::Every => write!(name, "[*]"),
        };
    }
    name
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::terraform::value::json;

    fn check(line: &str, expected: &str) {
        let show = |(path, text): (Path, Text)| {
            let value = json::encode(&text.typed(false)).unwrap();
            format!("{} {}", path.json_pointer(), value.as_str().unwrap())
        };
        let shown = parse(line).map(|all| all.into_iter().map(show).collect::<Vec<_>>().join("; "));
        assert_eq!(shown.as_deref().unwrap_or("error"), expected, "{line}");
    }

    #[test]
    fn gives_types() {
        check("a={TRUE,False,NULL,yes,~}", r#"/a [true,false,null,"yes","~"]"#);
        check("a={0,42,-5,+5,-007,007,1.5,1e3}", r#"/a [0,42,-5,5,-7,"007","1.5","1e3"]"#);
        check("a=9223372036854775808", r#"/a "9223372036854775808""#);
        check("a=", r#"/a """#);
        check("a={}", r#"/a [""]"#);
    }

    #[test]
    fn splits_and_unescapes() {
        check(r"a=x\,y\z\\", r#"/a "x,yz\\""#);
        check("a=x,b.c=y=z,", r#"/a "x"; /b/c "y=z""#);
        check(r"a\.b.l[1][0].c=x{y}", r#"/a.b/l/1/0/c "x{y}""#);
        for line in ["a=x,y", "a={x", "a[x]=1", "a[-1]=1", "a[0]b=1", "a[65537]=1"] {
            check(line, "error");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 2000, ..ProptestConfig::default() })]

        #[test]
        fn what_parses_can_be_written_back(line in r"[a-b1.\[\]\\é]{0,6}=[a1.,={}\[\]\\é]{0,10}") {
            for (path, text) in parse(&line).unwrap_or_default() {
                let again = parse(&format!("{}={}", spell(&path.0), text.escaped()));
                prop_assert_eq!(again, Ok(vec![(path, text)]));
            }
        }
    }
}
