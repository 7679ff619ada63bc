//! The clauses of relational operators, at the top level and in a FOREACH block.

use snout_syntax::MAX_NESTING;

use super::brackets::{Piece, after_last, ends_with, joined, outside};
use super::expressions::{Clause, condition, expression, schema};
use super::{ClassRole, Expected, Keywords, NOTHING, Operand, RowScope, class, keywords};

const NESTED_OPERATORS: Keywords = &["FILTER", "ORDER", "DISTINCT", "LIMIT", "FOREACH", "CROSS"];

/// `items` start with the operator's keyword.
pub(super) fn operator(mut items: &[Piece<'_>]) -> Expected {
    // An operator in parentheses is the input of the one before, and the innermost one decides.
    for _ in 0..MAX_NESTING {
        let [_, ..] = items else { return Expected::Operator };
        match items.split_at(outside(items).len()) {
            (before, [bracket, inner @ ..]) if bracket.is("(") && matches!(clauses(before), Expected::Relation(_)) => {
                items = inner
            }
            _ => return clauses(items),
        }
    }
    NOTHING
}

fn clauses(items: &[Piece<'_>]) -> Expected {
    let [keyword, rest @ ..] = items else { return NOTHING };
    let name = keyword.text.to_ascii_uppercase();
    if after_last(rest, &["PARALLEL", "PARTITION"]).is_some() {
        return if ends_with(rest, &["PARTITION"]) { keywords(&["BY"]) } else { NOTHING };
    }
    match (name.as_str(), rest) {
        ("LOAD", _) => load(rest),
        ("GROUP" | "COGROUP" | "JOIN" | "CROSS" | "UNION", _) => many_inputs(&name, rest),
        ("MAPREDUCE" | "NATIVE", _) => match (after_last(rest, &["LOAD"]), after_last(rest, &["STORE"])) {
            (Some(rest), _) => load(rest),
            (None, Some(rest)) => clauses(&items[items.len() - rest.len() - 1..]),
            (None, None) => keywords(&["STORE"]),
        },
        (
            "FOREACH" | "FILTER" | "ORDER" | "DISTINCT" | "LIMIT" | "SAMPLE" | "RANK" | "CUBE" | "STREAM" | "STORE"
            | "SPLIT" | "ASSERT",
            _,
        ) => match rest {
            [] => Expected::Relation(&[]),
            [input, rest @ ..] => {
                one_input(&name, RowScope { input: input.text.to_owned(), ..RowScope::default() }, rest)
            }
        },
        // Anything else before a parenthesis is a macro, whose arguments may be aliases.
        (_, [bracket, ..]) if bracket.is("(") && ends_with(rest, &["(", ","]) => Expected::Relation(&[]),
        _ => NOTHING,
    }
}

fn load(items: &[Piece<'_>]) -> Expected {
    match (after_last(items, &["AS"]), after_last(items, &["USING"])) {
        (Some(fields), _) => schema(fields),
        (None, Some(spec)) if outside(spec).len() < spec.len() => NOTHING,
        (None, Some(spec)) => class(spec, ClassRole::Loader).unwrap_or(keywords(&["AS"])),
        (None, None) if items.is_empty() => NOTHING,
        (None, None) => keywords(&["USING", "AS"]),
    }
}

/// `items` follow the input.
fn one_input(operator: &str, row: RowScope, items: &[Piece<'_>]) -> Expected {
    let Some((first, rest)) = items.split_first() else {
        return match operator {
            "FOREACH" => keywords(&["GENERATE"]),
            "LIMIT" | "SAMPLE" => expression(row, items, Clause::default()),
            "DISTINCT" => keywords(&["PARTITION BY", "PARALLEL"]),
            "STREAM" => keywords(&["THROUGH"]),
            "STORE" | "SPLIT" => keywords(&["INTO"]),
            _ => keywords(&["BY"]),
        };
    };
    let entry = after_last(rest, &[","]).unwrap_or(rest);
    match operator {
        "FOREACH" if first.is("{") => block(row, rest),
        "FOREACH" if first.is("GENERATE") => generate(row, entry),
        "FILTER" | "ASSERT" => condition(row, rest),
        "LIMIT" | "SAMPLE" => expression(row, items, Clause::default()),
        "ORDER" | "RANK" if after_last(entry, &["ASC", "DESC", "DENSE", "USING"]).is_some() => match operator {
            _ if row.bag.is_some() => NOTHING,
            "RANK" => keywords(&["DENSE"]),
            _ => keywords(&["PARALLEL"]),
        },
        "ORDER" | "RANK" => {
            let follow: Keywords = if operator == "RANK" { &["ASC", "DESC", "DENSE"] } else { &["ASC", "DESC"] };
            expression(row, entry, Clause { operand: Operand::Column, follow, ..Clause::default() })
        }
        "CUBE" => match entry {
            [] => keywords(&["CUBE", "ROLLUP"]),
            _ => expression(row, entry, Clause::default()),
        },
        "STREAM" if rest.is_empty() => Expected::Command,
        "STREAM" => match after_last(rest, &["AS"]) {
            Some(fields) => schema(fields),
            None => keywords(&["AS"]),
        },
        "STORE" => match after_last(rest, &["USING"]) {
            Some(spec) => class(spec, ClassRole::Storer).unwrap_or(NOTHING),
            None if rest.is_empty() => NOTHING,
            None => keywords(&["USING"]),
        },
        "SPLIT" => match entry {
            [_] => keywords(&["IF", "OTHERWISE"]),
            [_, word, rest @ ..] if word.is("IF") => condition(row, rest),
            _ => NOTHING,
        },
        _ => NOTHING,
    }
}

/// `items` follow the operator's keyword.
fn many_inputs(operator: &str, items: &[Piece<'_>]) -> Expected {
    if let Some(rest) = after_last(items, &["USING"]) {
        return match (operator, rest) {
            ("JOIN", []) => keywords(&["'replicated'", "'skewed'", "'merge'", "'merge-sparse'", "'bloom'", "'hash'"]),
            (_, []) => keywords(&["'collected'", "'merge'"]),
            _ => keywords(&["PARTITION BY", "PARALLEL"]),
        };
    }
    let follow: Keywords = match operator {
        "JOIN" => &["LEFT OUTER", "RIGHT OUTER", "FULL OUTER", "USING", "PARTITION BY", "PARALLEL"],
        _ => &["INNER", "OUTER", "USING", "PARTITION BY", "PARALLEL"],
    };
    match (operator, after_last(items, &[",", "ONSCHEMA"]).unwrap_or(items)) {
        ("UNION", _) if items.is_empty() => Expected::Relation(&["ONSCHEMA"]),
        (_, []) => Expected::Relation(&[]),
        ("UNION", _) => NOTHING,
        ("CROSS", _) => keywords(&["PARTITION BY", "PARALLEL"]),
        ("JOIN", [_]) => keywords(&["BY"]),
        (_, [_]) => keywords(&["BY", "ALL"]),
        (_, [.., side]) if side.is_any(&["LEFT", "RIGHT", "FULL"]) => keywords(&["OUTER"]),
        (_, [.., last]) if last.is_any(&["ALL", "INNER", "OUTER"]) => keywords(&["USING", "PARTITION BY", "PARALLEL"]),
        (_, [input, _, keys @ ..]) => expression(
            RowScope { input: input.text.to_owned(), ..RowScope::default() },
            keys,
            Clause { follow, ..Clause::default() },
        ),
    }
}

/// One entry of a GENERATE.
fn generate(row: RowScope, items: &[Piece<'_>]) -> Expected {
    match after_last(items, &["AS"]) {
        Some(fields) => schema(fields),
        None => expression(row, items, Clause { start: &["FLATTEN"], follow: &["AS"], ..Clause::default() }),
    }
}

/// `items` follow the opening brace.
fn block(mut row: RowScope, items: &[Piece<'_>]) -> Expected {
    let mut statements = items.split(|item| item.is(";"));
    let current = statements.next_back().unwrap_or_default();
    row.block.clear();
    for statement in statements {
        if !statement.is_empty() {
            row.block.push(joined(statement, " "));
        }
    }
    match current {
        [] => keywords(&["GENERATE"]),
        [first, rest @ ..] if first.is("GENERATE") => generate(row, after_last(rest, &[","]).unwrap_or(rest)),
        [_, equals, value @ ..] if equals.is("=") => nested(row, value),
        _ => NOTHING,
    }
}

/// `items` follow the `=` of a nested statement.
fn nested(mut row: RowScope, items: &[Piece<'_>]) -> Expected {
    let (name, mut rest) = match items {
        [keyword, rest @ ..] if keyword.is_any(NESTED_OPERATORS) => (keyword.text.to_ascii_uppercase(), rest),
        _ => return expression(row, items, Clause { start: NESTED_OPERATORS, ..Clause::default() }),
    };
    if name == "CROSS" {
        rest = after_last(rest, &[","]).unwrap_or(rest);
    }
    // The input is a bag, or a projection such as `sales.price`.
    let input_length = if matches!(rest, [_, dot, ..] if dot.is(".")) { 3 } else { 1 };
    if outside(rest).len() < input_length {
        return expression(row, rest, Clause { operand: Operand::Bag, ..Clause::default() });
    }
    let (input, clauses) = rest.split_at(input_length);
    // Blocks do not nest, and these two operators have no clauses.
    if matches!(name.as_str(), "CROSS" | "DISTINCT") || matches!(clauses, [brace, ..] if brace.is("{")) {
        return NOTHING;
    }
    row.bag = Some(joined(input, ""));
    one_input(&name, row, clauses)
}
