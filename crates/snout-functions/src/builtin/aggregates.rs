//! COUNT, SUM and their relatives, which [`crate::aggregate`] computes.

use crate::Aggregate;
use crate::Role;
use crate::aggregate::AggregateOperation::{self, *};
use crate::aggregate::InputType::{self, *};
use crate::catalogue::Family;
use crate::declare::builtin;

const fn of(operation: AggregateOperation, input: InputType) -> Aggregate {
    Aggregate { operation, input }
}

#[rustfmt::skip]
pub(super) static FAMILY: Family = Family { title: "Aggregates", functions: &[
    builtin!(COUNT, "(rows: bag) -> long")
        .role(Role::Count)
        .doc("Counts the tuples of a bag, leaving out those whose first field is null. `COUNT_STAR` counts them all.")
        .example("COUNT({(1), (null), (3)})", "2")
        .typed().folds(of(Count, Any)),
    builtin!(COUNT_STAR, "(rows: bag) -> long")
        .role(Role::CountStar)
        .doc("Counts all the tuples of a bag, nulls included.")
        .example("COUNT_STAR({(1), (null), (3)})", "3")
        .folds(of(CountAll, Any)),
    builtin!(SUM,
        "(values: {(int)}) -> long" => LongSum,
        "(values: {(long)}) -> long" => LongSum,
        "(values: {(float)}) -> double" => DoubleSum,
        "(values: {(double)}) -> double" => DoubleSum,
        "(values: {(biginteger)}) -> biginteger" => BigIntegerSum,
        "(values: {(bigdecimal)}) -> bigdecimal" => BigDecimalSum,
        "(values: {(bytearray)}) -> double")
        .doc("Adds up a bag of one field, skipping nulls. With no values the sum is null, not 0. Untyped values are \
              read as doubles, and one that is no number fails the job.")
        .example("SUM({(1), (2), (4)})", "7")
        .typed().folds(of(Sum, Bytearray)),
    builtin!(AVG,
        "(values: {(int)}) -> double" => IntAvg,
        "(values: {(long)}) -> double" => LongAvg,
        "(values: {(float)}) -> double" => FloatAvg,
        "(values: {(double)}) -> double" => DoubleAvg,
        "(values: {(biginteger)}) -> bigdecimal" => BigIntegerAvg,
        "(values: {(bigdecimal)}) -> bigdecimal" => BigDecimalAvg,
        "(values: {(bytearray)}) -> double")
        .doc("The mean of a bag of one field. Nulls count in neither the sum nor the number of values.")
        .example("AVG({(1), (2)})", "1.5")
        .typed().folds(of(Average, Bytearray)),
    builtin!(MIN,
        "(values: {(int)}) -> int" => IntMin,
        "(values: {(long)}) -> long" => LongMin,
        "(values: {(float)}) -> float" => FloatMin,
        "(values: {(double)}) -> double" => DoubleMin,
        "(values: {(biginteger)}) -> biginteger" => BigIntegerMin,
        "(values: {(bigdecimal)}) -> bigdecimal" => BigDecimalMin,
        "(values: {(chararray)}) -> chararray" => StringMin,
        "(values: {(datetime)}) -> datetime" => DateTimeMin,
        "(values: {(bytearray)}) -> double")
        .doc("The least value in a bag of one field, skipping nulls. Untyped values are compared as doubles.")
        .example("MIN({(3), (1), (2)})", "1")
        .typed().folds(of(Minimum, Bytearray)),
    builtin!(MAX,
        "(values: {(int)}) -> int" => IntMax,
        "(values: {(long)}) -> long" => LongMax,
        "(values: {(float)}) -> float" => FloatMax,
        "(values: {(double)}) -> double" => DoubleMax,
        "(values: {(biginteger)}) -> biginteger" => BigIntegerMax,
        "(values: {(bigdecimal)}) -> bigdecimal" => BigDecimalMax,
        "(values: {(chararray)}) -> chararray" => StringMax,
        "(values: {(datetime)}) -> datetime" => DateTimeMax,
        "(values: {(bytearray)}) -> double")
        .doc("The greatest value in a bag of one field, skipping nulls. Untyped values are compared as doubles.")
        .example("MAX({('pear'), ('apple')})", "pear")
        .typed().folds(of(Maximum, Bytearray)),
    builtin!(IntSum, "(values: {(int)}) -> long").folds(of(Sum, Int)),
    builtin!(LongSum, "(values: {(long)}) -> long").folds(of(Sum, Long)),
    builtin!(FloatSum, "(values: {(float)}) -> double").folds(of(Sum, Float)),
    builtin!(DoubleSum, "(values: {(double)}) -> double").folds(of(Sum, Double)),
    builtin!(BigIntegerSum, "(values: {(biginteger)}) -> biginteger").folds(of(Sum, BigInteger)),
    builtin!(BigDecimalSum, "(values: {(bigdecimal)}) -> bigdecimal").folds(of(Sum, BigDecimal)),
    builtin!(IntAvg, "(values: {(int)}) -> double").folds(of(Average, Int)),
    builtin!(LongAvg, "(values: {(long)}) -> double").folds(of(Average, Long)),
    builtin!(FloatAvg, "(values: {(float)}) -> double").folds(of(Average, Float)),
    builtin!(DoubleAvg, "(values: {(double)}) -> double").folds(of(Average, Double)),
    builtin!(BigIntegerAvg, "(values: {(biginteger)}) -> bigdecimal").folds(of(Average, BigInteger)),
    builtin!(BigDecimalAvg, "(values: {(bigdecimal)}) -> bigdecimal").folds(of(Average, BigDecimal)),
    builtin!(IntMin, "(values: {(int)}) -> int").folds(of(Minimum, Int)),
    builtin!(LongMin, "(values: {(long)}) -> long").folds(of(Minimum, Long)),
    builtin!(FloatMin, "(values: {(float)}) -> float").folds(of(Minimum, Float)),
    builtin!(DoubleMin, "(values: {(double)}) -> double").folds(of(Minimum, Double)),
    builtin!(BigIntegerMin, "(values: {(biginteger)}) -> biginteger").folds(of(Minimum, BigInteger)),
    builtin!(BigDecimalMin, "(values: {(bigdecimal)}) -> bigdecimal").folds(of(Minimum, BigDecimal)),
    builtin!(StringMin, "(values: {(chararray)}) -> chararray").folds(of(Minimum, Chararray)),
    builtin!(DateTimeMin, "(values: {(datetime)}) -> datetime").folds(of(Minimum, DateTime)),
    builtin!(IntMax, "(values: {(int)}) -> int").folds(of(Maximum, Int)),
    builtin!(LongMax, "(values: {(long)}) -> long").folds(of(Maximum, Long)),
    builtin!(FloatMax, "(values: {(float)}) -> float").folds(of(Maximum, Float)),
    builtin!(DoubleMax, "(values: {(double)}) -> double").folds(of(Maximum, Double)),
    builtin!(BigIntegerMax, "(values: {(biginteger)}) -> biginteger").folds(of(Maximum, BigInteger)),
    builtin!(BigDecimalMax, "(values: {(bigdecimal)}) -> bigdecimal").folds(of(Maximum, BigDecimal)),
    builtin!(StringMax, "(values: {(chararray)}) -> chararray").folds(of(Maximum, Chararray)),
    builtin!(DateTimeMax, "(values: {(datetime)}) -> datetime").folds(of(Maximum, DateTime)),
]};
