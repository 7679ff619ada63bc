use snout_functions::Role;
use snout_paths::{PathMap, comparable};
use snout_plan::{Action, Expr, ExprKind, NodeId, Operator};

use crate::context::Context;
use crate::expressions::is_user_call;
use crate::rule::{Check, Rule, WARNING};

pub(crate) const RULE: Rule = Rule {
    name: "hidden-store-dependency",
    level: WARNING,
    what: "Finds a function that is given a path which a pending STORE of the same script writes.",
    why: "Pig waits for a STORE only if a LOAD names the same path. Pig does not know which files a function reads, so \
        the function may run before the STORE has finished. Put `exec;` after the STORE to run it first.",
    example: "sales = LOAD 'sales' AS (shop:chararray, units:int, price:double);\n\
        STORE sales INTO 'lookup/sales';\n\
        DEFINE known com.example.Lookup('lookup/sales');\n\
        kept = FILTER sales BY known(shop);\n\
        STORE kept INTO 'kept';",
    corrected: "sales = LOAD 'sales' AS (shop:chararray, units:int, price:double);\n\
        STORE sales INTO 'lookup/sales';\n\
        exec;\n\
        DEFINE known com.example.Lookup('lookup/sales');\n\
        kept = FILTER sales BY known(shop);\n\
        STORE kept INTO 'kept';",
    check: Check::Script(check),
};

fn check(context: &mut Context<'_>) {
    let analysis = context.analysis;
    // Only a DEFINE can give a path to a function's constructor.
    if analysis.definitions_before(usize::MAX).next().is_none() {
        return;
    }
    let mut pending_stores = PathMap::default();
    let mut first_unvisited = 0;
    for step in &analysis.steps {
        if step.is_barrier() {
            pending_stores.clear();
        }
        let Action::Sink(sink) = step.action else { continue };
        for node in first_unvisited..sink.0 {
            check_node(context, NodeId(node), &pending_stores);
        }
        first_unvisited = sink.0;
        if let Some(Operator::Store(store)) = analysis.operator(sink) {
            pending_stores.insert(comparable(&store.path), sink);
        }
    }
}

fn check_node(context: &mut Context<'_>, node: NodeId, pending_stores: &PathMap<NodeId>) {
    let Some(operator @ (Operator::Filter(_) | Operator::Foreach(_))) = context.analysis.operator(node) else { return };
    for expr in operator.expressions() {
        if let Some(call) = expr.find(&|part| store_read_by(part, pending_stores).is_some())
            && let Some(store) = store_read_by(call, pending_stores)
        {
            let finding = RULE
                .finding(call.range, "this function is given a path that may not have been written yet")
                .note("put `exec;` after the STORE");
            return context.report_with(node, finding, store, "this may run at the same time");
        }
    }
}

/// The pending STORE whose output a call is given.
fn store_read_by(expr: &Expr, pending_stores: &PathMap<NodeId>) -> Option<NodeId> {
    let ExprKind::Call(call) = &expr.kind else { return None };
    if !is_user_call(expr) && call.role() != Some(Role::Bloom) {
        return None;
    }
    for option in &call.options {
        // After a `#` comes the name of the link that Hadoop makes.
        let (path, _) = option.split_once('#').unwrap_or((option, ""));
        if let Some((_, store)) = pending_stores.holding(&comparable(path)) {
            return Some(*store);
        }
    }
    None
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
