//! The dates and times that Go's YAML readers recognise.

use std::ops::RangeInclusive;

use jiff::civil::Date;

/// The moment that `text` names, in RFC 3339 and to the second.
pub(super) fn normalize(text: &str) -> Option<String> {
    let mut cursor = Cursor(text);
    let year = cursor.number(4..=4, 0..=9999)?;
    let month = cursor.after('-')?.number(1..=2, 1..=12)?;
    let day = cursor.after('-')?.number(1..=2, 1..=31)?;
    let date = Date::new(year, month.try_into().ok()?, day.try_into().ok()?).ok()?;
    if cursor.0.is_empty() {
        return Some(format!("{date}T00:00:00Z"));
    }
    let has_zone = !cursor.0.starts_with(' ');
    cursor.0 = if has_zone { cursor.0.strip_prefix(['T', 't'])? } else { cursor.0.trim_start() };
    let hour = cursor.number(1..=2, 0..=23)?;
    let minute = cursor.after(':')?.number(1..=2, 0..=59)?;
    let second = cursor.after(':')?.number(1..=2, 0..=59)?;
    if let Some(fraction) = cursor.0.strip_prefix(['.', ',']) {
        cursor.0 = fraction.trim_start_matches(|c: char| c.is_ascii_digit());
        if cursor.0.len() == fraction.len() {
            return None;
        }
    }
    let zone = match (has_zone, cursor.0) {
        (false, "") | (true, "Z" | "+00:00" | "-00:00") => "Z",
        (false, _) => return None,
        (true, offset) => {
            let mut cursor = Cursor(offset.strip_prefix(['+', '-'])?);
            cursor.number(2..=2, 0..=24)?;
            cursor.after(':')?.number(2..=2, 0..=59)?;
            cursor.0.is_empty().then_some(offset)?
        }
    };
    Some(format!("{date}T{hour:02}:{minute:02}:{second:02}{zone}"))
}

struct Cursor<'a>(&'a str);

impl Cursor<'_> {
    fn after(&mut self, separator: char) -> Option<&mut Self> {
        self.0 = self.0.strip_prefix(separator)?;
        Some(self)
    }

    fn number(&mut self, digits: RangeInclusive<usize>, range: RangeInclusive<i16>) -> Option<i16> {
        let length = self.0.bytes().take_while(u8::is_ascii_digit).count();
        let (number, rest) = self.0.split_at(length);
        self.0 = rest;
        number.parse().ok().filter(|number| digits.contains(&length) && range.contains(number))
    }
}
