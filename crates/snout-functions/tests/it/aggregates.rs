use snout_data::{Bag, Type, Value, cast_bytes};
use snout_functions::{Accumulator, functions};

use crate::call;

#[test]
fn an_accumulator_takes_three_words() {
    assert!(size_of::<Accumulator>() <= 24);
}

#[test]
fn any_cut_of_a_bag_merges_to_the_same_result() {
    for (function, aggregate) in functions().filter_map(|function| Some((function, function.aggregate()?))) {
        // The last signature is that of the class itself.
        let signature = function.signatures.last().unwrap();
        let ty = Type::SIMPLE.into_iter().find(|ty| signature.contains(&format!("({ty})"))).unwrap_or(Type::Int);
        let read = |text: &str| cast_bytes(text.as_bytes(), &ty, &jiff::tz::TimeZone::UTC).unwrap();
        let values = [Value::Null, read("2003"), read("1999"), Value::Null, read("2021")];
        let whole = call(function.name(), &[Value::Bag(Bag::of_cells(values.to_vec()))]).unwrap();
        assert!(!whole.is_null());
        let part = |values: &[Value]| {
            let mut accumulator = aggregate.start();
            values.iter().for_each(|value| accumulator.add(value).unwrap());
            accumulator
        };
        for cut in 0..=values.len() {
            let mut merged = part(&values[..cut]);
            merged.merge(part(&values[cut..])).unwrap();
            assert_eq!(merged.finish().unwrap(), whole, "{function:?} cut at {cut}");
        }
    }
}
