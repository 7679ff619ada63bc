//! The layout of expressions, which follows `ruff format`.

use super::layout::{Layout, text};
use super::{BinaryOperator, Py, UnaryOperator, strings};

const COMPARISON: u8 = 1;
const UNARY: u8 = 6;
const ATOM: u8 = 7;

/// An expression inside brackets, where a line may break anywhere.
pub(super) fn enclosed(py: &Py) -> Layout {
    match py {
        Py::Binary(..) => Layout::Group(operands(py)),
        _ if is_fluent(py) => Layout::Group(vec![postfix(py, true)]),
        _ => postfix(py, false),
    }
}

/// An expression outside brackets, where a line may break only inside the expression's own.
pub(super) fn bare(py: &Py) -> Layout {
    postfix(py, false)
}

/// Whether the expression is a chain that is long enough to break before its dots.
pub(super) fn is_fluent(mut py: &Py) -> bool {
    let mut dots_after_brackets = 0;
    loop {
        py = match py {
            Py::Attribute(of, _) => {
                dots_after_brackets += usize::from(ends_in_bracket(of));
                of
            }
            Py::Call(of, _) | Py::Index(of, _) => of,
            _ => return dots_after_brackets >= 2,
        };
    }
}

fn ends_in_bracket(py: &Py) -> bool {
    matches!(py, Py::Call(..) | Py::Index(..)) || precedence(py) < ATOM
}

fn postfix(py: &Py, is_fluent: bool) -> Layout {
    let receiver = |of: &Py| if precedence(of) < ATOM { parenthesised(of) } else { postfix(of, is_fluent) };
    Layout::Sequence(match py {
        Py::Name(word) | Py::Number(word) => return text(word),
        Py::Str(value) => return text(strings::string(value)),
        Py::Format(pieces) => return text(strings::format_string(pieces)),
        Py::Attribute(of, name) if is_fluent && ends_in_bracket(of) => {
            vec![receiver(of), Layout::Break(""), text(format!(".{name}"))]
        }
        Py::Attribute(of, name) => vec![receiver(of), text(format!(".{name}"))],
        Py::Call(function, arguments) if arguments.is_empty() => vec![receiver(function), text("()")],
        Py::Call(function, arguments) => {
            let arguments = Layout::Group(vec![separated(arguments.iter().map(enclosed).collect())]);
            vec![receiver(function), bracketed("(", arguments, ")")]
        }
        Py::Keyword(name, value) => vec![text(format!("{name}=")), enclosed(value)],
        Py::Index(of, index) => vec![receiver(of), bracketed("[", enclosed(index), "]")],
        Py::Binary(..) => return enclosed(py),
        Py::Unary(UnaryOperator::Negate, of) => vec![text("-"), operand(of, UNARY)],
        Py::Unary(UnaryOperator::Not, of) => vec![text("~"), operand(of, UNARY)],
        Py::List(items) => return collection("[", items.iter().map(enclosed).collect(), "]"),
        Py::Tuple(items) if items.len() == 1 => {
            return bracketed("(", Layout::Sequence(vec![enclosed(&items[0]), text(",")]), ")");
        }
        Py::Tuple(items) => return collection("(", items.iter().map(enclosed).collect(), ")"),
        Py::Dict(entries) => {
            let entry = |(key, value): &(Py, Py)| Layout::Group(vec![enclosed(key), text(": "), enclosed(value)]);
            return collection("{", entries.iter().map(entry).collect(), "}");
        }
        Py::Lambda(parameters, body) => {
            let head = format!("lambda {}", parameters.join(", "));
            vec![text(format!("{}: ", head.trim_end())), lambda_body(body)]
        }
    })
}

fn lambda_body(body: &Py) -> Layout {
    match body {
        Py::Call(..) | Py::Index(..) | Py::List(_) | Py::Tuple(_) | Py::Dict(_) if !is_fluent(body) => enclosed(body),
        _ => parenthesised_if_broken(enclosed(body)),
    }
}

/// The operands and operators of a run of operators that bind equally, with a break before each operator.
fn operands(py: &Py) -> Vec<Layout> {
    let Py::Binary(left, operator, right) = py else { return vec![enclosed(py)] };
    let own = precedence(py);
    // Python would read `a < b == c` as a chain, and few readers know how `&`, `|` and `==` bind.
    let needed = |of: &Py| match of {
        Py::Binary(_, BinaryOperator::And | BinaryOperator::Or, _) => UNARY,
        _ => own + 1,
    };
    let mut parts =
        if precedence(left) == own && own != COMPARISON { operands(left) } else { vec![operand(left, needed(left))] };
    parts.extend([Layout::Break(" "), text(format!("{} ", symbol(*operator))), operand(right, needed(right))]);
    parts
}

fn operand(py: &Py, needed: u8) -> Layout {
    if precedence(py) < needed { parenthesised(py) } else { enclosed(py) }
}

fn parenthesised(py: &Py) -> Layout {
    bracketed("(", enclosed(py), ")")
}

pub(super) fn parenthesised_if_broken(inside: Layout) -> Layout {
    let inside = Layout::Indented(vec![Layout::Break(""), inside]);
    Layout::Group(vec![Layout::IfBroken("("), inside, Layout::Break(""), Layout::IfBroken(")")])
}

fn bracketed(open: &str, inside: Layout, close: &str) -> Layout {
    Layout::Group(vec![text(open), Layout::Indented(vec![Layout::Break(""), inside]), Layout::Break(""), text(close)])
}

fn collection(open: &str, items: Vec<Layout>, close: &str) -> Layout {
    if items.is_empty() { text(format!("{open}{close}")) } else { bracketed(open, separated(items), close) }
}

pub(super) fn separated(items: Vec<Layout>) -> Layout {
    let has_several = items.len() > 1;
    let mut parts = Vec::new();
    for item in items {
        if !parts.is_empty() {
            parts.extend([text(","), Layout::Break(" ")]);
        }
        parts.push(item);
    }
    if has_several {
        parts.push(Layout::IfBroken(","));
    }
    Layout::Sequence(parts)
}

fn precedence(py: &Py) -> u8 {
    use BinaryOperator::*;
    match py {
        Py::Lambda(..) | Py::Binary(_, OrElse, _) => 0,
        Py::Binary(_, Equal | NotEqual | Less | LessOrEqual | Greater | GreaterOrEqual, _) => COMPARISON,
        Py::Binary(_, Or, _) => 2,
        Py::Binary(_, And, _) => 3,
        Py::Binary(_, Add | Subtract, _) => 4,
        Py::Binary(_, Multiply | Divide | Remainder, _) => 5,
        Py::Unary(..) | Py::Number(_) => UNARY,
        _ => ATOM,
    }
}

fn symbol(operator: BinaryOperator) -> &'static str {
    match operator {
        BinaryOperator::Equal => "==",
        BinaryOperator::NotEqual => "!=",
        BinaryOperator::Less => "<",
        BinaryOperator::LessOrEqual => "<=",
        BinaryOperator::Greater => ">",
        BinaryOperator::GreaterOrEqual => ">=",
        BinaryOperator::OrElse => "or",
        BinaryOperator::Or => "|",
        BinaryOperator::And => "&",
        BinaryOperator::Add => "+",
        BinaryOperator::Subtract => "-",
        BinaryOperator::Multiply => "*",
        BinaryOperator::Divide => "/",
        BinaryOperator::Remainder => "%",
    }
}
