//! The namespaces, packages, functions and classes of the registered files.

use rustc_hash::FxHashSet;
use snout_analysis::UserName;
use snout_signatures::Member;

use super::{Completion, CompletionBuilder, CompletionKind, Documentation};
use crate::Markup;
use crate::user_functions::{add_documentation, signature};

impl CompletionBuilder<'_> {
    /// `prefix` is empty or ends with a dot. No class file is read, so each class is listed as the wanted `kind`.
    pub(super) fn user_names(&mut self, prefix: &str, kind: CompletionKind) {
        let analysis = self.cursor.analysis;
        let names = analysis.user_names(self.cursor.definitions_before(), prefix.trim_end_matches('.'));
        // The catalogue has listed Pig's own classes, which a jar may hold too.
        let mut listed = FxHashSet::default();
        if !prefix.is_empty() {
            listed.extend(self.out.items.iter().map(|item| item.label.as_str()));
        }
        let mut candidates = Vec::new();
        for name in names {
            let fits = kind == CompletionKind::Function || matches!(name, UserName::Member(_));
            if fits && !listed.contains(name.text()) {
                candidates.push((name.text().to_owned(), name));
            }
        }
        for (label, name) in self.bounded(candidates) {
            self.out.items.push(match name {
                UserName::Namespace(_) | UserName::Member(Member::Package(_)) => {
                    Completion::new(CompletionKind::Package, label)
                }
                UserName::Member(Member::Class(_)) => Completion::new(kind, label),
                UserName::Function(name, function) => {
                    let mut markup = Markup::default();
                    add_documentation(&mut markup, &function.documentation);
                    let documentation = if markup.plain.is_empty() { None } else { Some(Documentation::Own(markup)) };
                    Completion { documentation, ..Completion::new(kind, label).detail(signature(name, function)) }
                }
            });
        }
    }
}
