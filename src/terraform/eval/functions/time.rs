//! Functions on dates and times.

use jiff::SignedDuration;
use jiff::civil::DateTime;

use super::go_regex;
use super::signature::Parameter::Text;
use super::signature::{Call, Function, LEFT_TO_TERRAFORM, Outcome, function, gives, invalid};
use crate::base::diagnostic::Fault;

pub(super) const FUNCTIONS: &[Function] = &[
    function("formatdate", &[Text, Text], gives::TEXT, |call| {
        Ok(Moment::given(call, 1)?.format(call.text(0))?.into())
    }),
    function("plantimestamp", &[], gives::TEXT, LEFT_TO_TERRAFORM),
    function("timeadd", &[Text, Text], gives::TEXT, timeadd),
    function("timecmp", &[Text, Text], gives::NUMBER, timecmp),
    function("timestamp", &[], gives::TEXT, LEFT_TO_TERRAFORM),
];

const RFC_3339: &str = r"^(\d{4}-\d\d-\d\dT\d\d:\d\d:[0-5]\d)(?:(\.\d{1,9})\d*)?(?:Z|([+-])([01]\d|2[0-3]):([0-5]\d))$";

struct Moment {
    local: DateTime,
    /// Minutes ahead of UTC.
    offset: i64,
}

impl Moment {
    fn given(call: &Call<'_>, at: usize) -> Result<Self, Fault> {
        let pattern = go_regex::compile(RFC_3339)?;
        let moment = pattern.regex.captures(call.text(at)).and_then(|captures| {
            let part = |at| captures.get(at).map_or("", |part| part.as_str());
            let signed = |at| [part(3), part(at)].concat().parse::<i64>().unwrap_or(0);
            let local = [part(1), part(2)].concat().parse().ok()?;
            Some(Self { local, offset: signed(4) * 60 + signed(5) })
        });
        moment.ok_or_else(|| invalid(at, "expected a valid time such as 2024-01-31T12:00:00Z"))
    }

    fn format(&self, mut rest: &str) -> Result<String, Fault> {
        let mut out = String::new();
        while let Some(first) = rest.chars().next() {
            rest = if let Some(after) = rest.strip_prefix("''") {
                out.push('\'');
                after
            } else if first == '\'' {
                let mut pieces = Vec::new();
                while let Some(inside) = rest.strip_prefix('\'') {
                    let (piece, after) =
                        inside.split_once('\'').ok_or_else(|| invalid(0, "a `'` is not closed"))?;
                    pieces.push(piece);
                    rest = after;
                }
                out.push_str(&pieces.join("'"));
                rest
            } else if first.is_ascii_alphabetic() {
                let after = rest.trim_start_matches(first);
                out.push_str(&self.field(&rest[..rest.len() - after.len()])?);
                after
            } else {
                out.push(first);
                &rest[first.len_utf8()..]
            };
        }
        Ok(out)
    }

    fn field(&self, verb: &str) -> Result<String, Fault> {
        let zone = |separator: &str| {
            let (sign, minutes) = (if self.offset < 0 { '-' } else { '+' }, self.offset.abs());
            Ok(format!("{sign}{:02}{separator}{:02}", minutes / 60, minutes % 60))
        };
        let directive = match verb {
            "YY" => return Ok(format!("{:02}", self.local.year() % 100)),
            "YYYY" => "%Y",
            "M" => "%-m",
            "MM" => "%m",
            "MMM" => "%b",
            "MMMM" => "%B",
            "D" => "%-d",
            "DD" => "%d",
            "EEE" => "%a",
            "EEEE" => "%A",
            "h" => "%-H",
            "hh" => "%H",
            "H" => "%-I",
            "HH" => "%I",
            "AA" => "%p",
            "aa" => "%P",
            "m" => "%-M",
            "mm" => "%M",
            "s" => "%-S",
            "ss" => "%S",
            "Z" if self.offset == 0 => "Z",
            "ZZZ" if self.offset == 0 => "UTC",
            "ZZZ" | "ZZZZ" => return zone(""),
            "Z" | "ZZZZZ" => return zone(":"),
            _ => {
                return Err(invalid(0, &format!("`{verb}` is no part of a date; put text in `'`")));
            }
        };
        Ok(self.local.strftime(directive).to_string())
    }
}

fn timeadd(call: &Call<'_>) -> Outcome {
    let moment = Moment::given(call, 0)?;
    let nanoseconds =
        duration(call.text(1)).ok_or_else(|| invalid(1, "expected a duration such as 1h30m"))?;
    let local = moment.local.checked_add(SignedDuration::from_nanos(nanoseconds));
    let local = local.map_err(|_| "the result is past the year 9999")?;
    Ok(Moment { local, ..moment }.format("YYYY-MM-DD'T'hh:mm:ssZ")?.into())
}

fn timecmp(call: &Call<'_>) -> Outcome {
    let (first, second) = (Moment::given(call, 0)?, Moment::given(call, 1)?);
    let zones = SignedDuration::from_mins(first.offset - second.offset);
    Ok(i64::from((first.local.duration_since(second.local) - zones).signum()).into())
}

/// Go's notation, such as `-1h30.5m`, in nanoseconds.
fn duration(text: &str) -> Option<i64> {
    let is_numeric = |c: char| c.is_ascii_digit() || c == '.';
    let mut rest = text.strip_prefix(['-', '+']).unwrap_or(text);
    if rest == "0" {
        return Some(0);
    }
    let mut total: i128 = 0;
    loop {
        let (number, after) = rest.split_at(rest.find(|c| !is_numeric(c))?);
        let (unit, after) = after.split_at(after.find(is_numeric).unwrap_or(after.len()));
        let unit: i128 = match unit {
            "ns" => 1,
            "us" | "µs" | "μs" => 1_000,
            "ms" => 1_000_000,
            "s" => 1_000_000_000,
            "m" => 60_000_000_000,
            "h" => 3_600_000_000_000,
            _ => return None,
        };
        let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
        let fraction = fraction.get(..15).unwrap_or(fraction);
        let scaled = [whole, fraction].concat().parse::<i128>().ok()?.checked_mul(unit)?;
        total = total.checked_add(scaled / 10_i128.pow(fraction.len().try_into().ok()?))?;
        rest = after;
        if rest.is_empty() {
            return i64::try_from(if text.starts_with('-') { -total } else { total }).ok();
        }
    }
}
