use std::cmp::Ordering;

use snout_data::Type;
use snout_plan::{Expr, ExprKind, Foreach, Item, Nested, NodeId, Operator};
use snout_syntax::Diagnostic;

use super::bug::{Bug, Check, EVERY_RELEASE};
use super::rewrites::is_named_by_as;
use super::search::Search;
use super::usage::bags_of;
use crate::columns::REACH;
use crate::expressions::called;

pub(super) const BUG: Bug = Bug {
    title: "A cast of a tuple or bag",
    releases: EVERY_RELEASE,
    ticket: None,
    optimisation: None,
    effect: "Pig changes `t` in place, so both columns contain doubles. A later item or reader that expects the old \
        types gets wrong values or fails the job. snout leaves `before` unchanged.",
    remedy: "cast a copy, such as `TOTUPLE(t.p, t.q)` or `b.(x, y)`",
    example: "f = FILTER a BY t IS NOT NULL;\nr = FOREACH f GENERATE t AS before, (tuple(double, double))t AS after;",
    twin: "f = FILTER a BY t IS NOT NULL;\n\
        r = FOREACH f GENERATE t AS before, (tuple(double, double))TOTUPLE(t.p, t.q) AS after;",
    check: Check::Node(check),
};

/// The tuples that a cast changes: those of a column, or of a field inside the column's tuple.
struct Changed {
    path: Vec<usize>,
    /// The fields that get another type.
    fields: Vec<usize>,
}

fn check<'a>(search: &mut Search<'a>, node: NodeId, operator: &'a Operator) {
    let Operator::Foreach(foreach) = operator else { return };
    for (index, item) in foreach.items.iter().enumerate() {
        let Some(cast) = item.value.find(&|part| changed_by(part, foreach).is_some()) else { continue };
        let (Some(changed), ExprKind::Cast(of)) = (changed_by(cast, foreach), &cast.kind) else { continue };
        if search.is_left_out(node, &item.value) {
            continue;
        }
        let other = item_that_sees(search, node, foreach, index, &changed);
        let message =
            format!("Pig casts {} in place, which changes it for its other uses too", search.quote(node, of.range));
        let mut finding = Diagnostic::pig_bug(cast.range, message);
        if let Some(copy) = copy_of(search, node, of)
            && is_named_by_as(search, node, of.range)
        {
            finding = finding.fix("cast a copy", of.range, copy);
        }
        if let Some(other) = other {
            search.report(&BUG, node, finding.related(other.value.range, "this gets the changed values"));
        } else if let Some(reader) = other_reader(search, node, changed.path[0]) {
            search.report_with(&BUG, node, finding, Some((reader, "this can get the changed values")));
        }
    }
}

/// An expression with the same value in new tuples. Tuples further inside would still be shared.
fn copy_of(search: &Search<'_>, node: NodeId, value: &Expr) -> Option<String> {
    let fields = value.ty.fields()?;
    let is_name = matches!(value.kind, ExprKind::Column(_) | ExprKind::Local(_)) && value.is_written();
    if !is_name || fields.iter().any(|field| field.ty.is_complex()) {
        return None;
    }
    let name = search.text(node, value.range);
    let listed = |prefix: &str| (0..fields.len()).map(|at| format!("{prefix}${at}")).collect::<Vec<_>>().join(", ");
    Some(match value.ty {
        Type::Bag(_) => format!("{name}.({})", listed("")),
        _ => format!("({name} IS NULL ? null : TOTUPLE({}))", listed(&format!("{name}."))),
    })
}

/// Another item of the GENERATE that the job needs, and that gets the changed tuples.
fn item_that_sees<'a>(
    search: &mut Search<'_>,
    node: NodeId,
    foreach: &'a Foreach,
    casting: usize,
    changed: &Changed,
) -> Option<&'a Item> {
    let positions = search.analysis.item_positions(node);
    for (index, item) in foreach.items.iter().enumerate() {
        let sees = match index.cmp(&casting) {
            Ordering::Less => changed.is_held_by(&item.value, foreach),
            Ordering::Equal => false,
            Ordering::Greater => changed.is_read_by(&item.value, foreach, REACH),
        };
        let columns = positions.get(index).map(|&first| first..first + item.width.unwrap_or(1));
        if sees && columns.is_none_or(|mut columns| columns.any(|column| search.may_need(node, column))) {
            return Some(item);
        }
    }
    None
}

fn changed_by(cast: &Expr, foreach: &Foreach) -> Option<Changed> {
    let ExprKind::Cast(of) = &cast.kind else { return None };
    let (from, to) = (of.ty.fields()?, cast.ty.fields()?);
    let is_changed = |field: &usize| to.get(*field).is_some_and(|new| !new.ty.same_kind(&from[*field].ty));
    let fields: Vec<usize> = (0..from.len()).filter(is_changed).collect();
    (!fields.is_empty()).then_some(Changed { path: path_of(of, foreach)?, fields })
}

/// Where the tuples of a value are in the row, if they are the row's own and not copies.
fn path_of<'a>(mut expr: &'a Expr, foreach: &'a Foreach) -> Option<Vec<usize>> {
    let mut path = Vec::new();
    loop {
        match &expr.kind {
            ExprKind::Column(column) => return Some(std::iter::once(*column).chain(path.into_iter().rev()).collect()),
            ExprKind::Local(local) => expr = foreach.locals.get(*local)?,
            ExprKind::Project { of, columns } if matches!(of.ty, Type::Tuple(_)) && columns.len() == 1 => {
                path.push(columns[0]);
                expr = of;
            }
            ExprKind::Nested(nested) if !matches!(**nested, Nested::Foreach { .. } | Nested::Cross(_)) => {
                expr = &bags_of(nested)[0];
            }
            _ => return None,
        }
    }
}

impl Changed {
    /// Whether a value is the changed tuples, or has them inside.
    fn is_within(&self, expr: &Expr, foreach: &Foreach) -> bool {
        path_of(expr, foreach).is_some_and(|path| self.path.starts_with(&path))
    }

    /// Whether an item that Pig has computed already still refers to the changed tuples.
    fn is_held_by(&self, expr: &Expr, foreach: &Foreach) -> bool {
        match &expr.kind {
            ExprKind::Call(_) | ExprKind::Conditional { .. } if expr.ty.is_complex() => {
                expr.operands().into_iter().any(|operand| self.is_held_by(operand, foreach))
            }
            _ => self.is_within(expr, foreach),
        }
    }

    /// Whether an expression looks at a changed field.
    fn is_read_by(&self, expr: &Expr, foreach: &Foreach, reach: usize) -> bool {
        let only_counts = called(expr).is_some_and(|(role, _)| role.counts_rows());
        match &expr.kind {
            _ if reach == 0 || only_counts => false,
            ExprKind::IsNull(_) => false,
            ExprKind::Project { of, columns } if let Some(path) = path_of(of, foreach) => {
                match self.path.strip_prefix(&path[..]) {
                    Some([]) => columns.iter().any(|column| self.fields.contains(column)),
                    Some([next, ..]) => columns.contains(next),
                    None => false,
                }
            }
            ExprKind::Column(_) => self.is_within(expr, foreach),
            ExprKind::Local(local) => self.is_read_by(&foreach.locals[*local], foreach, reach - 1),
            ExprKind::Nested(nested) => bags_of(nested).iter().any(|bag| self.is_read_by(bag, foreach, reach / 2)),
            _ => expr.operands().into_iter().any(|operand| self.is_read_by(operand, foreach, reach)),
        }
    }
}

/// A reader to which Pig gives the same rows after this one, and through which the column shows in the results.
fn other_reader(search: &mut Search<'_>, node: NodeId, column: usize) -> Option<NodeId> {
    let analysis = search.analysis;
    let input = analysis.inputs(node).next()?;
    for job in search.jobs.sharing(input) {
        let Some(reads) = search.shown_reads(job) else { continue };
        let order = search.jobs.order_of_connection(analysis, job);
        for reader in search.jobs.readers(input, job) {
            if !analysis.inputs(reader).any(|own| own == input) {
                continue;
            }
            let is_later = order.get(&node).is_some_and(|own| Some(own) < order.get(&reader));
            if is_later && reads.iter().any(|read| (read.reader, read.source, read.column) == (reader, input, column)) {
                return Some(reader);
            }
        }
    }
    None
}
