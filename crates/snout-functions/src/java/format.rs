//! `java.util.Formatter`.

use bigdecimal::{BigDecimal, RoundingMode, Signed, Zero};
use num_bigint::BigInt;
use snout_data::{DateTime, Value, java_string_hash};

use super::{decimal_of, double_value, length, string_of, substring};
use crate::joda::Pattern;
use crate::{Environment, Failure};

/// The greatest width or precision, which keeps one value from taking all the memory.
const MOST_CHARACTERS: usize = 1_000_000;

/// The suffixes of `%t`, as date patterns.
#[rustfmt::skip]
const TIME_PATTERNS: &[(char, &str)] = &[
    ('H', "HH"), ('I', "hh"), ('k', "H"), ('l', "h"), ('M', "mm"), ('S', "ss"), ('L', "SSS"), ('N', "SSSSSSSSS"),
    ('p', "a"), ('z', "Z"), ('Z', "z"), ('B', "MMMM"), ('b', "MMM"), ('h', "MMM"), ('A', "EEEE"), ('a', "EEE"),
    ('C', "CC"), ('Y', "yyyy"), ('y', "yy"), ('j', "DDD"), ('m', "MM"), ('d', "dd"), ('e', "d"), ('R', "HH:mm"),
    ('T', "HH:mm:ss"), ('r', "hh:mm:ss a"), ('D', "MM/dd/yy"), ('F', "yyyy-MM-dd"), ('c', "EEE MMM dd HH:mm:ss z yyyy"),
];

pub(crate) struct Format(Vec<Piece>);

enum Piece {
    Text(String),
    Value { argument: usize, specifier: Specifier },
}

struct Specifier {
    /// As it was written, for messages.
    text: String,
    flags: String,
    width: usize,
    precision: Option<usize>,
    /// In lower case.
    conversion: char,
    upper_case: bool,
    time_suffix: Option<char>,
}

fn split_digits(text: &str) -> (&str, &str) {
    text.split_at(text.bytes().take_while(u8::is_ascii_digit).count())
}

impl Format {
    pub(crate) fn new(format: &str) -> Result<Format, Failure> {
        let (mut pieces, mut rest) = (Vec::new(), format);
        let (mut next_argument, mut last_argument) = (0, None);
        while let Some(start) = rest.find('%') {
            pieces.push(Piece::Text(rest[..start].to_owned()));
            let malformed = || Failure(format!("the format `{format}` is malformed at `{}`", &rest[start..]));
            let (number, specifier) = match Specifier::read(&rest[start..]) {
                Some((number, specifier)) if specifier.is_valid() => (number, specifier),
                _ => return Err(malformed()),
            };
            let length = specifier.text.len();
            if specifier.width.max(specifier.precision.unwrap_or(0)) > MOST_CHARACTERS {
                return Err(Failure(format!("`{}` is past the limit of {MOST_CHARACTERS} characters", specifier.text)));
            }
            pieces.push(match specifier.conversion {
                'n' => Piece::Text("\n".into()),
                '%' => Piece::Text("%".into()),
                _ => {
                    let argument = match number {
                        _ if specifier.has('<') => last_argument.ok_or_else(malformed)?,
                        Some(number @ 1..) => number - 1,
                        _ => {
                            next_argument += 1;
                            next_argument - 1
                        }
                    };
                    last_argument = Some(argument);
                    Piece::Value { argument, specifier }
                }
            });
            rest = &rest[start + length..];
        }
        pieces.push(Piece::Text(rest.to_owned()));
        Ok(Format(pieces))
    }

    pub(crate) fn write(
        &self,
        values: &[Value],
        environment: &Environment,
        output: &mut String,
    ) -> Result<(), Failure> {
        for piece in &self.0 {
            match piece {
                Piece::Text(text) => output.push_str(text),
                Piece::Value { argument, specifier } => {
                    let Some(value) = values.get(*argument) else {
                        return Err(Failure(format!("no value is left for `{}`", specifier.text)));
                    };
                    let Some(text) = specifier.convert(value, environment) else {
                        return Err(Failure::expected(format_args!("a value that suits `{}`", specifier.text), value));
                    };
                    specifier.justify(&if specifier.upper_case { text.to_uppercase() } else { text }, output);
                }
            }
        }
        Ok(())
    }
}

impl Specifier {
    /// Reads the specifier at the start of a text, and the number of the argument if it names one.
    fn read(text: &str) -> Option<(Option<usize>, Specifier)> {
        let (number, rest) = match split_digits(&text[1..]) {
            (digits, rest) if rest.starts_with('$') => (Some(digits.parse().ok()?), &rest[1..]),
            _ => (None, &text[1..]),
        };
        let (flags, rest) = rest.split_at(rest.find(|flag| !"-#+ 0,(<".contains(flag))?);
        let (width, rest) = split_digits(rest);
        let (precision, rest) = match rest.strip_prefix('.').map(split_digits) {
            Some((digits, rest)) => (Some(digits.parse().ok()?), rest),
            None => (None, rest),
        };
        let mut letters = rest.chars();
        let letter = letters.next().filter(|letter| "bBhHsScCdoxXeEfgGaAtTn%".contains(*letter))?;
        let specifier = Specifier {
            flags: flags.to_owned(),
            width: if width.is_empty() { 0 } else { width.parse().ok()? },
            precision,
            conversion: letter.to_ascii_lowercase(),
            upper_case: letter.is_uppercase(),
            time_suffix: if matches!(letter, 't' | 'T') { Some(letters.next()?) } else { None },
            text: text[..text.len() - letters.as_str().len()].to_owned(),
        };
        Some((number, specifier))
    }

    fn has(&self, flag: char) -> bool {
        self.flags.contains(flag)
    }

    fn is_valid(&self) -> bool {
        let (flags, takes_precision) = match self.conversion {
            'b' | 'h' | 's' => ("<-", true),
            'c' | 't' => ("<-", false),
            'd' => ("<-+ 0,(", false),
            'o' | 'x' => ("<-#+ 0(", false),
            'a' => ("<-#+ 0", true),
            'e' => ("<-#+ 0(", true),
            'f' => ("<-#+ 0,(", true),
            'g' => ("<-+ 0,(", true),
            '%' => ("-", false),
            _ => ("", false),
        };
        let padding = self.flags.matches(['-', '0']).count();
        self.flags.chars().all(|flag| flags.contains(flag) && self.flags.matches(flag).count() == 1)
            && (takes_precision || self.precision.is_none())
            && padding <= usize::from(self.width > 0)
            && !(self.has('+') && self.has(' '))
    }

    fn justify(&self, text: &str, output: &mut String) {
        let padding = self.width.saturating_sub(length(text));
        let (before, after) = if self.has('-') { (0, padding) } else { (padding, 0) };
        output.extend(std::iter::repeat_n(' ', before));
        output.push_str(text);
        output.extend(std::iter::repeat_n(' ', after));
    }

    /// `None` for a value of the wrong type.
    fn convert(&self, value: &Value, environment: &Environment) -> Option<String> {
        match (self.conversion, value) {
            ('s', _) => self.cut_to_precision(&string_of(value)),
            ('b', _) => self.cut_to_precision(if matches!(value, Value::Boolean(false)) { "false" } else { "true" }),
            ('h', _) => self.cut_to_precision(&format!("{:x}", hash_code(value)?)),
            ('c', Value::Int(code)) => char::from_u32(code.cast_unsigned()).map(String::from),
            ('d', Value::Int(_) | Value::Long(_) | Value::BigInteger(_)) => {
                let text = value.to_string();
                Some(self.number(text.starts_with('-'), "", text.trim_start_matches('-')))
            }
            ('o' | 'x', Value::BigInteger(number)) => Some(self.in_radix(number)),
            ('o' | 'x', _) if self.flags.contains(['+', ' ', '(']) => None,
            ('o' | 'x', Value::Int(number)) => Some(self.in_radix(&number.cast_unsigned().into())),
            ('o' | 'x', Value::Long(number)) => Some(self.in_radix(&number.cast_unsigned().into())),
            ('e' | 'f' | 'g', Value::BigDecimal(number))
                if number.fractional_digit_count().unsigned_abs() <= MOST_CHARACTERS as u64 =>
            {
                Some(self.number(number.is_negative(), "", &self.decimal(&number.abs())))
            }
            ('a' | 'e' | 'f' | 'g', Value::Float(_) | Value::Double(_)) => self.real(double_value(value)?),
            ('t', Value::Long(millis)) => self.time(*millis, environment),
            _ => None,
        }
    }

    fn cut_to_precision(&self, text: &str) -> Option<String> {
        let most = match self.precision {
            Some(most) => most as i32,
            None => i32::MAX,
        };
        substring(text, 0, most).map(String::from)
    }

    fn in_radix(&self, number: &BigInt) -> String {
        let (radix, prefix) = if self.conversion == 'o' { (8, "0") } else { (16, "0x") };
        self.number(
            number.is_negative(),
            if self.has('#') { prefix } else { "" },
            &number.magnitude().to_str_radix(radix),
        )
    }

    fn signs(&self, negative: bool) -> (&'static str, &'static str) {
        match negative {
            true if self.has('(') => ("(", ")"),
            true => ("-", ""),
            false if self.has('+') => ("+", ""),
            false if self.has(' ') => (" ", ""),
            false => ("", ""),
        }
    }

    /// Adds the sign, the separators of thousands and the leading zeros to a number's digits.
    fn number(&self, negative: bool, prefix: &str, digits: &str) -> String {
        let (before, after) = self.signs(negative);
        let (whole, rest) = split_digits(digits);
        let mut grouped = String::new();
        for (index, digit) in whole.char_indices() {
            if self.has(',') && index > 0 && (whole.len() - index) % 3 == 0 {
                grouped.push(',');
            }
            grouped.push(digit);
        }
        let used = [before, prefix, &grouped, rest, after].map(str::len).iter().sum();
        let zeros = "0".repeat(if self.has('0') { self.width.saturating_sub(used) } else { 0 });
        [before, prefix, &zeros, &grouped, rest, after].concat()
    }

    fn real(&self, number: f64) -> Option<String> {
        let negative = number.is_sign_negative();
        Some(match decimal_of(number.abs()) {
            Some(_) if self.conversion == 'a' => self.number(negative, "0x", &hexadecimal(number, self.precision)),
            Some(decimal) => self.number(negative, "", &self.decimal(&decimal)),
            None if number.is_nan() => "NaN".to_owned(),
            None => {
                let (before, after) = self.signs(negative);
                format!("{before}Infinity{after}")
            }
        })
    }

    /// Java rounds half up from the digits that a double prints as, not from its exact value.
    fn decimal(&self, size: &BigDecimal) -> String {
        let precision = self.precision.unwrap_or(6) as i64;
        let decimals = match self.conversion {
            'f' => return self.with_point(&rounded(size, precision), precision),
            'g' => precision.max(1) - 1,
            _ => precision,
        };
        // Rounding may carry into a new first digit, as from 9.99 to 10.0.
        let exponent = exponent_of(&rounded(size, decimals - exponent_of(size)));
        let digits = rounded(size, decimals - exponent);
        if self.conversion == 'g' && (-4..=decimals).contains(&exponent) {
            return self.with_point(&digits, decimals - exponent);
        }
        format!("{}e{exponent:+03}", self.with_point(&digits, decimals))
    }

    /// The digits of a number, with the point before the last `decimals` of them.
    fn with_point(&self, size: &BigDecimal, decimals: i64) -> String {
        let digits = size.as_bigint_and_scale().0.to_string();
        let digits = "0".repeat((decimals as usize + 1).saturating_sub(digits.len())) + &digits;
        let (whole, fraction) = digits.split_at(digits.len() - decimals as usize);
        [whole, if decimals > 0 || self.has('#') { "." } else { "" }, fraction].concat()
    }

    fn time(&self, millis: i64, environment: &Environment) -> Option<String> {
        let mut text = String::new();
        match self.time_suffix? {
            'Q' => text = millis.to_string(),
            's' => text = (millis / 1000).to_string(),
            suffix => {
                let (_, pattern) = TIME_PATTERNS.iter().find(|(known, _)| *known == suffix)?;
                let time = DateTime { millis, zone: environment.zone.clone() };
                Pattern::new(pattern, environment).ok()?.print(&time, &mut text).ok()?;
            }
        }
        Some(if self.time_suffix == Some('p') { text.to_lowercase() } else { text })
    }
}

fn rounded(size: &BigDecimal, decimals: i64) -> BigDecimal {
    size.with_scale_round(decimals, RoundingMode::HalfUp)
}

/// The power of ten of a number's first digit.
fn exponent_of(size: &BigDecimal) -> i64 {
    if size.is_zero() { 0 } else { size.digits() as i64 - 1 - size.fractional_digit_count() }
}

/// The size of a finite double in base 16, rounded half to even if the number of digits is given.
fn hexadecimal(number: f64, digits: Option<usize>) -> String {
    const ALL_DIGITS: usize = 13;
    let digits = digits.unwrap_or(0).max(digits.is_some().into());
    let dropped = if digits == 0 { 0 } else { 4 * ALL_DIGITS.saturating_sub(digits) };
    let bits = number.abs().to_bits();
    let bits = if dropped == 0 {
        bits
    } else {
        (bits + (1 << (dropped - 1)) - 1 + (bits >> dropped & 1)) >> dropped << dropped
    };
    let (exponent, fraction) = ((bits >> 52) as i64, format!("{:013x}", bits & ((1 << 52) - 1)));
    let fraction = fraction.trim_end_matches('0');
    let zeros = "0".repeat(digits.max(1).saturating_sub(fraction.len()));
    format!("{}.{fraction}{zeros}p{}", exponent.min(1), if bits == 0 { 0 } else { exponent.max(1) - 1023 })
}

fn hash_code(value: &Value) -> Option<u32> {
    let fold = |bits: u64| (bits ^ bits >> 32) as u32;
    match value {
        Value::Chararray(text) => Some(java_string_hash(text).cast_unsigned()),
        Value::Boolean(truth) => Some(if *truth { 1231 } else { 1237 }),
        Value::Int(number) => Some(number.cast_unsigned()),
        Value::Long(number) => Some(fold(number.cast_unsigned())),
        Value::Float(number) => Some(number.to_bits()),
        Value::Double(number) => Some(fold(number.to_bits())),
        _ => None,
    }
}
