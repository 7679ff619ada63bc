//! Pairs the launches of two versions of a script, each of which has parameters of its own.

use snout_analysis::ParameterSource;
use snout_project::Context;

use super::pairing::pair_up;

/// The old and the new context of each launch that both versions have. Neither list is empty.
///
/// Parameters count before names, since a command is named after its line, which moves.
pub fn paired_launches(old: &[Context], new: &[Context]) -> Vec<[Context; 2]> {
    let has_same_parameters = |old: &Context, new: &Context| parameters(old) == parameters(new);
    let has_same_name = |old: &Context, new: &Context| name(old) == name(new);
    let is_same = |old: &Context, new: &Context| has_same_name(old, new) && has_same_parameters(old, new);
    let pairs = pair_up(old, new, &[&is_same, &has_same_parameters, &has_same_name, &|_, _| true]);
    pairs.into_iter().filter_map(|[old, new]| Some([old?, new?])).collect()
}

fn name(context: &Context) -> Option<&str> {
    Some(&context.launch.as_ref()?.name)
}

/// The old version lies in another folder, so its files have other paths.
fn parameters(context: &Context) -> Vec<ParameterSource> {
    let mut sources = context.settings.parameters.clone();
    for source in &mut sources {
        if let ParameterSource::File(path) = source {
            *path = path.trim_start_matches(&*context.root.to_string_lossy()).to_owned();
        }
    }
    sources
}
