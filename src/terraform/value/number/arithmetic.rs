//! Arithmetic, rounded as Terraform rounds it.

use num_bigint::BigInt;

use super::{Binary, COUNT_PRECISION, FULL_PRECISION, Form, Number};
use crate::base::diagnostic::Fault;

impl Number {
    pub fn negated(&self) -> Self {
        let small = self.to_i64().and_then(i64::checked_neg);
        match (small, self.binary()) {
            (Some(0), _) => Self::zero(!self.has_minus(), self.precision),
            (Some(whole), _) => Self { form: Form::Small(whole), precision: self.precision },
            (None, Some(Binary { mantissa, exponent })) => {
                Self::normalized(Binary { mantissa: -mantissa, exponent }, self.precision)
            }
            (None, None) => Self::infinity(!self.has_minus()),
        }
    }

    pub fn plus(&self, other: &Self) -> Result<Self, Fault> {
        if let Some(sum) = self.small_result(other, i64::checked_add) {
            return Ok(sum);
        }
        let precision = self.precision.max(other.precision);
        match (self.binary(), other.binary()) {
            _ if self.is_zero() && other.is_zero() => {
                Ok(Self::zero(self.has_minus() && other.has_minus(), precision))
            }
            (Some(left), Some(right)) => {
                let (left, right, exponent) = left.aligned(&right);
                Self::from_binary(Binary { mantissa: left + right, exponent }, precision)
            }
            (None, None) if self != other => Err("opposite infinities have no sum".into()),
            (None, _) => Ok(self.clone()),
            (_, None) => Ok(other.clone()),
        }
    }

    pub fn minus(&self, other: &Self) -> Result<Self, Fault> {
        self.plus(&other.negated())
    }

    /// A product gains the precision that it needs, up to the full one.
    pub fn times(&self, other: &Self) -> Result<Self, Fault> {
        if let Some(product) = self.small_result(other, i64::checked_mul) {
            return Ok(product);
        }
        let mut product = self.product(other, FULL_PRECISION)?;
        let needed = product.binary().map_or(0, |number| number.mantissa.bits());
        product.precision = self.precision.max(other.precision).max(needed);
        Ok(product)
    }

    fn product(&self, other: &Self, precision: u64) -> Result<Self, Fault> {
        let negative = self.has_minus() != other.has_minus();
        match (self.binary(), other.binary(), self.is_zero() || other.is_zero()) {
            (Some(_), Some(_), true) => Ok(Self::zero(negative, precision)),
            (Some(left), Some(right), false) => {
                let mantissa = left.mantissa * right.mantissa;
                let exponent = left.exponent + right.exponent;
                Self::from_binary(Binary { mantissa, exponent }, precision)
            }
            (_, _, true) => Err("cannot multiply zero by infinity".into()),
            (_, _, false) => Ok(Self::infinity(negative)),
        }
    }

    pub fn divided_by(&self, other: &Self) -> Result<Self, Fault> {
        let exactly = |left: i64, right| (left.checked_rem(right)? == 0).then(|| left / right);
        if let Some(quotient) = self.small_result(other, exactly) {
            return Ok(quotient);
        }
        let negative = self.has_minus() != other.has_minus();
        let precision = self.precision.max(other.precision);
        match (self.binary(), other.binary()) {
            (None, None) => Err("cannot divide infinity by infinity".into()),
            _ if self.is_zero() && other.is_zero() => Err("cannot divide zero by zero".into()),
            (Some(left), Some(right)) if !self.is_zero() && !other.is_zero() => {
                Self::from_binary(left.divided(&right, precision), precision)
            }
            _ if self.is_infinite() || other.is_zero() => Ok(Self::infinity(negative)),
            _ => Ok(Self::zero(negative, precision)),
        }
    }

    /// The remainder, with the sign of `self`. That of a division by zero is `self`.
    pub fn modulo(&self, other: &Self) -> Result<Self, Fault> {
        if let Some(remainder) = self.small_result(other, i64::checked_rem) {
            return Ok(remainder);
        }
        if self.is_infinite() || other.is_infinite() {
            return Err("infinity has no remainder".into());
        }
        if other.is_zero() {
            return Ok(self.clone());
        }
        let quotient = self.divided_by(other)?.whole(|_| 0)?.at_precision(self.precision)?;
        self.minus(&other.product(&quotient, self.precision)?)?.at_precision(self.precision)
    }

    pub fn floor(&self) -> Result<Self, Fault> {
        self.whole(|negative| -i8::from(negative))
    }

    pub fn ceil(&self) -> Result<Self, Fault> {
        self.whole(|negative| i8::from(!negative))
    }

    /// The whole part. If a fraction was cut off, `step` says from the sign what to add.
    fn whole(&self, step: fn(bool) -> i8) -> Result<Self, Fault> {
        let Some(number) = self.binary() else { return Ok(self.clone()) };
        let step = if self.is_integer() { 0 } else { step(self.has_minus()) };
        let mantissa = number.truncated() + BigInt::from(step);
        Self::from_binary(Binary { mantissa, exponent: 0 }, self.precision)
    }

    fn at_precision(self, precision: u64) -> Result<Self, Fault> {
        self.binary()
            .filter(|_| !self.is_zero())
            .map_or(Ok(self), |number| Self::from_binary(number, precision))
    }

    /// The fast path. It leaves out zero, whose sign has rules of its own.
    fn small_result(&self, other: &Self, apply: fn(i64, i64) -> Option<i64>) -> Option<Self> {
        let precision = self.precision.max(other.precision);
        let result = apply(self.to_i64()?, other.to_i64()?)?;
        (result != 0 && precision >= COUNT_PRECISION)
            .then_some(Self { form: Form::Small(result), precision })
    }
}
