//! How and where the nodes and aliases of a plan are written in the script.

use rustc_hash::{FxHashMap, FxHashSet};
use snout_data::Name;
use snout_plan::{Form, NodeId, Written};
use snout_syntax::{Span, ast};

use crate::script::own_alias;
use crate::{Analysis, Mention, Placed, mentions};

static STAND_IN: Written = Written::stand_in();

/// One definition of an alias.
#[derive(Clone, Debug)]
pub struct AliasDefinition {
    /// Pig's name for the alias, which for a macro's own alias is `macro_NAME_ALIAS_0`.
    pub alias: Name,
    /// The name to show to the user, which for a macro's own alias is `NAME.ALIAS`.
    pub written: Name,
    pub node: NodeId,
    /// How many definitions of the same alias come before this one.
    pub earlier_definitions: usize,
    /// It is defined as in `b = a;`, and so shares its node with an earlier alias.
    pub is_copy: bool,
}

impl Analysis {
    /// The statement that makes a node.
    pub fn placed(&self, node: NodeId) -> &Placed {
        &self.statements[self.statement_of(node)]
    }

    pub fn written(&self, node: NodeId) -> &Written {
        match self.made(node) {
            Some(made) => &made.written,
            None => &STAND_IN,
        }
    }

    pub fn form(&self, node: NodeId) -> &Form {
        &self.written(node).form
    }

    /// Where a node's operator is written. For a stand-in it is the whole statement.
    pub fn span(&self, node: NodeId) -> Span {
        let written = self.written(node);
        match written.form {
            Form::StandIn => self.placed(node).span(),
            _ => self.placed(node).span_of(written.range),
        }
    }

    /// Where the keyword of a node's operator is written. See [`Written::keyword`].
    pub fn keyword_of(&self, node: NodeId) -> Span {
        self.placed(node).span_of(self.written(node).keyword)
    }

    /// The keyword of a node's operator, in upper case. A stand-in and a helper node have none.
    pub fn written_keyword(&self, node: NodeId) -> Option<&'static str> {
        self.form(node).keyword()
    }

    /// The syntax of a node's operator. A branch of a SPLIT, the arrangement of a UNION and a stand-in have none.
    pub fn syntax_of(&self, node: NodeId) -> Option<&ast::Operator> {
        let written = self.written(node);
        if written.form.is_split_branch() || matches!(written.form, Form::StandIn | Form::UnionArrangement) {
            return None;
        }
        let statement = &self.placed(node).statement.syntax;
        if let ast::Statement::Operator { operator, .. } = statement
            && operator.keyword == written.keyword
        {
            return Some(operator);
        }
        for mention in mentions(statement) {
            if let Mention::Operator(inline) = mention
                && inline.keyword == written.keyword
            {
                return Some(inline);
            }
        }
        None
    }

    /// The node that has the items and the nested block of a FOREACH. It is the node itself, unless that only casts.
    pub fn generating_node(&self, node: NodeId) -> NodeId {
        match self.form(node) {
            Form::AsCasts => self.inputs(node).next().unwrap_or(node),
            _ => node,
        }
    }

    /// The relations that a stand-in may read: those that its macro call or unreadable statement names.
    pub fn possible_inputs(&self, node: NodeId) -> Vec<NodeId> {
        let placed = self.placed(node);
        let names = match &placed.statement.syntax {
            ast::Statement::MacroCall(call) => call.arguments.iter().map(|argument| argument.text.as_str()).collect(),
            ast::Statement::Unreadable(_) => ast::Unreadable::possible_inputs(placed.text()),
            _ => Vec::new(),
        };
        names.into_iter().filter_map(|name| self.alias_before(name, self.statement_of(node))).collect()
    }

    /// A node's alias as it is shown to the user. See [`Placed::written_alias`].
    pub fn written_alias(&self, node: NodeId) -> Option<Name> {
        Some(self.placed(node).written_alias(self.alias(node)?))
    }

    /// Every definition of an alias in order, including those in called macros and scripts.
    pub fn alias_definitions(&self) -> Vec<AliasDefinition> {
        let mut copying_statements = FxHashMap::<&Name, &Placed>::default();
        for placed in &self.statements {
            if let ast::Statement::Realias { alias, .. } = &placed.statement.syntax {
                copying_statements.insert(&alias.text, placed);
            }
        }
        let mut counts = FxHashMap::<&Name, usize>::default();
        let mut named_nodes = FxHashSet::default();
        let mut definitions = Vec::with_capacity(self.definitions.len());
        for (alias, node) in &self.definitions {
            let is_first_name = named_nodes.insert(*node);
            let copied_in = if is_first_name { None } else { copying_statements.get(alias).copied() };
            let count = counts.entry(alias).or_default();
            definitions.push(AliasDefinition {
                alias: alias.clone(),
                written: copied_in.unwrap_or(self.placed(*node)).written_alias(alias),
                node: *node,
                earlier_definitions: *count,
                is_copy: copied_in.is_some(),
            });
            *count += 1;
        }
        definitions
    }
}

impl Placed {
    /// An alias of this statement as it is shown to the user. Where Pig has renamed a macro's own alias to
    /// `macro_NAME_ALIAS_0`, this gives `NAME.ALIAS`.
    pub fn written_alias(&self, alias: &Name) -> Name {
        for call in self.calls() {
            let macro_name = &call.called.name;
            if let Some(own) = own_alias(alias, macro_name) {
                return format!("{macro_name}.{own}").into();
            }
        }
        alias.clone()
    }

    /// The nodes that the statement's operators make, in order. Inline operators and helper nodes come first.
    pub fn nodes(&self) -> &[NodeId] {
        let made = self.checked.as_ref().map_or(0, |checked| checked.made.len());
        &self.slots[self.slots.len() - made..]
    }
}
