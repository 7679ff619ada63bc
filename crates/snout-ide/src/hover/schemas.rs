//! Relations and fields as trees.

use std::fmt::Write;
use std::sync::Arc;

use snout_analysis::{Audience, FieldUse, UnseenAdvice};
use snout_data::{Field, FieldName, Schema, Type, Unseen};

use crate::Markup;
use crate::cursor::Cursor;
use crate::markup::abridged;

/// Past this, each list of fields that is not finished ends with a count. VS Code cuts a hover at 100,000 characters.
const MOST_BYTES: usize = 96_000;
const MOST_LEVELS: usize = 12;
const MOST_CAUSES: usize = 3;
const NAME_BYTES: usize = 200;

pub(super) fn relation(cursor: &Cursor<'_>, alias: &str, schema: Option<&Schema>) -> Markup {
    let mut tree = SchemaTree::new(cursor);
    tree.text = tree.name(alias);
    if let Some(schema) = schema {
        tree.branches(schema, "");
    }
    let mut markup = tree.finish();
    if schema.is_none() {
        markup
            .paragraph()
            .words("Pig knows no schema for this relation. Its columns are bytearrays, which go by position: ");
        markup.name("$0").words(", ").name("$1").words(" and so on. AS gives them names and types.");
    }
    markup
}

pub(super) fn field(cursor: &Cursor<'_>, field: &Field, position: Option<usize>) -> Markup {
    let mut tree = SchemaTree::new(cursor);
    tree.field(field, position, "");
    tree.finish()
}

pub(super) fn used_field(cursor: &Cursor<'_>, name: &str, used: &FieldUse) -> Option<Markup> {
    let row = used.among.clone().unwrap_or_default();
    let Some(index) = used.index else {
        let cause = row.iter().find_map(cause_of_unseen_name).cloned();
        return Some(field(cursor, &Field::named(name, Type::Unseen(cause?)), None));
    };
    Some(field(cursor, row.get(index).unwrap_or(&Field::unnamed(Type::Bytearray)), Some(index)))
}

/// A name after AS. One that is written without a type has the type that it got in the statement's result.
pub(super) fn declared_field(cursor: &Cursor<'_>, declared: &Field, result: Option<&Schema>) -> Markup {
    if declared.ty == Type::Unset
        && let Some(row) = result
        && let Some(settled) = row.iter().find(|field| field.name == declared.name)
    {
        return field(cursor, settled, None);
    }
    field(cursor, declared, None)
}

fn cause_of_unseen_name(field: &Field) -> Option<&Arc<Unseen>> {
    match &field.name {
        FieldName::Unseen(cause) => Some(cause),
        _ => None,
    }
}

/// Says why something is unseen, and how to reveal it.
pub(super) fn explain_unseen(markup: &mut Markup, cause: &Unseen) {
    let Some(UnseenAdvice { noun, name, remedy }) = UnseenAdvice::of(cause, Audience::Editor) else {
        markup.paragraph().words("Part of this is unknown until a mistake in the script is mended.");
        return;
    };
    markup.paragraph().words("Part of this is unseen because of the ").words(noun);
    if let Some(name) = name {
        markup.words(" ").name(name);
    }
    markup.words(". To reveal it, ").words(remedy).words(".");
}

struct SchemaTree<'a> {
    cursor: &'a Cursor<'a>,
    text: String,
    levels: usize,
    causes: Vec<Unseen>,
}

impl<'a> SchemaTree<'a> {
    fn new(cursor: &'a Cursor<'a>) -> SchemaTree<'a> {
        SchemaTree { cursor, text: String::new(), levels: 0, causes: Vec::new() }
    }

    fn name(&self, name: &str) -> String {
        abridged(self.cursor.spellings.written(name), NAME_BYTES)
    }

    fn field(&mut self, field: &Field, position: Option<usize>, indent: &str) {
        match (field.name(), position) {
            _ if matches!(field.ty, Type::UnseenColumns(_)) => {}
            (Some(name), _) => self.text.push_str(&format!("{}: ", self.name(name))),
            (None, Some(index)) => self.text.push_str(&format!("${index}: ")),
            (None, None) => {}
        }
        let mut ty = &field.ty;
        while let Type::Map(Some(value)) = ty {
            self.text.push_str("map of ");
            ty = &value.ty;
        }
        self.text.push_str(if *ty == Type::Unset { "no declared type" } else { ty.keyword() });
        if let Some(cause) = ty.unseen_cause().or(cause_of_unseen_name(field))
            && !self.causes.contains(cause)
        {
            self.causes.push(Unseen::clone(cause));
        }
        if let Some(fields) = ty.fields() {
            self.branches(fields, indent);
        }
    }

    fn branches(&mut self, fields: &Schema, indent: &str) {
        self.levels += 1;
        let has_positions = fields.unseen_columns().is_none();
        for (index, field) in fields.iter().enumerate() {
            let left = fields.len() - index;
            if self.text.len() >= MOST_BYTES || self.levels > MOST_LEVELS {
                _ = write!(self.text, "\n{indent}└─ … {left} more");
                break;
            }
            let (branch, trunk) = if left == 1 { ("└─ ", "   ") } else { ("├─ ", "│  ") };
            self.text.extend(["\n", indent, branch]);
            self.field(field, has_positions.then_some(index), &format!("{indent}{trunk}"));
        }
        self.levels -= 1;
    }

    fn finish(self) -> Markup {
        let mut markup = Markup::default();
        markup.code("text", &self.text);
        for cause in self.causes.iter().take(MOST_CAUSES) {
            match cause {
                Unseen::Parameter(name) if self.cursor.spellings.is_parameter(name) => {
                    markup.paragraph().words("This depends on the macro's parameter ").name(name);
                    markup.words(". To reveal it, call the macro in this script.");
                }
                _ => explain_unseen(&mut markup, cause),
            }
        }
        markup
    }
}
