use snout_data::Type;
use snout_functions::Role;
use snout_plan::Expr;
use snout_syntax::TextRange;

use crate::context::Context;
use crate::expressions::called;
use crate::rule::{Check, Rule, WARNING};
use crate::walk::ExprScope;

pub(crate) const RULE: Rule = Rule {
    name: "uncast-argument",
    level: WARNING,
    what: "Finds a column without a type that is passed to a function which needs a chararray but does not cast its \
        argument.",
    why: "Pig casts the arguments of most functions, but not those of INDEXOF, UCFIRST, IsNumeric and IsInt. Given a \
        bytearray, these functions return null or false for every row, or fail the job.",
    example: "logs = LOAD 'logs' AS (line);\n\
        found = FOREACH logs GENERATE INDEXOF(line, '=', 0);",
    corrected: "logs = LOAD 'logs' AS (line);\n\
        found = FOREACH logs GENERATE INDEXOF((chararray)line, '=', 0);",
    check: Check::Expr(check),
};

fn check(context: &mut Context<'_>, scope: &ExprScope<'_>, expr: &Expr) {
    let Some((role, [text, ..])) = called(expr) else { return };
    let outcome = match role {
        // See the conformance case builtins/indexof-bytearray-gives-null.
        Role::IndexOf => "gives null",
        // See the conformance case builtins/ucfirst-of-bytearray-fails.
        Role::UcFirst => "fails the job",
        // See the conformance case piggybank/isnumeric-and-isint-are-false-for-other-types.
        Role::IsNumeric | Role::IsInt => "gives false",
        _ => return,
    };
    if text.ty != Type::Bytearray {
        return;
    }
    // A bytearray column from any other source may really hold chararrays.
    let Some((_, loader)) = context.loaded(scope, text) else { return };
    if loader.is_plain_text || loader.reads_whole_lines {
        let (name, quoted) = (role.function().simple_name(), context.quote(scope.node, text.range));
        let finding = RULE.finding(text.range, format!("{name} {outcome} for {quoted}, because it has no type")).fix(
            "cast it to chararray",
            TextRange::empty(text.range.start()),
            "(chararray)",
        );
        context.report(scope.node, finding);
    }
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use super::RULE;

    #[test]
    fn finds_the_mistake() {
        RULE.finds(
            "a = FOREACH sales GENERATE UCFIRST(note);",
            expect![[r#"
                UCFIRST fails the job for `note`, because it has no type
                  | a = FOREACH sales GENERATE UCFIRST(note);
                  |                                    ^^^^
                fix: cast it to chararray
                  | a = FOREACH sales GENERATE UCFIRST((chararray)note);
            "#]],
        );
        RULE.finds(
            "a = FILTER sales BY org.apache.pig.piggybank.evaluation.IsInt(note);",
            expect![[r#"
                IsInt gives false for `note`, because it has no type
                  | a = FILTER sales BY org.apache.pig.piggybank.evaluation.IsInt(note);
                  |                                                               ^^^^
                fix: cast it to chararray
                  | a = FILTER sales BY org.apache.pig.piggybank.evaluation.IsInt((chararray)note);
            "#]],
        );
    }

    #[test]
    fn passes_similar_scripts() {
        RULE.passes("a = FOREACH sales GENERATE UCFIRST(item);");
        RULE.passes("a = FOREACH sales GENERATE UPPER(note);");
    }
}
