//! Checks a relational statement against what came before, and joins its nodes to the plan.

use std::ops::Range;
use std::sync::Arc;

use smallvec::SmallVec;
use snout_data::{Name, Schema, Unseen};
use snout_plan::{Action, NodeId, Operator};
use snout_syntax::{Code, Diagnostic, TextRange};

use super::{Piece, Walker};
use crate::Need;
use crate::analysis::Linked;
use crate::environment::Alias;
use crate::infer::{CUBE, Checked, Inputs, PREVIOUS, Reach, Relation, Slot, StoredSchema, Target};
use crate::wording::nearest;

/// Past this many diagnostics, the search for what was meant is not worth its time.
pub(super) const EXPLAINED_DIAGNOSTICS: usize = 200;

impl<'db> Walker<'db> {
    pub(super) fn link(&mut self, piece: &Piece<'db>) {
        let (now, uses) = (self.now(), &piece.statement.uses);
        let mut ask = |path: &snout_syntax::ast::Quoted, loader| {
            let need = Need::StoredSchema { path: path.value.clone(), loader, folder: self.folder.clone() };
            self.asking.ask(need, self.is_speculative).cloned()
        };
        let (mut inputs, slots) = self.out.environment.inputs(uses, now, &self.out.nodes, &mut ask);
        self.complete_classes(piece, &mut inputs);
        let mut nodes = SmallVec::<[NodeId; 4]>::new();
        for (node, relation) in slots.into_iter().zip(&inputs.relations) {
            nodes.push(match node {
                Some(node) => node,
                None => self.undefined_alias(piece, &relation.name, uses.range_of(&relation.name), 1200),
            });
        }
        let (inputs, checked) = self.infer_with_answers(piece, inputs);
        self.note_unseen_classes(piece, inputs, checked);

        for (index, made) in checked.made.iter().enumerate() {
            let linked = Linked {
                statement: now.statement,
                made: Some(index),
                relation: made.relation.clone(),
                inputs: self.add_links(&made.inputs, &nodes),
                scalars: self.add_links(&made.scalars, &nodes),
            };
            nodes.push(self.add_node(linked));
        }
        let placed = &mut self.out.statements[now.statement];
        (placed.checked, placed.slots) = (Some(checked.clone()), nodes);
        for finding in &checked.findings {
            let diagnostic = self.explained(piece, finding);
            self.report(diagnostic, piece.call.as_ref(), finding.reach);
        }
        if let Some(last) = self.out.statements[now.statement].slots.last() {
            self.check_strategy(piece, *last);
        }
        self.check_newer_classes(piece, checked);
        self.bind_results(piece, checked);
    }

    /// Appends the nodes in some slots to [`Analysis::links`](crate::Analysis), and returns the part that they fill.
    fn add_links(&mut self, slots: &[Slot], nodes: &[NodeId]) -> Range<u32> {
        let start = self.out.links.len() as u32;
        for slot in slots {
            self.out.links.push(nodes[slot.0]);
        }
        start..self.out.links.len() as u32
    }

    /// Adds the statement's STOREs to the steps, and defines its aliases and `@`.
    fn bind_results(&mut self, piece: &Piece<'db>, checked: &Checked) {
        let now = self.now().statement;
        let first_made = self.out.nodes.len() - checked.made.len();
        for (index, made) in checked.made.iter().enumerate() {
            if matches!(*made.operator, Operator::Store(_)) {
                self.step(Action::Sink(NodeId((first_made + index) as u32)), piece.span());
            }
        }
        let mut last = None;
        for (name, slot) in &checked.bindings {
            let node = self.out.statements[now].node(*slot);
            let is_own = piece.call.is_none() || !name.starts_with(super::masking::PREFIX);
            let is_left_by_cube = name == CUBE && checked.bindings.len() > 1;
            let is_listed = is_own && !is_left_by_cube;
            last = Some(self.bind(name.clone(), Alias { node, is_listed }));
        }
        if !checked.made.is_empty() {
            last = Some(NodeId(self.out.nodes.len() as u32 - 1));
        }
        if let Some(node) = last {
            self.namespace().aliases.set(PREVIOUS.into(), now, Alias { node, is_listed: false });
        }
    }

    /// Returns the node that the name now stands for, which a test may have replaced.
    fn bind(&mut self, name: Name, mut alias: Alias) -> NodeId {
        if !self.is_speculative
            && let Some(cause) = self.out.environment.placeholder(&name)
        {
            self.namespace().open_aliases.get_or_insert(cause);
        }
        if !self.is_speculative && name != PREVIOUS {
            if let Some(schema) = self.replaced_schema(&name) {
                alias.node = self.add_stand_in(name.clone(), schema);
            } else if self.is_replaced_copy(&name) {
                let relation = self.out.nodes[alias.node.0 as usize].relation.clone();
                let statement = self.now().statement;
                alias.node = self.add_node(Linked { statement, made: None, relation, inputs: 0..0, scalars: 0..0 });
            }
            self.out.definitions.push((name.clone(), alias.node));
        }
        let (now, node) = (self.now().statement, alias.node);
        self.namespace().aliases.set(name, now, alias);
        node
    }

    fn add_node(&mut self, linked: Linked) -> NodeId {
        self.out.nodes.push(linked);
        NodeId(self.out.nodes.len() as u32 - 1)
    }

    /// A node that no operator makes.
    fn add_stand_in(&mut self, name: Name, schema: Schema) -> NodeId {
        let (statement, relation) = (self.now().statement, Relation { name, schema: Some(schema), early: None });
        self.add_node(Linked { statement, made: None, relation, inputs: 0..0, scalars: 0..0 })
    }

    /// Defines an alias as a relation of which nothing can be seen.
    pub(super) fn bind_stand_in(&mut self, name: Name, cause: Arc<Unseen>, is_listed: bool) -> NodeId {
        let node = self.add_stand_in(name.clone(), Schema::unseen(cause));
        self.bind(PREVIOUS.into(), Alias { node, is_listed: false });
        self.bind(name, Alias { node, is_listed });
        node
    }

    /// Makes a stand-in for an alias that has no definition, and reports the alias unless something unseen may have
    /// defined it. The alias then means the stand-in, so that it is reported only once.
    pub(super) fn undefined_alias(&mut self, piece: &Piece<'db>, name: &Name, at: TextRange, pig_error: u16) -> NodeId {
        let cause = self.out.environment.why_unbound(name, self.now());
        if *cause == Unseen::Mistake {
            let diagnostic = self.undefined_alias_diagnostic(piece, name, at).pig_error(pig_error);
            self.report(diagnostic, piece.call.as_ref(), Reach::Script);
        }
        let node = self.add_stand_in(name.clone(), Schema::unseen(cause));
        let now = self.now().statement;
        self.namespace().aliases.set(name.clone(), now, Alias { node, is_listed: false });
        node
    }

    fn undefined_alias_diagnostic(&self, piece: &Piece<'db>, name: &Name, at: TextRange) -> Diagnostic {
        let span = piece.span_of(at);
        if name == PREVIOUS {
            return Diagnostic::error(
                Code::UndefinedAlias,
                span,
                "this means the last relation, but there is none yet",
            );
        }
        let written = match &piece.call {
            Some(call) => super::masking::unmasked(name, &call.called.name).unwrap_or(name),
            None => name,
        };
        let diagnostic = Diagnostic::error(Code::UndefinedAlias, at, format!("there is no relation named `{written}`"));
        if self.out.diagnostics.len() > EXPLAINED_DIAGNOSTICS {
            return piece.locate(&diagnostic);
        }
        let now = self.now();
        if let Some(call) = &piece.call {
            if call.called.parameters.iter().chain(&call.called.results).any(|own| own == written) {
                return piece.locate(&diagnostic).fix(format!("write `${written}`"), span, format!("${written}"));
            }
            // See the conformance case macros/outer-alias-is-invisible-inside.
            if self.out.environment.alias(written, now).is_some() {
                return piece.locate(&diagnostic.note("a macro sees only the relations that are passed to it"));
            }
        }
        if let Some(nested) = self.nested_alias(written) {
            return piece.locate(&diagnostic).related(nested, "this nested alias exists only inside its block");
        }
        let aliases = self.out.environment.aliases(now);
        match nearest(written, aliases.iter().map(|(alias, _)| alias.as_str())) {
            Some(meant) => piece.locate(&diagnostic.fix(format!("write `{meant}`"), at, meant)),
            None => piece.locate(&diagnostic),
        }
    }

    /// Where an earlier FOREACH block gives this name to something.
    fn nested_alias(&self, name: &str) -> Option<snout_syntax::Span> {
        for placed in self.out.statements.iter().rev() {
            let Some(checked) = &placed.checked else { continue };
            if checked.locals.is_empty() {
                continue;
            }
            // The first reference to a nested alias is its definition.
            for reference in &checked.references {
                if let Target::Local(index) = reference.target
                    && checked.locals[index].name().map(Name::as_str) == Some(name)
                {
                    return Some(placed.span_of(reference.range));
                }
            }
        }
        None
    }

    fn note_unseen_classes(&mut self, piece: &Piece<'db>, inputs: &Inputs, checked: &Checked) {
        for (at, _, stored) in &inputs.loads {
            if let StoredSchema::Unseen(cause) = stored {
                self.note_unseen(cause, piece.span_of(*at));
            }
        }
        for (cause, at) in &checked.unseen {
            self.note_unseen(cause, piece.span_of(*at));
        }
    }
}
