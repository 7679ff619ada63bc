use std::sync::Arc;

use snout_data::Type::{Bytearray, Chararray, Double, Int, Long};
use snout_data::{Field, Type, Unseen};
use snout_functions::{Refusal, Resolved, function, functions};

fn resolve(name: &str, types: &[Type]) -> Result<Resolved, Refusal> {
    function(name).unwrap().resolve(&[], Some(&fields(types)))
}

fn fields(types: &[Type]) -> Vec<Field> {
    types.iter().cloned().map(Field::unnamed).collect()
}

fn bag(types: &[Type]) -> Type {
    Type::bag_of(Some(fields(types).into()))
}

fn unseen() -> Type {
    Type::Unseen(Arc::new(Unseen::Template))
}

fn unseen_columns() -> Type {
    Type::UnseenColumns(Arc::new(Unseen::Template))
}

#[test]
fn an_overload_comes_with_its_class_and_casts() {
    let sum = resolve("SUM", &[bag(&[Int])]).unwrap();
    assert_eq!((sum.function.name(), sum.casts, sum.result.ty), ("LongSum", vec![], Long));
    let rounded = resolve("ROUND_TO", &[Double, Bytearray]).unwrap();
    assert_eq!((rounded.function.name(), rounded.casts), ("DoubleRoundTo", vec![None, Some(Int)]));
}

#[test]
fn an_unseen_argument_makes_unseen_only_what_depends_on_it() {
    for (name, arguments, result) in [
        ("COUNT", vec![unseen()], "long"),
        ("SIZE", vec![unseen_columns()], "long"),
        ("SUM", vec![bag(&[unseen()])], "?"),
        ("SUM", vec![bag(&[unseen_columns()])], "?"),
        ("ABS", vec![unseen()], "?"),
        ("CONCAT", vec![unseen(), Chararray], "chararray"),
        ("CONCAT", vec![unseen(), Bytearray], "?"),
        ("ToDate", vec![unseen()], "datetime"),
        ("TOTUPLE", vec![Int, unseen()], "(int,?)"),
        ("TOBAG", vec![unseen()], "{(...)}"),
        ("TOBAG", vec![Int, unseen()], "{(?)}"),
        ("TOMAP", vec![unseen(), Int], "map[int]"),
        ("TOP", vec![unseen(), Int, bag(&[Int, unseen()])], "{(int,?)}"),
        ("TOP", vec![Int, Int, unseen()], "?"),
        ("KEYSET", vec![unseen()], "{(chararray)}"),
        ("VALUELIST", vec![unseen()], "{(?)}"),
        ("BagToString", vec![unseen(), unseen()], "chararray"),
        ("BagToTuple", vec![unseen()], "(...)"),
    ] {
        assert_eq!(resolve(name, &arguments).unwrap().result.ty.to_string(), result, "{name}{arguments:?}");
    }
}

#[test]
fn no_function_refuses_arguments_that_cannot_be_counted() {
    let arguments = [Field::unseen_columns(Arc::new(Unseen::Template))];
    for function in functions() {
        if let Err(refusal) = function.resolve(&[], Some(&arguments)) {
            assert!(refusal.message.contains("in a DEFINE"), "{}", refusal.message);
        }
    }
}

#[test]
fn a_refusal_shows_what_was_passed_and_what_would_do() {
    for (name, arguments, number, message) in [
        ("SUM", vec![Int], 1045, "`SUM` takes a bag, such as one that GROUP makes, but was given an int"),
        (
            "MAX",
            vec![bag(&[Int, Int])],
            1045,
            "`MAX` takes a bag of one field, written as `bag.field`, but was given `{(int,int)}`",
        ),
        (
            "SUBSTRING",
            vec![unseen(), Int, Long],
            1045,
            "`SUBSTRING` takes `(chararray, int, int)`, but was given `(?, int, long)`",
        ),
        (
            "CONCAT",
            vec![Chararray, Int],
            1045,
            "`CONCAT` takes `(chararray, chararray, ...)` or `(bytearray, bytearray, ...)`, but was given `(chararray, int)`",
        ),
        (
            "ToDate",
            vec![Bytearray],
            1046,
            "`ToDate` was given `(bytearray)`, which could mean `(chararray)` or `(long)`; cast the bytearray to choose",
        ),
    ] {
        assert_eq!(
            resolve(name, &arguments).unwrap_err(),
            Refusal { message: message.into(), pig_error: Some(number) }
        );
    }
}
