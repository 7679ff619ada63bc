//! A result type for each unseen function, from what the script does with the result.

use snout_analysis::{Analysis, FieldUse, Target};
use snout_data::{Name, Type, Unseen};
use snout_plan::{Expr, ExprKind, Foreach, Form, NodeId, Operator};
use snout_syntax::ast::Column;
use snout_syntax::{TokenKind, tokenize};

use super::{Draft, ReadFields, adopt_first, fields_text, parts, type_text};

/// The types that are tried when the script gives no hint, or its hints lead to errors.
const USUAL_TYPES: [&str; 7] =
    ["bytearray", "boolean", "chararray", "double", "datetime", "{(column0:bytearray)}", "map[]"];

pub(super) fn guess(drafts: &mut [Draft<'_>]) {
    let mut tried = Vec::new();
    while let Some(name) = next_unseen(drafts, &tried) {
        let mut hints = Hints::default();
        for draft in drafts.iter() {
            hints.add_all(draft.analysis(), &name);
        }
        let guesses: Vec<_> = hints.types().iter().map(|ty| format!("unseen_result{}:{ty}", tried.len())).collect();
        adopt_first(&mut Vec::from_iter(drafts.iter_mut()), &guesses, |assumed, result| {
            assumed.functions.insert(name.clone(), result);
        });
        tried.push(name);
    }
}

fn next_unseen(drafts: &[Draft<'_>], tried: &[Name]) -> Option<Name> {
    for (cause, _) in drafts.iter().flat_map(|draft| &draft.analysis().unseen) {
        if let Unseen::Function(name) | Unseen::Code(name) = &**cause
            && !tried.contains(name)
            && drafts.iter().any(|draft| is_called(draft.analysis(), name))
        {
            return Some(name.clone());
        }
    }
    None
}

/// The code of a loader can be unseen too, and that of one of Pig's own functions.
fn is_called(analysis: &Analysis, name: &Name) -> bool {
    let checked = analysis.statements.iter().filter_map(|placed| placed.checked.as_ref());
    checked.flat_map(|checked| &checked.references).any(|reference| match &reference.target {
        Target::UserFunction(called) => called == name,
        Target::Function(function) => function.name() == name,
        _ => false,
    })
}

#[derive(Default)]
struct Hints {
    /// Types in Pig Latin.
    complex: Vec<String>,
    simple: Vec<String>,
    is_flattened: bool,
    fields: ReadFields,
}

impl Hints {
    /// The likeliest comes first.
    fn types(self) -> Vec<String> {
        let row = format!("({})", self.fields.text(|_| "bytearray".into()));
        let mut types = self.complex;
        if self.is_flattened {
            types.push(format!("{{{row}}}"));
        }
        if !self.fields.is_empty() {
            types.extend([row.clone(), format!("{{{row}}}")]);
        }
        types.extend(self.simple);
        types.extend(USUAL_TYPES.map(str::to_owned));
        types.dedup();
        types
    }

    fn add_all(&mut self, analysis: &Analysis, name: &Name) {
        let is_own = |cause: &Unseen| matches!(cause, Unseen::Function(own) | Unseen::Code(own) if own == name);
        let is_result =
            |expr: &Expr| expr.ty.unseen_cause().is_some_and(|cause| is_own(cause)) && !expr.kind.is_unchecked();
        for node in analysis.nodes() {
            let Some(operator) = analysis.operator(node) else { continue };
            if let Operator::Foreach(foreach) = operator {
                self.add_items(analysis, node, foreach, &is_result);
            }
            for expr in parts(operator.expressions()) {
                match &expr.kind {
                    ExprKind::Unchecked(unchecked) if is_own(&unchecked.cause) => {
                        fields_after_dot(&analysis.placed(node).text()[expr.range], &mut self.fields);
                    }
                    ExprKind::Lookup { of, .. } if is_result(of) => self.add_type(&Type::Map(None)),
                    ExprKind::Cast(of) if is_result(of) => self.add_type(&expr.ty),
                    ExprKind::Compare { left, right, .. } if is_result(left) => self.add_type(&right.ty),
                    ExprKind::Compare { left, right, .. } if is_result(right) => self.add_type(&left.ty),
                    ExprKind::Arithmetic { left, right, .. } if is_result(left) || is_result(right) => {
                        self.add_type(&Type::Double)
                    }
                    _ => {}
                }
            }
        }
        let checked = analysis.statements.iter().filter_map(|placed| placed.checked.as_ref());
        for reference in checked.flat_map(|checked| &checked.references) {
            if let Target::Field(FieldUse { written, index: None, among: Some(among), .. }) = &reference.target
                && among.unseen_columns().is_some_and(|cause| is_own(cause))
            {
                match written {
                    Column::Name(name) => self.fields.add_name(&name.text),
                    Column::Position { index, .. } => self.fields.add_position(*index as usize),
                }
            }
        }
    }

    /// Takes the types that AS clauses give to the result.
    fn add_items(&mut self, analysis: &Analysis, node: NodeId, foreach: &Foreach, is_result: &impl Fn(&Expr) -> bool) {
        let named = if *analysis.form(node) == Form::ForeachBeforeCasts { NodeId(node.0 + 1) } else { node };
        let schema = analysis.schema(named).map_or(&[][..], |schema| schema);
        let starts = analysis.item_positions(node);
        for (index, item) in foreach.items.iter().enumerate().filter(|(_, item)| is_result(&item.value)) {
            self.is_flattened |= item.flatten;
            let end = starts.get(index + 1).copied().unwrap_or(schema.len());
            let Some(fields) = starts.get(index).and_then(|start| schema.get(*start..end)) else { continue };
            match fields {
                _ if fields.iter().any(|field| matches!(field.ty, Type::UnseenColumns(_))) => {}
                _ if item.flatten => self.complex.push(format!("{{({})}}", fields_text(fields))),
                [only] => self.add_type(&only.ty),
                _ => {}
            }
        }
    }

    fn add_type(&mut self, ty: &Type) {
        if ty.is_complex() {
            self.complex.push(type_text(ty));
        } else if !ty.is_untyped() {
            self.simple.push(type_text(ty));
        }
    }
}

/// Adds the fields that follow the last dot of a projection, such as `a` and `$1` in `pair.(a, $1)`.
pub(super) fn fields_after_dot(projection: &str, fields: &mut ReadFields) {
    let Some((_, last)) = projection.rsplit_once('.') else { return };
    for token in tokenize(last) {
        let text = &last[token.range];
        match token.kind {
            TokenKind::Name | TokenKind::Keyword => fields.add_name(text),
            TokenKind::Position if let Ok(position) = text[1..].parse() => fields.add_position(position),
            _ => {}
        }
    }
}
