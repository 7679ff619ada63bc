use std::sync::Arc;

use snout_data::Type::{Bytearray, Chararray, Double, Int, Long};
use snout_data::{Field, Hidden, Type};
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

fn opaque() -> Type {
    Type::Opaque(Arc::new(Hidden::Template))
}

fn uncounted() -> Type {
    Type::Uncounted(Arc::new(Hidden::Template))
}

#[test]
fn an_overload_comes_with_its_class_and_casts() {
    let sum = resolve("SUM", &[bag(&[Int])]).unwrap();
    assert_eq!((sum.function.name(), sum.casts, sum.result.ty), ("LongSum", vec![], Long));
    let rounded = resolve("ROUND_TO", &[Double, Bytearray]).unwrap();
    assert_eq!((rounded.function.name(), rounded.casts), ("DoubleRoundTo", vec![None, Some(Int)]));
}

#[test]
fn a_hidden_argument_hides_only_what_depends_on_it() {
    for (name, arguments, result) in [
        ("COUNT", vec![opaque()], "long"),
        ("SIZE", vec![uncounted()], "long"),
        ("SUM", vec![bag(&[opaque()])], "?"),
        ("SUM", vec![bag(&[uncounted()])], "?"),
        ("ABS", vec![opaque()], "?"),
        ("CONCAT", vec![opaque(), Chararray], "chararray"),
        ("CONCAT", vec![opaque(), Bytearray], "?"),
        ("ToDate", vec![opaque()], "datetime"),
        ("TOTUPLE", vec![Int, opaque()], "(int,?)"),
        ("TOBAG", vec![opaque()], "{(...)}"),
        ("TOBAG", vec![Int, opaque()], "{(?)}"),
        ("TOMAP", vec![opaque(), Int], "map[int]"),
        ("TOP", vec![opaque(), Int, bag(&[Int, opaque()])], "{(int,?)}"),
        ("TOP", vec![Int, Int, opaque()], "?"),
        ("KEYSET", vec![opaque()], "{(chararray)}"),
        ("VALUELIST", vec![opaque()], "{(?)}"),
        ("BagToString", vec![opaque(), opaque()], "chararray"),
        ("BagToTuple", vec![opaque()], "(...)"),
    ] {
        assert_eq!(resolve(name, &arguments).unwrap().result.ty.to_string(), result, "{name}{arguments:?}");
    }
}

#[test]
fn no_function_refuses_arguments_that_cannot_be_counted() {
    let arguments = [Field::uncounted(Arc::new(Hidden::Template))];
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
            vec![opaque(), Int, Long],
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
