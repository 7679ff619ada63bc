use snout_analysis::wording::a_type;
use snout_data::Type;
use snout_plan::{Class, NodeId, Operator};
use snout_syntax::ast::OperatorKind;

use crate::context::{Context, found};
use crate::rule::{Check, Rule, WARNING};

pub(crate) const RULE: Rule = Rule {
    name: "typed-text-loader",
    level: WARNING,
    what: "Finds TextLoader with a column that is not text, or with several columns.",
    why: "TextLoader gives each line as one field, and converts it to nothing but a chararray. A number \
        fails the job, and further columns are null.",
    example: ["ids = LOAD 'ids' USING TextLoader() AS (id:int);", "ids = LOAD 'ids' USING PigStorage() AS (id:int);"],
    check: Check::Node(check),
};

fn check(context: &mut Context<'_>, node: NodeId, operator: &Operator) {
    let Operator::Load(load) = operator else { return };
    if !matches!(load.loader.class, Class::Bundled(loader) if loader.name() == "TextLoader") {
        return;
    }
    let Some(OperatorKind::Load(syntax)) = context.syntax(node).map(|syntax| &syntax.kind) else { return };
    let Some((clause, row)) = syntax.schema.as_ref().zip(context.analysis.schema(node)) else { return };
    let message = match &row[..] {
        _ if row.iter().any(|field| field.ty.unseen_cause().is_some()) => return,
        [only] if matches!(only.ty, Type::Chararray | Type::Bytearray) => return,
        [only] => format!("TextLoader cannot make {} of a line, so this fails the job", a_type(&only.ty)),
        _ => "TextLoader gives each line as one field, so the others are null".to_owned(),
    };
    context.report(node, found(clause.range, message).note("PigStorage splits lines into fields, and converts them"));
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
