//! Reads an address from a lock or a state.

use std::str::Chars;

use super::{Address, InstanceKey, ModulePath};
use crate::terraform::config::{Mode, ResourceName};
use crate::terraform::syntax::ast::Name;

impl Address {
    pub fn parse(text: &str) -> Option<Self> {
        let mut module = ModulePath::default();
        let mut rest = text;
        while let Some(after) = rest.strip_prefix("module.") {
            let (call, after) = name(after)?;
            let (key, after) = key(after)?;
            module = module.child(call, key);
            rest = after.strip_prefix('.')?;
        }
        let mut mode = Mode::Managed;
        if let Some(after) = rest.strip_prefix("data.") {
            mode = Mode::Data;
            rest = after;
        }
        let (kind, rest) = name(rest)?;
        let (label, rest) = name(rest.strip_prefix('.')?)?;
        let (key, rest) = key(rest)?;
        rest.is_empty().then(|| Self::new(module, ResourceName { mode, kind, label }, key))
    }
}

/// Each of these gives what it read, and the text after it.
fn name(text: &str) -> Option<(Name, &str)> {
    let (name, rest) = text.split_at(text.find(['.', '[']).unwrap_or(text.len()));
    (!name.is_empty()).then(|| (name.into(), rest))
}

fn key(text: &str) -> Option<(InstanceKey, &str)> {
    let Some(inside) = text.strip_prefix('[') else { return Some((InstanceKey::None, text)) };
    if let Some(quoted) = inside.strip_prefix('"') {
        let (name, rest) = string(quoted)?;
        return Some((InstanceKey::Name(name.into()), rest.strip_prefix(']')?));
    }
    let (index, rest) = inside.split_once(']')?;
    match index {
        "*" => Some((InstanceKey::Unknown, rest)),
        _ => Some((InstanceKey::Index(index.parse().ok()?), rest)),
    }
}

fn string(text: &str) -> Option<(String, &str)> {
    let mut content = String::new();
    let mut characters = text.chars();
    loop {
        match characters.next()? {
            '"' => return Some((content, characters.as_str())),
            '\\' => content.push(escaped(&mut characters)?),
            plain => content.push(plain),
        }
    }
}

/// A lock writes a code point as `\u{a0}`, and a state as `\u00a0` or `\U000000a0`.
fn escaped(characters: &mut Chars<'_>) -> Option<char> {
    let digits: String = match characters.next()? {
        'n' => return Some('\n'),
        'r' => return Some('\r'),
        't' => return Some('\t'),
        '0' => return Some('\0'),
        'u' if characters.as_str().starts_with('{') => {
            characters.by_ref().skip(1).take_while(|digit| *digit != '}').collect()
        }
        'u' => characters.by_ref().take(4).collect(),
        'U' => characters.by_ref().take(8).collect(),
        itself => return Some(itself),
    };
    char::from_u32(u32::from_str_radix(&digits, 16).ok()?)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn address(text: &str) -> Address {
        Address::parse(text).unwrap()
    }

    #[test]
    fn reads_each_part() {
        let parsed = address(r#"module.a["x.y]"].module.b[0].data.http.c[*]"#);
        let steps =
            [("a".into(), InstanceKey::Name("x.y]".into())), ("b".into(), InstanceKey::Index(0))];
        assert_eq!(parsed.module().steps(), steps);
        assert_eq!(*parsed.key(), InstanceKey::Unknown);
        assert_eq!(parsed.block().as_str(), "module.a.module.b.data.http.c");
    }

    #[test]
    fn refuses_what_is_no_address() {
        for text in ["", "a", "a.", "module.a", "a.b.c", "a.b[", "a.b[x]", r#"a.b["x"#] {
            assert_eq!(Address::parse(text), None, "{text}");
        }
    }

    #[test]
    fn an_unknown_key_stands_for_any() {
        let pattern = address("module.m[*].a.b[0]");
        assert!(pattern.stands_for(&address(r#"module.m["x"].a.b[0]"#)));
        assert!(!pattern.stands_for(&address(r#"module.m["x"].a.b[1]"#)));
        assert!(!pattern.stands_for(&address("module.m.a.b[0]")));
    }

    proptest! {
        #[test]
        fn any_key_reads_back(key in any::<String>()) {
            let key = InstanceKey::Name(key.into());
            let parsed = address(&format!("a.b{key}"));
            prop_assert_eq!(parsed.key(), &key);
        }
    }
}
