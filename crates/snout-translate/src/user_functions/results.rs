//! Whether a Jython function plainly returns what it declares. Pig passes on whatever it gets, whereas Spark converts.

use snout_data::Type;
use tree_sitter::Node;

use super::source::{Source, children, descendants, field_children};
use crate::types;

/// Variables and calls are followed this deep.
const DEEPEST: usize = 12;
const GIVE_BOOLEANS: &str =
    "all any bool endswith has_key isalnum isalpha isdigit isinstance islower isupper startswith";
const GIVE_INTEGERS: &str = "count find index int isoweekday len long ord rfind toordinal weekday";
const GIVE_FLOATS: &str = "acos asin atan atan2 ceil cos degrees exp fabs float floor log log10 mktime radians round \
    sin sqrt tan total_seconds";

pub(super) struct Body<'a> {
    pub source: &'a Source<'a>,
    pub definition: Node<'a>,
    /// The type of each argument.
    pub arguments: &'a [&'a Type],
}

impl<'a> Body<'a> {
    pub(super) fn returns(&self, ty: &Type) -> bool {
        let mut statements = descendants(self.definition).filter(|node| node.kind() == "return_statement");
        statements.all(|statement| statement.named_child(0).is_none_or(|value| self.is(value, ty, &mut Vec::new())))
    }

    /// `following` has the variables whose values are being looked at.
    fn is(&self, value: Node<'a>, ty: &Type, following: &mut Vec<&'a str>) -> bool {
        if !(has_numbers(ty) || has_a_width(ty)) || value.kind() == "none" {
            return true;
        }
        let parts = children(value);
        let is_integer = matches!(ty, Type::Int | Type::Long);
        match (value.kind(), ty) {
            ("parenthesized_expression" | "boolean_operator" | "unary_operator", _) => self.are(&parts, ty, following),
            ("conditional_expression", _) => {
                matches!(parts[..], [then, _, other] if self.are(&[then, other], ty, following))
            }
            ("identifier", _) => self.variable_is(self.source.of(value), ty, following),
            ("true" | "false" | "comparison_operator" | "not_operator", Type::Boolean) | ("float", Type::Double) => {
                true
            }
            ("integer", _) => is_integer,
            ("binary_operator", Type::Double) => parts.iter().any(|part| self.is(*part, ty, following)),
            ("binary_operator", _) => is_integer && self.are(&parts, ty, following),
            ("call", _) => self.call_is(value, ty, following),
            ("tuple" | "expression_list", Type::Tuple(Some(fields))) if fields.len() == parts.len() => {
                parts.iter().zip(fields.iter()).all(|(part, field)| self.is(*part, &field.ty, following))
            }
            ("list", Type::Bag(_)) => parts.iter().all(|item| self.item_is(*item, ty, following)),
            ("subscript", Type::Bag(_)) => {
                matches!(parts[..], [whole, part] if part.kind() == "slice" && self.is(whole, ty, following))
            }
            ("list_comprehension", Type::Bag(_)) => self.item_is(parts[0], ty, following),
            _ => false,
        }
    }

    fn are(&self, values: &[Node<'a>], ty: &Type, following: &mut Vec<&'a str>) -> bool {
        values.iter().all(|value| self.is(*value, ty, following))
    }

    /// An item that is no tuple gets one around it.
    fn item_is(&self, item: Node<'a>, bag: &Type, following: &mut Vec<&'a str>) -> bool {
        let is_single =
            matches!(types::fields(bag), Some([only]) if item.kind() != "tuple" && self.is(item, &only.ty, following));
        is_single || self.is(item, &types::row_type(bag), following)
    }

    fn call_is(&self, call: Node<'a>, ty: &Type, following: &mut Vec<&'a str>) -> bool {
        let called = self.source.called(call);
        if ["abs", "min", "max"].contains(&called) {
            return self.are(&field_children(call, "arguments"), ty, following);
        }
        if matches!(ty, Type::Bag(_)) && ["list", "sorted"].contains(&called) {
            return field_children(call, "arguments").first().is_some_and(|rows| self.is(*rows, ty, following));
        }
        let known = match ty {
            Type::Boolean => GIVE_BOOLEANS,
            Type::Int | Type::Long => GIVE_INTEGERS,
            Type::Double => GIVE_FLOATS,
            _ => "",
        };
        known.split_whitespace().any(|name| name == called)
    }

    fn variable_is(&self, name: &'a str, ty: &Type, following: &mut Vec<&'a str>) -> bool {
        if following.contains(&name) || following.len() > DEEPEST {
            return following.contains(&name) && !ty.is_complex();
        }
        let position = self.source.parameters(self.definition).iter().position(|parameter| *parameter == name);
        let mut is_bound = position.is_some();
        if position.is_some_and(|index| !self.arguments.get(index).is_some_and(|given| prints_alike(given, ty))) {
            return false;
        }
        following.push(name);
        let mut fits = true;
        for node in descendants(self.definition) {
            let (target, value) = (node.child_by_field_name("left"), node.child_by_field_name("right"));
            let sets_it = target.is_some_and(|target| descendants(target).any(|part| self.source.of(part) == name));
            let is_whole = self.source.field(node, "left") == name;
            fits &= match node.kind() {
                "augmented_assignment" if is_whole && *ty == Type::Double => true,
                "assignment" | "augmented_assignment" if is_whole => value.is_some_and(|it| self.is(it, ty, following)),
                "for_statement" | "for_in_clause" if is_whole => {
                    let counts = value.is_some_and(|it| ["range", "xrange"].contains(&self.source.called(it)));
                    counts && matches!(ty, Type::Int | Type::Long)
                }
                "assignment" | "for_statement" | "for_in_clause" if sets_it => false,
                "call" if self.source.field(node, "function") == format!("{name}.append") => {
                    field_children(node, "arguments").iter().all(|item| self.item_is(*item, ty, following))
                }
                "call" => {
                    ["extend", "insert"].iter().all(|it| self.source.field(node, "function") != format!("{name}.{it}"))
                }
                _ => continue,
            };
            is_bound |= is_whole;
        }
        following.pop();
        fits && is_bound
    }
}

/// Whether the type has anything but text, which is printed alike whatever it comes from.
fn has_numbers(ty: &Type) -> bool {
    types::contains(ty, &|ty| !(ty.is_complex() || ty.is_untyped() || *ty == Type::Chararray))
}

/// Whether the type has a tuple that the function must build itself. Pig wraps a bag's plain values.
fn has_a_width(ty: &Type) -> bool {
    types::contains(ty, &|ty| match ty {
        Type::Bag(_) => types::fields(ty).is_some_and(|fields| fields.len() > 1),
        _ => types::fields(ty).is_some(),
    })
}

fn prints_alike(given: &Type, declared: &Type) -> bool {
    match (given, declared) {
        (Type::Int | Type::Long, Type::Int | Type::Long) | (Type::Float, Type::Double) => true,
        (Type::Bag(_), Type::Bag(_)) if given.fields() == declared.fields() => {
            prints_alike(&types::row_type(given), &types::row_type(declared))
        }
        _ => given == declared && !types::contains(given, &|ty| *ty == Type::Float),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn returns(body: &str, ty: &Type) -> bool {
        let text = format!("def f(n, x):\n    {}\n", body.replace("; ", "\n    "));
        let source = Source::parse(&text);
        let definition = source.definition("f").unwrap();
        Body { source: &source, definition, arguments: &[&Type::Int, &Type::Double] }.returns(ty)
    }

    #[test]
    fn an_int_is_not_taken_for_a_double() {
        assert!(returns("total = 0.0; total += n; return total if n else x / 2", &Type::Double));
        assert!(!returns("total = 0; total += x; return total", &Type::Double));
        assert!(!returns("return n * 100 / 3", &Type::Double));
        assert!(returns("return None if x else len(str(x)) + n", &Type::Int));
        assert!(!returns("return n + 0.5", &Type::Int));
    }

    #[test]
    fn a_tuple_of_text_must_show_its_width() {
        let pair = Type::Tuple(Some(vec![snout_data::Field::unnamed(Type::Chararray); 2].into()));
        assert!(returns("return str(n), str(x)", &pair));
        assert!(!returns("return tuple(str(x).split('.'))", &pair));
        assert!(!returns("return [str(n), str(x)]", &pair));
    }
}
