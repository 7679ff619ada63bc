//! Arithmetic and comparison of values.

use std::cmp::Ordering;
use std::sync::Arc;

use bigdecimal::{BigDecimal, Signed, Zero};
use num_bigint::BigInt;

use crate::numbers::{MOST_DIGITS, power_of_ten};
use crate::{Behaviour, Release, Value};

/// An operation on values that fails the job.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct ValueError(pub String);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Arithmetic {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Comparison {
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
}

impl Arithmetic {
    pub fn symbol(self) -> &'static str {
        match self {
            Arithmetic::Add => "+",
            Arithmetic::Subtract => "-",
            Arithmetic::Multiply => "*",
            Arithmetic::Divide => "/",
            Arithmetic::Remainder => "%",
        }
    }

    /// Both operands have one numeric type. A null operand or a division by zero gives null, and overflow wraps.
    #[inline]
    pub fn apply(self, left: &Value, right: &Value) -> Result<Value, ValueError> {
        Ok(match (left, right) {
            (Value::Int(left), Value::Int(right)) => {
                self.on_longs((*left).into(), (*right).into())?.map_or(Value::Null, |number| Value::Int(number as i32))
            }
            (Value::Long(left), Value::Long(right)) => self.on_longs(*left, *right)?.map_or(Value::Null, Value::Long),
            // A double has enough digits that rounding twice gives the float's own result.
            (Value::Float(left), Value::Float(right)) => self
                .on_doubles((*left).into(), (*right).into())
                .map_or(Value::Null, |number| Value::Float(number as f32)),
            (Value::Double(left), Value::Double(right)) => {
                self.on_doubles(*left, *right).map_or(Value::Null, Value::Double)
            }
            (Value::Null, _) | (_, Value::Null) => Value::Null,
            (Value::BigInteger(left), Value::BigInteger(right)) => self.on_big_integers(left, right)?,
            (Value::BigDecimal(left), Value::BigDecimal(right)) => self.on_big_decimals(left, right)?,
            _ => return Err(mismatch(self.symbol(), left, right)),
        })
    }

    /// Like [`Arithmetic::apply`], which gives the results of the default release.
    #[inline]
    pub fn apply_in(self, release: Release, left: &Value, right: &Value) -> Result<Value, ValueError> {
        match (self, left, right) {
            (Arithmetic::Divide, Value::BigDecimal(top), Value::BigDecimal(bottom)) => {
                divide_decimals(release, top, bottom)
            }
            _ => self.apply(left, right),
        }
    }

    /// `None` is null.
    #[inline]
    pub fn on_longs(self, left: i64, right: i64) -> Result<Option<i64>, ValueError> {
        Ok(Some(match self {
            Arithmetic::Add => left.wrapping_add(right),
            Arithmetic::Subtract => left.wrapping_sub(right),
            Arithmetic::Multiply => left.wrapping_mul(right),
            Arithmetic::Divide if right == 0 => return Ok(None),
            Arithmetic::Divide => left.wrapping_div(right),
            Arithmetic::Remainder if right == 0 => return Err(ValueError(format!("{left} % 0 divides by zero"))),
            Arithmetic::Remainder => left.wrapping_rem(right),
        }))
    }

    /// `None` is null. Pig tests the divisor with `equals`, so dividing by -0.0 gives an infinity.
    #[inline]
    pub fn on_doubles(self, left: f64, right: f64) -> Option<f64> {
        Some(match self {
            Arithmetic::Add => left + right,
            Arithmetic::Subtract => left - right,
            Arithmetic::Multiply => left * right,
            Arithmetic::Divide if right.to_bits() == 0 => return None,
            Arithmetic::Divide => left / right,
            Arithmetic::Remainder => left % right,
        })
    }

    fn on_big_integers(self, left: &BigInt, right: &BigInt) -> Result<Value, ValueError> {
        Ok(Value::BigInteger(Arc::new(match self {
            Arithmetic::Add => left + right,
            Arithmetic::Subtract => left - right,
            Arithmetic::Multiply => left * right,
            Arithmetic::Divide if right.is_zero() => return Ok(Value::Null),
            Arithmetic::Divide => left / right,
            Arithmetic::Remainder if right.is_positive() => (left % right + right) % right,
            Arithmetic::Remainder => {
                return Err(ValueError(format!("{left} % {right}: a biginteger modulus must be positive")));
            }
        })))
    }

    /// The scales are worked out here, because they show in the result and the library's differ from Java's.
    fn on_big_decimals(self, left: &BigDecimal, right: &BigDecimal) -> Result<Value, ValueError> {
        let ((top, left_scale), (bottom, right_scale)) = (left.as_bigint_and_scale(), right.as_bigint_and_scale());
        if left_scale.abs().max(right_scale.abs()) > MOST_DIGITS {
            return Err(ValueError(format!("a bigdecimal's exponent is past the limit of {MOST_DIGITS}")));
        }
        let (unscaled, scale) = match self {
            Arithmetic::Add | Arithmetic::Subtract => {
                let scale = left_scale.max(right_scale);
                let (top, bottom) =
                    (&*top * power_of_ten(scale - left_scale), &*bottom * power_of_ten(scale - right_scale));
                (if self == Arithmetic::Add { top + bottom } else { top - bottom }, scale)
            }
            Arithmetic::Multiply => (&*top * &*bottom, left_scale + right_scale),
            // Pig's test for zero compares scales too, so only a plain 0 gives null.
            Arithmetic::Divide if bottom.is_zero() && right_scale == 0 => return Ok(Value::Null),
            Arithmetic::Divide if bottom.is_zero() => return Err(ValueError("a bigdecimal is divided by zero".into())),
            Arithmetic::Divide => {
                let scale = (left_scale + right.digits() as i64 + 1).max(6);
                let shift = scale + right_scale - left_scale;
                let (top, bottom) = (&*top * power_of_ten(shift), &*bottom * power_of_ten(-shift));
                let half_up = (top.abs() * 2 + bottom.abs()) / (bottom.abs() * 2);
                (half_up * top.signum() * bottom.signum(), scale)
            }
            Arithmetic::Remainder => return Err(ValueError("`%` does not work on bigdecimals".into())),
        };
        Ok(Value::BigDecimal(Arc::new(BigDecimal::new(unscaled, scale))))
    }
}

fn divide_decimals(release: Release, top: &BigDecimal, bottom: &BigDecimal) -> Result<Value, ValueError> {
    if bottom.is_zero() && release.has(Behaviour::ScaledZeroIsZero) {
        return Ok(Value::Null);
    }
    // This also refuses the exponents that are past the limit.
    let rounded = Arithmetic::Divide.on_big_decimals(top, bottom)?;
    if bottom.is_zero() || release.has(Behaviour::RoundedDecimalDivision) {
        return Ok(rounded);
    }
    match exact_quotient(top, bottom) {
        Some(quotient) => Ok(Value::BigDecimal(Arc::new(quotient))),
        None => Err(ValueError(format!("{top} / {bottom} has no exact value, and Pig {release} does not round it"))),
    }
}

/// Java's `BigDecimal.divide` without a scale. It adds as few decimal places as it must.
fn exact_quotient(top: &BigDecimal, bottom: &BigDecimal) -> Option<BigDecimal> {
    let ((top, top_scale), (bottom, bottom_scale)) = (top.as_bigint_and_scale(), bottom.as_bigint_and_scale());
    // Each further place cancels a 2 or a 5 in the divisor, which has no more of them than it has bits.
    let (mut enough, mut too_few) = (bottom.bits() as i64, -1);
    let divides = |places: i64| (&*top * power_of_ten(places) % &*bottom).is_zero();
    if !divides(enough) {
        return None;
    }
    while enough - too_few > 1 {
        let middle = i64::midpoint(too_few, enough);
        if divides(middle) { enough = middle } else { too_few = middle }
    }
    Some(BigDecimal::new(&*top * power_of_ten(enough) / &*bottom, top_scale - bottom_scale + enough))
}

impl Value {
    pub fn negate(&self) -> Result<Value, ValueError> {
        Ok(match self {
            Value::Null => Value::Null,
            Value::Int(number) => Value::Int(number.wrapping_neg()),
            Value::Long(number) => Value::Long(number.wrapping_neg()),
            Value::Float(number) => Value::Float(-number),
            Value::Double(number) => Value::Double(-number),
            Value::BigInteger(number) => Value::BigInteger(Arc::new(-&**number)),
            Value::BigDecimal(number) => Value::BigDecimal(Arc::new(-&**number)),
            _ => return Err(ValueError(format!("cannot negate the {} `{self}`", self.type_name()))),
        })
    }
}

impl Comparison {
    pub fn symbol(self) -> &'static str {
        match self {
            Comparison::Equal => "==",
            Comparison::NotEqual => "!=",
            Comparison::Less => "<",
            Comparison::LessOrEqual => "<=",
            Comparison::Greater => ">",
            Comparison::GreaterOrEqual => ">=",
        }
    }

    /// Whether it is true of operands in this order.
    #[inline]
    pub fn holds(self, order: Ordering) -> bool {
        match self {
            Comparison::Equal => order.is_eq(),
            Comparison::NotEqual => order.is_ne(),
            Comparison::Less => order.is_lt(),
            Comparison::LessOrEqual => order.is_le(),
            Comparison::Greater => order.is_gt(),
            Comparison::GreaterOrEqual => order.is_ge(),
        }
    }

    /// `None` is null, which a null operand gives. Values of different types, which only untyped columns and users'
    /// functions can bring here, fail the job unless the left one is a bytearray, tuple or bag.
    #[inline]
    pub fn apply(self, left: &Value, right: &Value) -> Result<Option<bool>, ValueError> {
        if matches!(left, Value::Null) || matches!(right, Value::Null) {
            return Ok(None);
        }
        let takes_any_type = matches!(left, Value::Bytearray(_) | Value::Tuple(_) | Value::Bag(_));
        if std::mem::discriminant(left) != std::mem::discriminant(right) && !takes_any_type {
            return Err(mismatch(self.symbol(), left, right));
        }
        Ok(Some(self.holds(left.cmp(right))))
    }
}

#[cold]
fn mismatch(symbol: &str, left: &Value, right: &Value) -> ValueError {
    let (left_type, right_type) = (left.type_name(), right.type_name());
    ValueError(format!("cannot apply `{symbol}` to the {left_type} `{left}` and the {right_type} `{right}`"))
}
