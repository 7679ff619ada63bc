//! What the functions that declare untyped results really give.

use snout_data::Type;
use snout_functions::Function;
use snout_plan::Call;

use super::Actual;
use crate::functions;

/// `arguments` is a tuple of them.
pub(super) fn result(function: &Function, call: &Call, arguments: &Actual, declared: &Type) -> Actual {
    let text = Actual::simple(Type::Chararray);
    let first = arguments.field(0);
    let bag_of = |value: Actual| Actual::Tuple(vec![value]).in_bag();
    let each = match arguments {
        Actual::Tuple(each) => each.clone(),
        _ => vec![arguments.any_field()],
    };
    match function.simple_name() {
        "TOTUPLE" | "ToTuple" => arguments.clone(),
        "TOBAG" => {
            let as_row = |value: Actual| if value.is_tuple() { value } else { Actual::Tuple(vec![value]) };
            Actual::any_of(each.into_iter().map(as_row)).in_bag()
        }
        "ToBag" => bag_of(arguments.any_field()),
        "TOMAP" if each.len() == 1 => Actual::Map(first.inner().field(1).into()),
        "TOMAP" => Actual::Map(Actual::any_of(each.into_iter().skip(1).step_by(2)).into()),
        "STRSPLIT" | "Split" | "REGEX_EXTRACT_ALL" | "RegexExtractAll" | "XPathAll" => Actual::AnyTuple(text.into()),
        "STRSPLITTOBAG" => bag_of(text),
        "DIFF" if !matches!(first, Actual::Bag(_)) => bag_of(arguments.any_field()),
        "DIFF" => arguments.any_field(),
        "SUBTRACT" | "Distinct" | "MaxTupleBy1stField" | "ExtremalTupleByNthField" => first,
        "TOP" | "Top" => arguments.field(2),
        "BagToTuple" => Actual::AnyTuple(first.inner().any_field().into()),
        "VALUELIST" | "VALUESET" => bag_of(first.inner()),
        "INVERSEMAP" => Actual::Map(bag_of(text).into()),
        "COV" | "COR" => Actual::Tuple(vec![text.clone(), text, Actual::simple(Type::Double)]).in_bag(),
        "CubeDimensions" | "RollupDimensions" => arguments.clone().in_bag(),
        "Stitch" => Actual::beside(each.iter().map(Actual::inner).collect()).in_bag(),
        "Over" => match functions::window_result(call) {
            Some(ty) if !ty.is_untyped() => bag_of(Actual::loaded(&ty)),
            _ => bag_of(first.inner().field(0)),
        },
        _ if function.is_runnable() => Actual::loaded(declared),
        _ => Actual::of_type(declared, &Actual::Unknown),
    }
}
