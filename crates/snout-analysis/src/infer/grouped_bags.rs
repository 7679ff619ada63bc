//! Finds the bag that was meant where a script names a relation from before the GROUP, as in `SUM(orders.total)`.

use snout_data::{Field, Schema, Type};
use snout_functions::Function;
use snout_plan::ExprKind;
use snout_syntax::{Diagnostic, TextRange};

use super::calls::fields_of;
use super::field_names::{answers_to, shortest_names, unprefixed};
use super::{Checker, Scope, Typed};

const MOST_FIXES: usize = 5;

/// A column inside one of the row's bags.
pub(super) struct BagColumn {
    /// How to project it, such as `joined.orders::total`.
    pub spelling: String,
    field: Field,
}

impl Checker<'_> {
    /// Adds a fix for each argument that reads a relation as a scalar, if the function would take a bag in its place.
    pub(super) fn point_to_bags(
        &self,
        mut refusal: Diagnostic<TextRange>,
        function: &'static Function,
        options: &[String],
        arguments: &[Typed],
        scope: &Scope,
    ) -> Diagnostic<TextRange> {
        let (Some(row), Some(fields)) = (&scope.row, fields_of(arguments)) else { return refusal };
        for (index, argument) in arguments.iter().enumerate() {
            // A cast of the single value goes too, since it could not apply to the bag.
            let mut value = &argument.expr;
            while let ExprKind::Cast(of) = &value.kind {
                value = of;
            }
            let ExprKind::Scalar { relation, .. } = value.kind else { continue };
            let Some(column) = fields[index].name() else { continue };
            let alias = &self.relation(self.scalars[relation]).name;
            for meant in bag_columns(row, alias, column) {
                let mut tried = fields.clone();
                tried[index] = Field::unnamed(Type::bag_of(Some(vec![meant.field].into())));
                if function.resolve(options, Some(&tried)).is_ok() {
                    refusal = refusal.fix(format!("write `{}`", meant.spelling), argument.expr.range, meant.spelling);
                }
            }
            if !refusal.fixes.is_empty() {
                let owner = self.quote(scope.owner);
                return refusal.note(format!(
                    "`{alias}.{column}` reads one value from the relation `{alias}`, not a bag of {owner}"
                ));
            }
        }
        refusal
    }
}

/// The columns that came from a relation's column through a JOIN, or else those that have its name.
pub(super) fn bag_columns(row: &Schema, alias: &str, column: &str) -> Vec<BagColumn> {
    let joined = named_in_bags(row, &format!("{alias}::{column}"));
    if joined.is_empty() { named_in_bags(row, unprefixed(column)) } else { joined }
}

fn named_in_bags(row: &Schema, wanted: &str) -> Vec<BagColumn> {
    let mut found = Vec::new();
    for (bag, bag_name) in row.iter().zip(shortest_names(row)) {
        let (Type::Bag(_), Some(bag_name), Some(inside)) = (&bag.ty, bag_name, bag.ty.fields()) else { continue };
        for (field, shortest) in inside.iter().zip(shortest_names(inside)) {
            if let Some(shortest) = shortest
                && answers_to(field, wanted)
            {
                // The prefix that the user meant is kept, even where the name is unique without it.
                let name = if shortest.len() > wanted.len() { shortest } else { wanted };
                found.push(BagColumn { spelling: format!("{bag_name}.{name}"), field: field.clone() });
            }
        }
    }
    found.truncate(MOST_FIXES);
    found
}
