//! Numbers as decimal text.

use std::fmt;

use num_bigint::{BigInt, BigUint};
use num_traits::{Pow, Zero};

use super::{Binary, COUNT_PRECISION, FULL_PRECISION, Form, Number};
use crate::base::limits;

impl Number {
    /// Reads decimal text, as a literal or a conversion from a string does. `None` also for a
    /// number past [`limits::NUMBER_BITS`].
    pub fn parse(text: &str) -> Option<Self> {
        match text.parse::<i64>() {
            Ok(whole) if whole != 0 || !text.starts_with('-') => Some(whole.into()),
            _ => Self::parse_at(text, FULL_PRECISION),
        }
    }

    pub(super) fn parse_at(text: &str, precision: u64) -> Option<Self> {
        let negative = text.starts_with('-');
        let text = text.strip_prefix(['-', '+']).unwrap_or(text);
        if matches!(text, "Inf" | "inf") {
            return Some(Self::infinity(negative));
        }
        let (digits, power) = text.split_once(['e', 'E', 'p', 'P']).unwrap_or((text, "0"));
        let power = i64::from(power.parse::<i32>().ok()?);
        let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
        let digits = [whole, fraction].concat();
        if digits.len() as u64 > limits::NUMBER_BITS || !digits.bytes().all(|c| c.is_ascii_digit())
        {
            return None;
        }
        let magnitude: BigInt = digits.parse().ok()?;
        if magnitude.is_zero() {
            return Some(Self::zero(negative, precision));
        }
        let places = i64::try_from(fraction.len()).ok()?;
        let fives = if text.contains(['p', 'P']) { -places } else { power - places };
        if fives.unsigned_abs() > 2 * limits::NUMBER_BITS {
            return None;
        }
        let scale = Pow::pow(BigInt::from(5), fives.unsigned_abs());
        let mantissa = if negative { -magnitude } else { magnitude };
        let exponent = power - places;
        let exact = if fives >= 0 {
            Binary { mantissa: mantissa * scale, exponent }
        } else {
            let divisor = Binary { mantissa: scale, exponent: 0 };
            Binary { mantissa, exponent }.divided(&divisor, precision)
        };
        Self::from_binary(exact, precision).ok()
    }

    /// Go's `%.10g`.
    pub fn ten_digits(&self) -> String {
        self.general(Some(10))
    }

    /// Go's `%f`.
    pub fn fixed(&self, places: usize) -> String {
        self.written(|number| {
            let digits = Digits::exact(number);
            let count = digits.point + places.cast_signed();
            digits.rounded(count).fixed(places)
        })
    }

    /// Go's `%e`.
    pub fn scientific(&self, places: usize) -> String {
        self.written(|number| {
            Digits::exact(number).rounded(places.cast_signed() + 1).scientific(places)
        })
    }

    /// Go's `%g`, with at most `significant` digits, or as many as tell the number apart.
    pub fn general(&self, significant: Option<usize>) -> String {
        self.written(|number| {
            let significant = significant.map(|count| count.max(1).cast_signed());
            let digits = match significant {
                Some(count) => Digits::exact(number).rounded(count),
                None => Digits::shortest(number, self.precision),
            };
            if (-4..significant.unwrap_or(6)).contains(&digits.exponent()) {
                digits.fixed(digits.places())
            } else {
                digits.scientific(digits.digits.len() - 1)
            }
        })
    }

    fn written(&self, magnitude: impl FnOnce(&Binary) -> String) -> String {
        match (self.binary(), self.has_minus()) {
            (Some(number), false) => magnitude(&number),
            (Some(number), true) => format!("-{}", magnitude(&number)),
            (None, false) => "+Inf".to_owned(),
            (None, true) => "-Inf".to_owned(),
        }
    }
}

/// As a conversion to a string writes it: all digits, and no exponent.
impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.form {
            Form::Small(whole) if self.precision >= COUNT_PRECISION => whole.fmt(f),
            _ => f.write_str(&self.written(|number| {
                let digits = Digits::shortest(number, self.precision);
                digits.fixed(digits.places())
            })),
        }
    }
}

/// The magnitude `0.digits * 10^point`. The last digit is not zero.
pub(super) struct Digits {
    digits: Vec<u8>,
    point: isize,
}

impl Digits {
    pub(super) fn exact(number: &Binary) -> Self {
        let (magnitude, shift) = (number.mantissa.magnitude(), number.exponent.unsigned_abs());
        let (scaled, places) = if number.exponent >= 0 {
            (magnitude << shift, 0)
        } else {
            (magnitude * Pow::pow(BigUint::from(5u8), shift), shift)
        };
        let digits = scaled.to_radix_be(10);
        let point = digits.len().cast_signed() - isize::try_from(places).unwrap_or(isize::MAX);
        Self { digits, point }.cut(usize::MAX, false)
    }

    /// The fewest digits that stay within half a unit of the mantissa's last place.
    fn shortest(number: &Binary, precision: u64) -> Self {
        let exact = Self::exact(number);
        let shift = (precision + 1).saturating_sub(number.mantissa.bits());
        let halves = BigInt::from(number.mantissa.magnitude() << shift);
        let exponent = number.exponent - shift.cast_signed();
        let bound = |offset: i8| Self::exact(&Binary { mantissa: &halves + offset, exponent });
        let (low, high, bounds_count) = (bound(-1), bound(1), !halves.bit(1));
        for count in 1..=exact.digits.len() {
            let at = count.cast_signed() - 1;
            let (below, own, above) = (low.digit(at), exact.digit(at), high.digit(at));
            let down = below != own || (bounds_count && count == low.digits.len());
            let up = own != above && (bounds_count || own + 1 < above || count < high.digits.len());
            match (down, up) {
                (true, true) => return exact.rounded(at + 1),
                (false, false) => {}
                (_, up) => return exact.cut(count, up),
            }
        }
        exact
    }

    fn digit(&self, at: isize) -> u8 {
        usize::try_from(at).ok().and_then(|at| self.digits.get(at)).copied().unwrap_or(0)
    }

    /// To `count` digits. A tie goes to the even digit.
    fn rounded(self, count: isize) -> Self {
        let Ok(kept) = usize::try_from(count) else { return self.cut(0, false) };
        let is_tie = self.digit(count) == 5 && kept + 1 == self.digits.len();
        let up = if is_tie { self.digit(count - 1) % 2 == 1 } else { self.digit(count) >= 5 };
        self.cut(kept, up)
    }

    fn cut(mut self, count: usize, up: bool) -> Self {
        let up = up && count < self.digits.len();
        self.digits.truncate(count);
        let vanishing = if up { 9 } else { 0 };
        while self.digits.pop_if(|last| *last == vanishing).is_some() {}
        match (self.digits.last_mut(), up) {
            (Some(last), _) => *last += u8::from(up),
            (None, true) => return Self { digits: vec![1], point: self.point + 1 },
            (None, false) => self.point = 1,
        }
        self
    }

    fn exponent(&self) -> isize {
        self.point - 1
    }

    fn places(&self) -> usize {
        usize::try_from(self.digits.len().cast_signed() - self.point).unwrap_or(0)
    }

    fn text(&self, positions: std::ops::Range<isize>) -> String {
        positions.map(|at| char::from(b'0' + self.digit(at))).collect()
    }

    fn with_point(&self, point: isize, places: usize) -> String {
        let whole = if point > 0 { self.text(0..point) } else { "0".to_owned() };
        let fraction = self.text(point..point + places.cast_signed());
        if places == 0 { whole } else { format!("{whole}.{fraction}") }
    }

    fn fixed(&self, places: usize) -> String {
        self.with_point(self.point, places)
    }

    fn scientific(&self, places: usize) -> String {
        format!("{}e{:+03}", self.with_point(1, places), self.exponent())
    }

    pub(super) fn to_f64(&self) -> f64 {
        self.scientific(self.digits.len()).parse().unwrap_or(f64::NAN)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn writes_ten_digits() {
        let cases = [
            ("0", "0"),
            ("1.5", "1.5"),
            ("9999999999", "9999999999"),
            ("12345678901", "1.23456789e+10"),
            ("0.00001", "1e-05"),
        ];
        for (text, expected) in cases {
            assert_eq!(Number::parse(text).unwrap().ten_digits(), expected);
        }
    }

    #[test]
    fn floats_come_back_unchanged() {
        for float in [0.1, -0.0, -2.5, 1e300, f64::MIN_POSITIVE, f64::MAX, f64::NEG_INFINITY] {
            assert_eq!(Number::from_f64(float).unwrap().to_f64().to_bits(), float.to_bits());
        }
        assert_eq!(Number::from_f64(0.1), Number::parse("0.1"));
        assert_eq!(Number::from_f64(f64::NAN), None);
    }
}
