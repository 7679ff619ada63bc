//! Looks for parts that we cannot see, and that may use a name.

use rustc_hash::FxHashSet;
use snout_analysis::{Analysis, Mention, Placed, Target, mentions};
use snout_data::Unseen;
use snout_syntax::ast::{ExprKind, Nested, OperatorKind, Statement, placeholder_in};
use snout_syntax::{FileId, Span};

use super::Refusal;
use crate::site::line_of;
use crate::symbols::{Fields, References, SymbolKind, macros, text_at, words};

pub(super) fn check(analysis: &Analysis, found: &References) -> Result<(), Refusal> {
    if matches!(found.kind, SymbolKind::MacroParameter) {
        return Ok(());
    }
    let Some((at, why)) = unseen_use(analysis, found) else { return Ok(()) };
    Err(Refusal(format!("`{}` may be used on {}, {why}.", found.name, line_of(analysis, at))))
}

fn unseen_use(analysis: &Analysis, found: &References) -> Option<(Span, &'static str)> {
    let first = found.places.iter().find(|(_, is_definition)| *is_definition)?.0;
    let is_later = |at: &Span| at.file != first.file || at.range.end() > first.range.start();
    let absent = analysis.unseen.iter().find(|(cause, at)| matches!(**cause, Unseen::File(_)) && is_later(at));
    if let Some((_, at)) = absent.filter(|_| found.kind != SymbolKind::NestedAlias) {
        return Some((*at, "in a file that is not here"));
    }
    if found.kind == SymbolKind::Parameter {
        return None;
    }
    let mut fields = Fields::new(analysis);
    // Whether a relation, or one that it is made of, has a field that the name is a part of.
    let mut descends = Vec::with_capacity(analysis.nodes().len());
    for node in analysis.nodes() {
        let inherits = analysis.inputs(node).any(|input| descends[input.0 as usize]);
        descends.push(inherits || fields.carries(node, found));
    }
    let known: FxHashSet<Span> = found.places.iter().map(|(at, _)| *at).collect();
    let seen_macros: FxHashSet<&str> = macros(analysis).map(|(_, definition)| definition.name.text.as_str()).collect();
    let called: FxHashSet<Span> =
        analysis.statements.iter().filter_map(|placed| Some(placed.call.as_ref()?.called.at)).collect();
    analysis.statements.iter().enumerate().find_map(|(index, placed)| {
        let why = match &placed.statement.syntax {
            Statement::Unreadable(unreadable) if is_later(&placed.span()) => {
                let mut uses = words(placed.text(), &found.name).map(|range| placed.span_of(range));
                (unreadable.anything || uses.any(|at| !known.contains(&at))).then_some("which cannot be read as it stands")
            }
            Statement::MacroCall(call) if found.kind == SymbolKind::Field && !seen_macros.contains(call.name.text.as_str()) => {
                let mut passed = call.arguments.iter().filter_map(|name| analysis.alias_before(&name.text, index));
                passed.any(|node| fields.carries(node, found)).then_some("by a macro that is not here")
            }
            Statement::Macro(definition) if found.kind == SymbolKind::Define => {
                let body = placed.span_of(definition.body);
                // The script's own macros are checked even without a call.
                let is_read = body.file == FileId::SCRIPT || called.contains(&placed.span_of(definition.name.range));
                let has_word = words(text_at(analysis, body), &found.name).next().is_some();
                (has_word && !is_read).then_some("by a macro that this script does not call")
            }
            _ if reads_unresolved(placed, found, &descends) => Some("where it is not known which field it is"),
            _ if found.kind == SymbolKind::Field && has_open_expression(placed) => {
                let mut inputs = placed.checked.iter().flat_map(|checked| &checked.references);
                let reads = inputs.any(|reference| {
                    matches!(reference.target, Target::Relation(slot)
                        if analysis.statement_of(placed.node(slot)) != index && fields.carries(placed.node(slot), found))
                });
                reads.then_some("in a parameter that has no value. Give that a %default, or set it in snout.toml")
            }
            _ => None,
        };
        Some((placed.span(), why?))
    })
}

fn reads_unresolved(placed: &Placed, found: &References, descends: &[bool]) -> bool {
    placed.checked.iter().flat_map(|checked| &checked.references).any(|reference| {
        matches!(&reference.target, Target::Field(used) if used.index.is_none() && descends[placed.node(used.input).0 as usize])
            && words(&placed.text()[reference.range], &found.name).next().is_some()
    })
}

/// Whether a parameter without a value stands where its value could name a field.
///
/// One that follows an operator or gives a count is taken for a constant, as it nearly always is.
fn has_open_expression(placed: &Placed) -> bool {
    let mut constants = FxHashSet::default();
    let is_open = |mention| match mention {
        Mention::Operator(operator) => {
            match &operator.kind {
                OperatorKind::Limit { count, .. } | OperatorKind::Sample { share: count, .. } => {
                    constants.insert(count.range);
                }
                OperatorKind::Foreach { block, .. } => {
                    constants.extend(block.iter().filter_map(|nested| match &nested.value {
                        Nested::Limit { count, .. } => Some(count.range),
                        _ => None,
                    }))
                }
                _ => {}
            }
            false
        }
        Mention::Expression(expr) => {
            match &expr.kind {
                ExprKind::Placeholder(_) => return !constants.contains(&expr.range),
                ExprKind::Compare { right, .. } | ExprKind::Arithmetic { right, .. } | ExprKind::Negate(right) => {
                    constants.insert(right.range);
                }
                ExprKind::In { options, .. } => constants.extend(options.iter().map(|option| option.range)),
                ExprKind::Matches { pattern, .. } => constants.extend([pattern.range]),
                ExprKind::Cast { of, .. } => constants.extend([of.range]),
                _ => {}
            }
            false
        }
        Mention::Column(name) | Mention::Field(name) | Mention::NestedField(name) => {
            placeholder_in(&name.text).is_some()
        }
        _ => false,
    };
    !placed.is_speculative
        && placeholder_in(placed.text()).is_some()
        && mentions(&placed.statement.syntax).into_iter().any(is_open)
}
