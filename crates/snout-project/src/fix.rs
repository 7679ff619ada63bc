//! Applies fixes in memory until none is left.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use rustc_hash::FxHashSet;
use snout_syntax::{Edit, Fix, TextRange, TextSize, apply_edits};

use crate::{Buffers, Checked, DiscoveryError, Finding, FoundScript, Rewrite, Workspace, check};

/// A fix can reveal the next mistake in its statement. This ends the work if two fixes undo each other.
const MAX_ROUNDS: usize = 32;

#[derive(Debug, Default)]
pub struct Fixed {
    /// Each changed script, with the number of fixes that were applied to it.
    pub rewrites: Vec<(Rewrite, usize)>,
    /// The scripts that have fixes but may not be rewritten.
    pub skipped: Vec<DiscoveryError>,
}

/// Changes only the given scripts, whatever else they read, and writes nothing. Also gives what is found afterwards.
pub fn fix(
    workspace: &Workspace,
    scripts: &[FoundScript],
    buffers: &Buffers,
    choose: impl Fn(&Finding) -> Option<&Fix>,
) -> (Fixed, Checked) {
    let own: FxHashSet<&Path> = scripts.iter().map(|script| &*script.path).collect();
    let mut current = buffers.clone();
    let mut files = BTreeMap::<Arc<Path>, Result<(Rewrite, usize), DiscoveryError>>::new();
    let mut checked = check(workspace, scripts, &current);
    for _ in 0..MAX_ROUNDS {
        let mut is_changed = false;
        for (path, fixes) in by_file(&checked.findings, &choose) {
            if !own.contains(&*path) {
                continue;
            }
            let file = files.entry(path.clone()).or_insert_with(|| Ok((Rewrite::unchanged(&path, buffers)?, 0)));
            let Ok((rewrite, count)) = file else { continue };
            let (edits, taken) = compatible(&fixes, &rewrite.new);
            rewrite.new = apply_edits(&rewrite.new, &edits).into();
            current.insert(path, rewrite.new.clone());
            *count += taken;
            is_changed |= taken > 0;
        }
        if !is_changed {
            break;
        }
        checked = check(workspace, scripts, &current);
    }
    let mut fixed = Fixed::default();
    for file in files.into_values() {
        match file {
            Ok((rewrite, count)) if rewrite.is_change() => fixed.rewrites.push((rewrite, count)),
            Ok(_) => {}
            Err(error) => fixed.skipped.push(error),
        }
    }
    (fixed, checked)
}

/// A fix, and the text that it was made for.
type Offer<'a> = (&'a Fix, &'a str);

fn by_file(findings: &[Finding], choose: impl Fn(&Finding) -> Option<&Fix>) -> BTreeMap<Arc<Path>, Vec<Offer<'_>>> {
    let mut offers = BTreeMap::<_, Vec<_>>::new();
    for finding in findings {
        let Some(fix) = choose(finding) else { continue };
        let Some(first) = fix.edits.first() else { continue };
        let id = first.at.file;
        if fix.edits.iter().all(|edit| edit.at.file == id) {
            let file = finding.file(id);
            offers.entry(file.path.clone()).or_default().push((fix, &*file.text));
        }
    }
    offers
}

/// The edits of the fixes that touch no earlier one, in order, and how many fixes those are. The other fixes wait for the next round.
fn compatible(offers: &[Offer<'_>], text: &str) -> (Vec<Edit<TextRange>>, usize) {
    let mut taken = BTreeMap::<TextSize, TextSize>::new();
    let (mut edits, mut count) = (Vec::new(), 0);
    let has_crlf = text.contains("\r\n");
    if let Some((_, checked_text)) = offers.first()
        && *checked_text != text
    {
        return (edits, count);
    }
    for (fix, _) in offers {
        if fix.edits.iter().any(|edit| touches(&taken, edit.at.range)) {
            continue;
        }
        count += 1;
        for Edit { at, text } in &fix.edits {
            let end = taken.entry(at.range.start()).or_default();
            *end = at.range.end().max(*end);
            let text = if has_crlf && !text.contains('\r') { text.replace('\n', "\r\n") } else { text.clone() };
            edits.push(Edit { at: at.range, text });
        }
    }
    edits.sort_by_key(|edit| (edit.at.start(), edit.at.end()));
    // A macro's parameter that is used twice leads two edits of one fix to one place.
    edits.dedup_by(|later, earlier| later.at.start() < earlier.at.end());
    (edits, count)
}

/// `taken` maps the start of each range to its end.
fn touches(taken: &BTreeMap<TextSize, TextSize>, range: TextRange) -> bool {
    match taken.range(..=range.end()).next_back() {
        Some((_, end)) => *end >= range.start(),
        None => false,
    }
}
