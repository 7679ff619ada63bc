//! The clauses of relational operators, at the top level and in a FOREACH block.

use snout_syntax::MAX_NESTING;

use super::brackets::{Item, after_last, joined, outside};
use super::expressions::{Clause, condition, expression, schema};
use super::{Keywords, NOTHING, Operand, Place, Role, Row, class, keywords};

const NESTED_OPERATORS: Keywords = &["FILTER", "ORDER", "DISTINCT", "LIMIT", "FOREACH", "CROSS"];

/// `items` start with the operator's keyword.
pub(super) fn operator(mut items: &[Item<'_>]) -> Place {
    // An operator in parentheses is the input of the one before, and the innermost one decides.
    for _ in 0..MAX_NESTING {
        let [_, ..] = items else { return Place::Operator };
        match items.split_at(outside(items).len()) {
            (before, [bracket, inner @ ..]) if bracket.is("(") && matches!(clauses(before), Place::Relation(_)) => {
                items = inner
            }
            _ => return clauses(items),
        }
    }
    NOTHING
}

fn clauses(items: &[Item<'_>]) -> Place {
    let [keyword, rest @ ..] = items else { return NOTHING };
    let name = keyword.text.to_ascii_uppercase();
    let has = |word| after_last(rest, &[word]).is_some();
    if has("PARALLEL") || has("PARTITION") {
        return if rest.last().is_some_and(|last| last.is("PARTITION")) { keywords(&["BY"]) } else { NOTHING };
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
            [] => Place::Relation(&[]),
            [input, rest @ ..] => one_input(&name, Row { input: input.text.to_owned(), ..Row::default() }, rest),
        },
        // Anything else before a parenthesis is a macro, whose arguments may be aliases.
        (_, [bracket, ..]) if bracket.is("(") && rest.last().is_some_and(|last| last.is_any(&["(", ","])) => {
            Place::Relation(&[])
        }
        _ => NOTHING,
    }
}

fn load(items: &[Item<'_>]) -> Place {
    match (after_last(items, &["AS"]), after_last(items, &["USING"])) {
        (Some(fields), _) => schema(fields),
        (None, Some(spec)) if outside(spec).len() < spec.len() => NOTHING,
        (None, Some(spec)) => class(spec, Role::Loader).unwrap_or_else(|| keywords(&["AS"])),
        (None, None) if items.is_empty() => NOTHING,
        (None, None) => keywords(&["USING", "AS"]),
    }
}

/// `items` follow the input.
fn one_input(operator: &str, row: Row, items: &[Item<'_>]) -> Place {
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
        "STREAM" if rest.is_empty() => Place::Command,
        "STREAM" => after_last(rest, &["AS"]).map_or_else(|| keywords(&["AS"]), schema),
        "STORE" => match after_last(rest, &["USING"]) {
            Some(spec) => class(spec, Role::Storer).unwrap_or(NOTHING),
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
fn many_inputs(operator: &str, items: &[Item<'_>]) -> Place {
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
        ("UNION", _) if items.is_empty() => Place::Relation(&["ONSCHEMA"]),
        (_, []) => Place::Relation(&[]),
        ("UNION", _) => NOTHING,
        ("CROSS", _) => keywords(&["PARTITION BY", "PARALLEL"]),
        ("JOIN", [_]) => keywords(&["BY"]),
        (_, [_]) => keywords(&["BY", "ALL"]),
        (_, [.., side]) if side.is_any(&["LEFT", "RIGHT", "FULL"]) => keywords(&["OUTER"]),
        (_, [.., last]) if last.is_any(&["ALL", "INNER", "OUTER"]) => keywords(&["USING", "PARTITION BY", "PARALLEL"]),
        (_, [input, _, keys @ ..]) => expression(
            Row { input: input.text.to_owned(), ..Row::default() },
            keys,
            Clause { follow, ..Clause::default() },
        ),
    }
}

/// One entry of a GENERATE.
fn generate(row: Row, items: &[Item<'_>]) -> Place {
    match after_last(items, &["AS"]) {
        Some(fields) => schema(fields),
        None => expression(row, items, Clause { start: &["FLATTEN"], follow: &["AS"], ..Clause::default() }),
    }
}

/// `items` follow the opening brace.
fn block(mut row: Row, items: &[Item<'_>]) -> Place {
    let mut statements = items.split(|item| item.is(";"));
    let current = statements.next_back().unwrap_or_default();
    row.block = statements.filter(|statement| !statement.is_empty()).map(|statement| joined(statement, " ")).collect();
    match current {
        [] => keywords(&["GENERATE"]),
        [first, rest @ ..] if first.is("GENERATE") => generate(row, after_last(rest, &[","]).unwrap_or(rest)),
        [_, equals, value @ ..] if equals.is("=") => nested(row, value),
        _ => NOTHING,
    }
}

/// `items` follow the `=` of a nested statement.
fn nested(mut row: Row, items: &[Item<'_>]) -> Place {
    let Some((keyword, rest)) = items.split_first().filter(|(first, _)| first.is_any(NESTED_OPERATORS)) else {
        return expression(row, items, Clause { start: NESTED_OPERATORS, ..Clause::default() });
    };
    let name = keyword.text.to_ascii_uppercase();
    let rest = after_last(rest, &[","]).filter(|_| name == "CROSS").unwrap_or(rest);
    let input_length = if rest.get(1).is_some_and(|dot| dot.is(".")) { 3 } else { 1 };
    match rest.split_at_checked(input_length).filter(|(input, _)| !input.iter().any(Item::is_opener)) {
        None => expression(row, rest, Clause { operand: Operand::Bag, ..Clause::default() }),
        Some(_) if matches!(name.as_str(), "CROSS" | "DISTINCT") => NOTHING,
        // Blocks do not nest.
        Some((_, [brace, ..])) if brace.is("{") => NOTHING,
        Some((input, rest)) => {
            row.bag = Some(joined(input, ""));
            one_input(&name, row, rest)
        }
    }
}
