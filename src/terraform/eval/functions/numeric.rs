//! Functions on numbers.

use num_bigint::{BigInt, Sign};

use super::signature::Parameter::{Any, Numeric};
use super::signature::{Call, Function, Outcome, function, gives, invalid};
use crate::base::diagnostic::{Code, Fault};
use crate::base::limits;
use crate::terraform::value::{Number, Type, Value};

pub(super) const FUNCTIONS: &[Function] = &[
    function("abs", &[Numeric], gives::NUMBER, abs),
    function("ceil", &[Numeric], gives::NUMBER, |call| Ok(call.number(0)?.ceil()?.into())),
    function("floor", &[Numeric], gives::NUMBER, |call| Ok(call.number(0)?.floor()?.into())),
    function("log", &[Numeric, Numeric], gives::NUMBER, |call| {
        in_doubles(call, |number, base| libm::log(number) / libm::log(base))
    }),
    function("max", &[Numeric], gives::NUMBER, |call| extreme(call, |a, b| a > b))
        .variadic(Numeric),
    function("min", &[Numeric], gives::NUMBER, |call| extreme(call, |a, b| a < b))
        .variadic(Numeric),
    function("parseint", &[Any, Numeric], gives::NUMBER, parseint),
    function("pow", &[Numeric, Numeric], gives::NUMBER, |call| in_doubles(call, power)),
    function("signum", &[Numeric], gives::NUMBER, |call| Ok(call.integer(0)?.signum().into())),
    function("sum", &[Any], gives::NUMBER, sum),
];

fn abs(call: &Call<'_>) -> Outcome {
    let number = call.number(0)?;
    Ok(if number.has_minus() { number.negated() } else { number.clone() }.into())
}

fn extreme(call: &Call<'_>, beats: fn(&Number, &Number) -> bool) -> Outcome {
    let numbers = call.arguments.iter().filter_map(Value::as_number);
    let best =
        numbers.fold(call.number(0)?, |best, next| if beats(next, best) { next } else { best });
    Ok(best.clone().into())
}

/// `libm` gives the same last digit on every machine, which the system's library does not.
fn in_doubles(call: &Call<'_>, compute: fn(f64, f64) -> f64) -> Outcome {
    let double = |at| {
        let number = call.number(at)?;
        let double = Some(number.to_f64()).filter(|it| it.is_finite() || number.is_infinite());
        double.ok_or_else(|| invalid(at, "is too large"))
    };
    let result = Number::from_double(compute(double(0)?, double(1)?));
    Ok(result.ok_or("the result is not a real number")?.into())
}

/// By repeated squaring, which rounds as Go does and unlike the system's `pow`.
fn power(base: f64, exponent: f64) -> f64 {
    let (mut whole, mut fraction) = (exponent.abs().trunc(), exponent.abs().fract());
    if fraction > 0.5 {
        (whole, fraction) = (whole + 1.0, fraction - 1.0);
    }
    let mut result = match fraction {
        0.0 => 1.0,
        0.5 if whole == 0.0 => base.sqrt(),
        _ => libm::exp(fraction * libm::log(base)),
    };
    let mut square = base;
    while whole >= 1.0 && whole.is_finite() {
        if whole % 2.0 > 0.5 {
            result *= square;
        }
        (square, whole) = (square * square, (whole / 2.0).trunc());
    }
    match (result.is_normal(), exponent < 0.0) {
        (true, true) => result.recip(),
        (true, false) => result,
        (false, _) => libm::pow(base, exponent),
    }
}

fn parseint(call: &Call<'_>) -> Outcome {
    let text = call[0].as_str().ok_or_else(|| call.expected(0, "a string"))?;
    let base = u32::try_from(call.integer(1)?).ok().filter(|base| (2..=62).contains(base));
    let base = base.ok_or_else(|| invalid(1, "the base must be from 2 to 62"))?;
    if text.len() as u64 > limits::NUMBER_BITS {
        let message = format!("the number is past the limit of {} digits", limits::NUMBER_BITS);
        return Err(Fault::new(Code::Limit, message));
    }
    let digit = |c: char| {
        let capital = if base > 36 && c.is_ascii_uppercase() { 26 } else { 0 };
        u8::try_from(c.to_digit(36)? + capital).ok()
    };
    let sign = if text.starts_with('-') { Sign::Minus } else { Sign::Plus };
    let digits: Option<Vec<u8>> =
        text.strip_prefix(['-', '+']).unwrap_or(text).chars().map(digit).collect();
    let whole = digits
        .filter(|digits| !digits.is_empty())
        .and_then(|digits| BigInt::from_radix_be(sign, &digits, base))
        .ok_or_else(|| invalid(0, &format!("is not a whole number in base {base}")))?;
    Ok(Number::from_integer(whole)?.into())
}

fn sum(call: &Call<'_>) -> Outcome {
    let mut total: Option<Number> = None;
    for item in call.items(0)? {
        let item = item.convert(&Type::Number)?;
        let number = item.as_number().ok_or_else(|| invalid(0, "an element is null"))?;
        total = Some(total.map_or_else(|| Ok(number.clone()), |total| total.plus(number))?);
    }
    Ok(total.ok_or_else(|| invalid(0, "the list is empty"))?.into())
}
