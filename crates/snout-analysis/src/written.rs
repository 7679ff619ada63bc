//! How and where a plan's nodes are written in the script.

use snout_data::Name;
use snout_plan::{NodeId, Operator};
use snout_syntax::ast;

use crate::{Analysis, own_alias};

impl Analysis {
    /// A node's alias, with a macro's own spelled `macro.alias` in place of Pig's name for it.
    pub fn written_alias(&self, node: NodeId) -> Option<Name> {
        let (alias, placed) = (self.alias(node)?, &self.statements[self.statement_of(node)]);
        let own = placed
            .calls()
            .find_map(|call| Some(format!("{}.{}", call.called.name, own_alias(alias, &call.called.name)?)));
        Some(own.map_or_else(|| alias.clone(), Name::from))
    }

    /// The keyword of a node's operator, in any case. `None` for a stand-in, and for a step that the checker adds,
    /// such as the casts before a UNION.
    pub fn written_keyword(&self, node: NodeId) -> Option<&str> {
        let linked = self.linked(node);
        let (made, placed) = (self.made(linked)?, &self.statements[linked.statement]);
        let keyword = &placed.text()[made.range];
        let next = placed.checked.as_ref()?.made.get(linked.made? + 1);
        match (&*made.operator, &placed.statement.syntax) {
            (Operator::Filter(_), ast::Statement::Split(_)) if made.named => Some("SPLIT"),
            (Operator::Foreach(_), _) if !keyword.eq_ignore_ascii_case("FOREACH") => None,
            _ if next.is_some_and(|next| next.range == made.range) => None,
            _ => Some(keyword),
        }
    }
}
