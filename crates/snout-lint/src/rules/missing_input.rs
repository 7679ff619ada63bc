use rustc_hash::FxHashMap;
use snout_analysis::{Analysis, Answer};
use snout_plan::{Action, Class, Command, NodeId, Operator};
use snout_syntax::FileId;

use crate::context::Context;
use crate::rule::{Check, OPT_IN, Rule};

pub(crate) const RULE: Rule = Rule {
    name: "missing-input",
    level: OPT_IN,
    what: "Finds a LOAD of a local path that does not exist.",
    why: "Pig reports a missing input only when it starts the job. The rule is off by default, because most scripts \
        are checked on a machine that does not have their data.",
    example: "sales = LOAD 'absent/sales';",
    corrected: "sales = LOAD 'sales';",
    check: Check::Script(check),
};

fn check(context: &mut Context<'_>) {
    let analysis = context.analysis;
    let written_paths = written_paths(analysis);
    for node in analysis.nodes() {
        let Some(Operator::Load(load)) = analysis.operator(node) else { continue };
        let Some(syntax) = context.load_syntax(node) else { continue };
        if analysis.placed(node).source.file() == FileId::SCRIPT
            && matches!(load.loader.class, Class::Bundled(loader) if loader.bundled)
            && context.first_lines(node, &load.path) == Some(&Answer::Absent)
            && !may_be_written_before(&load.path, node, &written_paths)
        {
            let at = syntax.path.range;
            context.report(node, RULE.finding(at, format!("there is nothing at {}", context.quote(node, at))));
        }
    }
}

/// Each path that the script may write, with the first node that could find data there.
fn written_paths(analysis: &Analysis) -> FxHashMap<&str, NodeId> {
    let mut written = FxHashMap::default();
    for step in &analysis.steps {
        let mentioned = match &step.action {
            Action::Sink(sink) if let Some(Operator::Store(store)) = analysis.operator(*sink) => {
                written.entry(store.path.as_str()).or_insert(*sink);
                continue;
            }
            Action::Command(Command::Files(command)) => command.paths(),
            Action::Command(Command::Shell(line)) => line.split(' ').collect(),
            _ => continue,
        };
        // Even a LOAD above the command may find the data, because Pig reads it only for a later STORE or DUMP.
        for path in mentioned {
            written.insert(path, NodeId(0));
        }
    }
    written
}

fn may_be_written_before(path: &str, load: NodeId, written_paths: &FxHashMap<&str, NodeId>) -> bool {
    for length in 0..=path.len() {
        if let Some(prefix) = path.get(..length)
            && let Some(first_node) = written_paths.get(prefix)
            && *first_node <= load
        {
            return true;
        }
    }
    false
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
