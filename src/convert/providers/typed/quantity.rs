//! Quantities in the form in which Kubernetes stores them, so that a chart matches its cluster.

const DECIMAL: [&str; 10] = ["n", "u", "m", "", "k", "M", "G", "T", "P", "E"];
const BINARY: [&str; 7] = ["", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei"];
/// The power of ten of the first decimal suffix, which is the finest step there is.
const NANO: i32 = -9;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Suffix {
    /// A power of 1024.
    Binary(u32),
    /// A power of ten, written as a letter.
    Decimal(i32),
    /// A power of ten, written after `e`.
    Exponent(i32),
}

/// `None` if the text is not a quantity.
pub(super) fn canonical(text: &str) -> Option<String> {
    let unsigned = text.strip_prefix(['-', '+']).unwrap_or(text);
    let end = unsigned.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(unsigned.len());
    let (number, suffix) = unsigned.split_at(end);
    let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
    if fraction.contains('.') || (whole.is_empty() && fraction.is_empty()) {
        return None;
    }
    // What is too long to rewrite stays as it is: the server then makes the same of it.
    Some(match rewritten(whole, fraction, parse_suffix(suffix)?) {
        Some(digits) if text.starts_with('-') && digits != "0" => format!("-{digits}"),
        Some(digits) => digits,
        None => text.to_owned(),
    })
}

fn parse_suffix(text: &str) -> Option<Suffix> {
    if let Some((power, _)) = (NANO..).step_by(3).zip(DECIMAL).find(|(_, known)| *known == text) {
        return Some(Suffix::Decimal(power));
    }
    if let Some((power, _)) = (0..).zip(BINARY).find(|(_, known)| *known == text) {
        return Some(Suffix::Binary(power));
    }
    text.strip_prefix(['e', 'E'])?.parse().ok().map(Suffix::Exponent)
}

/// `None` where the server keeps the text as it is, or the number is out of range.
fn rewritten(whole: &str, fraction: &str, suffix: Suffix) -> Option<String> {
    let digits: u128 = format!("{whole}{fraction}").parse().ok()?;
    let places = i32::try_from(fraction.len()).ok()?;
    let (digits, power) = match suffix {
        Suffix::Binary(power) => (digits.checked_mul(1024u128.pow(power))?, -places),
        Suffix::Decimal(power) | Suffix::Exponent(power) => (digits, power.checked_sub(places)?),
    };
    if digits == 0 {
        return Some("0".to_owned());
    }
    let is_binary = matches!(suffix, Suffix::Binary(_));
    let below_one = whole.bytes().all(|digit| digit == b'0');
    if !is_binary && power >= NANO && power % 3 == 0 && digits % 1000 != 0 && !below_one {
        return None;
    }
    let shift = 10u128.checked_pow(power.abs_diff(NANO))?;
    let nanos = if power < NANO { digits.div_ceil(shift) } else { digits.checked_mul(shift)? };
    let one = 10u128.pow(NANO.unsigned_abs());
    if is_binary && nanos % one == 0 && nanos / one >= 1024 {
        let (count, steps) = reduce(nanos / one, 1024);
        return Some(format!("{count}{}", BINARY.get(steps)?));
    }
    let (count, steps) = reduce(nanos, 1000);
    Some(match (suffix, NANO + 3 * i32::try_from(steps).ok()?) {
        (Suffix::Exponent(_), power) if power != 0 => format!("{count}e{power}"),
        _ => format!("{count}{}", DECIMAL.get(steps)?),
    })
}

/// Divides as often as nothing remains, and says how often that was.
fn reduce(mut count: u128, base: u128) -> (u128, usize) {
    let mut steps = 0;
    while count.is_multiple_of(base) {
        (count, steps) = (count / base, steps + 1);
    }
    (count, steps)
}

#[cfg(test)]
mod tests {
    use super::canonical;

    fn check(cases: &[(&str, &str)]) {
        for (text, expected) in cases {
            assert_eq!(canonical(text).as_deref(), Some(*expected), "{text}");
        }
    }

    #[test]
    fn decimal_takes_the_largest_suffix_that_leaves_no_fraction() {
        check(&[
            ("0.5", "500m"),
            (".25", "250m"),
            ("1000m", "1"),
            ("1000", "1k"),
            ("1.5", "1500m"),
        ]);
        check(&[("1000000", "1M"), ("1500", "1500"), ("1073741824", "1073741824"), ("0m", "0")]);
        check(&[("-0.5", "-500m"), ("0.0000000001", "1n"), ("2.0", "2"), ("0.5G", "500M")]);
    }

    #[test]
    fn binary_stays_binary_while_it_is_whole_and_large() {
        check(&[("1024Mi", "1Gi"), ("1.5Gi", "1536Mi"), ("512Mi", "512Mi"), ("0.5Ki", "512")]);
        check(&[("0.1Gi", "107374182400m"), ("0Gi", "0")]);
    }

    #[test]
    fn an_exponent_stays_an_exponent() {
        check(&[("1e3", "1e3"), ("1e4", "10e3"), ("1000e-3", "1"), ("1.5e0", "1500e-3")]);
    }

    #[test]
    fn what_the_server_keeps_or_is_out_of_range_is_unchanged() {
        check(&[("1.500", "1.500"), ("+1", "+1"), ("1e2000000000", "1e2000000000")]);
        check(&[("1000E", "1000E"), ("1.5e-2147483648", "1.5e-2147483648")]);
    }

    #[test]
    fn other_text_is_no_quantity() {
        for text in ["", "Mi", "1GB", "1 Gi", "1.2.3", "1K", "1e", "--1", "."] {
            assert_eq!(canonical(text), None, "{text}");
        }
    }
}
