//! Puts first the fields and functions whose type suits the place.

use snout_analysis::Target;
use snout_data::Type;

use super::{Completion, CompletionKind, List};
use crate::place::{Compared, Row, compared, open_call, type_names};
use crate::signature::help;

impl List<'_> {
    /// `before` is the statement up to the typed word.
    pub(super) fn rank(&mut self, row: &Row, before: &str, is_member: bool) {
        let wanted = self.wanted(row, before, is_member).unwrap_or_default();
        if wanted.is_empty() {
            return;
        }
        let group = |item: &Completion| {
            if item.kind == CompletionKind::NestedAlias { CompletionKind::Field } else { item.kind }
        };
        for run in self.out.items.chunk_by_mut(|one, other| group(one) == group(other)) {
            run.sort_by_cached_key(|item| misfit(item.ty, &wanted));
        }
    }

    fn wanted(&self, row: &Row, before: &str, is_member: bool) -> Option<Vec<&'static str>> {
        let Some(left) = compared(before) else {
            let call = open_call(before).filter(|call| call.is_at_start)?;
            let forms = help(self.site, &call)?.signatures;
            let written = forms.iter().filter_map(|form| form.wanted_type());
            // After `SUM(sales.` it is the bag's field that is chosen.
            let inner = written.map(|ty| if is_member { ty.trim_matches(['{', '(', ')', '}']) } else { ty });
            return Some(inner.filter_map(keyword_of).collect());
        };
        Some(match left {
            Compared::Number => numbers().collect(),
            Compared::Text => vec![Type::Chararray.keyword()],
            Compared::Column { lead, name } => match row.resolve(self.site, &lead, &name)? {
                (_, Target::Field(used)) => vec![used.among?.get(used.index?)?.ty.keyword()],
                (probe, Target::Local(index)) => vec![probe.checked.locals[index].ty.keyword()],
                _ => return None,
            },
        })
    }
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

/// The type itself is best, then one that Pig may cast to it.
fn misfit(ty: Option<&str>, wanted: &[&str]) -> u8 {
    let is_number = |ty: &str| numbers().any(|number| number == ty);
    match ty {
        Some(ty) if wanted.contains(&ty) && ty != Type::Bytearray.keyword() => 0,
        Some(ty) if is_number(ty) && wanted.iter().any(|wanted| is_number(wanted)) => 1,
        Some(ty) if ty != Type::Bytearray.keyword() && type_names().any(|name| name == ty) => 3,
        _ => 2,
    }
}
