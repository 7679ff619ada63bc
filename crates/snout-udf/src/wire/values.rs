//! Values as bytes: a tag, then big-endian numbers, or a length or count and the contents.

use std::sync::Arc;

use jiff::Timestamp;
use jiff::tz::{Offset, TimeZone};
use snout_data::{Bag, BagBuilder, DateTime, Value, decimal_text, parse_big_decimal, parse_big_integer, zone_by_id};

/// A value that contains itself would otherwise overflow the stack.
const DEEPEST: usize = 200;

pub(crate) struct Request(Vec<u8>);

impl Request {
    pub(crate) fn new(verb: &str) -> Request {
        Request(vec![0; 4]).text(verb)
    }

    pub(crate) fn text(mut self, text: &str) -> Request {
        self.blob(b'C', text.as_bytes());
        self
    }

    pub(crate) fn texts(self, texts: impl IntoIterator<Item: AsRef<str>>) -> Request {
        self.value(&Value::Tuple(texts.into_iter().map(|text| Value::Chararray(text.as_ref().into())).collect()))
    }

    pub(crate) fn value(mut self, value: &Value) -> Request {
        self.write(value);
        self
    }

    pub(crate) fn values(mut self, values: &[Value]) -> Request {
        for value in values {
            self.write(value);
        }
        self
    }

    pub(crate) fn rows<'a>(mut self, rows: impl IntoIterator<Item = &'a [Value]>) -> Request {
        for row in rows {
            self.0.push(b'(');
            self.cells(row);
        }
        self
    }

    /// `None` if it is longer than a Java array can be.
    pub(super) fn finish(mut self) -> Option<Vec<u8>> {
        let length = i32::try_from(self.0.len() - 4).ok()?;
        self.0[..4].copy_from_slice(&length.to_be_bytes());
        Some(self.0)
    }

    fn write(&mut self, value: &Value) {
        match value {
            Value::Null => self.0.push(b'N'),
            Value::Boolean(truth) => self.fixed(b'Z', &[u8::from(*truth)]),
            Value::Int(number) => self.fixed(b'I', &number.to_be_bytes()),
            Value::Long(number) => self.fixed(b'L', &number.to_be_bytes()),
            Value::Float(number) => self.fixed(b'F', &number.to_be_bytes()),
            Value::Double(number) => self.fixed(b'D', &number.to_be_bytes()),
            Value::BigInteger(number) => self.blob(b'G', number.to_string().as_bytes()),
            Value::BigDecimal(number) => self.blob(b'E', decimal_text(number).as_bytes()),
            Value::DateTime(DateTime { millis, zone }) => {
                let offset = zone.to_offset(Timestamp::from_millisecond(*millis).unwrap_or_default());
                self.fixed(b'T', &millis.to_be_bytes());
                self.0.extend(offset.seconds().to_be_bytes());
                self.bytes(zone.iana_name().unwrap_or_default().as_bytes());
            }
            Value::Chararray(text) => self.blob(b'C', text.as_bytes()),
            Value::Bytearray(bytes) => self.blob(b'A', bytes),
            Value::Tuple(cells) => {
                self.0.push(b'(');
                self.cells(cells);
            }
            Value::Bag(bag) => {
                self.0.push(b'{');
                self.count(bag.len());
                for row in bag.rows() {
                    self.cells(row);
                }
            }
            Value::Map(map) => {
                self.0.push(b'[');
                self.count(map.len());
                for (key, value) in map.in_java_order() {
                    self.bytes(key.as_bytes());
                    self.write(value);
                }
            }
        }
    }

    fn fixed(&mut self, tag: u8, bytes: &[u8]) {
        self.0.push(tag);
        self.0.extend_from_slice(bytes);
    }

    fn blob(&mut self, tag: u8, bytes: &[u8]) {
        self.0.push(tag);
        self.bytes(bytes);
    }

    fn bytes(&mut self, bytes: &[u8]) {
        self.count(bytes.len());
        self.0.extend_from_slice(bytes);
    }

    fn cells(&mut self, cells: &[Value]) {
        self.count(cells.len());
        for cell in cells {
            self.write(cell);
        }
    }

    fn count(&mut self, count: usize) {
        self.0.extend((count as u32).to_be_bytes());
    }
}

/// The tuples of a reply as rows. A class returns null for a row that it drops.
pub(crate) fn tuples_of(reply: Vec<Value>) -> Bag {
    reply.into_iter().filter_map(|row| if let Value::Tuple(row) = row { Some(row) } else { None }).collect()
}

/// `None` if the bytes are not whole values.
pub(super) fn decode(bytes: &[u8]) -> Option<Vec<Value>> {
    let (mut rest, mut values) = (Decoder(bytes), Vec::new());
    while !rest.0.is_empty() {
        values.push(rest.value(0)?);
    }
    Some(values)
}

struct Decoder<'a>(&'a [u8]);

impl<'a> Decoder<'a> {
    fn value(&mut self, depth: usize) -> Option<Value> {
        if depth >= DEEPEST {
            return None;
        }
        let [tag] = self.fixed()?;
        Some(match tag {
            b'N' => Value::Null,
            b'Z' => Value::Boolean(self.fixed()? != [0]),
            b'I' => Value::Int(i32::from_be_bytes(self.fixed()?)),
            b'L' => Value::Long(i64::from_be_bytes(self.fixed()?)),
            b'F' => Value::Float(f32::from_be_bytes(self.fixed()?)),
            b'D' => Value::Double(f64::from_be_bytes(self.fixed()?)),
            b'G' => Value::BigInteger(Arc::new(parse_big_integer(self.text()?)?)),
            b'E' => Value::BigDecimal(Arc::new(parse_big_decimal(self.text()?)?)),
            b'T' => {
                let (millis, seconds) = (i64::from_be_bytes(self.fixed()?), i32::from_be_bytes(self.fixed()?));
                let zone = match zone_by_id(self.text()?) {
                    Some(zone) => zone,
                    None => TimeZone::fixed(Offset::from_seconds(seconds).ok()?),
                };
                Value::DateTime(DateTime { millis, zone })
            }
            b'C' => Value::Chararray(self.text()?.into()),
            b'A' => Value::Bytearray(self.bytes()?.into()),
            b'(' => Value::Tuple(self.cells(depth)?.into()),
            b'{' => {
                let mut bag = BagBuilder::default();
                for _ in 0..self.count()? {
                    bag.push(self.cells(depth)?);
                }
                Value::Bag(bag.finish())
            }
            b'[' => {
                let entries = (0..self.count()?).map(|_| Some((self.text()?.into(), self.value(depth + 1)?)));
                Value::Map(entries.collect::<Option<_>>()?)
            }
            _ => return None,
        })
    }

    fn cells(&mut self, depth: usize) -> Option<Vec<Value>> {
        (0..self.count()?).map(|_| self.value(depth + 1)).collect()
    }

    fn fixed<const N: usize>(&mut self) -> Option<[u8; N]> {
        let (bytes, rest) = self.0.split_first_chunk()?;
        self.0 = rest;
        Some(*bytes)
    }

    fn count(&mut self) -> Option<usize> {
        Some(u32::from_be_bytes(self.fixed()?) as usize)
    }

    fn bytes(&mut self) -> Option<&'a [u8]> {
        let length = self.count()?;
        self.0.split_off(..length)
    }

    fn text(&mut self) -> Option<&'a str> {
        str::from_utf8(self.bytes()?).ok()
    }
}

#[cfg(test)]
mod tests {
    use snout_data::Tuple;

    use super::*;

    fn sample() -> Value {
        let scalars = Tuple::from(vec![
            Value::Null,
            Value::Boolean(true),
            Value::Int(-1),
            Value::Long(1 << 40),
            Value::Float(0.1),
            Value::Double(-2.5),
            Value::BigInteger(Arc::new(parse_big_integer("-123456789012345678901234567890").unwrap())),
            Value::BigDecimal(Arc::new(parse_big_decimal("10.50").unwrap())),
            Value::DateTime(DateTime { millis: 1, zone: zone_by_id("+05:30").unwrap() }),
            Value::Chararray("naïve".into()),
            Value::Bytearray(b"raw"[..].into()),
        ]);
        let ragged = Value::Bag(Bag::from_iter([scalars.clone(), Tuple::default()]));
        Value::Map([("bag".into(), ragged), ("tuple".into(), Value::Tuple(scalars))].into_iter().collect())
    }

    #[test]
    fn values_come_back_as_they_went() {
        let bytes = Request::new("verb").value(&sample()).finish().unwrap();
        assert_eq!(decode(&bytes[4..]).unwrap()[1].to_string(), sample().to_string());
    }

    #[test]
    fn a_value_that_is_cut_short_is_refused() {
        let bytes = Request(Vec::new()).value(&sample()).0;
        assert!((1..bytes.len()).all(|length| decode(&bytes[..length]).is_none()));
    }
}
