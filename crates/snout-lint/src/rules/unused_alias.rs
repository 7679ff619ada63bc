use snout_analysis::Analysis;
use snout_plan::{Form, NodeId};
use snout_syntax::ast::Statement;

use crate::context::Context;
use crate::rule::{Check, Rule, WARNING};

pub(crate) const RULE: Rule = Rule {
    name: "unused-alias",
    level: WARNING,
    what: "Finds a relation that is never read, stored or printed.",
    why: "Pig runs only the statements that a STORE or a DUMP needs. If a later statement names the wrong alias, Pig \
        skips the bypassed statement, such as a FILTER that cleans the data, without a warning.",
    example: "sales = LOAD 'sales' AS (shop:chararray, units:int, price:double);\n\
        valid = FILTER sales BY price > 0;\n\
        STORE sales INTO 'out';",
    corrected: "sales = LOAD 'sales' AS (shop:chararray, units:int, price:double);\n\
        valid = FILTER sales BY price > 0;\n\
        STORE valid INTO 'out';",
    check: Check::Script(check),
};

fn check(context: &mut Context<'_>) {
    let analysis = context.analysis;
    let unused: Vec<NodeId> =
        analysis.nodes().filter(|node| !context.is_used(*node) && has_alias(analysis, *node)).collect();
    if unused.is_empty() {
        return;
    }
    // A statement that snout could not read or see may be the one that uses the relation.
    let has_unreadable =
        analysis.statements.iter().any(|placed| matches!(placed.statement.syntax, Statement::Unreadable(_)));
    if !context.has_output || has_unreadable || context.has_stand_in() || context.has_unseen_file() {
        return;
    }
    for node in unused {
        check_unused_node(context, node);
    }
}

fn has_alias(analysis: &Analysis, node: NodeId) -> bool {
    matches!(analysis.placed(node).statement.syntax, Statement::Operator { alias: Some(_), .. })
}

fn check_unused_node(context: &mut Context<'_>, node: NodeId) {
    let placed = context.analysis.placed(node);
    let Statement::Operator { alias: Some(alias), .. } = &placed.statement.syntax else { return };
    let Some(written) = context.main_operator(node) else { return };
    if written.form == Form::Store || placed.is_speculative || placed.call.is_some() {
        return;
    }
    let finding = RULE.finding(alias.range, format!("`{}` is never used, so Pig does not compute it", alias.text));
    // These operators keep the schema, so a later statement can read their input by mistake without an error.
    if matches!(written.form, Form::Filter | Form::Distinct | Form::Order)
        && let Some(reader) = next_reader_of_input(context, node)
    {
        context.report_with(node, finding, reader, &format!("this reads its input, not `{}`", alias.text));
    } else {
        context.report(node, finding);
    }
}

fn next_reader_of_input(context: &Context<'_>, node: NodeId) -> Option<NodeId> {
    let readers = context.readers(context.analysis.inputs(node).next()?);
    readers.get(readers.partition_point(|reader| *reader <= node)).copied()
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use super::RULE;

    #[test]
    fn finds_the_mistake() {
        RULE.finds(
            "b = DISTINCT sales; a = LIMIT b 1; DUMP sales;",
            expect![[r#"
                `a` is never used, so Pig does not compute it
                  | b = DISTINCT sales; a = LIMIT b 1; DUMP sales;
                  |                     ^
            "#]],
        );
        RULE.finds(
            "a = LIMIT sales 1; a = LIMIT sales 2; DUMP a;",
            expect![[r#"
                `a` is never used, so Pig does not compute it
                  | a = LIMIT sales 1; a = LIMIT sales 2; DUMP a;
                  | ^
            "#]],
        );
    }

    #[test]
    fn passes_similar_scripts() {
        RULE.passes("a = DISTINCT sales; a = LIMIT a 1; DUMP a;");
        RULE.passes("a = DISTINCT sales;");
        RULE.passes("a = DISTINCT sales; DESCRIBE a; DUMP sales;");
        RULE.passes("SPLIT sales INTO a IF units > 1, b OTHERWISE; DUMP a;");
        RULE.passes("IMPORT 'unseen.pig'; a = DISTINCT sales; save(a); DUMP sales;");
    }
}
