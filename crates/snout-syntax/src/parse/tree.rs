//! A copy of tree-sitter's tree as a flat list, which is cheap to walk.

use std::sync::LazyLock;

use text_size::TextRange;
use tree_sitter::Language;

use crate::scan::range;

pub(super) static LANGUAGE: LazyLock<Language> = LazyLock::new(|| tree_sitter_pig::LANGUAGE.into());
pub(super) static KINDS: LazyLock<Vec<&str>> = LazyLock::new(kind_names);
static FIELDS: LazyLock<Vec<&str>> = LazyLock::new(field_names);

fn kind_names() -> Vec<&'static str> {
    (0..LANGUAGE.node_kind_count() as u16).map(|id| LANGUAGE.node_kind_for_id(id).unwrap_or_default()).collect()
}

fn field_names() -> Vec<&'static str> {
    (0..=LANGUAGE.field_count() as u16).map(|id| LANGUAGE.field_name_for_id(id).unwrap_or_default()).collect()
}

/// The nodes of a tree, each before its descendants.
pub struct Tree(Vec<NodeData>);

struct NodeData {
    kind: &'static str,
    field: &'static str,
    at: TextRange,
    /// How many entries the node and its descendants take.
    size: usize,
}

impl Tree {
    pub(super) fn copy_of(tree: &tree_sitter::Tree) -> Tree {
        let mut entries = Vec::with_capacity(tree.root_node().descendant_count());
        let mut cursor = tree.walk();
        loop {
            let node = cursor.node();
            entries.push(NodeData {
                kind: KINDS[usize::from(node.kind_id())],
                field: cursor.field_id().map_or("", |id| FIELDS[usize::from(id.get())]),
                at: range(node.start_byte(), node.end_byte()),
                size: node.descendant_count(),
            });
            if !cursor.goto_first_child() {
                while !cursor.goto_next_sibling() {
                    if !cursor.goto_parent() {
                        return Tree(entries);
                    }
                }
            }
        }
    }

    pub fn root(&self) -> Node<'_> {
        Node(&self.0)
    }
}

/// A node and its descendants.
#[derive(Clone, Copy)]
pub struct Node<'t>(&'t [NodeData]);

impl<'t> Node<'t> {
    pub fn kind(self) -> &'static str {
        self.0[0].kind
    }

    pub fn at(self) -> TextRange {
        self.0[0].at
    }

    pub fn children(self) -> impl Iterator<Item = Node<'t>> {
        let mut rest = &self.0[1..];
        std::iter::from_fn(move || {
            let child;
            (child, rest) = rest.split_at(rest.first()?.size);
            Some(Node(child))
        })
    }

    /// The children that are not punctuation.
    pub(super) fn items(self) -> impl Iterator<Item = Node<'t>> {
        self.children().filter(|child| child.kind().starts_with(char::is_alphabetic))
    }

    pub(super) fn fields(self, name: &'static str) -> impl Iterator<Item = Node<'t>> {
        self.children().filter(move |child| child.0[0].field == name)
    }

    pub(super) fn field(self, name: &'static str) -> Option<Node<'t>> {
        self.fields(name).next()
    }

    /// A field that the grammar requires.
    pub(super) fn part(self, name: &'static str) -> Node<'t> {
        self.field(name).expect("the grammar requires this field")
    }

    pub(super) fn all(self, kind: &'static str) -> impl Iterator<Item = Node<'t>> {
        self.children().filter(move |child| child.kind() == kind)
    }

    pub(super) fn child(self, kind: &'static str) -> Option<Node<'t>> {
        self.all(kind).next()
    }

    pub(super) fn has(self, kind: &'static str) -> bool {
        self.child(kind).is_some()
    }

    /// Whether the node or a descendant has a kind that starts with this text.
    pub(super) fn holds(self, kind: &str) -> bool {
        self.0.iter().any(|entry| entry.kind.starts_with(kind))
    }

    /// The first child, or the node itself if it has none.
    pub fn first(self) -> Node<'t> {
        self.children().next().unwrap_or(self)
    }
}
