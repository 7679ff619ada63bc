use snout_data::{FieldName, Type};
use snout_functions::storage::Format;
use snout_plan::{Class, NodeId, Operator, Store};

use crate::context::Context;
use crate::expressions::has_unset_parameter;
use crate::rule::{Check, Rule, WARNING};

pub(crate) const RULE: Rule = Rule {
    name: "avro-field-name",
    level: WARNING,
    what: "Finds a column whose name Pig's built-in AvroStorage cannot store.",
    why: "An Avro field name cannot contain `::`, and Pig does not make up a name for an unnamed tuple. The job fails \
        at launch, and Pig's error does not say which column is the cause.",
    example: "sales = LOAD 'sales' AS (shop:chararray, units:int, price:double);\n\
        shops = LOAD 'shops' AS (shop:chararray, city:chararray);\n\
        both = JOIN sales BY shop, shops BY shop;\n\
        slim = FOREACH both GENERATE city;\n\
        STORE slim INTO 'out' USING AvroStorage();",
    corrected: "sales = LOAD 'sales' AS (shop:chararray, units:int, price:double);\n\
        shops = LOAD 'shops' AS (shop:chararray, city:chararray);\n\
        both = JOIN sales BY shop, shops BY shop;\n\
        slim = FOREACH both GENERATE city AS city;\n\
        STORE slim INTO 'out' USING AvroStorage();",
    check: Check::Node(check),
};

fn check(context: &mut Context<'_>, node: NodeId, operator: &Operator) {
    let Operator::Store(Store { storer, .. }) = operator else { return };
    let Class::Bundled(class) = storer.class else { return };
    if class.format != Some(Format::Avro) || may_rename_fields(&storer.options) {
        return;
    }
    let (Some(row), Some(written)) = (context.analysis.schema(node), context.main_operator(node)) else { return };
    for (position, field) in row.iter().enumerate() {
        let problem = match &field.name {
            FieldName::Named(name) if name.contains("::") => format!("`{name}` has `::` in its name"),
            // Pig makes up a name for any other type. See the conformance case avro/store-unnamed-column.
            FieldName::Unnamed if !matches!(field.ty, Type::Tuple(_)) => continue,
            FieldName::Unnamed | FieldName::Numbered(_) => format!("`${position}` has no name"),
            _ => continue,
        };
        let finding = RULE.finding(written.keyword, format!("AvroStorage cannot store this, because {problem}"));
        return context.report(node, finding.note("name the column with AS in a FOREACH"));
    }
}

/// The first argument may be a schema in JSON, and the second may give a schema or ask for `::` to be replaced.
fn may_rename_fields(options: &[String]) -> bool {
    match options {
        [] => false,
        [only] => only.contains('{') || has_unset_parameter(only),
        _ => true,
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
