//! Functions that match regular expressions.

use std::rc::Rc;

use regex::Captures;

use super::go_regex::{self, Pattern};
use super::signature::Parameter::Text;
use super::signature::{Call, Function, Outcome, check_size, function, gives, invalid, weight};
use crate::base::diagnostic::Fault;
use crate::terraform::value::{Type, Value};

pub(super) const FUNCTIONS: &[Function] = &[
    function("regex", &[Text, Text], match_type, regex),
    function("regexall", &[Text, Text], |given| Type::list(match_type(given)), regexall),
    function("replace", &[Text, Text, Text], gives::TEXT, replace),
];

fn capturing(source: &str) -> Result<Rc<Pattern>, Fault> {
    let pattern = go_regex::compile(source)?;
    if pattern.groups.iter().any(Option::is_some) && pattern.groups.contains(&None) {
        return Err(invalid(0, "either all groups have names or none has"));
    }
    Ok(pattern)
}

fn match_type(arguments: &[Value]) -> Type {
    let pattern = arguments[0].as_str().and_then(|source| capturing(source).ok());
    pattern.map_or(Type::Dynamic, |pattern| matched(&pattern, None).ty())
}

/// The whole match if there are no groups, else a tuple or an object of the groups.
fn matched(pattern: &Pattern, captures: Option<&Captures<'_>>) -> Value {
    let group = |at: usize| {
        let found = captures.and_then(|captures| captures.get(at));
        found.map_or(Value::null(Type::String), |found| found.as_str().into())
    };
    let groups = (1..=pattern.groups.len()).map(group);
    match pattern.groups.first() {
        None => group(0),
        Some(None) => Value::tuple(groups),
        Some(Some(_)) => {
            Value::object(pattern.groups.iter().flatten().map(String::as_str).zip(groups))
        }
    }
}

fn regex(call: &Call<'_>) -> Outcome {
    let pattern = capturing(call.text(0))?;
    let captures = pattern.regex.captures(call.text(1)).ok_or("the pattern does not match")?;
    Ok(matched(&pattern, Some(&captures)))
}

fn regexall(call: &Call<'_>) -> Outcome {
    let pattern = capturing(call.text(0))?;
    let (mut matches, mut size) = (Vec::new(), 0);
    for captures in pattern.regex.captures_iter(call.text(1)) {
        let found = matched(&pattern, Some(&captures));
        size += weight(&found) + size_of::<Value>();
        check_size(1, size)?;
        matches.push(found);
    }
    Ok(Value::list(matched(&pattern, None).ty(), matches))
}

fn replace(call: &Call<'_>) -> Outcome {
    let (text, wanted, replacement) = (call.text(0), call.text(1), call.text(2));
    let Some(source) = wanted.strip_prefix('/').and_then(|rest| rest.strip_suffix('/')) else {
        check_size(text.matches(wanted).count(), replacement.len())?;
        return Ok(text.replace(wanted, replacement).into());
    };
    let pattern = go_regex::compile(source)?;
    let (mut out, mut copied) = (String::new(), 0);
    for captures in pattern.regex.captures_iter(text) {
        let whole = captures.get_match();
        out.push_str(&text[copied..whole.start()]);
        expand(&pattern, &captures, replacement, &mut out)?;
        copied = whole.end();
    }
    Ok((out + &text[copied..]).into())
}

/// Appends `template`, with `$1`, `${name}` and `$$` filled in.
fn expand(
    pattern: &Pattern,
    captures: &Captures<'_>,
    mut template: &str,
    out: &mut String,
) -> Result<(), Fault> {
    while let Some((literal, after)) = template.split_once('$') {
        out.push_str(literal);
        let Some((name, rest)) = reference(after) else {
            out.push('$');
            template = after.strip_prefix('$').unwrap_or(after);
            continue;
        };
        let number = name.parse().ok().filter(|_| name == "0" || !name.starts_with('0'));
        let mut named = (1..).zip(&pattern.groups).filter(|(_, it)| it.as_deref() == Some(name));
        let group = match number {
            Some(at) => captures.get(at),
            None => named.find_map(|(at, _)| captures.get(at)),
        };
        out.push_str(group.map_or("", |group| group.as_str()));
        check_size(1, out.len())?;
        template = rest;
    }
    out.push_str(template);
    check_size(1, out.len())
}

/// The name after a `$`, and the text after that.
fn reference(text: &str) -> Option<(&str, &str)> {
    let inside = text.strip_prefix('{');
    let start = inside.unwrap_or(text);
    let rest = start.trim_start_matches(|c: char| c.is_alphanumeric() || c == '_');
    let name = Some(&start[..start.len() - rest.len()]).filter(|name| !name.is_empty())?;
    Some((name, if inside.is_some() { rest.strip_prefix('}')? } else { rest }))
}
