use snout_analysis::wording::{a_type, excerpt};
use snout_data::Type;
use snout_syntax::ast::{TypeKind, TypeName};

use crate::context::{Context, found};
use crate::rule::{Check, Rule, WARNING};
use crate::sample::Sample;

pub(crate) const RULE: Rule = Rule {
    name: "narrow-type",
    level: WARNING,
    what: "Finds local data with numbers that do not fit the declared type.",
    why: "A number too large for an int becomes null, and a fraction is cut off. Pig only counts a warning \
        at the end of the job. `snout run` warns of lost fractions on any line.",
    example: ["clicks = LOAD 'clicks' AS (at:int);", "clicks = LOAD 'clicks' AS (at:long);"],
    check: Check::Data("1609459200000", check),
};

fn check(context: &mut Context<'_>, sample: &Sample<'_>) {
    let Some(clause) = sample.load.schema.as_ref().filter(|_| sample.wrong_delimiter().is_none()) else { return };
    for (position, field) in clause.fields.iter().enumerate() {
        let Some(TypeName { kind: TypeKind::Simple(ty @ (Type::Int | Type::Long)), range }) = &field.ty else {
            continue;
        };
        let misfit = |(number, line): &(usize, &str)| {
            let cell = line.split(sample.delimiter).nth(position)?.trim();
            let value = cell.parse::<f64>().ok().filter(|value| value.is_finite())?;
            let (fate, wider) = match ty {
                _ if value.fract() != 0.0 => ("loses its fraction", "double"),
                Type::Int if value > f64::from(i32::MAX) || value < f64::from(i32::MIN) => ("becomes null", "long"),
                _ => return None,
            };
            Some((format!("`{}` on line {number} of the data {fate} as {}", excerpt(cell), a_type(ty)), wider))
        };
        if let Some((message, wider)) = sample.start.lines.iter().find_map(misfit) {
            context.report(sample.node, found(*range, message).fix(format!("write `{wider}`"), *range, wider));
        }
    }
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
