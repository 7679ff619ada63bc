//! What statements are lowered to, where Pig reads them otherwise than they look.

use snout_syntax::ast::*;
use snout_syntax::{Dialect, KEYWORDS, TokenKind, parse_schema, parse_statement, tokenize};

fn statement(text: &str) -> Statement {
    parse_statement(text, Dialect::Grunt).statement
}

fn operator(text: &str) -> OperatorKind {
    let Statement::Operator { operator, .. } = statement(text) else { panic!("{text} is no operator") };
    operator.kind
}

fn value(text: &str) -> ExprKind {
    let OperatorKind::Foreach { mut generate, .. } = operator(&format!("b = FOREACH a GENERATE {text};")) else {
        panic!()
    };
    generate.remove(0).value.kind
}

#[test]
fn literals_have_their_values() {
    let one = || Constant::Tuple(vec![Constant::Int(1)]);
    let cases = [
        ("007", Constant::Int(7)),
        ("3l", Constant::Long(3)),
        ("1.5e3F", Constant::Float("1.5e3".into())),
        ("2bd", Constant::BigDecimal("2".into())),
        (r"'a\tb\'\\\N'", Constant::Text("a\tb'\\N".into())),
        ("(1)", one()),
        ("{(1), (1)}", Constant::Bag(vec![one(), one()])),
        ("['k'#(1)]", Constant::Map(vec![("k".into(), one())])),
    ];
    for (text, constant) in cases {
        assert_eq!(value(text), ExprKind::Constant(constant), "{text}");
    }
}

#[test]
fn parentheses_make_a_constant_only_of_folded_literals() {
    assert!(matches!(value("(-1)"), ExprKind::Negate(_)));
    assert!(matches!(value("(1BI)"), ExprKind::Constant(Constant::BigInteger(_))));
    assert!(matches!(value("(-1, 2)"), ExprKind::Construct { kind: Collection::Tuple, .. }));
}

#[test]
fn a_keyword_that_touches_a_colon_is_a_field() {
    let ExprKind::Conditional { then, otherwise, .. } = value("(c ? true:false)") else { panic!() };
    assert!(matches!((then.kind, otherwise.kind), (ExprKind::Column(_), ExprKind::Constant(_))));
}

#[test]
fn a_placeholder_is_a_name_only_where_it_must_be() {
    for text in ["${N}", "${N}0", "$${N}", "${N}L"] {
        assert_eq!(value(text), ExprKind::Placeholder("N".into()), "{text}");
    }
    for text in ["score_${N}", "${N}_score", "${N}::x"] {
        assert!(matches!(value(text), ExprKind::Column(Column::Name(name)) if name.text == text), "{text}");
    }
}

#[test]
fn keys_in_parentheses_are_several() {
    let count = |keys| match operator(&format!("g = GROUP a BY {keys};")) {
        OperatorKind::Group { mut inputs, .. } => inputs.remove(0).keys.unwrap().keys.len(),
        _ => panic!(),
    };
    assert_eq!(["(x, y)", "(1, 2)", "((x, y))", "TOTUPLE(x, y)"].map(count), [2, 2, 1, 1]);
}

#[test]
fn a_repaired_statement_points_into_what_was_written() {
    let text = "b = FILTER a WHERE x <> \"é\" && y = 2;";
    let OperatorKind::Filter { condition: Expr { kind: ExprKind::And(tests), .. }, .. } = operator(text) else {
        panic!()
    };
    assert_eq!(tests.iter().map(|test| &text[test.range]).collect::<Vec<_>>(), ["x <> \"é\"", "y = 2"]);
}

#[test]
fn a_macro_keeps_its_body_and_arguments_as_text() {
    let text = "DEFINE m(a) RETURNS b { $b = not parsed; };";
    assert!(matches!(statement(text), Statement::Macro(found) if &text[found.body] == " $b = not parsed; "));
    let Statement::MacroCall(call) = statement(r"x, y = m(a, 1.5, 'it\'s', $0);") else { panic!() };
    assert_eq!(call.arguments.iter().map(|name| &*name.text).collect::<Vec<_>>(), ["a", "1.5", r"it\'s", "$0"]);
}

#[test]
fn a_schema_in_a_string_has_its_own_ranges() {
    let text = "name:chararray,\n tags:{(tag)}";
    assert_eq!(
        parse_schema(text).unwrap().iter().map(|field| &text[field.range]).collect::<Vec<_>>(),
        ["name:chararray", "tags:{(tag)}"]
    );
    assert_eq!(&"a:int, b:string"[parse_schema("a:int, b:string").unwrap_err().at], "string");
    assert!(parse_schema("").is_err() && parse_schema("a) PARALLEL (").is_err());
}

#[test]
fn unfinished_text_has_tokens() {
    use TokenKind::*;
    let kinds: Vec<_> = tokenize("a::b Filter desc: $0 x_$Y 1.5f .. /**/ ~ 'open").map(|token| token.kind).collect();
    assert_eq!(kinds, [Name, Keyword, Name, Symbol, Position, Parameter, Number, Symbol, Comment, Unknown, Unclosed]);
    assert!(KEYWORDS.is_sorted());
}
