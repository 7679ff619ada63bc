use std::collections::BTreeMap;

use rustc_hash::FxHashSet;
use snout_data::Unseen;

use crate::context::{Context, found};
use crate::rule::{Check, HINT, Rule};

pub(crate) const RULE: Rule = Rule {
    name: "unused-parameter",
    level: HINT,
    what: "Finds a `%default` or `%declare` that nothing uses.",
    why: "Setting it changes nothing. Often the use is misspelt, or `$day_out` was written for `${day}_out`.",
    example: [
        "%default day 2021-01-01\n\
        sales = LOAD 'sales/$day_all';",
        "%default day 2021-01-01\n\
        sales = LOAD 'sales/${day}_all';",
    ],
    check: Check::Script(check),
};

fn check(context: &mut Context<'_>) {
    let analysis = context.analysis;
    // A file without relations of its own is there to be imported or run by others.
    if analysis.declarations.is_empty()
        || analysis.relations.is_empty()
        || analysis.unseen.iter().any(|(cause, _)| matches!(**cause, Unseen::File(_)))
    {
        return;
    }
    let used: FxHashSet<&str> = analysis.parameter_uses.iter().map(|(name, ..)| name.as_str()).collect();
    // The first use of each parameter without a value, by its name in lower case.
    let unset = analysis.parameter_uses.iter().rev().filter(|(_, value, _)| value.is_none());
    let unset: BTreeMap<String, _> = unset.map(|(name, _, at)| (name.to_ascii_lowercase(), (name, at))).collect();
    for declaration in analysis.declarations.iter().filter(|declaration| !used.contains(declaration.name.as_str())) {
        let name = declaration.name.as_str();
        let mut finding = found(declaration.name_at, format!("the parameter `{name}` is never used"));
        let lower = name.to_ascii_lowercase();
        let mut alike = unset.range(lower.clone()..).take_while(|(other, _)| other.starts_with(&lower));
        if let Some((_, &(longer, at))) =
            alike.find(|(other, (written, _))| **other == lower || written.starts_with(name))
        {
            let meant = format!("${{{name}}}{}", &longer[name.len()..]);
            finding = finding.related(*at, "this is another parameter, which has no value").fix(
                format!("write `{meant}`"),
                *at,
                meant,
            );
        }
        context.push(finding);
    }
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
