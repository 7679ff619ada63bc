//! The features that follow a column through stored data into other scripts.

mod hover;
mod load_schema;
mod references;

pub use hover::add_crossings;
pub use load_schema::{SchemaRewrite, has_load_without_schema, schemas_from_stores};
pub use references::references_elsewhere;
use snout_analysis::{Analysis, Key, Part, Reference, Target};
use snout_data::{Field, Schema};
use snout_syntax::{TextSize, ast};

use crate::cursor::Cursor;
use crate::script::references_in;
use crate::symbols::FieldTracer;

pub fn is_on_column(analysis: &Analysis, offset: TextSize) -> bool {
    column_at(analysis, offset).is_some()
}

/// The column that is named or numbered at an offset.
fn column_at(analysis: &Analysis, offset: TextSize) -> Option<Part> {
    let placed = Cursor::at(analysis, offset).placed?;
    let statement = analysis.statements.iter().position(|other| std::ptr::eq(other, placed))?;
    let is_at_offset = |reference: &&Reference| placed.span_of(reference.range).range.contains_inclusive(offset);
    let mut fields = FieldTracer::new(analysis);
    references_in(placed).iter().filter(is_at_offset).find_map(|reference| column_of(&mut fields, statement, reference))
}

/// The column that a name or position in a statement reads, or that a name after AS declares.
fn column_of(fields: &mut FieldTracer<'_>, statement: usize, reference: &Reference) -> Option<Part> {
    let analysis = fields.analysis;
    let placed = &analysis.statements[statement];
    match &reference.target {
        Target::Field(used) => {
            if let Some(column) = fields.column_read(statement, used) {
                return Some(Part { node: column.node, path: column.path.into_iter().map(Key::At).collect() });
            }
            // No schema lists the column, so it is known by how it is written.
            let key = match &used.written {
                ast::Column::Name(name) => Key::Named(name.text.clone()),
                ast::Column::Position { index, .. } if used.among.is_none() => Key::At(*index as usize),
                ast::Column::Position { .. } => return None,
            };
            used.is_column_of_input.then(|| Part { node: placed.node(used.input), path: vec![key] })
        }
        Target::Declared(field) => {
            let (_, node) = placed.bindings().last()?;
            Some(Part { node, path: path_to(analysis.schema(node)?, field)? })
        }
        _ => None,
    }
}

/// The outermost field of a row that has the name of a declared field.
fn path_to(row: &Schema, declared: &Field) -> Option<Vec<Key>> {
    if let Some(position) = row.iter().position(|field| field.name == declared.name) {
        return Some(vec![Key::At(position)]);
    }
    for (position, field) in row.iter().enumerate() {
        if let Some(inner) = field.ty.fields().and_then(|fields| path_to(fields, declared)) {
            return Some([vec![Key::At(position)], inner].concat());
        }
    }
    None
}
