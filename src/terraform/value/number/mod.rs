//! Terraform's numbers: binary floats of 512 bits, with a fast path for whole numbers.

mod arithmetic;
mod decimal;

use std::cmp::Ordering;
use std::hash::{Hash, Hasher};
use std::rc::Rc;

use num_bigint::{BigInt, BigUint, Sign};
use num_traits::{Signed, ToPrimitive, Zero};

use crate::base::diagnostic::{Code, Fault};
use crate::base::limits;

/// The precision of a literal, and of a number that is read from text.
const FULL_PRECISION: u64 = 512;
/// The precision of a count or an index.
const COUNT_PRECISION: u64 = 64;
const DOUBLE_PRECISION: u64 = 53;

#[derive(Debug, Clone)]
pub struct Number {
    form: Form,
    /// Bits of mantissa. Arithmetic rounds to the greater precision of its operands.
    precision: u64,
}

/// A number has only one form.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
enum Form {
    Small(i64),
    NegativeZero,
    /// With an odd mantissa.
    Big(Rc<Binary>),
    Infinite {
        negative: bool,
    },
}

/// `mantissa * 2^exponent`
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
struct Binary {
    mantissa: BigInt,
    exponent: i64,
}

impl Binary {
    /// Both mantissas at the smaller exponent, then that exponent.
    fn aligned(&self, other: &Self) -> (BigInt, BigInt, i64) {
        let exponent = self.exponent.min(other.exponent);
        let widen = |number: &Self| &number.mantissa << (number.exponent - exponent);
        (widen(self), widen(other), exponent)
    }

    /// The nearest number with at most `precision` bits. A tie goes to the even one.
    fn rounded(self, precision: u64) -> Self {
        let excess = self.mantissa.bits().saturating_sub(precision);
        if excess == 0 {
            return self;
        }
        let (sign, magnitude) = self.mantissa.into_parts();
        let kept = &magnitude >> excess;
        let is_tie = magnitude.trailing_zeros() == Some(excess - 1);
        let up = magnitude.bit(excess - 1) && (!is_tie || kept.bit(0));
        let mantissa = BigInt::from_biguint(sign, kept + BigUint::from(up));
        Self { mantissa, exponent: self.exponent + excess.cast_signed() }
    }

    /// The quotient, with enough bits to be rounded correctly to `precision`.
    fn divided(&self, divisor: &Self, precision: u64) -> Self {
        let shift = precision + divisor.mantissa.bits() + 2;
        let dividend = &self.mantissa << shift;
        let quotient = &dividend / &divisor.mantissa;
        let is_exact = &quotient * &divisor.mantissa == dividend;
        let sticky = if is_exact { BigInt::zero() } else { quotient.signum() };
        let exponent = self.exponent - divisor.exponent - shift.cast_signed() - 1;
        Self { mantissa: (quotient << 1) + sticky, exponent }
    }

    /// How many powers of two it lies above or below one.
    fn scale(&self) -> u64 {
        (self.exponent + self.mantissa.bits().cast_signed()).unsigned_abs()
    }

    /// The whole part.
    fn truncated(&self) -> BigInt {
        if self.exponent >= 0 {
            return &self.mantissa << self.exponent;
        }
        BigInt::from_biguint(self.mantissa.sign(), self.mantissa.magnitude() >> -self.exponent)
    }
}

impl Number {
    pub fn infinity(negative: bool) -> Self {
        Self { form: Form::Infinite { negative }, precision: DOUBLE_PRECISION }
    }

    fn zero(negative: bool, precision: u64) -> Self {
        Self { form: if negative { Form::NegativeZero } else { Form::Small(0) }, precision }
    }

    fn from_binary(exact: Binary, precision: u64) -> Result<Self, Fault> {
        let number = Self::normalized(exact.rounded(precision), precision);
        if let Form::Big(big) = &number.form
            && big.scale() > limits::NUMBER_BITS
        {
            let limit = limits::NUMBER_BITS;
            let message = format!("this number's size is past the limit of 2^±{limit}");
            return Err(Fault::new(Code::Limit, message));
        }
        Ok(number)
    }

    fn normalized(number: Binary, precision: u64) -> Self {
        let Some(zeros) = number.mantissa.trailing_zeros() else {
            return Self::zero(false, precision);
        };
        let exponent = number.exponent + zeros.cast_signed();
        let odd = Binary { mantissa: number.mantissa >> zeros, exponent };
        let small = (0..64).contains(&exponent).then(|| odd.truncated().to_i64()).flatten();
        Self { form: small.map_or_else(|| Form::Big(Rc::new(odd)), Form::Small), precision }
    }

    /// `None` for an infinity.
    fn binary(&self) -> Option<Binary> {
        match &self.form {
            Form::Small(whole) => Some(Binary { mantissa: (*whole).into(), exponent: 0 }),
            Form::NegativeZero => Some(Binary { mantissa: BigInt::zero(), exponent: 0 }),
            Form::Big(big) => Some((**big).clone()),
            Form::Infinite { .. } => None,
        }
    }

    /// The number that the float's shortest decimal text spells. `None` for NaN.
    pub fn from_f64(float: f64) -> Option<Self> {
        Self::parse(&format!("{float:e}"))
    }

    /// The float's own bits and precision, as `pow` and `log` give them. `None` for NaN.
    pub fn from_double(float: f64) -> Option<Self> {
        Self::parse_at(&format!("{float:e}"), DOUBLE_PRECISION)
    }

    /// A whole number with only the precision that it needs, as a count or `parseint` has.
    pub fn from_integer(whole: BigInt) -> Result<Self, Fault> {
        let precision = whole.bits().max(COUNT_PRECISION);
        Self::from_binary(Binary { mantissa: whole, exponent: 0 }, precision)
    }

    /// The number, if it is whole and fits.
    pub fn to_i64(&self) -> Option<i64> {
        match self.form {
            Form::Small(whole) => Some(whole),
            Form::NegativeZero => Some(0),
            Form::Big(_) | Form::Infinite { .. } => None,
        }
    }

    /// The number, if it is whole.
    pub fn to_integer(&self) -> Option<BigInt> {
        self.binary().filter(|number| number.exponent >= 0).map(|number| number.truncated())
    }

    /// The nearest float.
    pub fn to_f64(&self) -> f64 {
        let magnitude = self.binary().map_or(f64::INFINITY, |number| {
            decimal::Digits::exact(&number.rounded(DOUBLE_PRECISION)).to_f64()
        });
        if self.has_minus() { -magnitude } else { magnitude }
    }

    pub fn is_integer(&self) -> bool {
        match &self.form {
            Form::Small(_) | Form::NegativeZero => true,
            Form::Big(big) => big.exponent >= 0,
            Form::Infinite { .. } => false,
        }
    }

    pub fn is_infinite(&self) -> bool {
        matches!(self.form, Form::Infinite { .. })
    }

    pub fn is_zero(&self) -> bool {
        self.to_i64() == Some(0)
    }

    /// Whether it is written with a minus, as negative zero is too.
    pub fn has_minus(&self) -> bool {
        match &self.form {
            Form::Small(whole) => *whole < 0,
            Form::NegativeZero => true,
            Form::Big(big) => big.mantissa.sign() == Sign::Minus,
            Form::Infinite { negative } => *negative,
        }
    }

    /// Roughly how many digits its size adds to its text.
    pub(super) fn extra_digits(&self) -> u64 {
        if let Form::Big(big) = &self.form { big.scale() / 3 } else { 0 }
    }

    /// Terraform's `==`, for which fractions are equal if they print alike.
    pub fn equals(&self, other: &Self) -> bool {
        if self.is_integer() || other.is_integer() || self.precision == other.precision {
            return self == other;
        }
        self.to_string() == other.to_string()
    }
}

impl From<i64> for Number {
    fn from(whole: i64) -> Self {
        Self { form: Form::Small(whole), precision: FULL_PRECISION }
    }
}

impl From<usize> for Number {
    fn from(count: usize) -> Self {
        let form = Form::Small(i64::try_from(count).unwrap_or(i64::MAX));
        Self { form, precision: COUNT_PRECISION }
    }
}

impl Ord for Number {
    fn cmp(&self, other: &Self) -> Ordering {
        if let (Some(left), Some(right)) = (self.to_i64(), other.to_i64()) {
            return left.cmp(&right);
        }
        if let (Some(left), Some(right)) = (self.binary(), other.binary()) {
            let (left, right, _) = left.aligned(&right);
            return left.cmp(&right);
        }
        let rank = |number: &Self| match number.form {
            Form::Infinite { negative: true } => -1,
            Form::Infinite { negative: false } => 1,
            _ => 0,
        };
        rank(self).cmp(&rank(other))
    }
}

impl PartialOrd for Number {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Number {
    fn eq(&self, other: &Self) -> bool {
        self.form == other.form || (self.is_zero() && other.is_zero())
    }
}

impl Eq for Number {}

impl Hash for Number {
    fn hash<H: Hasher>(&self, state: &mut H) {
        if !self.is_zero() {
            self.form.hash(state);
        }
    }
}
