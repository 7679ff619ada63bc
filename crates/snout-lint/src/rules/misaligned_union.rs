use rustc_hash::FxHashMap;
use snout_analysis::wording::count;
use snout_analysis::{Analysis, unprefixed};
use snout_data::{Field, Schema};
use snout_plan::{Form, NodeId, Operator, Written};
use snout_syntax::TextRange;

use crate::context::Context;
use crate::rule::{Check, Rule, WARNING};

pub(crate) const RULE: Rule = Rule {
    name: "misaligned-union",
    level: WARNING,
    what: "Finds a UNION whose inputs have the same column at different positions, or have different numbers of \
        columns.",
    why: "UNION matches columns by position, not by name. Columns in a different order are mixed without a warning, \
        and inputs of different widths give a result without a schema. UNION ONSCHEMA matches columns by name.",
    example: "old = LOAD 'old' AS (shop:chararray, city:chararray);\n\
        new = LOAD 'new' AS (city:chararray, shop:chararray);\n\
        both = UNION old, new;",
    corrected: "old = LOAD 'old' AS (shop:chararray, city:chararray);\n\
        new = LOAD 'new' AS (city:chararray, shop:chararray);\n\
        both = UNION ONSCHEMA old, new;",
    check: Check::Node(check),
};

#[derive(Clone, Copy)]
struct UnionInput<'a> {
    node: NodeId,
    row: &'a Schema,
}

fn check(context: &mut Context<'_>, node: NodeId, operator: &Operator) {
    let Operator::Union = operator else { return };
    let Some(Written { form: Form::Union { on_schema: false }, keyword, .. }) = context.main_operator(node) else {
        return;
    };
    let Some(inputs) = written_inputs(context.analysis, node) else { return };
    let Some(message) = first_misalignment(context, &inputs) else { return };
    let mut finding = RULE.finding(*keyword, message);
    if inputs.iter().all(|input| input.row.iter().all(|field| field.name().is_some())) {
        finding = finding.fix("go by name, with ONSCHEMA", TextRange::empty(keyword.end()), " ONSCHEMA");
    }
    context.report(node, finding);
}

/// The inputs before Pig arranges them. Returns `None` unless all of their columns are known.
fn written_inputs(analysis: &Analysis, union: NodeId) -> Option<Vec<UnionInput<'_>>> {
    let mut inputs = Vec::new();
    for mut node in analysis.inputs(union) {
        if *analysis.form(node) == Form::UnionArrangement {
            node = analysis.inputs(node).next()?;
        }
        let row = analysis.schema(node)?;
        if row.unseen_columns().is_some() {
            return None;
        }
        inputs.push(UnionInput { node, row });
    }
    Some(inputs)
}

fn first_misalignment(context: &Context<'_>, inputs: &[UnionInput<'_>]) -> Option<String> {
    let (first, others) = inputs.split_first()?;
    let mut first_positions = FxHashMap::default();
    for (position, field) in first.row.iter().enumerate() {
        if let Some(name) = short_name(field) {
            first_positions.insert(name, position);
        }
    }
    for other in others {
        let (first_name, other_name) = (context.name(first.node), context.name(other.node));
        if other.row.len() != first.row.len() {
            let (columns, other_width) = (count(first.row.len(), "column"), other.row.len());
            return Some(format!(
                "{first_name} has {columns} and {other_name} has {other_width}, so the result has no schema"
            ));
        }
        // Swapping the columns of one relation is the usual way to get both directions of edges or pairs.
        if let Some((name, there, here)) = moved_column(first.row, &first_positions, other.row)
            && !are_closely_related(context.analysis, first.node, other.node)
        {
            return Some(format!(
                "`{name}` is `${there}` in {first_name} but `${here}` in {other_name}, and UNION goes by position"
            ));
        }
    }
    None
}

/// A name that two rows of the same width have at different positions, with its position in each.
fn moved_column<'a>(
    first: &Schema,
    first_positions: &FxHashMap<&str, usize>,
    other: &'a Schema,
) -> Option<(&'a str, usize, usize)> {
    for (position, field) in other.iter().enumerate() {
        if let Some(name) = short_name(field)
            && let Some(name_in_first) = short_name(&first[position])
            && name != name_in_first
            && let Some(first_position) = first_positions.get(name)
            && other[*first_position].name().is_some()
        {
            return Some((name, *first_position, position));
        }
    }
    None
}

fn short_name(field: &Field) -> Option<&str> {
    Some(unprefixed(field.name()?))
}

/// Whether one relation reads the other, or both read the same relation.
fn are_closely_related(analysis: &Analysis, first: NodeId, other: NodeId) -> bool {
    let other_inputs: Vec<NodeId> = analysis.inputs(other).collect();
    other_inputs.contains(&first) || analysis.inputs(first).any(|input| input == other || other_inputs.contains(&input))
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
        RULE.finds(
            "b = LOAD 'b' AS (x:int, y:long); a = UNION b, (LOAD 'c' AS (y:int, x:int));",
            expect![[r#"
                `y` is `$1` in `b` but `$0` in the relation, and UNION goes by position
                  | b = LOAD 'b' AS (x:int, y:long); a = UNION b, (LOAD 'c' AS (y:int, x:int));
                  |                                      ^^^^^
                fix: go by name, with ONSCHEMA
                  | b = LOAD 'b' AS (x:int, y:long); a = UNION ONSCHEMA b, (LOAD 'c' AS (y:int, x:int));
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
