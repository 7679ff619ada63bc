use snout_analysis::{Action, Answer};
use snout_plan::{Class, NodeId, Operator};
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
    check: Check::Node(check),
};

fn check(context: &mut Context<'_>, node: NodeId, operator: &Operator) {
    let Operator::Load(load) = operator else { return };
    let Some(OperatorKind::Load(syntax)) = context.syntax(node).map(|syntax| &syntax.kind) else { return };
    if !matches!(load.loader.class, Class::Bundled(loader) if loader.bundled)
        || context.first_lines(node, &load.path) != Some(&Answer::Absent)
    {
        return;
    }
    let analysis = context.analysis;
    let may_write_it = |action: &Action| match action {
        Action::Sink(sink) => {
            matches!(analysis.operator(*sink), Some(Operator::Store(store)) if *sink < node && load.path.starts_with(&store.path))
        }
        Action::Command { words, .. } => words.iter().any(|word| load.path.starts_with(word.as_str())),
        _ => false,
    };
    if !analysis.steps.iter().any(|step| may_write_it(&step.action)) {
        context.report(
            node,
            found(syntax.path.range, format!("there is nothing at {}", context.quote(node, syntax.path.range))),
        );
    }
}

#[test]
fn tells_the_mistake_from_its_twins() {
    RULE.fires("a = LOAD 'absent';");
    RULE.passes("STORE sales INTO 'absent'; a = LOAD 'absent/part*';");
    RULE.passes("a = LOAD 'absent' USING my.Table();");
}
