//! Storers that write other files.

use snout_data::Behaviour;
use snout_functions::Role;
use snout_functions::storage::avro::AvroOptions;
use snout_functions::storage::options::MultiOptions;
use snout_plan::{Class, Expr, ExprKind, NodeId, Operator};

use super::origins::column_maker;
use super::{Upgrade, live_operators};
use crate::expressions::{called, constant_text};

pub(super) fn check(upgrade: &mut Upgrade<'_>) {
    for (node, operator) in live_operators(upgrade.from) {
        let Operator::Store(store) = operator else { continue };
        let Class::Bundled(class) = store.storer.class else { continue };
        if let Some(Ok(options)) = AvroOptions::of(class, &store.storer.options) {
            check_enums(upgrade, node, &options);
        } else if class.is_changed_by(Behaviour::FlatKeyFolders)
            && let Ok(options) = MultiOptions::new(&store.storer.options)
        {
            check_keys(upgrade, node, &options);
        }
    }
}

fn check_enums(upgrade: &mut Upgrade<'_>, node: NodeId, options: &AvroOptions) {
    let analysis = upgrade.from;
    let (Some(sides), Some(row)) = (upgrade.sides(Behaviour::OptionalEnums), analysis.schema(node)) else { return };
    let (old, new) = (sides.without.release(), sides.with.release());
    let consequence = |release| options.clone().in_release(release).misfit(row).map(|misfit| misfit.consequence);
    if consequence(old) != consequence(new) {
        let message = format!("this stores an enum that may be null, which works on Pig {new}, but not on {old}");
        upgrade.report(analysis, &sides.warning(analysis.keyword_of(node), message));
    }
}

/// Only a key into which the script itself puts a `/` is reported.
fn check_keys(upgrade: &mut Upgrade<'_>, node: NodeId, options: &MultiOptions) {
    let analysis = upgrade.from;
    let (Some(sides), [key]) = (upgrade.sides(Behaviour::FlatKeyFolders), &options.keys[..]) else { return };
    let Ok(column) = usize::try_from(*key) else { return };
    if column_maker(analysis, node, column).is_some_and(gives_a_slash) {
        let (old, new) = (sides.without.release(), sides.with.release());
        let message = format!("the key has a `/`, which makes nested folders on Pig {old}, but becomes `-` on {new}");
        let advice = format!("for nested folders on Pig {new}, give each level a key of its own, as in '0,1'");
        upgrade.report(analysis, &sides.warning(analysis.keyword_of(node), message).note(advice));
    }
}

fn gives_a_slash(expr: &Expr) -> bool {
    match (&expr.kind, called(expr)) {
        (_, Some((Role::Concat | Role::Sprintf | Role::ToString, arguments))) => arguments.iter().any(gives_a_slash),
        (ExprKind::Cast(of), _) => gives_a_slash(of),
        _ => constant_text(expr).is_some_and(|text| text.contains('/')),
    }
}
