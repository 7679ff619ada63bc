//! Puts first the fields and functions whose type suits the place.

use snout_analysis::Target;
use snout_data::Type;

use super::{Completion, CompletionBuilder, CompletionKind};
use crate::expected::{Compared, RowScope, compared, open_call, type_names};
use crate::signature::help;

impl CompletionBuilder<'_> {
    /// `before` is the statement up to the typed word.
    pub(super) fn rank(&mut self, row: &RowScope, before: &str, is_member: bool) {
        let wanted = self.wanted(row, before, is_member).unwrap_or_default();
        if wanted.is_empty() {
            return;
        }
        for run in self.out.items.chunk_by_mut(|one, other| sorting_group(one) == sorting_group(other)) {
            run.sort_by_cached_key(|item| fit(item.ty, &wanted));
        }
    }

    /// The keywords of the types that suit the cursor's place.
    fn wanted(&self, row: &RowScope, before: &str, is_member: bool) -> Option<Vec<&'static str>> {
        let Some(left) = compared(before) else { return self.wanted_by_call(before, is_member) };
        Some(match left {
            Compared::Number => numbers().collect(),
            Compared::Text => vec![Type::Chararray.keyword()],
            Compared::Column { lead, name } => match row.resolve(self.cursor, &lead, &name)? {
                (_, Target::Field(used)) => vec![used.among?.get(used.index?)?.ty.keyword()],
                (probe, Target::Local(index)) => vec![probe.checked.locals[index].ty.keyword()],
                _ => return None,
            },
        })
    }

    fn wanted_by_call(&self, before: &str, is_member: bool) -> Option<Vec<&'static str>> {
        let call = open_call(before)?;
        if !call.is_at_start {
            return None;
        }
        let mut wanted = Vec::new();
        for signature in help(self.cursor, &call, &|_| None)?.signatures {
            let Some(mut ty) = signature.wanted_type() else { continue };
            // After `SUM(sales.` the user chooses the bag's field, not the bag.
            if is_member {
                ty = ty.trim_matches(['{', '(', ')', '}']);
            }
            wanted.extend(keyword_of(ty));
        }
        Some(wanted)
    }
}

/// Items are reordered only within their kind. Nested aliases count as fields.
fn sorting_group(item: &Completion) -> CompletionKind {
    if item.kind == CompletionKind::NestedAlias { CompletionKind::Field } else { item.kind }
}

/// The kind of a type as a signature writes it.
pub(super) fn keyword_of(written: &str) -> Option<&'static str> {
    let written = match written.chars().next()? {
        '{' => "bag",
        '(' => "tuple",
        '[' => "map",
        _ => written,
    };
    type_names().find(|name| written.starts_with(name))
}

fn numbers() -> impl Iterator<Item = &'static str> {
    Type::SIMPLE.into_iter().filter(Type::is_number).map(|ty| ty.keyword())
}

/// How well an item's type suits the wanted types. The best comes first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum TypeFit {
    Exact,
    OtherNumber,
    /// The item is a bytearray, which Pig casts to anything, or its type is not known.
    Possible,
    Wrong,
}

fn fit(ty: Option<&str>, wanted: &[&str]) -> TypeFit {
    let Some(ty) = ty else { return TypeFit::Possible };
    if ty == Type::Bytearray.keyword() {
        TypeFit::Possible
    } else if wanted.contains(&ty) {
        TypeFit::Exact
    } else if is_number(ty) && wanted.iter().copied().any(is_number) {
        TypeFit::OtherNumber
    } else if type_names().any(|name| name == ty) {
        TypeFit::Wrong
    } else {
        TypeFit::Possible
    }
}

fn is_number(ty: &str) -> bool {
    numbers().any(|number| number == ty)
}
