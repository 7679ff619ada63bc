//! The flow through expressions, the items of a GENERATE and nested operators.

use snout_data::{Field, FieldName, Schema, Type};
use snout_functions::Role;
use snout_plan::{Call, Expr, ExprKind, Item, Nested, NodeId};

use super::layout::{Layout, Share};
use super::{Flow, Flows, Key, joined};

/// The row that an expression's columns belong to.
pub(super) enum Row<'a> {
    Input(NodeId),
    /// A tuple of a nested operator's bag, which is itself an expression over an outer row.
    Of(&'a Expr, &'a Row<'a>),
}

impl Flows<'_> {
    /// Follows the part of an expression's value that `path` leads to.
    pub(super) fn expr(&mut self, expr: &Expr, path: &[Key], flow: Flow, row: &Row<'_>) {
        let computed = flow.max(Flow::Computed);
        match (&expr.kind, path) {
            (ExprKind::Column(_), [Key::Named(_), ..]) if is_unseen_columns(&expr.ty) => self.row(row, path, flow),
            (ExprKind::Column(_), _) if is_unseen_columns(&expr.ty) && flow == computed => self.row(row, &[], flow),
            (ExprKind::Column(position), _) => self.row(row, &joined(Key::At(*position), path), flow),
            (ExprKind::ColumnsFrom(first), [Key::At(at), rest @ ..]) => {
                self.row(row, &joined(Key::At(first + at), rest), flow)
            }
            (ExprKind::ColumnsFrom(first), [Key::From(at)]) => self.row(row, &[Key::From(first + at)], flow),
            (ExprKind::ColumnsFrom(0), _) => self.row(row, &[], flow),
            (ExprKind::ColumnsFrom(first), _) => self.row(row, &[Key::From(*first)], flow),
            (ExprKind::Local(index), _) => self.ask_local(*index, path, flow),
            (ExprKind::Scalar { relation, column }, _) => {
                let node = self.analysis.scalars(self.node).nth(*relation);
                if let Some(node) = node {
                    self.emit(node, &joined(Key::At(*column), path), flow);
                }
            }
            (ExprKind::Cast(of), _) if path.is_empty() || of.ty.same_kind(&expr.ty) => {
                self.expr(of, path, flow.max(Flow::Cast), row)
            }
            (ExprKind::Project { of, columns }, _) => match (&columns[..], path) {
                ([only], _) if !matches!(of.ty, Type::Bag(_)) => {
                    self.expr(of, &joined(Key::At(*only), path), flow, row)
                }
                (_, [Key::At(field), rest @ ..]) => {
                    if let Some(column) = columns.get(*field) {
                        self.expr(of, &joined(Key::At(*column), rest), flow, row);
                    }
                }
                _ => {
                    for column in columns {
                        self.expr(of, &[Key::At(*column)], computed, row);
                    }
                }
            },
            (ExprKind::Conditional { branches, otherwise }, _) => {
                for (condition, then) in branches {
                    self.expr(condition, &[], computed, row);
                    self.expr(then, path, computed, row);
                }
                self.expr(otherwise, path, computed, row);
            }
            (ExprKind::Call(call), _) => self.call(call, path, flow, row),
            (ExprKind::Nested(nested), _) => self.nested(nested, path, flow, row),
            (ExprKind::Unchecked(unchecked), _) if self.follows_names => {
                self.unchecked(expr, &unchecked.paths, path, flow, row)
            }
            _ => self.each_expr(expr.operands(), &[], computed, row),
        }
    }

    fn each_expr<'e>(&mut self, exprs: impl IntoIterator<Item = &'e Expr>, path: &[Key], flow: Flow, row: &Row<'_>) {
        for expr in exprs {
            self.expr(expr, path, flow, row);
        }
    }

    pub(super) fn row(&mut self, row: &Row<'_>, path: &[Key], flow: Flow) {
        match row {
            Row::Input(node) => self.emit(*node, path, flow),
            Row::Of(bag, outer) => self.expr(bag, path, flow, outer),
        }
    }

    /// Follows a part of the tuple that these fields make.
    pub(super) fn tuple(&mut self, fields: &[Expr], path: &[Key], flow: Flow, row: &Row<'_>) {
        match path {
            [Key::At(at), rest @ ..] if *at < fields.len() => self.expr(&fields[*at], rest, flow, row),
            _ => self.each_expr(fields, &[], flow.max(Flow::Computed), row),
        }
    }

    fn call(&mut self, call: &Call, path: &[Key], flow: Flow, row: &Row<'_>) {
        let computed = flow.max(Flow::Computed);
        match (call.role(), &call.arguments[..]) {
            (Some(Role::ToTuple), fields) if call.fields.is_some() => self.tuple(fields, path, flow, row),
            // These give each dimension in its own place, or null.
            (Some(Role::CubeDimensions | Role::RollupDimensions), fields) => self.tuple(fields, path, computed, row),
            (Some(Role::Top), [_, _, bag]) => self.expr(bag, path, flow, row),
            (Some(role), [bag]) if role.counts_rows() && matches!(bag.ty, Type::Bag(_)) => {
                self.expr(bag, &[Key::Rows], computed, row)
            }
            (_, arguments) => self.each_expr(arguments, &[], computed, row),
        }
    }

    fn nested(&mut self, nested: &Nested, path: &[Key], flow: Flow, row: &Row<'_>) {
        let computed = flow.max(Flow::Computed);
        match (nested, path) {
            (Nested::Distinct(bag), [Key::Rows]) => self.expr(bag, &[], computed, row),
            (Nested::Filter { bag, .. } | Nested::Order { bag, .. } | Nested::Limit { bag, .. }, _)
            | (Nested::Distinct(bag), _)
            | (Nested::Foreach { bag, .. }, [Key::Rows]) => self.expr(bag, path, flow, row),
            (Nested::Foreach { bag, items }, _) => self.items(items, None, path, flow, &Row::Of(bag, row)),
            (Nested::Cross(bags), [key @ (Key::At(_) | Key::From(_)), rest @ ..]) => {
                let layout = Layout::new(bags.iter().map(|bag| Some(bag.ty.fields()?.len())));
                for share in layout.shares(Some(key)) {
                    self.expr(&bags[share.piece], &share.path(rest), flow.max(share.flow), row);
                }
            }
            (Nested::Cross(bags), [Key::Named(_), ..]) => self.each_expr(bags, path, Flow::Possible, row),
            (Nested::Cross(bags), _) => self.each_expr(bags, path, computed, row),
        }
    }

    /// Follows a part of the row that a GENERATE gives. `made` is the schema of that row, if it is at hand.
    pub(super) fn items(&mut self, items: &[Item], made: Option<&Schema>, path: &[Key], flow: Flow, row: &Row<'_>) {
        let key = path.first();
        let rest = path.get(1..).unwrap_or_default();
        let mut field = None;
        if let Some(Key::Named(name)) = key {
            return self.items_by_name(items, made, name, rest, flow, row);
        }
        if let (Some(Key::At(position)), Some(made)) = (key, made) {
            field = made.get(*position);
            // Usually each item gives one column.
            if field.is_some() && made.len() == items.len() {
                return self.item(&items[*position], Some(1), field, &joined(Key::At(0), rest), flow, row);
            }
        }
        let layout = self.layout_of(items);
        let shares = layout.shares(key);
        let flow = if key.is_none() && shares.len() > 1 { flow.max(Flow::Computed) } else { flow };
        for Share { piece, key, flow: certainty } in shares {
            let (item, flow) = (&items[piece], flow.max(certainty));
            match key {
                Some(key) => self.item(item, layout.width(piece), field, &joined(key, rest), flow, row),
                None if matches!(item.value.kind, ExprKind::ColumnsFrom(_)) => self.expr(&item.value, &[], flow, row),
                None => self.expr(&item.value, &[], flow.max(Flow::Computed), row),
            }
        }
    }

    /// Follows one of an item's columns. The path starts with its place among them, and `made` is its field.
    fn item(
        &mut self,
        item: &Item,
        width: Option<usize>,
        made: Option<&Field>,
        path: &[Key],
        flow: Flow,
        row: &Row<'_>,
    ) {
        let Item { value, flatten, .. } = item;
        match &value.ty {
            _ if matches!(value.kind, ExprKind::ColumnsFrom(_)) => self.expr(value, path, flow, row),
            ty if !flatten && corresponds(made, ty) => self.expr(value, &path[1..], flow, row),
            ty @ (Type::Tuple(_) | Type::Bag(_)) if fields_line_up(ty, width, made, &path[0]) => {
                self.expr(value, path, flow, row)
            }
            ty if width == Some(1) && !ty.is_complex() && ty.unseen_cause().is_none() => {
                self.expr(value, &path[1..], flow, row)
            }
            _ => self.expr(value, &[], flow.max(Flow::Computed), row),
        }
    }

    /// `price` for the name `sales::price`, if the flattened value is written as `sales`.
    fn without_prefix_of<'n>(&self, value: &Expr, name: &'n str) -> Option<&'n str> {
        if !name.contains("::") {
            return None;
        }
        name.strip_prefix(self.written_name(value)?)?.strip_prefix("::")
    }

    /// The indexes of the items that may give a column whose name is unseen.
    fn items_with_unseen_names(&mut self, items: &[Item], made: Option<&Schema>) -> Vec<usize> {
        let Some(made) = made else {
            return (0..items.len()).filter(|index| items[*index].value.ty.unseen_within().is_some()).collect();
        };
        let layout = self.layout_of(items);
        let mut found = Vec::new();
        for (position, field) in made.iter().enumerate() {
            if matches!(field.name, FieldName::Unseen(_))
                && let Some((index, _)) = layout.locate(position)
            {
                found.push(index);
            }
        }
        found.dedup();
        found
    }

    /// An unseen column comes from one of the items that give columns with unseen names.
    fn items_by_name(
        &mut self,
        items: &[Item],
        made: Option<&Schema>,
        name: &str,
        rest: &[Key],
        flow: Flow,
        row: &Row<'_>,
    ) {
        let candidates = self.items_with_unseen_names(items, made);
        let flow = if candidates.len() > 1 { Flow::Possible } else { flow };
        for index in candidates {
            let Item { value, flatten, .. } = &items[index];
            let unprefixed = self.without_prefix_of(value, name);
            match (flatten, &value.ty) {
                (true, Type::Tuple(_) | Type::Bag(_)) | (false, Type::UnseenColumns(_)) => {
                    self.expr(value, &joined(Key::Named(unprefixed.unwrap_or(name).into()), rest), flow, row)
                }
                (true, _) => self.expr(value, &[], flow.max(Flow::Computed), row),
                (false, _) => self.expr(value, rest, flow, row),
            }
        }
    }
}

/// Whether a generated field is the same column as a value of this type. An AS may give names to unseen columns, and
/// then nothing says which is which.
fn corresponds(made: Option<&Field>, ty: &Type) -> bool {
    let Some(made) = made else { return true };
    is_unseen_columns(&made.ty) == is_unseen_columns(ty)
}

/// Whether a key into the columns of a flattened value leads to the same position among the value's fields.
fn fields_line_up(flattened: &Type, width: Option<usize>, made: Option<&Field>, key: &Key) -> bool {
    let Some(fields) = flattened.fields() else { return true };
    match key {
        _ if fields.is_empty() => true,
        Key::At(position) => width == Some(fields.len()) && corresponds(made, &fields[*position].ty),
        _ => false,
    }
}

pub(super) fn is_unseen_columns(ty: &Type) -> bool {
    matches!(ty, Type::UnseenColumns(_))
}
