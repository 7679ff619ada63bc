//! Refuses a rename if a part of the script that snout cannot see may use the name.

use rustc_hash::FxHashSet;
use snout_analysis::{Analysis, Mention, Placed, Target, mentions};
use snout_data::Unseen;
use snout_syntax::ast::{
    ExprKind, MacroCall, MacroDefinition, Nested, Operator, OperatorKind, Statement, Unreadable, placeholder_in,
};
use snout_syntax::{FileId, Span, TextRange};

use super::Refusal;
use crate::script::{line_of, references_in, text_at};
use crate::symbols::{FieldTracer, KnownName, References, SymbolKind, macros, words};

pub(super) fn check(analysis: &Analysis, known: &KnownName, found: Option<&References>) -> Result<(), Refusal> {
    let unseen = unresolved_place(analysis, known).or_else(|| unseen_use(analysis, known, found?));
    let Some((at, why)) = unseen else { return Ok(()) };
    Err(Refusal(format!("`{}` may be used on {}, {why}.", known.name, line_of(analysis, at))))
}

/// A place that must change for one call of a macro, while another call gives it a relation whose fields are unseen.
fn unresolved_place(analysis: &Analysis, known: &KnownName) -> Option<(Span, &'static str)> {
    if known.is_in_fragment || known.kind.is_parameter() {
        return None;
    }
    for placed in &analysis.statements {
        for reference in references_in(placed) {
            if let Target::Field(used) = &reference.target
                && used.index.is_none()
                && !placed.is_speculative
                && known.places.contains(&placed.span_of(reference.range))
            {
                return Some((placed.outermost_span(), "where it is not known which field it is"));
            }
        }
    }
    None
}

/// Where the name may be used, and the end of a sentence that says why snout cannot tell.
fn unseen_use(analysis: &Analysis, known: &KnownName, found: &References) -> Option<(Span, &'static str)> {
    if found.kind == SymbolKind::MacroParameter {
        return None;
    }
    let definition = found.first_definition()?;
    // A script that only imports the name's file has no part in the rename, and a fragment's files are its caller's.
    let is_concerned = !known.is_in_fragment && found.places.iter().any(|(at, _)| at.file == FileId::SCRIPT);
    if is_concerned && found.kind != SymbolKind::NestedAlias {
        for (cause, at) in &analysis.unseen {
            if matches!(**cause, Unseen::File(_)) && may_follow(*at, definition) {
                return Some((*at, "in a file that is not here"));
            }
        }
    }
    if found.kind == SymbolKind::Parameter {
        return None;
    }
    let mut search = UnseenUseSearch::new(analysis, known, found, definition);
    for (index, placed) in analysis.statements.iter().enumerate() {
        if let Some(why) = search.in_statement(index, placed) {
            return Some((placed.span(), why));
        }
    }
    None
}

fn may_follow(at: Span, definition: Span) -> bool {
    at.file != definition.file || at.range.end() > definition.range.start()
}

struct UnseenUseSearch<'a> {
    analysis: &'a Analysis,
    found: &'a References,
    definition: Span,
    fields: FieldTracer<'a>,
    /// For each node, whether it or a node upstream has a field with the name in it.
    is_downstream: Vec<bool>,
    known: &'a KnownName,
    defined_macros: FxHashSet<&'a str>,
    /// Where the name of each called macro is defined.
    called_macros: FxHashSet<Span>,
}

impl<'a> UnseenUseSearch<'a> {
    fn new(analysis: &'a Analysis, known: &'a KnownName, found: &'a References, definition: Span) -> Self {
        let mut fields = FieldTracer::new(analysis);
        let mut is_downstream = Vec::with_capacity(analysis.nodes().len());
        for node in analysis.nodes() {
            let inherits = analysis.inputs(node).any(|input| is_downstream[input.0 as usize]);
            is_downstream.push(inherits || fields.carries(node, found));
        }
        let mut called_macros = FxHashSet::default();
        for placed in &analysis.statements {
            if let Some(call) = &placed.call {
                called_macros.insert(call.called.at);
            }
        }
        UnseenUseSearch {
            analysis,
            found,
            definition,
            fields,
            is_downstream,
            known,
            defined_macros: macros(analysis).map(|(_, definition)| definition.name.text.as_str()).collect(),
            called_macros,
        }
    }

    fn in_statement(&mut self, index: usize, placed: &Placed) -> Option<&'static str> {
        let is_field = self.found.kind == SymbolKind::Field;
        match &placed.statement.syntax {
            Statement::Unreadable(unreadable) if may_follow(placed.span(), self.definition) => {
                self.unreadable_may_use(placed, unreadable).then_some("which cannot be read as it stands")
            }
            // The scripts that call a fragment see what it lacks alone.
            _ if self.known.is_in_fragment => None,
            Statement::MacroCall(call) if is_field && !self.defined_macros.contains(call.name.text.as_str()) => {
                self.is_passed_to(call, index).then_some("by a macro that is not here")
            }
            Statement::Macro(definition) if self.found.kind == SymbolKind::Define => {
                self.uncalled_macro_may_use(placed, definition).then_some("by a macro that this script does not call")
            }
            _ if self.reads_unresolved_field(placed) => Some("where it is not known which field it is"),
            _ if is_field && unset_parameter_may_name_field(placed) && self.is_in_an_input(index, placed) => {
                Some("in a parameter that has no value. Give that a %default, or set it in snout.toml")
            }
            _ => None,
        }
    }

    fn unreadable_may_use(&self, placed: &Placed, unreadable: &Unreadable) -> bool {
        unreadable.anything
            || words(placed.text(), &self.found.name).any(|range| !self.known.places.contains(&placed.span_of(range)))
    }

    fn is_passed_to(&mut self, call: &MacroCall, index: usize) -> bool {
        for argument in &call.arguments {
            if let Some(node) = self.analysis.alias_before(&argument.text, index)
                && self.fields.carries(node, self.found)
            {
                return true;
            }
        }
        false
    }

    fn uncalled_macro_may_use(&self, placed: &Placed, definition: &MacroDefinition) -> bool {
        let body = placed.span_of(definition.body);
        // The script's own macros are checked even without a call.
        if body.file == FileId::SCRIPT || self.called_macros.contains(&placed.span_of(definition.name.range)) {
            return false;
        }
        let is_unknown = |range| !self.known.places.contains(&Span { range: range + body.range.start(), ..body });
        self.definition.file != FileId::SCRIPT && words(text_at(self.analysis, body), &self.found.name).any(is_unknown)
    }

    fn reads_unresolved_field(&self, placed: &Placed) -> bool {
        for reference in references_in(placed) {
            if let Target::Field(used) = &reference.target
                && used.index.is_none()
                && !self.known.places.contains(&placed.span_of(reference.range))
                && self.is_downstream[placed.node(used.input).0 as usize]
                && words(&placed.text()[reference.range], &self.found.name).next().is_some()
            {
                return true;
            }
        }
        false
    }

    /// Whether a statement reads an earlier relation that has the field.
    fn is_in_an_input(&mut self, index: usize, placed: &Placed) -> bool {
        for reference in references_in(placed) {
            let Target::Relation(slot) = reference.target else { continue };
            let node = placed.node(slot);
            if self.analysis.statement_of(node) != index && self.fields.carries(node, self.found) {
                return true;
            }
        }
        false
    }
}

/// Whether an unset parameter is written where its value could name a field.
///
/// A parameter that follows an operator or gives a count is taken for a constant, as it nearly always is.
fn unset_parameter_may_name_field(placed: &Placed) -> bool {
    if placed.is_speculative || placeholder_in(placed.text()).is_none() {
        return false;
    }
    // An operator or expression is mentioned before its operands, so this set is filled in time.
    let mut constants = FxHashSet::default();
    for mention in mentions(&placed.statement.syntax) {
        match mention {
            Mention::Operator(operator) => add_counts(operator, &mut constants),
            Mention::Expression(expr) => match &expr.kind {
                ExprKind::Placeholder(_) if !constants.contains(&expr.range) => return true,
                ExprKind::Compare { right, .. } | ExprKind::Arithmetic { right, .. } | ExprKind::Negate(right) => {
                    constants.insert(right.range);
                }
                ExprKind::In { options, .. } => constants.extend(options.iter().map(|option| option.range)),
                ExprKind::Matches { pattern, .. } => _ = constants.insert(pattern.range),
                ExprKind::Cast { of, .. } => _ = constants.insert(of.range),
                _ => {}
            },
            Mention::Column(name) | Mention::Field(name) | Mention::NestedField(name)
                if placeholder_in(&name.text).is_some() =>
            {
                return true;
            }
            _ => {}
        }
    }
    false
}

/// Adds the ranges of the counts of LIMIT and SAMPLE.
fn add_counts(operator: &Operator, counts: &mut FxHashSet<TextRange>) {
    match &operator.kind {
        OperatorKind::Limit { count, .. } | OperatorKind::Sample { share: count, .. } => _ = counts.insert(count.range),
        OperatorKind::Foreach { block, .. } => {
            for nested in block {
                if let Nested::Limit { count, .. } = &nested.value {
                    counts.insert(count.range);
                }
            }
        }
        _ => {}
    }
}
