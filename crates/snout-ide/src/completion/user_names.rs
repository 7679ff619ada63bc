//! The namespaces, packages, functions and classes of the registered files.

use rustc_hash::FxHashSet;
use snout_analysis::UserName;
use snout_signatures::Member;

use super::{Completion, CompletionKind, Documentation, List};
use crate::Markup;
use crate::user_functions::{add_documentation, signature};

impl List<'_> {
    /// `prefix` is empty or ends with a dot. Classes are listed unread, as whatever `kind` is wanted here.
    pub(super) fn user_names(&mut self, prefix: &str, kind: CompletionKind) {
        let analysis = self.site.analysis;
        let names = analysis.user_names(self.site.definitions_before(), prefix.trim_end_matches('.'));
        // The catalogue has listed Pig's own classes, which a jar may hold too.
        let listed: FxHashSet<&str> =
            self.out.items.iter().filter(|_| !prefix.is_empty()).map(|item| item.label.as_str()).collect();
        let fits = |name: &UserName<'_>| kind == CompletionKind::Function || matches!(name, UserName::Member(_));
        let names = names.into_iter().filter(|name| fits(name) && !listed.contains(name.text()));
        let names: Vec<_> = names.map(|name| (name.text().to_owned(), name)).collect();
        for (label, name) in self.bounded(names) {
            self.out.items.push(match name {
                UserName::Namespace(_) | UserName::Member(Member::Package(_)) => {
                    Completion::new(CompletionKind::Package, label)
                }
                UserName::Member(Member::Class(_)) => Completion::new(kind, label),
                UserName::Function(name, function) => {
                    let mut markup = Markup::default();
                    add_documentation(&mut markup, &function.documentation);
                    let documentation = Some(markup).filter(|markup| !markup.plain.is_empty()).map(Documentation::Own);
                    Completion { documentation, ..Completion::new(kind, label).detail(signature(name, function)) }
                }
            });
        }
    }
}
