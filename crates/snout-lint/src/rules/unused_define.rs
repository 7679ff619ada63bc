use rustc_hash::FxHashSet;
use snout_data::Unseen;
use snout_syntax::ast::Definition;
use snout_syntax::ast::{Statement, placeholder_in};

use crate::context::{Context, found};
use crate::rule::{Check, HINT, Rule};

pub(crate) const RULE: Rule = Rule {
    name: "unused-define",
    level: HINT,
    what: "Finds a DEFINE of a function or command that nothing uses.",
    why: "It misleads the reader, and its jar may be shipped for nothing.",
    example: [
        "sales = LOAD 'sales' AS (shop:chararray, units:int, price:double);\n\
        DEFINE shout UPPER();\n\
        names = FOREACH sales GENERATE LOWER(shop);",
        "sales = LOAD 'sales' AS (shop:chararray, units:int, price:double);\n\
        DEFINE shout UPPER();\n\
        names = FOREACH sales GENERATE shout(shop);",
    ],
    check: Check::Script(check),
};

fn check(context: &mut Context<'_>) {
    let analysis = context.analysis;
    // A file without relations of its own is there to be imported or run by others.
    if analysis.definitions_before(usize::MAX).next().is_none()
        || analysis.relations.is_empty()
        || analysis.unseen.iter().any(|(cause, _)| matches!(**cause, Unseen::File(_)))
    {
        return;
    }
    let mut used = FxHashSet::<&str>::default();
    for placed in &analysis.statements {
        match &placed.statement.syntax {
            Statement::Unreadable(_) => return,
            Statement::Define { definition: Definition::Function(spec), .. } => used.extend([spec.name.text.as_str()]),
            _ => used.extend(placed.statement.defined_names_used()),
        }
    }
    if used.iter().any(|name| placeholder_in(name).is_some()) {
        return;
    }
    for placed in analysis.statements.iter().filter(|placed| !placed.is_speculative) {
        if let Statement::Define { name, .. } = &placed.statement.syntax
            && !used.contains(name.text.as_str())
        {
            context.push(found(placed.span_of(name.range), format!("`{}` is never used", name.text)));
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
            "DEFINE c `cat`; a = LIMIT sales 1;",
            expect![[r#"
            `c` is never used
              | DEFINE c `cat`; a = LIMIT sales 1;
              |        ^
        "#]],
        );
    }

    #[test]
    fn passes_similar_scripts() {
        RULE.passes("DEFINE c `cat`; a = STREAM sales THROUGH c;");
        RULE.passes("DEFINE csv PigStorage(','); a = LOAD 'a' USING csv;");
        RULE.passes("DEFINE shout UPPER();");
    }
}
