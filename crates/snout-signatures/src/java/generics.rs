//! Reads the start of a class's generic signature: its own type parameters, and what it passes to its superclass.

use snout_data::Name;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum TypeArgument {
    /// A class, without its own type arguments.
    Class(Name),
    /// An index into the type parameters of the class that passes it on.
    Parameter(usize),
    /// An array, or a type variable of an enclosing class.
    Other,
}

/// The type arguments of the superclass, in a signature such as `<T:Ljava/lang/Object;>Lacme/Base<TT;>;`.
pub(super) fn superclass_arguments(signature: &str) -> Vec<TypeArgument> {
    let (bounds, rest) = bracketed(signature).unwrap_or(("", signature));
    let mut parameters = Vec::new();
    for bound in types(bounds) {
        // A second bound of a parameter starts with a colon, and so has no name.
        let name = bound.split(':').next().unwrap_or_default();
        if !name.is_empty() {
            parameters.push(name);
        }
    }
    let superclass = types(rest).next().unwrap_or_default();
    let Some(open) = superclass.find('<') else { return Vec::new() };
    let Some((arguments, _)) = bracketed(&superclass[open..]) else { return Vec::new() };
    types(arguments).map(|argument| type_argument(argument, &parameters)).collect()
}

fn type_argument(text: &str, parameters: &[&str]) -> TypeArgument {
    match text.split_at_checked(1) {
        Some(("L", class)) => TypeArgument::Class(class.split('<').next().unwrap_or(class).replace('/', ".").into()),
        Some(("T", name)) if let Some(index) = parameters.iter().position(|own| *own == name) => {
            TypeArgument::Parameter(index)
        }
        _ => TypeArgument::Other,
    }
}

/// What is inside the angle brackets that begin a text, and what comes after them.
fn bracketed(text: &str) -> Option<(&str, &str)> {
    let inside = text.strip_prefix('<')?;
    let end = outside_brackets(inside, '>')?;
    Some((&inside[..end], &inside[end + 1..]))
}

/// The types of a list, each without its closing semicolon.
fn types(mut list: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let dimensions = list.len() - list.trim_start_matches('[').len();
        let is_primitive_array = dimensions > 0 && !list[dimensions..].starts_with(['L', 'T']);
        let end = if is_primitive_array { dimensions } else { outside_brackets(list, ';')? };
        let (found, rest) = (list.get(..end)?, list.get(end + 1..)?);
        list = rest;
        Some(found)
    })
}

fn outside_brackets(text: &str, wanted: char) -> Option<usize> {
    let mut depth = 0;
    for (at, character) in text.char_indices() {
        match character {
            _ if depth == 0 && character == wanted => return Some(at),
            '<' => depth += 1,
            '>' => depth -= 1,
            _ => {}
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::TypeArgument::{Class, Other, Parameter};
    use super::superclass_arguments;

    #[test]
    fn nested_arguments_and_interfaces_are_passed_over() {
        let signature = "La/Base<Ljava/util/Map<Ljava/lang/String;*>;[B[Ljava/lang/Long;>;La/Face<Ljava/lang/Long;>;";
        assert_eq!(superclass_arguments(signature), [Class("java.util.Map".into()), Other, Other]);
    }

    #[test]
    fn parameters_are_counted_whatever_their_bounds() {
        let signature = "<A:Ljava/lang/Number;:Ljava/lang/Comparable<TA;>;B::La/Face;>La/Base<TB;TA;TC;>;";
        assert_eq!(superclass_arguments(signature), [Parameter(1), Parameter(0), Other]);
    }

    #[test]
    fn a_raw_superclass_or_a_broken_signature_has_no_arguments() {
        for signature in ["La/Base;La/Face<Ljava/lang/Long;>;", "", "<T:", "La/Base<[é>;"] {
            assert_eq!(superclass_arguments(signature), [], "{signature}");
        }
    }
}
