use snout_analysis::wording::{a_type, excerpt};
use snout_data::Type;
use snout_syntax::ast::{TypeKind, TypeName};

use crate::context::Context;
use crate::rule::{Check, Rule, Suggest, WARNING};
use crate::sample::Sample;

pub(crate) const RULE: Rule = Rule {
    name: "narrow-type",
    level: WARNING,
    what: "Finds local data with numbers that do not fit the declared type.",
    why: "A number that is too large for an int becomes null, and a fraction is cut off. Pig at most counts a warning \
        at the end of the job. The rule checks the first lines of the data; `snout run` warns about lost fractions on \
        every line.",
    example: "clicks = LOAD 'clicks' AS (at:int);",
    corrected: "clicks = LOAD 'clicks' AS (at:long);",
    check: Check::Data("1609459200000", check),
};

fn check(context: &mut Context<'_>, sample: &Sample<'_>) {
    let Some(clause) = &sample.load.schema else { return };
    // With the wrong delimiter, the cells are not the values that the columns are meant to hold.
    if sample.wrong_delimiter().is_some() {
        return;
    }
    for (position, field) in clause.fields.iter().enumerate() {
        let Some(TypeName { kind: TypeKind::Simple(ty @ (Type::Int | Type::Long)), range }) = &field.ty else {
            continue;
        };
        for (number, line) in &sample.start.lines {
            if let Some(cell) = line.split(sample.delimiter).nth(position).map(str::trim)
                && let Some((effect, wider_type)) = misfit(cell, ty)
            {
                let message = format!("`{}` on line {number} of the data {effect} as {}", excerpt(cell), a_type(ty));
                context.report(sample.node, RULE.finding(*range, message).suggest(*range, wider_type));
                break;
            }
        }
    }
}

/// What happens to a number that does not fit a type, and the type that would hold it.
fn misfit(cell: &str, ty: &Type) -> Option<(&'static str, &'static str)> {
    let value: f64 = cell.parse().ok()?;
    if !value.is_finite() {
        return None;
    }
    if value.fract() != 0.0 {
        return Some(("loses its fraction", "double"));
    }
    let fits_int = (f64::from(i32::MIN)..=f64::from(i32::MAX)).contains(&value);
    (*ty == Type::Int && !fits_int).then_some(("becomes null", "long"))
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use super::RULE;

    #[test]
    fn finds_the_mistake() {
        RULE.finds_with_data(
            "a = LOAD 'a' AS (name, price:int);",
            "tea\t3\nrye\t2.5\n",
            expect![[r#"
                `2.5` on line 2 of the data loses its fraction as an int
                  | a = LOAD 'a' AS (name, price:int);
                  |                              ^^^
                fix: write `double`
                  | a = LOAD 'a' AS (name, price:double);
            "#]],
        );
    }

    #[test]
    fn passes_similar_scripts() {
        RULE.passes_with_data("a = LOAD 'a' AS (name, price:int);", "tea\t3.0\nrye\tNA\n");
        RULE.passes_with_data("a = LOAD 'a' AS (at:long);", "1609459200000\n");
    }
}
