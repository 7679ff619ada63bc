//! A trace as a tree. A chain is not indented, and a part that has been shown is not followed again.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;
use snout_analysis::Flow;
use snout_analysis::wording::list;
use snout_plan::Form;

use super::file_names::FileNames;
use super::{Paths, action, role_name, table};
use crate::graph::NodeKind;
use crate::trace::{Shift, ShiftCause, TracedPart, Usage};
use crate::{Graph, Trace};

/// A deeper branch is continued after the tree, so that the width of a line does not grow with the script.
const DEEPEST: usize = 12;

/// The whole trace, under headings.
pub fn trace_listing(graph: &Graph, trace: &Trace, paths: Paths<'_>) -> Vec<String> {
    let names = FileNames::of(trace, paths);
    let shifts: Vec<_> = trace.shifts.iter().map(|shift| shift_row(shift, &names)).collect();
    let mut lines = Vec::new();
    for (heading, section) in [
        ("Sources", sources_tree(graph, trace, paths)),
        ("Uses", uses_tree(graph, trace, paths)),
        ("Dropping it would shift the columns after it", table(&shifts)),
        ("Files", names.legend()),
    ] {
        if !section.is_empty() {
            lines.push(heading.to_owned());
            lines.extend(section.iter().map(|line| format!("  {line}").trim_end().to_owned()));
            lines.push(String::new());
        }
    }
    lines.pop();
    lines
}

fn shift_row(shift: &Shift, names: &FileNames<'_>) -> [String; 3] {
    let cause = match shift.cause {
        ShiftCause::Load => "LOAD reads its columns by position",
        ShiftCause::Store => "STORE writes no names, so its readers go by position",
        ShiftCause::Position => "the statement reads by position",
        ShiftCause::Union => "UNION matches its inputs by position",
    };
    [list(shift.columns.iter(), "and").replace('`', ""), names.position(&shift.at), cause.to_owned()]
}

pub fn sources_tree(graph: &Graph, trace: &Trace, paths: Paths<'_>) -> Vec<String> {
    Tree::new(graph, trace, &trace.sources, paths).lines()
}

pub fn uses_tree(graph: &Graph, trace: &Trace, paths: Paths<'_>) -> Vec<String> {
    let mut lines = Tree::new(graph, trace, &trace.uses, paths).lines();
    if lines.len() == 1 {
        let remark = if trace.shifts.is_empty() { "Nothing uses it." } else { "Only its position matters." };
        lines.push(remark.to_owned());
    }
    lines
}

struct Tree<'a> {
    graph: &'a Graph,
    trace: &'a Trace,
    parts: &'a [TracedPart],
    names: FileNames<'a>,
    /// For each script, and each node of its graph, the first node that the node reads.
    first_inputs: FxHashMap<usize, Vec<Option<usize>>>,
    is_shown: Vec<bool>,
    /// The parts that still need a tree of their own: the traced column, and each branch that was too deep.
    roots: VecDeque<usize>,
    rows: Vec<[String; 3]>,
}

/// A part whose line is still to be written.
struct Branch {
    part: usize,
    flow: Flow,
    /// The text before the part's own line.
    own_indent: String,
    /// The text before the lines below it.
    indent_below: String,
    depth: usize,
}

impl<'a> Tree<'a> {
    fn new(graph: &'a Graph, trace: &'a Trace, parts: &'a [TracedPart], paths: Paths<'_>) -> Tree<'a> {
        let mut first_inputs = FxHashMap::default();
        for part in parts {
            first_inputs.entry(part.script).or_insert_with(|| first_inputs_in(trace.graph(graph, part)));
        }
        Tree {
            graph,
            trace,
            parts,
            names: FileNames::of(trace, paths),
            first_inputs,
            is_shown: vec![false; parts.len()],
            roots: VecDeque::from([0]),
            rows: Vec::new(),
        }
    }

    fn lines(mut self) -> Vec<String> {
        while let Some(part) = self.roots.pop_front() {
            if part > 0 {
                self.rows.push(Default::default());
            }
            self.is_shown[part] = false;
            let root =
                Branch { part, flow: Flow::Copied, own_indent: String::new(), indent_below: String::new(), depth: 0 };
            let mut pending = vec![root];
            while let Some(branch) = pending.pop() {
                pending.extend(self.show(&branch).into_iter().rev());
            }
        }
        table(&self.rows)
    }

    /// Writes a part's lines, and returns the branches below it.
    fn show(&mut self, branch: &Branch) -> Vec<Branch> {
        let part = &self.parts[branch.part];
        let was_shown = std::mem::replace(&mut self.is_shown[branch.part], true);
        let is_leaf = part.next.is_empty() && part.usages.is_empty();
        let forks = part.next.len() > 1;
        if was_shown && !is_leaf {
            self.add_row(branch, "(shown elsewhere)".to_owned());
            return Vec::new();
        }
        if forks && branch.depth >= DEEPEST {
            self.add_row(branch, "(continued below)".to_owned());
            self.roots.push_back(branch.part);
            return Vec::new();
        }
        self.add_row(branch, self.operation(part));
        let stem = if forks { "│ " } else { "  " };
        for usage in &part.usages {
            self.add_usage_row(&format!("{}{stem}", branch.indent_below), part, usage);
        }
        branches_below(branch, &part.next)
    }

    fn add_row(&mut self, branch: &Branch, remark: String) {
        let part = &self.parts[branch.part];
        let doubt = if branch.flow == Flow::Possible { "possibly " } else { "" };
        let name = format!("{}{doubt}{}.{}", branch.own_indent, self.relation(part, part.node), part.shown_field);
        self.rows.push([name, self.names.position(&part.at), remark]);
    }

    fn add_usage_row(&mut self, indent: &str, part: &TracedPart, usage: &Usage) {
        let node = &self.trace.graph(self.graph, part).nodes[usage.node];
        let doubt = if usage.is_certain { "" } else { "possibly " };
        let role = match usage.role {
            None => "dumped".to_owned(),
            role => format!("{} in {}", role_name(role), self.relation(part, usage.node)),
        };
        let text = match (&usage.text, &node.form) {
            (Some(text), Some(Form::Foreach | Form::AsCasts)) => format!("inside FOREACH: {text}"),
            (Some(text), _) => format!("{} {text}", node.operator),
            (None, _) => action(node),
        };
        self.rows.push([format!("{indent}• {doubt}{role}"), self.names.position(&usage.at), text]);
    }

    /// The operator, with the detail that explains this column: its formula, or the path or program that it comes from.
    fn operation(&self, part: &TracedPart) -> String {
        let node = &self.trace.graph(self.graph, part).nodes[part.node];
        if let Some(formula) = &part.formula {
            return format!("{} {formula}", node.operator);
        }
        let runs_program = matches!(node.form, Some(Form::Stream | Form::Native { .. }));
        if node.kind == NodeKind::Transform && !runs_program { node.operator.clone() } else { action(node) }
    }

    /// A STORE is named after the relation that it stores, and an inline operator after its keyword.
    /// `index` is that of a node in the part's script.
    fn relation(&self, part: &TracedPart, index: usize) -> String {
        let nodes = &self.trace.graph(self.graph, part).nodes;
        let node = &nodes[index];
        let named = match self.first_inputs[&part.script][index] {
            Some(input) if node.kind == NodeKind::Store => &nodes[input],
            _ => node,
        };
        match &named.alias {
            Some(alias) => alias.to_string(),
            None => format!("({})", node.operator),
        }
    }
}

fn first_inputs_in(graph: &Graph) -> Vec<Option<usize>> {
    let mut first_inputs = vec![None; graph.nodes.len()];
    for edge in &graph.edges {
        first_inputs[edge.to].get_or_insert(edge.from);
    }
    first_inputs
}

fn branches_below(parent: &Branch, next: &[(usize, Flow)]) -> Vec<Branch> {
    let forks = next.len() > 1;
    let mut branches = Vec::new();
    for (index, (part, flow)) in next.iter().enumerate() {
        let (own, below) = if !forks {
            ("", "")
        } else if index + 1 == next.len() {
            ("└─ ", "   ")
        } else {
            ("├─ ", "│  ")
        };
        branches.push(Branch {
            part: *part,
            flow: *flow,
            own_indent: format!("{}{own}", parent.indent_below),
            indent_below: format!("{}{below}", parent.indent_below),
            depth: parent.depth + usize::from(forks),
        });
    }
    branches
}
