use snout_analysis::wording::a_type;
use snout_data::Type;
use snout_plan::{NodeId, Operator};
use snout_syntax::ast;

use crate::context::Context;
use crate::rule::{Check, Rule, WARNING};

pub(crate) const RULE: Rule = Rule {
    name: "typed-text-loader",
    level: WARNING,
    what: "Finds TextLoader with a column that is not text, or with several columns.",
    why: "TextLoader returns each line as one field, and can convert that field only to a chararray. Any other type \
        fails the job, and any further columns are null.",
    example: "ids = LOAD 'ids' USING TextLoader() AS (id:int);",
    corrected: "ids = LOAD 'ids' USING PigStorage() AS (id:int);",
    check: Check::Node(check),
};

/// See the conformance case storage/textloader-line-declared-as-int-fails.
fn check(context: &mut Context<'_>, node: NodeId, operator: &Operator) {
    let Operator::Load(load) = operator else { return };
    if !load.loader.facts().reads_whole_lines {
        return;
    }
    let Some(ast::Load { schema: Some(clause), .. }) = context.load_syntax(node) else { return };
    let Some(row) = context.analysis.schema(node) else { return };
    if row.iter().any(|field| field.ty.unseen_cause().is_some()) {
        return;
    }
    let message = match &row[..] {
        [only] if matches!(only.ty, Type::Chararray | Type::Bytearray) => return,
        [only] => format!("TextLoader cannot make {} of a line, so this fails the job", a_type(&only.ty)),
        _ => "TextLoader gives each line as one field, so the others are null".to_owned(),
    };
    let finding = RULE.finding(clause.range, message).note("PigStorage splits lines into fields, and converts them");
    context.report(node, finding);
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use super::RULE;

    #[test]
    fn finds_the_mistake() {
        RULE.finds(
            "a = LOAD 'a' USING TextLoader() AS (x:chararray, y:chararray);",
            expect![[r#"
                TextLoader gives each line as one field, so the others are null
                  | a = LOAD 'a' USING TextLoader() AS (x:chararray, y:chararray);
                  |                                    ^^^^^^^^^^^^^^^^^^^^^^^^^^
                note: PigStorage splits lines into fields, and converts them
            "#]],
        );
    }

    #[test]
    fn passes_similar_scripts() {
        RULE.passes("a = LOAD 'a' USING TextLoader() AS (line:chararray);");
        RULE.passes("a = LOAD 'a' USING TextLoader;");
    }
}
