//! CUBE and ROLLUP, which are a FOREACH that multiplies the rows and then a GROUP.

use rustc_hash::FxHashSet;
use snout_data::{Field, FieldName, Schema, Type};
use snout_plan::{Class, CubeClause, ExprForm, ExprKind, Foreach, Form, Item, KeyedInput, Operator};
use snout_syntax::{Code, Diagnostic, TextRange, ast};

use super::calls::{built_in, call};
use super::early::early_row;
use super::field_names::last_part;
use super::relations::{Step, helper_of};
use super::{Checker, Reach, Typed};

/// Pig's name for the multiplied rows, and so for the bag.
const CUBE: &str = "cube";

impl<'a> Checker<'a> {
    pub(super) fn cube(&mut self, input: &'a ast::Relation, groups: &[ast::CubeGroup], syntax: &ast::Operator) -> Step {
        let at = syntax.keyword;
        let mut clauses = Vec::new();
        let scope = self.input(input);
        // A CUBE of several dimensions is the product of a CUBE of each, and a product is never in memory as a whole.
        let mut expanded: Vec<(bool, Vec<Typed>)> = Vec::new();
        for group in groups {
            let dimensions = self.expand_all(&group.dimensions, &scope);
            clauses.push(CubeClause { is_rollup: group.rollup, dimensions: dimensions.len() });
            if group.rollup {
                expanded.push((true, dimensions));
            } else {
                expanded.extend(dimensions.into_iter().map(|dimension| (false, vec![dimension])));
            }
        }
        self.limit_combinations(expanded.iter().map(|(_, dimensions)| dimensions.len() + 1), at);
        let dimensions: Vec<&Typed> = expanded.iter().flat_map(|(_, dimensions)| dimensions).collect();
        let row = scope.row.clone().unwrap_or_default();
        let unseen = dimensions.iter().find(|dimension| dimension.expr.kind.is_unchecked());
        if let Some(cause) = unseen.and_then(|dimension| dimension.ty().unseen_cause()).or(row.unseen_columns()) {
            let rows = Type::bag_of(Some(Schema::unseen(cause.clone())));
            let fields = vec![Field::named("group", Type::Unseen(cause.clone())), Field::named(CUBE, rows)];
            return Step::new(Operator::Unchecked((**cause).clone()), [scope.input], Some(fields.into()));
        }
        let Some(names) = self.dimension_names(&dimensions) else { return Step::mistake([scope.input]) };
        if let Some(position) = row.iter().position(|field| field.name == FieldName::Unnamed) {
            let message = format!("CUBE needs a name for every column, but `${position}` has none");
            self.refuse(Diagnostic::error(Code::BadDimension, scope.owner, message).pig_error(1025));
            return Step::mistake([scope.input]);
        }
        let is_dimension = |field: &Field| {
            field.name().is_some_and(|name| names.contains(name.as_str()) || names.contains(last_part(name)))
        };
        let rest = row.iter().enumerate().filter(|(_, field)| !is_dimension(field));
        let rest: Vec<Typed> =
            rest.map(|(index, field)| scope.column(index, field.clone(), at).written_as(ExprForm::Added)).collect();
        // Pig declares each dimension to have its early type.
        let declared = |dimension: &&Typed| match &dimension.early {
            Some(early) if !early.is_complex() && *early != Type::Bytearray => dimension.early_field(),
            _ => dimension.field(),
        };
        let keys: Vec<Field> = dimensions.iter().map(declared).collect();
        let schema: Schema = keys.iter().cloned().chain(rest.iter().map(Typed::field)).collect();
        let early_rows = keys.iter().map(|key| &key.ty).chain(rest.iter().map(Typed::early_type));
        let early_rows = early_row(Some(&schema), early_rows.cloned());

        let widths = expanded.iter().map(|(_, dimensions)| dimensions.len()).chain(rest.iter().map(|_| 1)).collect();
        let multiply = |(rollup, dimensions): (bool, Vec<Typed>)| {
            let function = built_in(if rollup { "RollupDimensions" } else { "CubeDimensions" });
            let rows = Type::bag_of(Some(dimensions.iter().map(Typed::field).collect()));
            Item {
                value: call(Class::Bundled(function), &[], dimensions, Field::unnamed(rows), at)
                    .written_as(ExprForm::Added)
                    .expr,
                flatten: true,
                width: None,
            }
        };
        let items = expanded.into_iter().map(multiply);
        let items = items
            .chain(rest.into_iter().map(|column| Item { value: column.expr, flatten: false, width: None }))
            .collect();
        let multiplied =
            Step::new(Operator::Foreach(Foreach { locals: Vec::new(), items }), [scope.input], Some(schema.clone()));
        let multiplied =
            self.make(Step { widths, ..multiplied }, Some(CUBE.into()), helper_of(syntax, Form::CubeExpansion));
        self.out.bindings.push((CUBE.into(), multiplied));

        let key = if let [only] = &keys[..] { only.ty.clone() } else { Type::Tuple(Some(keys.clone().into())) };
        let keys = keys
            .into_iter()
            .enumerate()
            .map(|(index, field)| Typed::new(ExprKind::Column(index), field, at).written_as(ExprForm::Added).expr);
        let grouped =
            |rows| Schema::from(vec![Field::named("group", key.clone()), Field::named(CUBE, Type::bag_of(Some(rows)))]);
        let input = KeyedInput { keys: keys.collect(), required: false };
        Step {
            form: Some(Form::Cube { clauses }),
            early: early_rows.map(grouped),
            ..Step::new(Operator::Group(vec![input]), [multiplied], Some(grouped(schema)))
        }
    }

    /// Pig has no such limit, so passing it is a warning that stops only a job.
    fn limit_combinations(&mut self, factors: impl Iterator<Item = usize>, at: TextRange) {
        let limit = crate::limits::CUBE_DIMENSIONS;
        if factors.fold(1, usize::saturating_mul) <= 1 << limit {
            return;
        }
        let message = format!("this CUBE makes more than the limit of {} combinations of each row", 1 << limit);
        let diagnostic = Diagnostic::warning(Code::LimitExceeded, at, message)
            .note(format!("each dimension doubles them, so snout runs a CUBE of up to {limit} dimensions"))
            .note("a ROLLUP of n dimensions makes only n + 1");
        self.report(diagnostic, Reach::Job);
    }

    /// The dimensions' names, if each is a named column that stands once.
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
