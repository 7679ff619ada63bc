//! Piggybank's tests of whether text is a number, and its choices among labels.

use snout_data::Type;

use super::site::Site;
use super::{Family, entry};
use crate::expression::{Purpose, convert, value_key};
use crate::finding::Result;
use crate::python::{BinaryOperator, Py, f, lit, pig};

#[rustfmt::skip]
pub(super) static FAMILY: Family = Family { title: "Tests and choices", entries: &[
    entry(".IsNumeric", "`pig.is_numeric`. As in Pig, these tests are false for an untyped field.",
        |site| test(site, "is_numeric")),
    entry(".IsInt", "`pig.is_int`.", |site| test(site, "is_int")),
    entry(".IsLong", "`pig.is_long`.", |site| test(site, "is_long")),
    entry(".IsFloat .IsDouble", "`pig.is_double`.", |site| test(site, "is_double")),
    entry(".decode.Decode", "A chain of `F.when`.", decode),
    entry(".decode.Bin", "A chain of `F.when`.", bin),
    entry(".decode.BinCond", "A chain of `F.when`.", |site| {
        let first = site.column_of(0, &Type::Boolean)?;
        choice(site, 0, first, |site, index| Ok((site.column_of(index, &Type::Boolean)?, index + 1)))
    }),
]};

fn test(site: &mut Site<'_, '_>, helper: &str) -> Result<Py> {
    Ok(match site.column_if(0, &Type::Chararray)? {
        Some(text) => pig(helper, [text]),
        None => lit(Py::bool(false)),
    })
}

fn decode(site: &mut Site<'_, '_>) -> Result<Py> {
    let (value, ty) = site.revealed(0)?;
    let key = |code: Py| value_key(code, &ty, Purpose::Equality);
    choice(site, 1, value.clone(), |site, index| {
        let case = site.column_of(index, &ty)?;
        Ok((key(value.clone()).binary(BinaryOperator::Equal, key(case).or_value()), index + 1))
    })
}

fn bin(site: &mut Site<'_, '_>) -> Result<Py> {
    let double = |site: &mut Site<'_, '_>, index: usize| match site.revealed(index)? {
        (code, ty) if ty.is_number() => convert(site.cx, code, &ty, &Type::Double),
        _ => Err(site.wrong_arguments()),
    };
    let value = double(site, 0)?;
    choice(site, 1, value.clone(), |site, index| {
        Ok((value.clone().binary(BinaryOperator::LessOrEqual, double(site, index + 1)?), index))
    })
}

/// The label of the first pair of arguments whose condition holds, or else the last argument unless `subject` is null.
///
/// `pair` is given the index of a pair's first argument, and returns the condition and the index of the label.
fn choice(
    site: &mut Site<'_, '_>,
    skipped: usize,
    subject: Py,
    pair: impl Fn(&mut Site<'_, '_>, usize) -> Result<(Py, usize)>,
) -> Result<Py> {
    if site.count() < skipped + 3 || (site.count() - skipped).is_multiple_of(2) {
        return Err(site.wrong_arguments());
    }
    let last = site.count() - 1;
    let mut code = f("when", [subject.method("isNull", []), Py::none()]);
    for index in (skipped..last).step_by(2) {
        let (condition, label) = pair(site, index)?;
        code = code.method("when", [condition, site.column_of(label, &Type::Chararray)?.or_value()]);
    }
    Ok(code.method("otherwise", [site.column_of(last, &Type::Chararray)?.or_value()]))
}
