use rustc_hash::FxHashSet;
use snout_analysis::Analysis;
use snout_syntax::ast::{Definition, Statement};

use crate::context::Context;
use crate::expressions::has_unset_parameter;
use crate::rule::{Check, HINT, Rule};

pub(crate) const RULE: Rule = Rule {
    name: "unused-define",
    level: HINT,
    what: "Finds a DEFINE of a function or command that nothing uses.",
    why: "An unused DEFINE misleads the reader, and its jar may be shipped to the cluster needlessly.",
    example: "sales = LOAD 'sales' AS (shop:chararray, units:int, price:double);\n\
        DEFINE shout UPPER();\n\
        names = FOREACH sales GENERATE LOWER(shop);",
    corrected: "sales = LOAD 'sales' AS (shop:chararray, units:int, price:double);\n\
        DEFINE shout UPPER();\n\
        names = FOREACH sales GENERATE shout(shop);",
    check: Check::Script(check),
};

fn check(context: &mut Context<'_>) {
    let analysis = context.analysis;
    let has_definitions = analysis.definitions_before(usize::MAX).next().is_some();
    // A file without relations of its own is meant to be imported or run by other scripts.
    if !has_definitions || analysis.relations.is_empty() || context.has_unseen_file() {
        return;
    }
    let Some(used) = used_names(analysis) else { return };
    for placed in &analysis.statements {
        if let Statement::Define { name, .. } = &placed.statement.syntax
            && !placed.is_speculative
            && !used.contains(name.text.as_str())
        {
            context.report_at_span(RULE.finding(placed.span_of(name.range), format!("`{}` is never used", name.text)));
        }
    }
}

/// The functions and commands that the script names. Returns `None` if it may name others that snout cannot see.
fn used_names(analysis: &Analysis) -> Option<FxHashSet<&str>> {
    let mut used = FxHashSet::default();
    for placed in &analysis.statements {
        match &placed.statement.syntax {
            Statement::Unreadable(_) => return None,
            Statement::Define { definition: Definition::Function(function), .. } => {
                used.insert(function.name.text.as_str());
            }
            _ => used.extend(placed.statement.defined_names_used()),
        }
    }
    if used.iter().any(|name| has_unset_parameter(name)) { None } else { Some(used) }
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
