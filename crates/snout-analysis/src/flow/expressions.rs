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
            (ExprKind::Column(_), [Key::Named(_), ..]) if is_uncounted(&expr.ty) => self.row(row, path, flow),
            (ExprKind::Column(_), _) if is_uncounted(&expr.ty) && flow == computed => self.row(row, &[], flow),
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
                node.into_iter().for_each(|node| self.emit(node, &joined(Key::At(*column), path), flow));
            }
            (ExprKind::Cast(of), _) if path.is_empty() || of.ty.same_kind(&expr.ty) => {
                self.expr(of, path, flow.max(Flow::Cast), row)
            }
            (ExprKind::Project { of, columns }, _) => match (&columns[..], path) {
                ([only], _) if !matches!(of.ty, Type::Bag(_)) => {
                    self.expr(of, &joined(Key::At(*only), path), flow, row)
                }
                (_, [Key::At(field), rest @ ..]) => {
                    columns.get(*field).into_iter().for_each(|at| self.expr(of, &joined(Key::At(*at), rest), flow, row))
                }
                _ => columns.iter().for_each(|at| self.expr(of, &[Key::At(*at)], computed, row)),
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
            _ => expr.operands().into_iter().for_each(|operand| self.expr(operand, &[], computed, row)),
        }
    }

    pub(super) fn row(&mut self, row: &Row<'_>, path: &[Key], flow: Flow) {
        match row {
            Row::Input(node) => self.emit(*node, path, flow),
            Row::Of(bag, outer) => self.expr(bag, path, flow, outer),
        }
    }

    pub(super) fn tuple(&mut self, fields: &[Expr], path: &[Key], flow: Flow, row: &Row<'_>) {
        match path {
            [Key::At(at), rest @ ..] if *at < fields.len() => self.expr(&fields[*at], rest, flow, row),
            _ => fields.iter().for_each(|field| self.expr(field, &[], flow.max(Flow::Computed), row)),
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
            (_, arguments) => arguments.iter().for_each(|argument| self.expr(argument, &[], computed, row)),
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
                let layout = Layout::new(bags.iter().map(|bag| bag.ty.fields().map(|fields| fields.len())));
                for share in layout.shares(Some(key)) {
                    let path = share.key.map_or_else(Vec::new, |key| joined(key, rest));
                    self.expr(&bags[share.piece], &path, flow.max(share.flow), row);
                }
            }
            (Nested::Cross(bags), [Key::Named(_), ..]) => {
                bags.iter().for_each(|bag| self.expr(bag, path, Flow::Possible, row))
            }
            (Nested::Cross(bags), _) => bags.iter().for_each(|bag| self.expr(bag, path, computed, row)),
        }
    }

    /// `made` is the row that the items give, where it is at hand.
    pub(super) fn items(&mut self, items: &[Item], made: Option<&Schema>, path: &[Key], flow: Flow, row: &Row<'_>) {
        let rest = path.get(1..).unwrap_or_default();
        let field = |position: usize| made.and_then(|made| made.get(position));
        match path.first() {
            Some(Key::Named(name)) => self.items_by_name(items, made, name, rest, flow, row),
            Some(Key::At(at)) if made.is_some_and(|made| made.len() == items.len() && *at < made.len()) => {
                self.item(&items[*at], Some(1), field(*at), &joined(Key::At(0), rest), flow, row)
            }
            key => {
                let layout = self.layout_of(items);
                let made = if let Some(Key::At(at)) = key { field(*at) } else { None };
                let shares = layout.shares(key);
                let flow = if key.is_none() && shares.len() > 1 { flow.max(Flow::Computed) } else { flow };
                for Share { piece, key, flow: certainty } in shares {
                    let (item, flow) = (&items[piece], flow.max(certainty));
                    match key {
                        Some(key) => self.item(item, layout.width(piece), made, &joined(key, rest), flow, row),
                        None if matches!(item.value.kind, ExprKind::ColumnsFrom(_)) => {
                            self.expr(&item.value, &[], flow, row)
                        }
                        None => self.expr(&item.value, &[], flow.max(Flow::Computed), row),
                    }
                }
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
        // An AS gives names to columns that we cannot count, and then nothing says which is which.
        let is_like = |ty: &Type| made.is_none_or(|made| is_uncounted(&made.ty) == is_uncounted(ty));
        let lines_up = |fields: &Schema| match path[0] {
            Key::At(at) => width == Some(fields.len()) && is_like(&fields[at].ty),
            _ => false,
        };
        match &value.ty {
            _ if matches!(value.kind, ExprKind::ColumnsFrom(_)) => self.expr(value, path, flow, row),
            ty if !flatten && is_like(ty) => self.expr(value, &path[1..], flow, row),
            Type::Tuple(_) | Type::Bag(_) if value.ty.fields().is_none_or(|row| row.is_empty() || lines_up(row)) => {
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

    /// A hidden column comes from one of the items whose columns' names we cannot see.
    fn items_by_name(
        &mut self,
        items: &[Item],
        made: Option<&Schema>,
        name: &str,
        rest: &[Key],
        flow: Flow,
        row: &Row<'_>,
    ) {
        let layout = self.layout_of(items);
        let mut hiding: Vec<usize> = match made {
            Some(made) => {
                let hidden = (0..made.len()).filter(|at| matches!(made[*at].name, FieldName::Unseen(_)));
                hidden.filter_map(|at| Some(layout.locate(at)?.0)).collect()
            }
            None => (0..items.len()).filter(|at| items[*at].value.ty.unseen_within().is_some()).collect(),
        };
        hiding.dedup();
        let flow = if hiding.len() > 1 { Flow::Possible } else { flow };
        for Item { value, flatten, .. } in hiding.into_iter().map(|at| &items[at]) {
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

pub(super) fn is_uncounted(ty: &Type) -> bool {
    matches!(ty, Type::UnseenColumns(_))
}
