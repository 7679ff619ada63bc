use snout_data::Unseen;
use snout_plan::NodeId;
use snout_syntax::ast::{OperatorKind, Statement};

use crate::context::{Context, found};
use crate::rule::{Check, Rule, WARNING};

pub(crate) const RULE: Rule = Rule {
    name: "unused-alias",
    level: WARNING,
    what: "Finds a relation that nothing reads, stores or shows.",
    why: "Pig runs only what a STORE or DUMP needs. A step that is bypassed by mistake, such as a FILTER \
        that cleans the data, is skipped without a word.",
    example: [
        "sales = LOAD 'sales' AS (shop:chararray, units:int, price:double);\n\
        valid = FILTER sales BY price > 0;\n\
        STORE sales INTO 'out';",
        "sales = LOAD 'sales' AS (shop:chararray, units:int, price:double);\n\
        valid = FILTER sales BY price > 0;\n\
        STORE valid INTO 'out';",
    ],
    check: Check::Script(check),
};

fn check(context: &mut Context<'_>) {
    let analysis = context.analysis;
    // What could not be read may be the very statement that uses it.
    let is_unread = |node: NodeId| analysis.operator(node).is_none() && !context.placed(node).is_speculative;
    let is_unreadable = |statement: &Statement| matches!(statement, Statement::Unreadable(_));
    let is_last = |node: &NodeId| context.readers(*node).is_empty() && !context.is_shown(*node);
    let unused: Vec<NodeId> = analysis.nodes().filter(is_last).collect();
    if !context.has_output
        || analysis.nodes().any(is_unread)
        || analysis.statements.iter().any(|placed| is_unreadable(&placed.statement.syntax))
        || analysis.unseen.iter().any(|(cause, _)| matches!(**cause, Unseen::File(_)))
    {
        return;
    }
    for node in unused {
        let placed = context.placed(node);
        let Statement::Operator { alias: Some(alias), operator } = &placed.statement.syntax else { continue };
        let is_store = matches!(operator.kind, OperatorKind::Store(_));
        if is_store || placed.is_speculative || placed.call.is_some() || context.syntax(node).is_none() {
            continue;
        }
        let finding = found(alias.range, format!("`{}` is never used, so Pig does not compute it", alias.text));
        let mut readers = analysis.inputs(node).map(|input| context.readers(input));
        let bypass = readers.find_map(|all| all.get(all.partition_point(|reader| *reader <= node)).copied());
        match bypass.filter(|_| {
            matches!(
                operator.kind,
                OperatorKind::Filter { .. } | OperatorKind::Distinct(_) | OperatorKind::Order { .. }
            )
        }) {
            Some(reader) => {
                context.report_with(node, finding, reader, &format!("this reads its input, not `{}`", alias.text))
            }
            None => context.report(node, finding),
        }
    }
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
