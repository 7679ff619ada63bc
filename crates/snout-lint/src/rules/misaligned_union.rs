use rustc_hash::FxHashMap;
use snout_analysis::wording::count;
use snout_data::Field;
use snout_plan::{NodeId, Operator};
use snout_syntax::TextRange;
use snout_syntax::ast;
use snout_syntax::ast::OperatorKind;

use crate::context::{Context, found};
use crate::rule::{Check, Rule, WARNING};

pub(crate) const RULE: Rule = Rule {
    name: "misaligned-union",
    level: WARNING,
    what: "Finds a UNION whose inputs have the same column in different places, or differ in width.",
    why: "UNION goes by position, not by name. Columns in another order are mixed silently, and inputs of \
        different widths leave the result without a schema. UNION ONSCHEMA goes by name.",
    example: [
        "old = LOAD 'old' AS (shop:chararray, city:chararray);\n\
        new = LOAD 'new' AS (city:chararray, shop:chararray);\n\
        both = UNION old, new;",
        "old = LOAD 'old' AS (shop:chararray, city:chararray);\n\
        new = LOAD 'new' AS (city:chararray, shop:chararray);\n\
        both = UNION ONSCHEMA old, new;",
    ],
    check: Check::Node(check),
};

fn check(context: &mut Context<'_>, node: NodeId, operator: &Operator) {
    let (Operator::Union, Some(syntax)) = (operator, context.syntax(node)) else { return };
    let OperatorKind::Union { inputs: written, on_schema: false } = &syntax.kind else { return };
    let analysis = context.analysis;
    // An input that needs casts gets a node of its own, which has the result's names.
    let uncast_input = |(input, written): (NodeId, &ast::Relation)| {
        let is_added =
            !matches!(written, ast::Relation::Inline(_)) && analysis.statement_of(input) == analysis.statement_of(node);
        if is_added { analysis.inputs(input).next().unwrap_or(input) } else { input }
    };
    let inputs = analysis.inputs(node).zip(written).map(uncast_input);
    let rows: Option<Vec<_>> = inputs
        .map(|input| Some((input, analysis.schema(input).filter(|row| row.unseen_columns().is_none())?)))
        .collect();
    let Some([(first, first_row), others @ ..]) = rows.as_deref() else { return };
    let positions: FxHashMap<&str, usize> =
        first_row.iter().enumerate().filter_map(|(position, field)| Some((short_name(field)?, position))).collect();
    for (other, row) in others {
        let (first_name, other_name) = (context.name(*first), context.name(*other));
        let message = if row.len() != first_row.len() {
            format!(
                "{first_name} has {} and {other_name} has {}, so the result has no schema",
                count(first_row.len(), "column"),
                row.len()
            )
        } else {
            let moved = |(position, field)| {
                let name = short_name(field)
                    .filter(|name| short_name(&first_row[position]).is_some_and(|other| other != *name))?;
                let there = *positions.get(name).filter(|there| row[**there].name().is_some())?;
                Some((name, there, position))
            };
            let Some((name, there, here)) = row.iter().enumerate().find_map(moved) else { continue };
            // Swapping the ends of edges or pairs is the usual way to get both directions.
            if comes_from(context, *other, *first) || shares_an_input(context, *first, *other) {
                continue;
            }
            format!("`{name}` is `${there}` in {first_name} but `${here}` in {other_name}, and UNION goes by position")
        };
        let mut finding = found(syntax.keyword, message);
        if rows.iter().flatten().all(|(_, row)| row.iter().all(|field| field.name().is_some())) {
            finding = finding.fix("go by name, with ONSCHEMA", TextRange::empty(syntax.keyword.end()), " ONSCHEMA");
        }
        return context.report(node, finding);
    }
}

fn short_name(field: &Field) -> Option<&str> {
    field.name()?.rsplit("::").next()
}

fn comes_from(context: &Context<'_>, node: NodeId, source: NodeId) -> bool {
    context.analysis.inputs(node).any(|input| input == source)
}

fn shares_an_input(context: &Context<'_>, first: NodeId, other: NodeId) -> bool {
    comes_from(context, first, other) || context.analysis.inputs(first).any(|input| comes_from(context, other, input))
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use super::RULE;

    #[test]
    fn finds_the_mistake() {
        RULE.finds(
            "b = FOREACH sales GENERATE shop, item AS city; c = FOREACH shops GENERATE city, shop; a = UNION b, c;",
            expect![[r#"
                `city` is `$1` in `b` but `$0` in `c`, and UNION goes by position
                  | b = FOREACH sales GENERATE shop, item AS city; c = FOREACH shops GENERATE city, shop; a = UNION b, c;
                  |                                                                                           ^^^^^
                fix: go by name, with ONSCHEMA
                  | b = FOREACH sales GENERATE shop, item AS city; c = FOREACH shops GENERATE city, shop; a = UNION ONSCHEMA b, c;
            "#]],
        );
        RULE.finds(
            "b = LOAD 'b' AS (x:int, y:long); c = LOAD 'c' AS (y:long, x:int); a = UNION b, c;",
            expect![[r#"
                `y` is `$1` in `b` but `$0` in `c`, and UNION goes by position
                  | b = LOAD 'b' AS (x:int, y:long); c = LOAD 'c' AS (y:long, x:int); a = UNION b, c;
                  |                                                                       ^^^^^
                fix: go by name, with ONSCHEMA
                  | b = LOAD 'b' AS (x:int, y:long); c = LOAD 'c' AS (y:long, x:int); a = UNION ONSCHEMA b, c;
            "#]],
        );
        RULE.finds(
            "a = UNION sales, shops;",
            expect![[r#"
            `sales` has 6 columns and `shops` has 3, so the result has no schema
              | a = UNION sales, shops;
              |     ^^^^^
            fix: go by name, with ONSCHEMA
              | a = UNION ONSCHEMA sales, shops;
        "#]],
        );
    }

    #[test]
    fn passes_similar_scripts() {
        RULE.passes("b = FOREACH either GENERATE '', shops::shop; c = DISTINCT either; d = FOREACH c GENERATE sales::shop, ''; a = UNION b, d;");
        RULE.passes("b = FOREACH sales GENERATE shop, item; c = FOREACH shops GENERATE shop, city; a = UNION b, c;");
        RULE.passes("b = FOREACH sales GENERATE shop, item; c = FOREACH sales GENERATE item, shop; a = UNION b, c;");
    }
}
