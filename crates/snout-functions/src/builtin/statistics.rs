//! Covariance and correlation.

use snout_data::{BagBuilder, Value};

use crate::call::chararray;
use crate::catalogue::Family;
use crate::declare::builtin;
use crate::{Body, CallSite, Failure};

#[rustfmt::skip]
pub(super) static FAMILY: Family = Family { title: "Statistics", functions: &[
    builtin!(COV, "(first: {(double)}, second: {(double)}, ...) -> bag")
        .role(crate::Role::Covariance)
        .doc("The population covariance of each pair of bags, as tuples of two names and a double. The names are \
              `var0`, `var1` and so on unless a DEFINE gives others. A value that is null or not a double makes the \
              whole result null.")
        .example("COV({(1.0), (3.0)}, {(2.0), (6.0)})", "{(var0,var1,2.0)}")
        .options(0, usize::MAX).numbered().prepares(covariance),
    builtin!(COR, "(first: {(double)}, second: {(double)}, ...) -> bag")
        .doc("Pearson's correlation of each pair of bags, in the same form as `COV` gives.")
        .defined_example("DEFINE related COR('x', 'y');", "related({(1.0), (3.0)}, {(6.0), (2.0)})", "{(x,y,-1.0)}")
        .options(0, usize::MAX).numbered().prepares(correlation),
]};

#[derive(Default)]
struct Sums {
    count: f64,
    x: f64,
    y: f64,
    xx: f64,
    xy: f64,
    yy: f64,
}

impl Sums {
    fn of(first: &Value, second: &Value) -> Option<Sums> {
        let (Value::Bag(first), Value::Bag(second)) = (first, second) else { return None };
        let mut sums = Sums { count: first.len() as f64, ..Sums::default() };
        let mut second = second.rows();
        for row in first.rows() {
            let (&Value::Double(x), &Value::Double(y)) = (row.first()?, second.next()?.first()?) else { return None };
            sums = Sums {
                x: sums.x + x,
                y: sums.y + y,
                xx: sums.xx + x * x,
                xy: sums.xy + x * y,
                yy: sums.yy + y * y,
                ..sums
            };
        }
        Some(sums)
    }
}

pub(crate) fn covariance(site: &CallSite<'_>) -> Result<Body, Failure> {
    Ok(of_each_pair(site, |Sums { count, x, y, xy, .. }| (count * xy - x * y) / (count * count)))
}

pub(crate) fn correlation(site: &CallSite<'_>) -> Result<Body, Failure> {
    Ok(of_each_pair(site, |Sums { count, x, y, xx, xy, yy }| {
        (count * xy - x * y) / ((count * xx - x * x) * (count * yy - y * y)).sqrt()
    }))
}

fn of_each_pair(site: &CallSite<'_>, measure: fn(Sums) -> f64) -> Body {
    let names = site.options.to_vec();
    let name =
        move |index: usize| if names.is_empty() { Some(format!("var{index}")) } else { names.get(index).cloned() };
    let table = move |bags: &[Value]| {
        let mut table = BagBuilder::default();
        for first in 0..bags.len() {
            for second in first + 1..bags.len() {
                let value = measure(Sums::of(&bags[first], &bags[second])?);
                table.push([chararray(name(first)?), chararray(name(second)?), Value::Double(value)]);
            }
        }
        if bags.is_empty() { None } else { Some(Value::Bag(table.finish())) }
    };
    Box::new(move |bags| Ok(table(bags).unwrap_or_default()))
}
