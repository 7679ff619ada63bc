use snout_data::{DateTime, outdated_zone_warning};
use snout_functions::Role;
use snout_plan::{Expr, NodeId};
use snout_syntax::Diagnostic;

use super::bug::{Bug, Check, FIXED_IN_0_18};
use super::search::Search;
use crate::expressions::{called, constant_text};

pub(super) const BUG: Bug = Bug {
    title: "ToDate with a region",
    releases: FIXED_IN_0_18,
    ticket: Some(3864),
    optimisation: None,
    effect: "Pig gives every date the offset that the region has on the day of the run, so one of these dates is an \
        hour off. snout uses the offset on the date itself.",
    remedy: "put the region at the end of the text, as in `ToDate(CONCAT(day, ' Europe/Paris'), 'yyyy-MM-dd ZZZ')`",
    example: "r = FOREACH a GENERATE ToDate((n > 2 ? '2015-01-15' : '2015-07-15'), 'yyyy-MM-dd', 'Europe/Paris');",
    twin: "r = FOREACH a GENERATE ToDate((n > 2 ? '2015-01-15' : '2015-07-15'), 'yyyy-MM-dd', 'Asia/Tokyo');",
    check: Check::Call(check),
};

fn check(search: &mut Search<'_>, node: NodeId, expr: &Expr) {
    let Some((Role::ToDateWithPattern, [text, pattern, zone])) = called(expr) else { return };
    let Some(region) = constant_text(zone).filter(|region| DateTime::has_changing_offset(region)) else { return };
    let message =
        format!("Pig gives every date the offset that `{region}` has on the day of the run, not on that date");
    let mut finding = Diagnostic::pig_bug(zone.range, message);
    if outdated_zone_warning(region).is_none()
        && let Some(arguments) = with_region_in_text(search, node, text, pattern, region)
    {
        finding = finding.fix("put the region in the text", text.range.cover(zone.range), arguments);
    }
    search.report(&BUG, node, finding);
}

/// A pattern that reads an offset already cannot take a region too.
fn with_region_in_text(search: &Search<'_>, node: NodeId, text: &Expr, pattern: &Expr, region: &str) -> Option<String> {
    constant_text(pattern).filter(|pattern| !pattern.contains(['Z', 'z']))?;
    let open_pattern = search.text(node, pattern.range).strip_suffix('\'')?;
    Some(format!("CONCAT({}, ' {region}'), {open_pattern} ZZZ'", search.text(node, text.range)))
}
