//! CUBE and ROLLUP. Pig builds them from a FOREACH that multiplies the rows, and a GROUP. See its LogicalPlanBuilder.

use std::sync::Arc;

use rustc_hash::FxHashSet;
use snout_data::{Field, FieldName, Schema, Type, Unseen};
use snout_functions::Role;
use snout_plan::{Class, CubeClause, Expr, ExprForm, ExprKind, Foreach, Form, Item, KeyedInput, Operator};
use snout_syntax::{Code, Diagnostic, TextRange, ast};

use super::calls::call;
use super::early::early_row;
use super::field_names::unprefixed;
use super::relations::{NodeDraft, helper_of};
use super::{Checker, Reach, Scope, Slot, Typed};

/// Pig's name for the multiplied rows, and so for the bag. See the conformance case schemas/cube-two-dimensions.
pub(crate) const CUBE: &str = "cube";

/// Dimensions whose combinations one call gives.
///
/// A CUBE of several dimensions has one factor for each, so that their product is never in memory as a whole.
struct Factor {
    is_rollup: bool,
    dimensions: Vec<Typed>,
}

impl<'a> Checker<'a> {
    pub(super) fn cube(
        &mut self,
        input: &'a ast::Relation,
        groups: &[ast::CubeGroup],
        syntax: &ast::Operator,
    ) -> NodeDraft {
        let at = syntax.keyword;
        let scope = self.input(input);
        let (clauses, factors) = self.factors(groups, &scope);
        self.limit_combinations(&factors, at);

        let dimensions: Vec<&Typed> = factors.iter().flat_map(|factor| &factor.dimensions).collect();
        let row = scope.row.clone().unwrap_or_default();
        if let Some(cause) = unchecked_dimension(&dimensions).or(row.unseen_columns()) {
            return unchecked_cube(cause, scope.input);
        }
        let Some(names) = self.dimension_names(&dimensions) else { return NodeDraft::mistake([scope.input]) };
        // See the conformance case validators/cube-with-unnamed-column.
        if let Some(position) = row.iter().position(|field| field.name == FieldName::Unnamed) {
            let message = format!("CUBE needs a name for every column, but `${position}` has none");
            self.refuse(Diagnostic::error(Code::BadDimension, scope.owner, message).pig_error(1025));
            return NodeDraft::mistake([scope.input]);
        }

        // The dimensions come first. See the conformance case schemas/rollup-moves-dimensions-first.
        let keys: Vec<Field> = dimensions.into_iter().map(key_field).collect();
        let mut fields = keys.clone();
        let mut early_types: Vec<Type> = keys.iter().map(|key| key.ty.clone()).collect();
        let mut widths: Vec<usize> = factors.iter().map(|factor| factor.dimensions.len()).collect();
        let mut items: Vec<Item> = factors.into_iter().map(|factor| factor.into_item(at)).collect();
        for (index, field) in row.iter().enumerate() {
            if is_dimension(field, &names) {
                continue;
            }
            let column = scope.column(index, field.clone(), at).written_as(ExprForm::Added);
            fields.push(column.field());
            early_types.push(column.early_type().clone());
            widths.push(1);
            items.push(Item::new(column.expr, false, None));
        }
        let rows = Schema::from(fields);

        let expansion = Operator::Foreach(Foreach { locals: Vec::new(), items });
        let expansion = NodeDraft { widths, ..NodeDraft::new(expansion, [scope.input], Some(rows.clone())) };
        let expansion = self.make(expansion, Some(CUBE.into()), helper_of(syntax, Form::CubeExpansion));
        self.out.bindings.push((CUBE.into(), expansion));

        let mut key_columns = Vec::with_capacity(keys.len());
        for (index, key) in keys.iter().enumerate() {
            key_columns.push(Expr::added(ExprKind::Column(index), key.ty.clone(), at));
        }
        let group = Operator::Group(vec![KeyedInput { keys: key_columns, required: false }]);
        let key = if let [only] = &keys[..] { only.ty.clone() } else { Type::Tuple(Some(keys.into())) };
        NodeDraft {
            form: Some(Form::Cube { clauses }),
            early: early_row(Some(&rows), early_types).map(|early| grouped(key.clone(), early)),
            ..NodeDraft::new(group, [expansion], Some(grouped(key, rows)))
        }
    }

    fn factors(&mut self, groups: &[ast::CubeGroup], scope: &Scope) -> (Vec<CubeClause>, Vec<Factor>) {
        let mut clauses = Vec::new();
        let mut factors = Vec::new();
        for group in groups {
            let dimensions = self.expand_all(&group.dimensions, scope);
            clauses.push(CubeClause { is_rollup: group.rollup, dimensions: dimensions.len() });
            if group.rollup {
                factors.push(Factor { is_rollup: true, dimensions });
                continue;
            }
            for dimension in dimensions {
                factors.push(Factor { is_rollup: false, dimensions: vec![dimension] });
            }
        }
        (clauses, factors)
    }

    /// Pig has no such limit, so passing it is a warning that stops only a job.
    fn limit_combinations(&mut self, factors: &[Factor], at: TextRange) {
        let limit = crate::limits::CUBE_DIMENSIONS;
        let mut combinations = 1usize;
        for factor in factors {
            combinations = combinations.saturating_mul(factor.dimensions.len() + 1);
        }
        if combinations <= 1 << limit {
            return;
        }
        let message = format!("this CUBE makes more than the limit of {} combinations of each row", 1 << limit);
        let diagnostic = Diagnostic::warning(Code::LimitExceeded, at, message)
            .note(format!("each dimension doubles them, so snout runs a CUBE of up to {limit} dimensions"))
            .note("a ROLLUP of n dimensions makes only n + 1");
        self.report(diagnostic, Reach::Job);
    }

    /// The dimensions' names, if each dimension is a different named column.
    /// See the conformance cases validators/cube-of-expression and semantic-errors/cube-with-repeated-dimension.
    fn dimension_names(&mut self, dimensions: &[&Typed]) -> Option<FxHashSet<String>> {
        let mut names = FxHashSet::default();
        for dimension in dimensions {
            let at = dimension.expr.range;
            let message = match (&dimension.expr.kind, dimension.field().name()) {
                _ if dimensions.len() > 1 && matches!(dimension.ty(), Type::Bag(_) | Type::Map(_)) => {
                    format!("a dimension cannot be a bag or map, but {}", self.is_a(dimension))
                }
                (ExprKind::Column(_), Some(name)) if names.insert(name.to_string()) => continue,
                (ExprKind::Column(_), Some(name)) => format!("`{name}` is a dimension already"),
                (ExprKind::Column(_), None) if dimension.name != FieldName::Unnamed => continue,
                _ => format!("a dimension must be a named column, but {} is not", self.quote(at)),
            };
            self.refuse(Diagnostic::error(Code::BadDimension, at, message).pig_error(1025));
            return None;
        }
        Some(names)
    }
}

impl Factor {
    fn into_item(self, at: TextRange) -> Item {
        let role = if self.is_rollup { Role::RollupDimensions } else { Role::CubeDimensions };
        let combinations = Field::unnamed(Type::bag_of(Some(self.dimensions.iter().map(Typed::field).collect())));
        let value = call(Class::Bundled(role.function()), &[], self.dimensions, combinations, at);
        Item::new(value.written_as(ExprForm::Added).expr, true, None)
    }
}

/// Pig declares each dimension to have its [early](super::early) type.
fn key_field(dimension: &Typed) -> Field {
    match &dimension.early {
        Some(early) if !early.is_complex() && *early != Type::Bytearray => dimension.early_field(),
        _ => dimension.field(),
    }
}

/// A dimension without a prefix also removes the columns that have its name after a prefix.
fn is_dimension(field: &Field, dimensions: &FxHashSet<String>) -> bool {
    let Some(name) = field.name() else { return false };
    dimensions.contains(name.as_str()) || dimensions.contains(unprefixed(name))
}

fn unchecked_dimension<'a>(dimensions: &[&'a Typed]) -> Option<&'a Arc<Unseen>> {
    let dimension = dimensions.iter().find(|dimension| dimension.expr.kind.is_unchecked())?;
    dimension.ty().unseen_cause()
}

fn unchecked_cube(cause: &Arc<Unseen>, input: Slot) -> NodeDraft {
    let schema = grouped(Type::Unseen(cause.clone()), Schema::unseen(cause.clone()));
    NodeDraft::new(Operator::Unchecked(Unseen::clone(cause)), [input], Some(schema))
}

fn grouped(key: Type, rows: Schema) -> Schema {
    Schema::from(vec![Field::named("group", key), Field::named(CUBE, Type::bag_of(Some(rows)))])
}
