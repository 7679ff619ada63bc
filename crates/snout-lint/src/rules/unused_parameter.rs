use std::collections::BTreeMap;

use rustc_hash::FxHashSet;
use snout_syntax::Span;

use crate::context::Context;
use crate::rule::{Check, HINT, Rule, Suggest};

pub(crate) const RULE: Rule = Rule {
    name: "unused-parameter",
    level: HINT,
    what: "Finds a `%default` or `%declare` that nothing uses.",
    why: "Setting the parameter has no effect. Often its use is misspelt, or the script has `$day_out` where \
        `${day}_out` was intended.",
    example: "%default day 2021-01-01\n\
        sales = LOAD 'sales/$day_all';",
    corrected: "%default day 2021-01-01\n\
        sales = LOAD 'sales/${day}_all';",
    check: Check::Script(check),
};

/// The first use of each unset parameter, with its name as written. The keys are the names in lower case.
type UnsetUses<'a> = BTreeMap<String, (&'a str, Span)>;

fn check(context: &mut Context<'_>) {
    let analysis = context.analysis;
    // A file without relations of its own is meant to be imported or run by other scripts.
    if analysis.declarations.is_empty() || analysis.relations.is_empty() || context.has_unseen_file() {
        return;
    }
    let mut used = FxHashSet::default();
    let mut unset = UnsetUses::new();
    for (name, value, at) in &analysis.parameter_uses {
        used.insert(name.as_str());
        if value.is_none() {
            unset.entry(name.to_ascii_lowercase()).or_insert((name, *at));
        }
    }
    for declaration in &analysis.declarations {
        let name = declaration.name.as_str();
        if used.contains(name) {
            continue;
        }
        let mut finding = RULE.finding(declaration.name_at, format!("the parameter `{name}` is never used"));
        if let Some((written, at)) = mistaken_use(name, &unset) {
            let suffix = &written[name.len()..];
            finding = finding
                .related(at, "this is another parameter, which has no value")
                .suggest(at, &format!("${{{name}}}{suffix}"));
        }
        context.report_at_span(finding);
    }
}

/// An unset parameter that differs from a name only in case, or that is the name with more text after it.
fn mistaken_use<'a>(name: &str, unset: &UnsetUses<'a>) -> Option<(&'a str, Span)> {
    let lower_case = name.to_ascii_lowercase();
    for (key, (written, at)) in unset.range(lower_case.clone()..) {
        if !key.starts_with(&lower_case) {
            break;
        }
        if *key == lower_case || written.starts_with(name) {
            return Some((written, *at));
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
        RULE.finds(
            "%default in x\na = LOAD '$IN';",
            expect![[r#"
                the parameter `in` is never used
                  | %default in x
                  |          ^^
                label: this is another parameter, which has no value
                  | a = LOAD '$IN';
                  |           ---
                fix: write `${in}`
                  | a = LOAD '${in}';
            "#]],
        );
    }

    #[test]
    fn passes_similar_scripts() {
        RULE.passes("%default in x\n%declare path $in/y\na = LOAD '$path';");
        RULE.passes("%default in x\n");
    }
}
