use rustc_hash::FxHashMap;
use snout_analysis::Answer;
use snout_plan::{Action, Class, Command, NodeId, Operator};
use snout_syntax::FileId;
use snout_syntax::ast::OperatorKind;

use crate::context::{Context, found};
use crate::rule::{Check, OPT_IN, Rule};

pub(crate) const RULE: Rule = Rule {
    name: "missing-input",
    level: OPT_IN,
    what: "Finds a LOAD of a local path where there is nothing.",
    why: "Pig finds this out only when it starts the job. The rule is off by default, because most scripts \
        are checked far from their data.",
    example: ["sales = LOAD 'absent/sales';", "sales = LOAD 'sales';"],
    check: Check::Script(check),
};

fn check(context: &mut Context<'_>) {
    let analysis = context.analysis;
    // Each path that the script may write, and the first node that would find it there.
    let mut written = FxHashMap::<&str, NodeId>::default();
    for step in &analysis.steps {
        match &step.action {
            Action::Sink(sink) if let Some(Operator::Store(store)) = analysis.operator(*sink) => {
                written.entry(&store.path).or_insert(*sink);
            }
            Action::Command(Command::Files(command)) => {
                written.extend(command.paths().into_iter().map(|path| (path, NodeId(0))))
            }
            Action::Command(Command::Shell(line)) => written.extend(line.split(' ').map(|word| (word, NodeId(0)))),
            _ => {}
        }
    }
    for node in analysis.nodes() {
        let Some(Operator::Load(load)) = analysis.operator(node) else { continue };
        let Some(OperatorKind::Load(syntax)) = context.syntax(node).map(|syntax| &syntax.kind) else { continue };
        let mut starts = (0..=load.path.len()).filter_map(|end| load.path.get(..end));
        if context.placed(node).source.file() == FileId::SCRIPT
            && matches!(load.loader.class, Class::Bundled(loader) if loader.bundled)
            && context.first_lines(node, &load.path) == Some(&Answer::Absent)
            && !starts.any(|start| written.get(start).is_some_and(|first| *first <= node))
        {
            let at = syntax.path.range;
            context.report(node, found(at, format!("there is nothing at {}", context.quote(node, at))));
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
            "a = LOAD 'absent';",
            expect![[r#"
            there is nothing at `'absent'`
              | a = LOAD 'absent';
              |          ^^^^^^^^
        "#]],
        );
    }

    #[test]
    fn passes_similar_scripts() {
        RULE.passes("STORE sales INTO 'absent'; a = LOAD 'absent/part*';");
        RULE.passes("a = LOAD 'absent' USING my.Table();");
    }
}
