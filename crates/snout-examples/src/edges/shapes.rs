//! Texts on which the patterns, paths and positions in some plans have something to work.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use jiff::tz::TimeZone;
use snout_data::{Text, Value};
use snout_functions::Role;
use snout_plan::{Class, Expr, ExprKind, Plan};

use crate::search::{Functions, PatternUse, varied_match};

/// The texts for a shape that all the plans have, and for one that has changed.
const TEXTS_OF_A_SHARED_SHAPE: usize = 3;
const TEXTS_OF_A_CHANGED_SHAPE: usize = 24;
const MOST_PARTS: usize = 40;
const LONGEST_TEXT: usize = 10_000;

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Shape {
    /// A match of a regular expression.
    Match(Text, PatternUse),
    /// Words with matches between them.
    Separated(Text),
    /// A text that goes on past this position.
    Longer(usize),
    /// An XML document with the elements of a path such as `book/title`.
    Elements(Text),
}

pub(super) fn shaped_texts(plans: &[&Plan]) -> Vec<Text> {
    let mut plans_with = BTreeMap::<_, usize>::new();
    for shape in plans.iter().flat_map(|plan| shapes_in(plan)) {
        *plans_with.entry(shape).or_default() += 1;
    }
    let (mut functions, mut random, mut texts) = (Functions::new(TimeZone::UTC), Rng::with_seed(0), Vec::new());
    for ((shape, _), count) in plans_with {
        for _ in 0..if count == plans.len() { TEXTS_OF_A_SHARED_SHAPE } else { TEXTS_OF_A_CHANGED_SHAPE } {
            texts.extend(shape.text(&mut functions, &mut random).map(Text::from));
        }
    }
    texts
}

/// Each shape has the constants of its call, so that it counts as changed if a replacement or an index has.
fn shapes_in(plan: &Plan) -> BTreeSet<(Shape, Vec<&Value>)> {
    let mut shapes = BTreeSet::new();
    let mut pending: Vec<_> = plan.nodes.iter().flat_map(|node| node.operator.expressions()).collect();
    while let Some(expr) = pending.pop() {
        if let Some(shape) = shape_read_by(expr) {
            shapes.insert((shape, expr.operands().into_iter().filter_map(constant).collect()));
        }
        pending.extend(expr.operands());
    }
    shapes
}

fn shape_read_by(expr: &Expr) -> Option<Shape> {
    let call = match &expr.kind {
        ExprKind::Matches { pattern, .. } => {
            return Some(Shape::Match(text_in(pattern)?, PatternUse::ConstantInMatches));
        }
        ExprKind::Call(call) if matches!(call.function, Class::Bundled(_)) => call,
        _ => return None,
    };
    if call.role() == Some(Role::Substring) {
        let ExprKind::Constant(Value::Int(end)) = call.arguments.last()?.kind else { return None };
        return Some(Shape::Longer(usize::try_from(end).ok()?.min(LONGEST_TEXT)));
    }
    let second = text_in(call.arguments.get(1)?)?;
    match call.role() {
        Some(Role::StrSplit | Role::StrSplitToBag | Role::Replace) => Some(Shape::Separated(second)),
        Some(role) if role.takes_regex() || role == Role::RegexMatch => Some(Shape::Match(second, PatternUse::Other)),
        None if second.contains('/') => Some(Shape::Elements(second)),
        _ => None,
    }
}

fn constant(expr: &Expr) -> Option<&Value> {
    if let ExprKind::Constant(value) = &expr.kind { Some(value) } else { None }
}

fn text_in(expr: &Expr) -> Option<Text> {
    if let Value::Chararray(text) = constant(expr)? { Some(text.clone()) } else { None }
}

impl Shape {
    fn text(&self, functions: &mut Functions, random: &mut Rng) -> Option<String> {
        match self {
            Shape::Match(pattern, used) => varied_match(functions, pattern, *used, random),
            Shape::Separated(pattern) => {
                let mut text = String::from("w0");
                for part in 1..if random.bool() { 3 } else { MOST_PARTS } {
                    text += &format!("{}w{part}", varied_match(functions, pattern, PatternUse::Other, random)?);
                }
                Some(text)
            }
            Shape::Longer(end) => Some((0..end + 2).map(|_| random.char('1'..='9')).collect()),
            Shape::Elements(path) => {
                let mut text = random.u8(1..100).to_string();
                for name in path.rsplit('/').filter(|name| !name.is_empty() && *name != "text()") {
                    text = format!("<{name}>{text}</{name}>");
                }
                Some(text)
            }
        }
    }
}
