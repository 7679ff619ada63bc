use snout_paths::{PathMap, comparable};
use snout_plan::{Action, Class, Operator};
use snout_syntax::ast::OperatorKind;

use crate::context::{Context, found};
use crate::rule::{Check, Rule, WARNING};

pub(crate) const RULE: Rule = Rule {
    name: "duplicate-store",
    level: WARNING,
    what: "Finds two STOREs to one path.",
    why: "An output folder must not exist. Pig checks that before the job starts, and then the second STORE \
        fails after the work is done, or overwrites the first.",
    example: [
        "sales = LOAD 'sales' AS (shop:chararray, units:int, price:double);\n\
        cheap = FILTER sales BY price < 1;\n\
        STORE sales INTO 'out';\n\
        STORE cheap INTO 'out';",
        "sales = LOAD 'sales' AS (shop:chararray, units:int, price:double);\n\
        cheap = FILTER sales BY price < 1;\n\
        STORE sales INTO 'out';\n\
        STORE cheap INTO 'cheap';",
    ],
    check: Check::Script(check),
};

/// The storers that write a folder of files. Others may well write twice to one table.
const FILE_STORERS: [&str; 6] =
    ["PigStorage", "JsonStorage", "BinStorage", "AvroStorage", "CSVExcelStorage", "OrcStorage"];

fn check(context: &mut Context<'_>) {
    let analysis = context.analysis;
    let mut stored = PathMap::default();
    for step in &analysis.steps {
        let node = match &step.action {
            Action::Sink(node) => *node,
            // Any of these may have removed or moved an output, or changed what a path means.
            Action::Command(_) => {
                stored.clear();
                continue;
            }
            _ => continue,
        };
        let Some(Operator::Store(store)) = analysis.operator(node) else { continue };
        let writes_files =
            matches!(store.storer.class, Class::Bundled(storer) if FILE_STORERS.contains(&storer.simple_name()));
        let overwrites = store.storer.options.iter().any(|option| option.contains("-overwrite"));
        let Some(OperatorKind::Store(syntax)) = context.syntax(node).map(|syntax| &syntax.kind) else { continue };
        let path = comparable(&store.path);
        let earlier = stored.get(&path).copied();
        stored.insert(path, node);
        if let Some(first) = earlier
            && writes_files
            && !overwrites
        {
            let finding =
                found(syntax.path.range, format!("{} is stored into twice", context.quote(node, syntax.path.range)));
            context.report_with(node, finding, first, "the first is here");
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
    }

    #[test]
    fn passes_similar_scripts() {
        RULE.passes("STORE sales INTO 'a';\nrmf a\nSTORE shops INTO 'a';");
        RULE.passes("STORE sales INTO 't' USING my.Table(); STORE shops INTO 't' USING my.Table();");
    }
}
