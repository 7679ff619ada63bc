use rustc_hash::FxHashSet;
use snout_analysis::{Answer, FileRole, Need};
use snout_functions::storage::avro::{AvroOptions, Consequence};
use snout_plan::{Class, Expr, ExprKind, NodeId, Operator, StorageCall, walk_upstream};

use crate::context::Context;
use crate::expressions::{contains, has_unset_parameter};
use crate::rule::{Check, Rule, WARNING};

pub(crate) const RULE: Rule = Rule {
    name: "avro-schema-mismatch",
    level: WARNING,
    what: "Finds a STORE whose relation does not match the Avro schema that is given to AvroStorage.",
    why: "AvroStorage matches columns with fields by position, and converts almost no types: it does not even store an \
        int as a long. `pig -check` accepts the script. Then the job fails, or omits a column, or writes the column to \
        the wrong field.",
    example: "sales = LOAD 'sales' AS (shop:chararray, units:int);\n\
        STORE sales INTO 'out' USING AvroStorage('{\"type\": \"record\", \"name\": \"sale\", \"fields\": \
        [{\"name\": \"shop\", \"type\": \"string\"}, {\"name\": \"units\", \"type\": \"long\"}]}');",
    corrected: "sales = LOAD 'sales' AS (shop:chararray, units:long);\n\
        STORE sales INTO 'out' USING AvroStorage('{\"type\": \"record\", \"name\": \"sale\", \"fields\": \
        [{\"name\": \"shop\", \"type\": \"string\"}, {\"name\": \"units\", \"type\": \"long\"}]}');",
    check: Check::Node(check),
};

fn check(context: &mut Context<'_>, node: NodeId, operator: &Operator) {
    let Operator::Store(store) = operator else { return };
    let Some(options) = options_with_schema(context, node, &store.storer) else { return };
    let (Some(row), Some(written)) = (context.analysis.schema(node), context.main_operator(node)) else { return };
    let Some(misfit) = options.in_release(context.analysis.release()).misfit(row) else { return };
    let (verdict, note) = match misfit.consequence {
        Consequence::FailsOnBytes if !has_only_real_bytes(context, node) => return,
        Consequence::FailsOnBytes => ("cannot store this", "give the column a type, in the LOAD's AS or with a cast"),
        Consequence::ChangesData => ("does not store this as it is", "make the columns match the schema in a FOREACH"),
        Consequence::FailsOnValue => ("cannot store this", "the job fails at the first such value that is not null"),
        Consequence::FailsAtLaunch => ("cannot store this", "`pig -check` accepts this, and the job fails at launch"),
    };
    let finding = RULE.finding(written.keyword, format!("AvroStorage {verdict}: {}", misfit.message));
    context.report(node, finding.note(note));
}

/// An AvroStorage's options, with any schema file read into them. Returns `None` if the schema is unseen.
fn options_with_schema(context: &mut Context<'_>, node: NodeId, storer: &StorageCall) -> Option<AvroOptions> {
    let Class::Bundled(class) = storer.class else { return None };
    let options = AvroOptions::of(class, &storer.options)?.ok()?;
    if options.example_file.is_some() || storer.options.iter().any(|option| has_unset_parameter(option)) {
        return None;
    }
    let Some(path) = &options.schema_file else { return Some(options) };
    let schema = schema_file_text(context, node, path)?;
    AvroOptions::new(class, &options.with_schema_inline(schema)).ok()
}

fn schema_file_text(context: &mut Context<'_>, node: NodeId, path: &str) -> Option<String> {
    let placed = context.analysis.placed(node);
    let need = Need::File {
        // Pig looks for a schema file where it looks for a parameter file.
        role: FileRole::Parameters,
        path: path.to_owned(),
        from: context.analysis.files[placed.source.file().0 as usize].path.clone(),
        folder: placed.folder.clone(),
        search_path: None,
    };
    let Answer::File(file) = context.ask(need)? else { return None };
    Some(file.text.to_string())
}

/// Whether every bytearray column of a relation really holds bytes. A bytearray column that comes from a function, a
/// map or a UNION may hold values of any type.
fn has_only_real_bytes(context: &Context<'_>, node: NodeId) -> bool {
    let analysis = context.analysis;
    let upstream = walk_upstream(&[node], &mut FxHashSet::default(), |node| analysis.inputs(node));
    upstream.into_iter().all(|node| analysis.operator(node).is_some_and(keeps_real_bytes))
}

fn keeps_real_bytes(operator: &Operator) -> bool {
    match operator {
        Operator::Load(load) => load.loader.facts().is_plain_text,
        Operator::Foreach(_) => !operator.expressions().into_iter().any(|expr| contains(expr, may_hold_any_type)),
        Operator::Union | Operator::Stream(_) | Operator::Native { .. } | Operator::Unchecked(_) => false,
        _ => true,
    }
}

fn may_hold_any_type(expr: &Expr) -> bool {
    let is_copy = matches!(expr.kind, ExprKind::Column(_) | ExprKind::Project { .. });
    !is_copy && (expr.ty.is_untyped() || expr.ty.is_complex())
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
