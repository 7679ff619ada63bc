use snout_paths::{PathMap, comparable};
use snout_plan::{Action, Class, Expr, ExprKind, NodeId, Operator};

use crate::context::{Context, found};
use crate::expressions::called;
use crate::rule::{Check, Rule, WARNING};

pub(crate) const RULE: Rule = Rule {
    name: "hidden-store-dependency",
    level: WARNING,
    what: "Finds a path that a STORE writes and a function or command reads, with nothing between them to run \
        the STORE.",
    why: "Pig waits for a STORE only where a LOAD names the same path. It does not know what a function \
        reads, so both may run at once. `exec` runs the pending STOREs first.",
    example: [
        "sales = LOAD 'sales' AS (shop:chararray, units:int, price:double);\n\
        STORE sales INTO 'lookup/sales';\n\
        DEFINE known com.example.Lookup('lookup/sales');\n\
        kept = FILTER sales BY known(shop);\n\
        STORE kept INTO 'kept';",
        "sales = LOAD 'sales' AS (shop:chararray, units:int, price:double);\n\
        STORE sales INTO 'lookup/sales';\n\
        exec;\n\
        DEFINE known com.example.Lookup('lookup/sales');\n\
        kept = FILTER sales BY known(shop);\n\
        STORE kept INTO 'kept';",
    ],
    check: Check::Script(check),
};

fn check(context: &mut Context<'_>) {
    let analysis = context.analysis;
    if analysis.definitions_before(usize::MAX).next().is_none() {
        return;
    }
    let mut pending = PathMap::default();
    let mut checked = 0;
    for step in &analysis.steps {
        let Action::Sink(sink) = step.action else {
            if step.is_barrier() {
                pending.clear();
            }
            continue;
        };
        for node in (checked..sink.0).map(NodeId) {
            check_node(context, node, &pending);
        }
        checked = sink.0;
        if let Some(Operator::Store(store)) = analysis.operator(sink) {
            pending.insert(comparable(&store.path), sink);
        }
    }
}

fn check_node(context: &mut Context<'_>, node: NodeId, pending: &PathMap<NodeId>) {
    let store_of = |text: &str| {
        // After a `#` comes the name of the link that Hadoop makes.
        let path = text.split_once('#').map_or(text, |(path, _)| path);
        pending.holding(&comparable(path)).map(|(_, store)| *store)
    };
    let read_by = |expr: &Expr| match &expr.kind {
        ExprKind::Call(call)
            if matches!(call.function, Class::User(_)) || called(expr).is_some_and(|(name, _)| name == "Bloom") =>
        {
            call.options.iter().find_map(|option| store_of(option))
        }
        _ => None,
    };
    let call = match context.analysis.operator(node) {
        Some(Operator::Filter(condition)) => condition.find(&|part| read_by(part).is_some()),
        Some(Operator::Foreach(foreach)) => foreach
            .locals
            .iter()
            .chain(foreach.items.iter().map(|item| &item.value))
            .find_map(|expr| expr.find(&|part| read_by(part).is_some())),
        _ => None,
    };
    if let Some((call, store)) = call.and_then(|call| Some((call, read_by(call)?))) {
        let finding = found(call.range, "this function is given a path that may not have been written yet")
            .note("put `exec;` after the STORE");
        context.report_with(node, finding, store, "this may run at the same time");
    }
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use super::RULE;

    #[test]
    fn finds_the_mistake() {
        RULE.finds("STORE shops INTO 'b'; DEFINE f my.F('b/part-r-00000'); a = FOREACH sales GENERATE f(shop); STORE a INTO 'a';", expect![[r#"
            this function is given a path that may not have been written yet
              | STORE shops INTO 'b'; DEFINE f my.F('b/part-r-00000'); a = FOREACH sales GENERATE f(shop); STORE a INTO 'a';
              |                                                                                   ^^^^^^^
            label: this may run at the same time
              | STORE shops INTO 'b'; DEFINE f my.F('b/part-r-00000'); a = FOREACH sales GENERATE f(shop); STORE a INTO 'a';
              | -----
            note: put `exec;` after the STORE
        "#]]);
    }

    #[test]
    fn passes_similar_scripts() {
        RULE.passes("STORE shops INTO 'b'; DEFINE f my.F('bb'); a = FOREACH sales GENERATE f(shop); STORE a INTO 'a';");
    }
}
