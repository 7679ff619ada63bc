//! All that is known of one script.

use std::collections::BTreeSet;
use std::ops::Range;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;
use snout_data::{Name, Release, Schema, Unseen};
use snout_plan::{MacroCall, Node, NodeId, Operator, Origin, Plan, Step, walk_upstream};
use snout_syntax::{Code, Declaration, Diagnostic, Dialect, FileId, LineIndex, MappedText, Span, TextRange, ast};

use crate::environment::{Environment, Moment};
use crate::infer::{Checked, Made, Relation, Slot, check_statement};
use crate::script::own_alias;
use crate::{Definition, Macro, Need, SourceFile, Statement, UserFunction, UserName};

#[derive(Debug, Default)]
pub struct Analysis {
    /// Indexed by [`snout_syntax::FileId`]. A `-p` flag is a file too, with the path `<command line>`.
    pub files: Vec<SourceFile>,
    pub diagnostics: Vec<Diagnostic>,
    /// Every need that was looked up, answered or not.
    pub needs: Vec<Need>,
    /// The needs that have no answer.
    pub unanswered: Vec<Need>,
    /// What could not be seen, each cause once, with the first place where it mattered.
    pub unseen: Vec<(Arc<Unseen>, Span)>,
    /// The last definition of each of the script's aliases, in the order of those definitions.
    pub relations: Vec<(Name, NodeId)>,
    /// Every definition of an alias, in order, those of called macros and scripts included.
    pub definitions: Vec<(Name, NodeId)>,
    /// What running the script does, in order.
    pub steps: Vec<Step>,
    /// In the order in which Pig reads them: an IMPORT or macro call is followed by what it stands for.
    pub statements: Vec<Placed>,
    /// The script's own text after parameter substitution.
    pub substituted: Option<Arc<MappedText>>,
    /// Each `$NAME` in the files and in the bodies of called macros, with the value that it has there.
    pub parameter_uses: Vec<(Name, Option<Name>, Span)>,
    pub declarations: Vec<Declaration>,
    /// The file of `pig.load.default.statements`, which every script shares.
    pub start_up_file: Option<FileId>,
    pub(crate) nodes: Vec<Linked>,
    /// The inputs and scalars of all nodes, in one list because the lints follow them on every edit.
    pub(crate) links: Vec<NodeId>,
    pub(crate) environment: Environment,
    pub(crate) faults: Vec<Fault>,
    /// The schemas without prefixes of the STOREs that run while `pig.store.schema.disambiguate` is off.
    pub(crate) short_schemas: Vec<(NodeId, Schema)>,
    /// One for each file, built when it is first needed.
    pub(crate) line_indexes: Vec<OnceLock<LineIndex>>,
    /// The names in [`Analysis::parameter_uses`], indexed when they are first needed.
    pub(crate) parameters_by_span: OnceLock<FxHashMap<Span, Name>>,
}

/// A diagnostic that stops any run which needs a statement.
#[derive(Debug)]
pub(crate) struct Fault {
    /// An index into [`Analysis::statements`].
    pub statement: usize,
    /// An index into [`Analysis::diagnostics`].
    pub diagnostic: usize,
}

/// A statement at its place in a script.
#[derive(Debug)]
pub struct Placed {
    pub source: Arc<MappedText>,
    /// Where it is in `source`.
    pub range: TextRange,
    pub statement: Arc<Statement>,
    /// `None` for what is not a relational statement.
    pub checked: Option<Arc<Checked>>,
    /// The macro call that it comes from, if any.
    pub call: Option<Arc<CallSite>>,
    /// It is in the body of a macro that nothing calls.
    pub is_speculative: bool,
    /// The node of each [`Slot`] of the statement.
    pub(crate) slots: SmallVec<[NodeId; 4]>,
    pub(crate) namespace: usize,
    /// Where `cd` had moved to, if anywhere.
    pub folder: Option<Arc<Path>>,
}

/// One call of a macro.
#[derive(Debug)]
pub struct CallSite {
    pub called: Arc<Macro>,
    /// Where the call has the macro's name.
    pub at: Span,
    /// An index into [`Analysis::statements`].
    pub statement: usize,
    /// The call of the macro whose body has this call, if any.
    pub outer: Option<Arc<CallSite>>,
}

/// A plan node, joined to the nodes that it reads.
#[derive(Debug)]
pub(crate) struct Linked {
    pub statement: usize,
    /// An index into what the statement made, or `None` for a relation that stands in for what we cannot see.
    pub made: Option<usize>,
    pub relation: Relation,
    /// Parts of [`Analysis::links`].
    pub inputs: Range<u32>,
    pub scalars: Range<u32>,
}

/// A statement that is not in the script, checked as if it were.
#[derive(Debug)]
pub struct Probe {
    pub statement: Statement,
    pub checked: Checked,
    inputs: SmallVec<[Relation; 2]>,
}

impl Probe {
    pub fn schema(&self, slot: Slot) -> Option<&Schema> {
        self.checked.relation(&self.inputs, slot).schema.as_ref()
    }
}

impl Placed {
    pub fn text(&self) -> &str {
        &self.source.as_str()[self.range]
    }

    /// Where the whole statement was written.
    pub fn span(&self) -> Span {
        self.source.span(self.range)
    }

    /// The macro calls that it comes from, the innermost first.
    pub fn calls(&self) -> impl Iterator<Item = &Arc<CallSite>> {
        call_chain(self.call.as_ref())
    }

    /// Where it was written, or else the outermost macro call that it comes from.
    pub fn outermost_span(&self) -> Span {
        match self.calls().last() {
            Some(call) => call.at,
            None => self.span(),
        }
    }

    /// Where a range that counts from the statement's start was written.
    pub fn span_of(&self, range: TextRange) -> Span {
        self.source.span(range + self.range.start())
    }

    pub fn node(&self, slot: Slot) -> NodeId {
        self.slots[slot.0]
    }

    /// The aliases that the statement binds.
    pub fn bindings(&self) -> impl Iterator<Item = (&Name, NodeId)> {
        self.checked.iter().flat_map(|checked| &checked.bindings).map(|(name, slot)| (name, self.node(*slot)))
    }
}

impl Analysis {
    pub fn schema(&self, node: NodeId) -> Option<&Schema> {
        self.linked(node).relation.schema.as_ref()
    }

    /// The index in [`Analysis::statements`] of the one that makes a node.
    pub fn statement_of(&self, node: NodeId) -> usize {
        self.linked(node).statement
    }

    /// `None` for a relation that stands in for what we cannot see.
    pub fn operator(&self, node: NodeId) -> Option<&Operator> {
        Some(&self.made(node)?.operator)
    }

    /// Every node, each after all that it reads.
    pub fn nodes(&self) -> impl ExactSizeIterator<Item = NodeId> + DoubleEndedIterator + use<> {
        (0..self.nodes.len() as u32).map(NodeId)
    }

    pub fn inputs(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        self.links_in(&self.linked(node).inputs)
    }

    /// The one-row relations that a node reads.
    pub fn scalars(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        self.links_in(&self.linked(node).scalars)
    }

    /// These nodes and all that they read as inputs or scalars. Sort the result to get the order of the script.
    pub fn upstream(&self, start: &[NodeId]) -> Vec<NodeId> {
        self.upstream_except(start, &mut FxHashSet::default())
    }

    /// Like [`Analysis::upstream`], but skips the nodes in `visited` and adds the others to it.
    pub fn upstream_except(&self, start: &[NodeId], visited: &mut FxHashSet<NodeId>) -> Vec<NodeId> {
        walk_upstream(start, visited, |node| self.inputs(node).chain(self.scalars(node)))
    }

    /// The alias that the script gives a node, if it gives it one.
    pub fn alias(&self, node: NodeId) -> Option<&Name> {
        match self.made(node) {
            Some(made) if !made.named => None,
            _ => Some(&self.linked(node).relation.name),
        }
    }

    /// A span that an editor can open. For a span inside a jar, that is the path in the IMPORT that led into the jar.
    pub fn outside_jars(&self, at: Span) -> Span {
        let is_in_jar = |span: Span| self.files[span.file.0 as usize].is_in_jar();
        if !is_in_jar(at) {
            return at;
        }
        let mut import = at;
        for placed in &self.statements {
            if placed.source.file() == at.file {
                break;
            }
            if let ast::Statement::Import(path) = &placed.statement.syntax
                && !is_in_jar(placed.span())
            {
                import = placed.span_of(path.range);
            }
        }
        import
    }

    /// A relation's line in the spelling of Pig's DESCRIBE.
    pub fn describe(&self, alias: &str, node: NodeId) -> String {
        describe(alias, self.without_prefixes(node).as_ref().or(self.schema(node)))
    }

    /// The owned plan of the whole script, in which node ids keep their meaning.
    pub fn plan(&self) -> Plan {
        let nodes = self.nodes().map(|node| self.plan_node(node)).collect();
        let mut plan = Plan { nodes, steps: self.steps.clone(), release: self.release() };
        for step in &mut plan.steps {
            step.parameterised_texts = self.parameterised_words(step.statement);
        }
        for (id, schema) in &self.short_schemas {
            plan.nodes[id.0 as usize].schema = Some(schema.clone());
        }
        plan
    }

    fn plan_node(&self, id: NodeId) -> Node {
        let placed = self.placed(id);
        let schema = self.schema(id).cloned();
        let (operator, written) = match self.made(id) {
            Some(made) => (made.operator.clone(), made.written.clone()),
            None => {
                let cause = match schema.as_ref().and_then(Schema::unseen_columns) {
                    Some(cause) => Unseen::clone(cause),
                    None => Unseen::Mistake,
                };
                (Arc::new(Operator::Unchecked(cause)), Arc::new(self.written(id).clone()))
            }
        };
        Node {
            operator,
            inputs: self.inputs(id).collect(),
            scalars: self.scalars(id).collect(),
            schema,
            alias: self.alias(id).cloned(),
            origin: self.origin(placed.span(), placed.folder.clone()),
            span: self.span(id),
            written,
            written_alias: self.written_alias(id),
            macro_calls: placed
                .calls()
                .map(|call| MacroCall { name: call.called.name.clone(), span: call.at })
                .collect(),
            parameterised_texts: self.parameterised_texts(id),
        }
    }

    /// The warnings that a run shows too, because Pig reads a value differently from how it was written or meant.
    pub fn warnings_about_values(&self) -> impl Iterator<Item = &Diagnostic> {
        const CODES: [Code; 4] = [Code::BadParameter, Code::PigBug, Code::ScriptEncoding, Code::TimeZone];
        let is_off = |code: Code| self.environment.settings.levels.get(code.name()) == Some(&None);
        self.diagnostics
            .iter()
            .filter(move |found| !found.is_error() && CODES.contains(&found.code) && !is_off(found.code))
    }

    /// The mistakes in these nodes and in all that they read. They stop a run only if it needs the nodes.
    ///
    /// Those that are warnings stop a job, but not a DESCRIBE.
    pub fn faults(&self, nodes: &[NodeId]) -> Vec<&Diagnostic> {
        if self.faults.is_empty() {
            return Vec::new();
        }
        let statements: FxHashSet<usize> =
            self.upstream(nodes).into_iter().map(|node| self.statement_of(node)).collect();
        let mut indexes = BTreeSet::new();
        for fault in &self.faults {
            if statements.contains(&fault.statement) {
                indexes.insert(fault.diagnostic);
            }
        }
        indexes.into_iter().map(|index| &self.diagnostics[index]).collect()
    }

    /// The aliases that a statement could read, in the order of their definitions.
    ///
    /// Here and below, `statement` indexes [`Analysis::statements`], and one past its end means the script's end.
    pub fn aliases_before(&self, statement: usize) -> Vec<(Name, NodeId)> {
        self.environment.aliases(self.moment(statement))
    }

    /// The relation that a name means before a statement. The name may also be `@` or a macro's own alias.
    pub fn alias_before(&self, name: &str, statement: usize) -> Option<NodeId> {
        Some(self.environment.alias(name, self.moment(statement))?.node)
    }

    /// The statement that last bound an alias.
    pub fn binder_of(&self, alias: &str, statement: usize) -> Option<usize> {
        self.environment.namespaces[self.moment(statement).namespace].aliases.setter(alias, statement)
    }

    /// The DEFINE that last gave a name to a function or command.
    pub fn definer_of(&self, name: &str, statement: usize) -> Option<usize> {
        self.environment.definitions.setter(name, statement)
    }

    /// The aliases that the calls of a macro have defined so far, each as the body spells it and as Pig renames it.
    pub fn macro_aliases_before(&self, macro_name: &str, statement: usize) -> Vec<(&str, &Name)> {
        let all = self.environment.namespaces[self.moment(statement).namespace].aliases.all_before(statement);
        all.filter_map(|(name, _)| Some((own_alias(name, macro_name)?, name))).collect()
    }

    pub fn definitions_before(&self, statement: usize) -> impl Iterator<Item = (&Name, &Definition)> {
        self.environment.definitions.all_before(statement)
    }

    pub fn definition_before(&self, name: &str, statement: usize) -> Option<&Definition> {
        self.environment.definitions.before(name, statement)
    }

    pub fn macros_before(&self, statement: usize) -> impl Iterator<Item = (&Name, &Arc<Macro>)> {
        self.environment.namespaces[self.moment(statement).namespace].macros.all_before(statement)
    }

    /// A macro that the script defines or imports anywhere.
    pub fn macro_named(&self, name: &str) -> Option<&Macro> {
        self.environment.namespaces[0].macros.before(name, usize::MAX).map(Arc::as_ref)
    }

    /// What the name in a [`Target::UserFunction`](crate::Target) or `UserStorage` leads to, if we can see it.
    pub fn user_function(&self, statement: usize, name: &str) -> Option<UserFunction<'_>> {
        let full = self.environment.class_in_jars(&name.into(), self.moment(statement));
        self.environment.user_code.function(full.as_deref().unwrap_or(name), statement)
    }

    /// What can follow a namespace or package of the user's and its dot. With an empty `parent`, what can come first.
    pub fn user_names(&self, statement: usize, parent: &str) -> Vec<UserName<'_>> {
        self.environment.user_code.names_in(parent, statement)
    }

    pub fn settings(&self) -> &crate::Settings {
        &self.environment.settings
    }

    pub fn release(&self) -> Release {
        self.environment.settings.release
    }

    /// The schema that the user has declared for a function or loader.
    pub fn declared_schema(&self, class: &str) -> Option<&str> {
        let declared = &self.environment.settings.declared;
        declared.functions.get(class).or(declared.loaders.get(class)).map(String::as_str)
    }

    /// Checks a text, whose parameters are substituted already, as if it stood before a statement.
    pub fn probe(&self, before: usize, text: &str) -> Probe {
        let statement = Statement::parse(text, Dialect::Grunt);
        let (inputs, _) = self.environment.inputs(&statement.uses, self.moment(before), &self.nodes, &mut |_, _| None);
        Probe { checked: check_statement(text, &statement.syntax, &inputs), statement, inputs: inputs.relations }
    }

    pub(crate) fn moment(&self, statement: usize) -> Moment {
        Moment { namespace: self.statements.get(statement).map_or(0, |placed| placed.namespace), statement }
    }

    pub(crate) fn linked(&self, node: NodeId) -> &Linked {
        &self.nodes[node.0 as usize]
    }

    /// `None` for a stand-in.
    pub(crate) fn made(&self, node: NodeId) -> Option<&Made> {
        let linked = self.linked(node);
        Some(&self.statements[linked.statement].checked.as_ref()?.made[linked.made?])
    }

    fn links_in(&self, part: &Range<u32>) -> impl Iterator<Item = NodeId> {
        self.links[part.start as usize..part.end as usize].iter().copied()
    }

    /// The line on which a span starts, counted from 1.
    pub fn line_of(&self, span: Span) -> u32 {
        let file = span.file.0 as usize;
        let index = self.line_indexes[file].get_or_init(|| LineIndex::new(&self.files[file].text));
        index.line(span.range.start()) + 1
    }

    pub(crate) fn origin(&self, span: Span, folder: Option<Arc<Path>>) -> Origin {
        Origin { file: self.files[span.file.0 as usize].path.clone(), line: self.line_of(span), folder }
    }
}

/// A macro call and those that led to it, the innermost first.
pub(crate) fn call_chain(innermost: Option<&Arc<CallSite>>) -> impl Iterator<Item = &Arc<CallSite>> {
    std::iter::successors(innermost, |call| call.outer.as_ref())
}

pub(crate) fn describe(alias: &str, schema: Option<&Schema>) -> String {
    match schema {
        Some(schema) => format!("{alias}: {schema}"),
        None => format!("Schema for {alias} unknown."),
    }
}
