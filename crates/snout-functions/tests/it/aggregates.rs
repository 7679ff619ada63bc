use snout_data::batch::{Column, ColumnBuilder};
use snout_data::{Bag, Type, Value, cast_bytes};
use snout_functions::{Accumulators, functions};

use crate::call;

#[test]
fn a_column_of_any_form_gives_each_group_the_result_of_its_bag() {
    for (function, aggregate) in functions().filter_map(|function| Some((function, function.aggregate()?))) {
        // The last signature is that of the class itself.
        let signature = function.signatures.last().unwrap();
        let ty = Type::SIMPLE.into_iter().find(|ty| signature.contains(&format!("({ty})"))).unwrap_or(Type::Int);
        let read = |text: &str| cast_bytes(text.as_bytes(), &ty, &jiff::tz::TimeZone::UTC).unwrap();
        let values = [Value::Null, read("2003"), read("1999"), Value::Null, read("2021")];
        let of_bag = |values: &[Value]| call(function.name(), &[Value::Bag(Bag::of_cells(values.to_vec()))]).unwrap();
        assert!(!of_bag(&values).is_null());
        let mut compact = ColumnBuilder::default();
        values.iter().for_each(|value| compact.push_cell(value.into()));
        for column in [compact.finish(), Column::from(values.to_vec())] {
            for cut in 0..=values.len() {
                let mut accumulators = Accumulators::new(aggregate, 2);
                accumulators.add(&column, (0..5).map(|row| (row, u32::from(row as usize >= cut)))).unwrap();
                let expected = [of_bag(&values[..cut]), of_bag(&values[cut..])];
                assert_eq!(*accumulators.results(0..2).values(2), expected, "{function:?} cut at {cut}");
            }
        }
    }
}
