use snout_data::{Field, FieldName, Type};
use snout_plan::{Class, NodeId, Operator};

use crate::context::{Context, found};
use crate::rule::{Check, Rule, WARNING};

pub(crate) const RULE: Rule = Rule {
    name: "avro-field-name",
    level: WARNING,
    what: "Finds a column that Pig's own AvroStorage cannot name.",
    why: "An Avro name cannot hold `::`, and every field needs a name. The job fails at launch without \
        saying which column is at fault.",
    example: [
        "sales = LOAD 'sales' AS (shop:chararray, units:int, price:double);\n\
        shops = LOAD 'shops' AS (shop:chararray, city:chararray);\n\
        both = JOIN sales BY shop, shops BY shop;\n\
        slim = FOREACH both GENERATE city;\n\
        STORE slim INTO 'out' USING AvroStorage();",
        "sales = LOAD 'sales' AS (shop:chararray, units:int, price:double);\n\
        shops = LOAD 'shops' AS (shop:chararray, city:chararray);\n\
        both = JOIN sales BY shop, shops BY shop;\n\
        slim = FOREACH both GENERATE city AS city;\n\
        STORE slim INTO 'out' USING AvroStorage();",
    ],
    check: Check::Node(check),
};

fn check(context: &mut Context<'_>, node: NodeId, operator: &Operator) {
    let Operator::Store(store) = operator else { return };
    let is_avro = matches!(store.storer.class, Class::Bundled(storer) if storer.name() == "AvroStorage");
    // Its arguments may give a schema of their own, or ask for the colons to be replaced.
    if !is_avro
        || store.storer.options.len() > 1
        || store.storer.options.iter().any(|option| option.contains(['{', '$']))
    {
        return;
    }
    let Some((row, syntax)) = context.analysis.schema(node).zip(context.syntax(node)) else { return };
    let misfit = |(position, field): (usize, &Field)| match &field.name {
        FieldName::Named(name) if name.contains("::") => Some(format!("`{name}` has `::` in its name")),
        // Pig makes up a name for any other type. See the conformance case avro/store-unnamed-column.
        FieldName::Unnamed if !matches!(field.ty, Type::Tuple(_)) => None,
        FieldName::Unnamed | FieldName::Numbered(_) => Some(format!("`${position}` has no name")),
        _ => None,
    };
    if let Some(problem) = row.iter().enumerate().find_map(misfit) {
        let finding = found(syntax.keyword, format!("AvroStorage cannot store this, because {problem}"));
        context.report(node, finding.note("name the column with AS in a FOREACH"));
    }
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use super::RULE;

    #[test]
    fn finds_the_mistake() {
        RULE.finds(
            "a = FOREACH sales GENERATE (units, 1); STORE a INTO 'a' USING AvroStorage();",
            expect![[r#"
            AvroStorage cannot store this, because `$0` has no name
              | a = FOREACH sales GENERATE (units, 1); STORE a INTO 'a' USING AvroStorage();
              |                                        ^^^^^
            note: name the column with AS in a FOREACH
        "#]],
        );
    }

    #[test]
    fn passes_similar_scripts() {
        RULE.passes("a = FOREACH sales GENERATE units + 1; STORE a INTO 'a' USING AvroStorage();");
        RULE.passes("STORE either INTO 'a' USING AvroStorage('r', '-doublecolons');");
        RULE.passes("STORE either INTO 'a';");
    }
}
