//! The order of a workflow's nodes. Every branch of a decision is taken, because any of them may run.

use roxmltree::Node;
use rustc_hash::FxHashMap;

use super::xml;

pub(super) struct Transitions<'a, 't> {
    pub nodes: Vec<Node<'a, 't>>,
    /// For each node, those that it leads to.
    pub targets: Vec<Vec<usize>>,
}

impl<'a, 't> Transitions<'a, 't> {
    pub(super) fn of(workflow: Node<'a, 't>) -> Transitions<'a, 't> {
        let mut nodes = xml::children(workflow, "start");
        let is_named_node = |node: &Node<'_, '_>| {
            matches!(node.tag_name().name(), "action" | "decision" | "fork" | "join" | "end" | "kill")
        };
        nodes.extend(workflow.children().filter(is_named_node));
        let mut by_name = FxHashMap::default();
        for (index, node) in nodes.iter().enumerate() {
            by_name.extend(node.attribute("name").map(|name| (name, index)));
        }
        let mut targets = Vec::new();
        for node in &nodes {
            let names = node.descendants().filter_map(|part| part.attribute("to").or(part.attribute("start")));
            targets.push(names.filter_map(|name| by_name.get(name.trim()).copied()).collect());
        }
        Transitions { nodes, targets }
    }

    /// Each node comes after all that lead to it, except along a cycle. Nodes that cannot be reached come last.
    pub(super) fn order(&self) -> Vec<usize> {
        let mut is_seen = vec![false; self.nodes.len()];
        let mut order = Vec::new();
        for first in 0..self.nodes.len() {
            if std::mem::replace(&mut is_seen[first], true) {
                continue;
            }
            // This is a depth-first search without recursion. The reverse of the order in which it leaves nodes is wanted.
            let mut finished = Vec::new();
            let mut path = vec![(first, self.targets[first].iter())];
            while let Some((node, targets)) = path.last_mut() {
                match targets.next_back() {
                    Some(&target) if is_seen[target] => {}
                    Some(&target) => {
                        is_seen[target] = true;
                        path.push((target, self.targets[target].iter()));
                    }
                    None => {
                        finished.push(*node);
                        path.pop();
                    }
                }
            }
            order.extend(finished.into_iter().rev());
        }
        order
    }
}
