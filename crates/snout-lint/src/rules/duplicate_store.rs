use rustc_hash::FxHashMap;
use snout_paths::{segments, without_file_scheme};
use snout_plan::{Action, Class, NodeId, Operator, StorageCall};
use snout_syntax::TextRange;
use snout_syntax::ast::OperatorKind;

use crate::context::Context;
use crate::expressions::has_unset_parameter;
use crate::rule::{Check, Rule, WARNING};

pub(crate) const RULE: Rule = Rule {
    name: "duplicate-store",
    level: WARNING,
    what: "Finds two STOREs to the same path.",
    why: "An output folder must not exist, but Pig checks that only before the job starts. The second STORE then fails \
        after the work is done, or overwrites the output of the first.",
    example: "sales = LOAD 'sales' AS (shop:chararray, units:int, price:double);\n\
        cheap = FILTER sales BY price < 1;\n\
        STORE sales INTO 'out';\n\
        STORE cheap INTO 'out';",
    corrected: "sales = LOAD 'sales' AS (shop:chararray, units:int, price:double);\n\
        cheap = FILTER sales BY price < 1;\n\
        STORE sales INTO 'out';\n\
        STORE cheap INTO 'cheap';",
    check: Check::Script(check),
};

fn check(context: &mut Context<'_>) {
    let analysis = context.analysis;
    let mut stored = FxHashMap::default();
    for step in &analysis.steps {
        let node = match &step.action {
            Action::Sink(node) => *node,
            // A command may remove or move an output, or change what a relative path means.
            Action::Command(_) => {
                stored.clear();
                continue;
            }
            _ => continue,
        };
        let Some(Operator::Store(store)) = analysis.operator(node) else { continue };
        if context.main_operator(node).is_none() {
            continue;
        }
        let first = *stored.entry(segments(without_file_scheme(&store.path))).or_insert(node);
        if first != node
            && let Some(at) = path_range(context, node)
            && needs_new_folder(&store.storer)
        {
            let finding = RULE.finding(at, format!("{} is stored into twice", context.quote(node, at)));
            context.report_with(node, finding, first, "the first is here");
        }
    }
}

fn path_range(context: &Context<'_>, store: NodeId) -> Option<TextRange> {
    let OperatorKind::Store(syntax) = &context.analysis.syntax_of(store)?.kind else { return None };
    Some(syntax.path.range)
}

/// See the conformance case storage/store-overwrite-false-fails.
fn needs_new_folder(storer: &StorageCall) -> bool {
    // A user's storer may write to a table, which can take two STOREs.
    if let Class::User(_) = storer.class {
        return false;
    }
    let facts = storer.facts();
    // After PigStorage's delimiter, an unset parameter may turn out to be `-overwrite true`.
    let may_overwrite = facts.is_plain_text && storer.options.iter().skip(1).any(|flags| has_unset_parameter(flags));
    facts.needs_new_folder() && !may_overwrite
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use super::RULE;

    #[test]
    fn finds_the_mistake() {
        RULE.finds(
            "STORE sales INTO '$OUT/a'; STORE shops INTO '$OUT/a/';",
            expect![[r#"
                `'${OUT}/a/'` is stored into twice
                  | STORE sales INTO '$OUT/a'; STORE shops INTO '$OUT/a/';
                  |                                             ^^^^^^^^^
                label: the first is here
                  | STORE sales INTO '$OUT/a'; STORE shops INTO '$OUT/a/';
                  | -----
            "#]],
        );
        RULE.finds(
            "STORE sales INTO 'out/a'; STORE shops INTO './out//a';",
            expect![[r#"
                `'./out//a'` is stored into twice
                  | STORE sales INTO 'out/a'; STORE shops INTO './out//a';
                  |                                            ^^^^^^^^^^
                label: the first is here
                  | STORE sales INTO 'out/a'; STORE shops INTO './out//a';
                  | -----
            "#]],
        );
        RULE.finds(
            "STORE sales INTO 'a' USING ParquetStorer();\nSTORE shops INTO 'a' USING ParquetStorer();",
            expect![[r#"
                `'a'` is stored into twice
                  | STORE shops INTO 'a' USING ParquetStorer();
                  |                  ^^^
                label: the first is here
                  | STORE sales INTO 'a' USING ParquetStorer();
                  | -----
            "#]],
        );
        RULE.finds(
            "STORE sales INTO 'a';\nSTORE shops INTO 'a' USING PigStorage(',', '-overwrite false');",
            expect![[r#"
                `'a'` is stored into twice
                  | STORE shops INTO 'a' USING PigStorage(',', '-overwrite false');
                  |                  ^^^
                label: the first is here
                  | STORE sales INTO 'a';
                  | -----
            "#]],
        );
    }

    #[test]
    fn passes_similar_scripts() {
        RULE.passes("STORE sales INTO 'a'; STORE shops INTO 'a' USING PigStorage(',', '-overwrite true');");
        RULE.passes("STORE sales INTO 'a'; STORE shops INTO 'a' USING PigStorage(',', '-overwrite $REPLACE');");
        RULE.passes("STORE sales INTO 't'; STORE shops INTO 't' USING org.apache.hive.hcatalog.pig.HCatStorer();");
        RULE.passes("STORE sales INTO 'a';\nrmf a\nSTORE shops INTO 'a';");
        RULE.passes("STORE sales INTO 't' USING my.Table(); STORE shops INTO 't' USING my.Table();");
    }
}
