//! A trace as a tree. A chain is not indented, and a part that has been shown is not followed again.

use std::collections::VecDeque;

use snout_analysis::Flow;

use super::{Paths, action, file_and_line, role_name, table};
use crate::graph::NodeKind;
use crate::trace::{Step, Usage};
use crate::{Graph, Trace};

/// A branch that lies deeper is continued after the tree, so that no line grows with the script.
const DEEPEST: usize = 12;

pub fn sources_tree(graph: &Graph, trace: &Trace, paths: Paths<'_>) -> Vec<String> {
    Tree::new(graph, &trace.sources, paths).lines()
}

pub fn uses_tree(graph: &Graph, trace: &Trace, paths: Paths<'_>) -> Vec<String> {
    let mut lines = Tree::new(graph, &trace.uses, paths).lines();
    lines.extend((lines.len() == 1).then(|| "Nothing uses it.".to_owned()));
    lines
}

struct Tree<'a> {
    graph: &'a Graph,
    steps: &'a [Step],
    paths: Paths<'a>,
    /// For each node of the graph, the first that it reads.
    first_inputs: Vec<Option<usize>>,
    is_shown: Vec<bool>,
    rows: Vec<[String; 3]>,
}

/// A step that waits for its line.
struct Branch {
    step: usize,
    flow: Flow,
    /// What stands before its own line, and before those below it.
    first: String,
    later: String,
    depth: usize,
}

impl<'a> Tree<'a> {
    fn new(graph: &'a Graph, steps: &'a [Step], paths: Paths<'a>) -> Tree<'a> {
        let mut first_inputs = vec![None; graph.nodes.len()];
        graph.edges.iter().rev().for_each(|edge| first_inputs[edge.to] = Some(edge.from));
        Tree { graph, steps, paths, first_inputs, is_shown: vec![false; steps.len()], rows: Vec::new() }
    }

    fn lines(mut self) -> Vec<String> {
        let mut roots = VecDeque::from([0]);
        while let Some(step) = roots.pop_front() {
            self.rows.extend((step > 0).then(Default::default));
            self.is_shown[step] = false;
            let mut pending =
                vec![Branch { step, flow: Flow::Copied, first: String::new(), later: String::new(), depth: 0 }];
            while let Some(branch) = pending.pop() {
                pending.extend(self.show(branch, &mut roots).into_iter().rev());
            }
        }
        table(&self.rows)
    }

    /// Writes a step's lines, and gives the branches below it.
    fn show(&mut self, branch: Branch, roots: &mut VecDeque<usize>) -> Vec<Branch> {
        let step = &self.steps[branch.step];
        let was_shown = std::mem::replace(&mut self.is_shown[branch.step], true);
        let is_put_off = !was_shown && branch.depth >= DEEPEST && step.next.len() > 1;
        let is_leaf = step.next.is_empty() && step.usages.is_empty();
        let remark = match (was_shown, is_put_off) {
            (true, _) if !is_leaf => "(shown elsewhere)".to_owned(),
            (_, true) => "(continued below)".to_owned(),
            _ => self.making(step),
        };
        let doubt = if branch.flow == Flow::Possible { "possibly " } else { "" };
        let name = format!("{}{doubt}{}.{}", branch.first, self.relation(step.node), step.field);
        self.rows.push([name, file_and_line(&step.place, self.paths), remark]);
        roots.extend(is_put_off.then_some(branch.step));
        if was_shown || is_put_off {
            return Vec::new();
        }
        let stem = if step.next.len() > 1 { "│ " } else { "  " };
        for usage in &step.usages {
            self.rows.push(self.usage(&format!("{}{stem}", branch.later), usage));
        }
        let below = |(at, (next, flow)): (usize, &(usize, Flow))| {
            let (first, later) = match step.next.len() - at {
                1 if at == 0 => ("", ""),
                1 => ("└─ ", "   "),
                _ => ("├─ ", "│  "),
            };
            let (first, later) = (format!("{}{first}", branch.later), format!("{}{later}", branch.later));
            Branch { step: *next, flow: *flow, first, later, depth: branch.depth + usize::from(step.next.len() > 1) }
        };
        step.next.iter().enumerate().map(below).collect()
    }

    fn usage(&self, indent: &str, usage: &Usage) -> [String; 3] {
        let (node, doubt) = (&self.graph.nodes[usage.node], if usage.is_certain { "" } else { "possibly " });
        let what = match usage.role {
            None => "dumped".to_owned(),
            role => format!("{} in {}", role_name(role), self.relation(usage.node)),
        };
        let operator = if node.operator == "FOREACH" { "inside FOREACH:" } else { &node.operator };
        let text = usage.text.as_ref().map_or_else(|| action(node), |text| format!("{operator} {text}"));
        [format!("{indent}• {doubt}{what}"), file_and_line(&usage.place, self.paths), text]
    }

    /// The operator, with what tells most about this column.
    fn making(&self, step: &Step) -> String {
        let node = &self.graph.nodes[step.node];
        match &step.formula {
            Some(formula) => format!("{} {formula}", node.operator),
            None if node.kind == NodeKind::Step && !matches!(&*node.operator, "STREAM" | "MAPREDUCE" | "NATIVE") => {
                node.operator.clone()
            }
            None => action(node),
        }
    }

    /// A STORE is known by what it stores, and an operator in parentheses by its keyword.
    fn relation(&self, at: usize) -> String {
        let node = &self.graph.nodes[at];
        let stored = self.first_inputs[at].filter(|_| node.kind == NodeKind::Store).map(|at| &self.graph.nodes[at]);
        stored.unwrap_or(node).alias.as_ref().map_or_else(|| format!("({})", node.operator), ToString::to_string)
    }
}
