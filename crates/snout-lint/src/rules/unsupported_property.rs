use snout_functions::properties::unsupported_effect;
use snout_plan::Action;
use snout_syntax::{Diagnostic, Span};

use crate::context::Context;
use crate::rule::{Check, Rule, WARNING};

pub(crate) const RULE: Rule = Rule {
    name: "unsupported-property",
    level: WARNING,
    what: "Finds a property that changes Pig's results in a way that snout does not implement.",
    why: "`snout run`, previews and tests refuse the script, because their rows would differ from Pig's. Remove the \
        property for local runs, or use `snout run --engine pig`.",
    example: "SET mapreduce.input.pathFilter.class 'com.example.NoTemporaryFiles';\n\
        sales = LOAD 'sales' AS (shop:chararray, units:int, price:double);",
    corrected: "sales = LOAD 'sales/*.tsv' AS (shop:chararray, units:int, price:double);",
    check: Check::Script(check),
};

fn check(context: &mut Context<'_>) {
    let analysis = context.analysis;
    for (key, value) in &analysis.settings().properties {
        if let Some(effect) = unsupported_effect(key, value) {
            let note = "it is set on the command line, in snout.toml or in one of Pig's start-up files";
            context.report_at_span(finding(Span::default(), key, effect).note(note));
        }
    }
    for step in &analysis.steps {
        if let Action::Set { key: Some(key), value: Some(value) } = &step.action
            && let Some(effect) = unsupported_effect(key, value)
        {
            context.report_at_span(finding(step.span, key, effect));
        }
    }
}

fn finding(at: Span, key: &str, effect: &str) -> Diagnostic {
    RULE.finding(at, format!("`{key}` {effect}, so snout cannot run this script"))
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use super::RULE;

    #[test]
    fn finds_the_mistake() {
        RULE.finds("SET mapred.input.pathFilter.class 'my.Filter';", expect![[r#"
            `mapred.input.pathFilter.class` lets a Java class choose the files that a LOAD reads, so snout cannot run this script
              | SET mapred.input.pathFilter.class 'my.Filter';
              | ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
        "#]]);
        RULE.finds("SET parquet.strict.typing false;", expect![[r#"
            `parquet.strict.typing` makes ParquetLoader convert columns to the requested types, so snout cannot run this script
              | SET parquet.strict.typing false;
              | ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
        "#]]);
    }

    #[test]
    fn passes_similar_scripts() {
        RULE.passes("SET parquet.strict.typing true;");
        RULE.passes("SET mapreduce.job.queuename etl;");
    }
}
