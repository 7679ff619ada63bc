use rustc_hash::FxHashSet;
use snout_analysis::{Answer, FileRole, Need};
use snout_functions::storage::avro::{AvroOptions, Consequence};
use snout_plan::{Class, Expr, ExprKind, NodeId, Operator};
use snout_syntax::ast::placeholder_in;

use crate::context::{Context, found};
use crate::rule::{Check, Rule, WARNING};

pub(crate) const RULE: Rule = Rule {
    name: "avro-schema-mismatch",
    level: WARNING,
    what: "Finds a STORE whose relation does not fit the Avro schema that it gives.",
    why: "AvroStorage matches columns with fields by position, and converts hardly any type: it does not even store \
        an int as a long. `pig -check` accepts the script, and then the job fails, or leaves a column out, or puts it \
        in another field.",
    example: [
        "sales = LOAD 'sales' AS (shop:chararray, units:int);\n\
        STORE sales INTO 'out' USING AvroStorage('{\"type\": \"record\", \"name\": \"sale\", \"fields\": \
        [{\"name\": \"shop\", \"type\": \"string\"}, {\"name\": \"units\", \"type\": \"long\"}]}');",
        "sales = LOAD 'sales' AS (shop:chararray, units:long);\n\
        STORE sales INTO 'out' USING AvroStorage('{\"type\": \"record\", \"name\": \"sale\", \"fields\": \
        [{\"name\": \"shop\", \"type\": \"string\"}, {\"name\": \"units\", \"type\": \"long\"}]}');",
    ],
    check: Check::Node(check),
};

fn check(context: &mut Context<'_>, node: NodeId, operator: &Operator) {
    let Operator::Store(store) = operator else { return };
    let Class::Bundled(class) = store.storer.class else { return };
    let Some(Ok(mut options)) = AvroOptions::of(class, &store.storer.options) else { return };
    if store.storer.options.iter().any(|option| placeholder_in(option).is_some()) || options.example_file.is_some() {
        return;
    }
    if let Some(path) = &options.schema_file {
        let Some(text) = schema_file_text(context, node, path) else { return };
        let Ok(inline) = AvroOptions::new(class, &options.with_schema_inline(text)) else { return };
        options = inline;
    }
    let Some((row, syntax)) = context.analysis.schema(node).zip(context.syntax(node)) else { return };
    let Some(misfit) = options.misfit(row) else { return };
    let (verdict, note) = match misfit.consequence {
        Consequence::FailsOnBytes if !has_only_real_bytes(context, node) => return,
        Consequence::FailsOnBytes => ("cannot store this", "give the column a type, in the LOAD's AS or with a cast"),
        Consequence::ChangesData => ("does not store this as it is", "make the columns match the schema in a FOREACH"),
        Consequence::FailsOnValue => ("cannot store this", "the job fails at the first such value that is not null"),
        Consequence::FailsAtLaunch => ("cannot store this", "`pig -check` accepts this, and the job fails at launch"),
    };
    context.report(node, found(syntax.keyword, format!("AvroStorage {verdict}: {}", misfit.message)).note(note));
}

fn schema_file_text(context: &mut Context<'_>, node: NodeId, path: &str) -> Option<String> {
    let placed = context.placed(node);
    let from = context.analysis.files[placed.source.file().0 as usize].path.clone();
    // Pig looks for it where it looks for a parameter file.
    let (role, folder) = (FileRole::Parameters, placed.folder.clone());
    match context.ask(Need::File { role, path: path.to_owned(), from, folder, search_path: None })? {
        Answer::File(file) => Some(file.text.to_string()),
        _ => None,
    }
}

/// Whether every bytearray column of a relation holds bytes. One that a function, a map or a UNION has filled may
/// hold any type.
fn has_only_real_bytes(context: &Context<'_>, node: NodeId) -> bool {
    let may_hide_a_type = |expr: &Expr| {
        !matches!(expr.kind, ExprKind::Column(_) | ExprKind::Project { .. })
            && (expr.ty.is_untyped() || expr.ty.is_complex())
    };
    let (mut open, mut seen) = (vec![node], FxHashSet::default());
    while let Some(node) = open.pop() {
        if !seen.insert(node) {
            continue;
        }
        let keeps_bytes = match context.analysis.operator(node) {
            Some(Operator::Load(load)) => {
                matches!(load.loader.class, Class::Bundled(class) if class.name() == "PigStorage")
            }
            Some(operator @ Operator::Foreach(_)) => {
                operator.expressions().into_iter().all(|expr| expr.find(&may_hide_a_type).is_none())
            }
            Some(Operator::Union | Operator::Stream(_) | Operator::Native { .. } | Operator::Unchecked(_)) | None => {
                false
            }
            Some(_) => true,
        };
        if !keeps_bytes {
            return false;
        }
        open.extend(context.analysis.inputs(node));
    }
    true
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use super::RULE;

    const SCHEMA: &str =
        r#"'{"type":"record","name":"r","fields":[{"name":"k","type":"string"},{"name":"n","type":["null","long"]}]}'"#;

    fn store(relation: &str) -> String {
        format!("{relation};\nSTORE a INTO 'o' USING AvroStorage({SCHEMA});")
    }

    fn piggybank(columns: &str) -> String {
        let class = "org.apache.pig.piggybank.storage.avro.AvroStorage";
        format!("a = LOAD 'in' AS ({columns});\nSTORE a INTO 'o' USING {class}('schema', {SCHEMA});")
    }

    #[test]
    fn finds_the_mistake() {
        RULE.finds(&store("a = LOAD 'in' AS (k:chararray, n:int)"), expect![[r#"
            AvroStorage cannot store this: `n` is int in Pig, but [null, long] in Avro
              | STORE a INTO 'o' USING AvroStorage('{"type":"record","name":"r","fields":[{"name":"k","type":"string"},{"name":"n","type":["null","long"]}]}');
              | ^^^^^
            note: the job fails at the first such value that is not null
        "#]]);
        RULE.finds(&store("a = LOAD 'in' AS (k:chararray)"), expect![[r#"
            AvroStorage cannot store this: the relation has 1 column, but the Avro record has 2
              | STORE a INTO 'o' USING AvroStorage('{"type":"record","name":"r","fields":[{"name":"k","type":"string"},{"name":"n","type":["null","long"]}]}');
              | ^^^^^
            note: the job fails at the first such value that is not null
        "#]]);
        RULE.finds(&store("a = LOAD 'in' AS (k:chararray, n:long, more:int)"), expect![[r#"
            AvroStorage does not store this as it is: the relation has 3 columns, but the Avro record has 2, so `more` is left out
              | STORE a INTO 'o' USING AvroStorage('{"type":"record","name":"r","fields":[{"name":"k","type":"string"},{"name":"n","type":["null","long"]}]}');
              | ^^^^^
            note: make the columns match the schema in a FOREACH
        "#]]);
        RULE.finds(&store("a = LOAD 'in' AS (k, n:long)"), expect![[r#"
            AvroStorage cannot store this: `k` is bytearray in Pig, but string in Avro
              | STORE a INTO 'o' USING AvroStorage('{"type":"record","name":"r","fields":[{"name":"k","type":"string"},{"name":"n","type":["null","long"]}]}');
              | ^^^^^
            note: give the column a type, in the LOAD's AS or with a cast
        "#]]);
        RULE.finds(&store("a = LOAD 'in' AS (n:chararray, k:long)"), expect![[r#"
            AvroStorage does not store this as it is: `n` is stored by its position, in the Avro field `k`
              | STORE a INTO 'o' USING AvroStorage('{"type":"record","name":"r","fields":[{"name":"k","type":"string"},{"name":"n","type":["null","long"]}]}');
              | ^^^^^
            note: make the columns match the schema in a FOREACH
        "#]]);
        RULE.finds(&store("a = LOAD 'in' AS (b::k:chararray, n:long)"), expect![[r#"
            AvroStorage cannot store this: Avro does not allow the name `b::k`; rename it with AS
              | STORE a INTO 'o' USING AvroStorage('{"type":"record","name":"r","fields":[{"name":"k","type":"string"},{"name":"n","type":["null","long"]}]}');
              | ^^^^^
            note: `pig -check` accepts this, and the job fails at launch
        "#]]);
        RULE.finds(&piggybank("k:chararray, n:double"), expect![[r#"
            AvroStorage cannot store this: `n` is double in Pig, but [null, long] in Avro
              | STORE a INTO 'o' USING org.apache.pig.piggybank.storage.avro.AvroStorage('schema', '{"type":"record","name":"r","fields":[{"name":"k","type":"string"},{"name":"n","type":["null","long"]}]}');
              | ^^^^^
            note: `pig -check` accepts this, and the job fails at launch
        "#]]);
        RULE.finds(
            r#"STORE sales INTO 'o' USING AvroStorage('{"type":"record"}');"#,
            expect![[r#"
            AvroStorage cannot store this: its Avro schema is not valid: a type or field has no string as its `name`
              | STORE sales INTO 'o' USING AvroStorage('{"type":"record"}');
              | ^^^^^
            note: `pig -check` accepts this, and the job fails at launch
        "#]],
        );
    }

    #[test]
    fn passes_similar_scripts() {
        RULE.passes(&store("a = LOAD 'in' AS (key:chararray, count:long)"));
        RULE.passes(&store("a = LOAD 'in' AS (k:chararray, n:datetime)"));
        RULE.passes(&store("a = LOAD 'in'"));
        RULE.passes(&store("b = LOAD 'in' AS (m:map[]); a = FOREACH b GENERATE m#'k' AS k, null AS n"));
        RULE.passes(&store("b = LOAD 'in' AS (k:chararray); a = FOREACH b GENERATE k, com.acme.Count(k) AS n"));
        RULE.passes(&piggybank("k:chararray, n:int"));
    }
}
