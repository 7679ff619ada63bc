//! Where each part of a statement has spaces, and where it may break.

use snout_syntax::{Dialect, MappedText, Node, TextRange, TextSize, apply_edits};

use crate::printer::{Op, print};
use crate::writer::Writer;
use crate::{Style, guard, script};

/// The nodes that have no spaces between their parts.
#[rustfmt::skip]
const TIGHT: &[&str] = &[
    "bag_type", "call", "cast", "cube_group", "field_definition", "files_clause", "flatten", "function", "function_name",
    "invoke", "lookup", "map_entry", "map_type", "negation", "projection", "stderr_clause", "stream_clause", "tuple_type",
];

/// The keywords and nodes that start a clause, which may go on a line of its own.
#[rustfmt::skip]
const CLAUSES: &[&str] = &[
    "USING", "AS", "INTO", "THROUGH", "parallel_clause", "partition_clause", "files_clause", "stream_clause",
    "stderr_clause", "store", "load",
];

/// `padding` is the number of spaces to add before the statement's `=`.
pub(crate) fn statement(text: &str, read: &MappedText, root: Node<'_>, style: Style, padding: usize) -> Option<String> {
    let nodes: Vec<_> = root.children().filter(|node| node.at().end() <= TextSize::of(read.as_str())).collect();
    let (first, rest) = nodes.split_first()?;
    let is_nested_macro = first.kind() == "macro_definition" && style.dialect == Dialect::PigLatin;
    if is_nested_macro || rest.iter().any(|node| node.kind() != ";") {
        return None;
    }
    let mut out = Writer::new(text, read, &nodes, style.options.keyword_case)?;
    if style.options.align {
        out.pad_assignments(padding);
    }
    let mut layout = Layout { out, text, style };
    for &node in &nodes {
        layout.node(node);
    }
    layout.out.closing_comments();
    Some(print(&layout.out.ops, style))
}

struct Layout<'a> {
    out: Writer<'a>,
    text: &'a str,
    style: Style,
}

fn parts(node: Node<'_>) -> Vec<Node<'_>> {
    node.children().collect()
}

/// Cuts the nodes before the first that is of one of some kinds.
fn split_at_any<'s, 't>(nodes: &'s [Node<'t>], kinds: &[&str]) -> (&'s [Node<'t>], &'s [Node<'t>]) {
    nodes.split_at(nodes.iter().position(|node| kinds.contains(&node.kind())).unwrap_or(nodes.len()))
}

fn is_comma(node: &Node<'_>) -> bool {
    node.kind() == ","
}

fn has_comma(nodes: &[Node<'_>]) -> bool {
    nodes.iter().any(is_comma)
}

/// Whether a node starts with a keyword and is not an expression.
fn is_operator(node: &Node<'_>) -> bool {
    node.first().kind().starts_with(char::is_uppercase) && !matches!(node.kind(), "case" | "not" | "invoke")
}

fn is_long_list_of_constants(nodes: &[Node<'_>]) -> bool {
    nodes.len() > 8 && nodes.iter().all(|node| matches!(node.kind(), "," | "number" | "string"))
}

fn is_logic(node: Node<'_>) -> bool {
    matches!(node.kind(), "and" | "or")
}

/// The precedence of a binary operator. Operators of equal precedence form one chain.
fn precedence(node: Node<'_>) -> Option<u8> {
    match (node.kind(), node.children().nth(1).map(Node::kind)) {
        ("or", _) => Some(0),
        ("and", _) => Some(1),
        ("comparison", _) => Some(2),
        ("arithmetic", Some("+" | "-")) => Some(3),
        ("arithmetic", _) => Some(4),
        _ => None,
    }
}

impl Layout<'_> {
    fn node(&mut self, node: Node<'_>) {
        let parts = parts(node);
        match node.kind() {
            _ if parts.is_empty() => self.out.word(),
            "relation_statement" | "nested_statement" | "inline_relation" => self.assignment(&parts),
            "generate_clause" | "split_statement" | "stream_command" | "store" | "load" => self.operator(node, &[]),
            "assert_statement" => self.assertion(&parts),
            "and" | "or" | "comparison" | "arithmetic" => {
                self.out.open();
                self.chain(node);
                self.out.close();
            }
            "conditional" => self.conditional(&parts),
            "case" => self.case(&parts),
            "block" => self.block(&parts),
            "macro_body" => self.macro_body(),
            "negation" if self.may_start_comment(&parts) => self.row(&parts, ""),
            kind => self.row(&parts, kind),
        }
    }

    /// `- -x` and `- $NEGATIVE` would become comments without their space.
    fn may_start_comment(&self, negation: &[Node<'_>]) -> bool {
        let after = &self.text[self.out.upcoming().at.end().into()..];
        let is_before_parameter = after.starts_with(char::is_whitespace) && after.trim_start().starts_with(['$', '{']);
        is_before_parameter || negation[1].kind() == "negation"
    }

    /// Puts the parts of a node of some kind on one line. The line can break only inside brackets.
    fn row(&mut self, mut nodes: &[Node<'_>], kind: &str) {
        let mut previous = None;
        while let Some(&node) = nodes.first() {
            let is_bracket = matches!(node.kind(), "(" | "[" | "{");
            let touches =
                TIGHT.contains(&kind) || matches!(node.kind(), "," | ";") || (is_bracket && kind.starts_with("macro"));
            if previous.is_some_and(|previous| previous == "," || !touches) {
                self.out.space();
            }
            if self.style.options.align && kind == "generate_item" && node.kind() == "AS" {
                self.out.align();
            }
            let length = if is_bracket { split_at_any(nodes, &[")", "]", "}"]).0.len() + 1 } else { 1 };
            if is_bracket {
                self.bracketed(&nodes[1..length - 1], kind);
            } else {
                self.node(node);
            }
            (previous, nodes) = (Some(node.kind()), &nodes[length..]);
        }
    }

    fn bracketed(&mut self, inside: &[Node<'_>], kind: &str) {
        self.out.word();
        let chain = match inside {
            [only] if precedence(*only).is_some() => Some(*only),
            _ => None,
        };
        let is_hugged = chain.is_none() && !has_comma(inside) && !inside.iter().any(|node| node.kind() == "case");
        if is_hugged && !self.out.has_line_comments() {
            self.row(inside, "");
            return self.out.word();
        }
        self.out.open_here(true);
        self.out.possible_break(false);
        match chain {
            Some(chain) => self.chain(chain),
            None if matches!(kind, "arguments" | "tuple") && is_long_list_of_constants(inside) => {
                self.packed(inside);
            }
            None => self.items(inside, matches!(kind, "schema" | "tuple_type")),
        }
        self.out.closing_break(false);
        self.out.word();
        self.out.close();
    }

    /// Puts each item on its own line if the group breaks. With `keeps_lines`, the group also breaks if the author
    /// started a line with the first or second item.
    fn items(&mut self, nodes: &[Node<'_>], keeps_lines: bool) {
        for (index, item) in nodes.split_inclusive(is_comma).enumerate() {
            self.out.expand_if(keeps_lines && index < 2 && has_comma(nodes) && self.out.is_at_line_start());
            if index > 0 {
                self.out.line();
                self.out.blank_line();
            }
            self.row(item, "");
        }
    }

    /// Constants, as many on a line as fit.
    fn packed(&mut self, nodes: &[Node<'_>]) {
        for (index, item) in nodes.split_inclusive(is_comma).enumerate() {
            if index > 0 {
                self.out.open_here(false);
                self.out.line();
                self.out.close();
            }
            self.row(item, "");
        }
    }

    fn assignment(&mut self, nodes: &[Node<'_>]) {
        let Some(index) = nodes.iter().position(is_operator) else { return self.row(nodes, "") };
        let (parallel, closer) = split_at_any(&nodes[index + 1..], &[")"]);
        if nodes[0].kind() == "(" {
            self.out.word();
            self.out.open_here(true);
            self.out.possible_break(false);
        } else if index > 0 {
            self.row(&nodes[..index], "");
            self.out.space();
        }
        self.operator(nodes[index], parallel);
        if !closer.is_empty() {
            self.out.closing_break(false);
            self.out.word();
            self.out.close();
        }
    }

    /// An operator has a head such as `FILTER a BY`, a body that goes below the head if it is long, and clauses.
    fn operator(&mut self, node: Node<'_>, parallel: &[Node<'_>]) {
        let mut nodes = parts(node);
        if let Some(generate) = nodes.pop_if(|last| last.kind() == "generate_clause") {
            nodes.extend(generate.children());
        }
        nodes.extend(parallel);
        let last_of_head: &[&str] = match node.kind() {
            "foreach" | "generate_clause" => &["GENERATE"],
            "filter" | "order" | "rank" | "cube" => &["BY"],
            "split_statement" => &["INTO"],
            "union" if nodes[1].kind() == "ONSCHEMA" => &["ONSCHEMA"],
            "group" | "join" | "cross" | "union" => &["GROUP", "COGROUP", "JOIN", "CROSS", "UNION"],
            _ => &[],
        };
        let (head, rest) = match split_at_any(&nodes, last_of_head) {
            (_, []) => split_at_any(&nodes, CLAUSES),
            (before, _) => nodes.split_at(before.len() + 1),
        };
        let (body, clauses) = split_at_any(rest, CLAUSES);
        self.row(head, "");
        match body {
            [] => self.clauses(clauses),
            [condition] if is_logic(*condition) => self.below(clauses, |layout| layout.chain(*condition)),
            _ if has_comma(body) || body[0].kind() == "generate_item" => {
                self.below(clauses, |layout| layout.items(body, true));
            }
            _ => {
                self.out.space();
                self.row(body, "");
                self.clauses(clauses);
            }
        }
    }

    fn below(&mut self, clauses: &[Node<'_>], body: impl FnOnce(&mut Self)) {
        self.out.open_here(true);
        self.out.line();
        body(self);
        self.clause_lines(clauses);
        self.out.close();
    }

    /// A schema at the end is left out of the group, so that it breaks before the clauses do.
    fn clauses(&mut self, nodes: &[Node<'_>]) {
        let (clauses, schema) = split_at_any(nodes, &["schema"]);
        self.out.open_here(true);
        self.clause_lines(clauses);
        self.out.close();
        if !schema.is_empty() {
            self.out.space();
            self.row(schema, "");
        }
    }

    fn clause_lines(&mut self, nodes: &[Node<'_>]) {
        for clause in nodes.chunk_by(|_, next| !CLAUSES.contains(&next.kind())) {
            self.out.expand_if(self.out.is_at_line_start());
            self.out.line();
            self.row(clause, "");
        }
    }

    fn assertion(&mut self, nodes: &[Node<'_>]) {
        let (head, rest) = nodes.split_at(split_at_any(nodes, &["BY"]).0.len() + 1);
        self.row(head, "");
        self.below(&[], |layout| layout.items(rest, false));
    }

    /// Operands with a break before each operator, in the caller's group.
    fn chain(&mut self, node: Node<'_>) {
        let mut links = Vec::new();
        let mut first = node;
        while precedence(first) == precedence(node) {
            let parts = parts(first);
            first = parts[0];
            links.push(parts[2]);
        }
        self.node(first);
        for operand in links.into_iter().rev() {
            self.out.expand_if(is_logic(node) && self.out.is_at_line_start());
            self.out.move_comments_before_operator();
            self.out.line();
            self.out.word();
            self.out.expand_if(is_logic(node) && self.out.is_at_line_start());
            self.out.space();
            self.node(operand);
        }
    }

    fn conditional(&mut self, nodes: &[Node<'_>]) {
        self.out.open();
        self.out.word();
        self.node(nodes[1]);
        // These are `? then` and `: otherwise`.
        for branch in nodes[2..6].chunks(2) {
            self.out.line();
            self.row(branch, "");
        }
        self.out.word();
        self.out.close();
    }

    fn case(&mut self, nodes: &[Node<'_>]) {
        let (head, branches) = split_at_any(&nodes[..nodes.len() - 1], &["when_clause"]);
        self.out.open();
        self.row(head, "");
        for branch in branches.chunk_by(|first, _| first.kind() == "ELSE") {
            self.out.expand_if(self.out.is_at_line_start());
            self.out.line();
            self.row(branch, "");
        }
        self.out.closing_break(true);
        self.out.word();
        self.out.close();
    }

    fn block(&mut self, nodes: &[Node<'_>]) {
        self.out.word();
        self.out.open_here(true);
        self.out.expand_if(true);
        for (index, statement) in nodes[1..nodes.len() - 1].split_inclusive(|node| node.kind() == ";").enumerate() {
            self.out.line();
            if index > 0 {
                self.out.blank_line();
            }
            self.out.open();
            self.row(statement, "");
            self.out.close();
        }
        self.out.closing_break(false);
        self.out.word();
        self.out.close();
    }

    fn macro_body(&mut self) {
        self.out.word();
        let body = &self.text[TextRange::new(self.out.written_end(), self.out.upcoming().at.start())];
        let dialect = Dialect::PigLatin;
        let edits = guard::harmless(body, script::edits(body, Style { dialect, ..self.style }, None), dialect);
        self.out.ops.push(Op::Text(apply_edits(body, &edits)));
        self.out.word();
    }
}
