//! Renames the columns that a test names: in rows, in the headers of row files, in schemas and in stubs.

use snout_analysis::SourceFile;
use snout_data::{Field, Schema, Type};
use snout_ide::{inner_definitions, words};
use snout_plan::{NodeId, Operator};
use snout_project::real_path;
use snout_syntax::ast::FieldDefinition;
use snout_syntax::{TextSize, TokenKind, parse_schema, tokenize};

use super::{Respelling, TestRename};
use crate::engine::giving::delimiter;
use crate::engine::names::{Side, resolve};
use crate::engine::snippets::columns as written_columns;
use crate::engine::uses::{Role, named_uses, nodes_of};
use crate::row_files::Sheet;
use crate::values::{column_name, column_of};
use crate::{Literal, LiteralKind, Relation, RowFile, Rows, Stub, Word};

/// The columns of a relation, tuple or bag before and after the rename.
#[derive(Clone, Copy)]
struct Columns<'c> {
    before: &'c [Field],
    after: &'c [Field],
}

impl<'c> Columns<'c> {
    fn inside(self, index: usize) -> Option<Columns<'c>> {
        Some(Columns { before: self.before.get(index)?.ty.fields()?, after: self.after.get(index)?.ty.fields()? })
    }

    /// A column's name after the rename, with as many prefixes as the written name has.
    fn as_written(self, index: usize, written: &str) -> Option<String> {
        let name = self.after.get(index)?.name()?;
        if self.before.get(index)?.name()? == name {
            return None;
        }
        let parts: Vec<&str> = name.split("::").collect();
        Some(parts[parts.len().saturating_sub(written.split("::").count())..].join("::"))
    }

    /// The new name may need a prefix that the old one did not.
    fn respelling(self, index: usize, word: &Word) -> Respelling {
        let is_position = word.value.starts_with('$');
        let new = match self.as_written(index, &word.value) {
            Some(new) if !is_position => new,
            _ => word.value.clone(),
        };
        // A heading may differ from its column's name in case, and then only the row file knows what it means.
        let is_loose = new == word.value && column_of(self.before, &new).is_none();
        let is_clear = is_loose || column_of(self.after, &new) == Some(index);
        let new = if is_clear { new } else { column_name(Some(self.after), index) };
        Respelling { word: word.clone(), new, column: Some(index) }
    }
}

impl TestRename<'_> {
    /// A given schema stands for the relation's own, so its columns follow even where no statement reads them.
    pub(super) fn follow_given_schemas(&mut self) {
        for given in &self.setup.given {
            for named in resolve(self.analysis, &given.key, self.side).unwrap_or_default() {
                let Some((alias, _)) = &named.definition else { continue };
                if let Some((_, own)) = self.analysis.placed(named.node).bindings().find(|(name, _)| *name == alias) {
                    self.uses.link_columns(own, named.node);
                }
            }
        }
    }

    pub(super) fn rename_columns(&mut self) {
        let given = self.setup.given.iter().map(|given| (given, self.side));
        let expected = self.case.test.expect.iter().map(|expected| (expected, Side::Expected));
        for (Relation { key, rows, schema, .. }, side) in Vec::from_iter(given.chain(expected)) {
            for named in resolve(self.analysis, key, side).unwrap_or_default() {
                self.in_relation(named.node, rows.as_ref(), schema.as_ref());
            }
        }
        for stub in &self.setup.stubs {
            self.in_stub(stub);
        }
    }

    fn in_relation(&mut self, node: NodeId, rows: Option<&Rows>, schema: Option<&Word>) {
        // A rename keeps the names that a STORE writes.
        if matches!(self.analysis.operator(node), Some(Operator::Store(store)) if store.storer.facts().may_write_names)
        {
            return;
        }
        let Some(before) = self.analysis.schema(node) else { return };
        let after: Option<Schema> = self.uses.renamed_schema(node, self.new);
        let columns = Columns { before, after: after.as_ref().unwrap_or(before) };
        match rows {
            Some(Rows::Inline(rows)) => rows.value.iter().for_each(|row| self.in_row(row, columns)),
            Some(Rows::File(named)) => self.in_header(named, node, columns),
            None => {}
        }
        if let Some(schema) = schema {
            self.in_schema(schema, columns);
        }
    }

    fn in_stub(&mut self, stub: &Stub) {
        let uses = named_uses(&stub.key, self.analysis).unwrap_or_default();
        for node in nodes_of(self.analysis, &uses) {
            if matches!(uses[0].role, Role::Loader | Role::Stream) {
                self.in_relation(node, stub.returns.as_ref().and_then(Rows::of).as_ref(), stub.schema.as_ref());
            }
            // An expression or a case names the arguments as the statement's input does.
            let Some(input) = self.analysis.inputs(node).next() else { continue };
            let (Some(before), Some(after)) = (self.analysis.schema(input), self.uses.renamed_schema(input, self.new))
            else {
                continue;
            };
            for (arguments, _) in stub.cases.iter().filter(|(row, _)| matches!(row.kind, LiteralKind::Table(_))) {
                self.in_row(arguments, Columns { before, after: &after });
            }
            let Some(expression) = &stub.expression else { continue };
            for token in tokenize(&expression.value).filter(|token| token.kind == TokenKind::Name) {
                for range in words(&expression.value[token.range], &self.known.name) {
                    self.changes.words.in_string(expression, range + token.range.start(), self.new);
                }
            }
        }
    }

    fn in_row(&mut self, row: &Literal, columns: Columns<'_>) {
        match &row.kind {
            LiteralKind::Array(cells) => {
                for (index, cell) in cells.iter().enumerate() {
                    self.in_cell(cell, columns, index);
                }
            }
            // No column is called `as`, so this is a value with its type.
            LiteralKind::Table(cells) if cells.iter().any(|(key, _)| key.value == "as") => {}
            LiteralKind::Table(cells) => {
                for (key, cell) in cells {
                    let Some(index) = column_of(columns.before, &key.value) else { continue };
                    self.changes.cells.entry(key.at.start()).or_default().push(columns.respelling(index, key));
                    self.in_cell(cell, columns, index);
                }
            }
            _ => {}
        }
    }

    fn in_cell(&mut self, cell: &Literal, columns: Columns<'_>, index: usize) {
        let Some(inner) = columns.inside(index) else { return };
        match (&columns.before[index].ty, &cell.kind) {
            (Type::Bag(_), LiteralKind::Array(rows)) => rows.iter().for_each(|row| self.in_row(row, inner)),
            _ => self.in_row(cell, inner),
        }
    }

    fn in_header(&mut self, named: &RowFile, node: NodeId, columns: Columns<'_>) {
        let path = self.case.file.beside(&named.path.value);
        let Ok(sheet) = Sheet::open(named, path, Some(columns.before), delimiter(self.analysis, node), self.buffers)
        else {
            return;
        };
        let file = SourceFile { path: real_path(&sheet.path).into(), text: sheet.text.clone().unwrap_or_default() };
        for (heading, index) in sheet.headings() {
            self.changes.in_other_files.push((file.clone(), columns.respelling(index, &heading)));
        }
    }

    fn in_schema(&mut self, schema: &Word, columns: Columns<'_>) {
        let text = written_columns(&schema.value);
        let start = TextSize::new(schema.value.find(text).unwrap_or_default() as u32);
        // An AS cannot have `::` in a name, and this stand-in for it keeps the offsets.
        if let Ok(definitions) = parse_schema(&text.replace("::", "__")) {
            self.in_definitions(schema, start, &definitions, columns);
        }
    }

    fn in_definitions(
        &mut self,
        schema: &Word,
        start: TextSize,
        definitions: &[FieldDefinition],
        columns: Columns<'_>,
    ) {
        for (index, definition) in definitions.iter().enumerate() {
            if let Some(name) = &definition.name
                && let Some(new) = columns.as_written(index, &schema.value[name.range + start])
            {
                self.changes.words.in_string(schema, name.range + start, &new);
            }
            if let Some(inner) = columns.inside(index) {
                self.in_definitions(schema, start, inner_definitions(definition), inner);
            }
        }
    }
}
