//! Pig casts a bytearray with the code of the loader that read it, and fails with ERROR 1075 if it cannot tell which.

use snout_plan::Operator;
use snout_syntax::Diagnostic;

use super::bug::{Bug, Check, EVERY_RELEASE, FIXED_IN_0_17, FIXED_IN_0_18};
use super::field_tracks::{Loss, has_bytearrays};
use super::search::Search;

const REMEDY: &str = "give the field a type in the LOAD, or cast it directly after the LOAD";

pub(super) const MIXED: Bug = Bug {
    title: "A bytearray that has lost its loader",
    releases: EVERY_RELEASE,
    ticket: None,
    optimisation: None,
    effect: "Pig fails the job with ERROR 1075 when it casts a bytearray that has passed through a function beside a \
        constant or a computed value, through a UNION of different loaders, or through a conditional \
        in a nested operator's bag. snout casts it as PigStorage would.",
    remedy: REMEDY,
    example: "g = GROUP a ALL;\nf = FOREACH g GENERATE FLATTEN(TOP(1, 0, a.raw)) AS v;\n\
        r = FOREACH f GENERATE (chararray)v;",
    twin: "c = FOREACH a GENERATE (chararray)raw;\ng = GROUP c ALL;\n\
        r = FOREACH g GENERATE FLATTEN(TOP(1, 0, c.raw)) AS v;",
    check: Check::Script(check),
};

pub(super) const FUNCTION_RESULT: Bug = Bug {
    title: "A bytearray from any function",
    releases: FIXED_IN_0_17,
    ticket: Some(3938),
    optimisation: None,
    effect: "Pig fails the job with ERROR 1075 when it casts a loaded bytearray that has passed through a function.",
    remedy: REMEDY,
    example: "r = FOREACH a GENERATE (int)CONCAT(raw, raw);",
    twin: "r = FOREACH a GENERATE (int)CONCAT((chararray)raw, (chararray)raw);",
    check: Check::WithItsFamily,
};

pub(super) const SECOND_COPY: Bug = Bug {
    title: "The second copy of a bytearray",
    releases: FIXED_IN_0_17,
    ticket: Some(4974),
    optimisation: None,
    effect: "If a GENERATE gives a bytearray twice, Pig fails the job with ERROR 1075 when it casts the second copy.",
    remedy: REMEDY,
    example: "f = FOREACH a GENERATE raw, raw AS v;\nr = FOREACH f GENERATE (int)v;",
    twin: "f = FOREACH a GENERATE raw, raw AS v;\nr = FOREACH f GENERATE (int)raw, v;",
    check: Check::WithItsFamily,
};

pub(super) const AFTER_SPLIT: Bug = Bug {
    title: "A cast in a nested FOREACH after SPLIT",
    releases: FIXED_IN_0_18,
    ticket: Some(5333),
    optimisation: None,
    effect: "Pig fails the job with ERROR 1075 when a nested FOREACH casts a bytearray in a bag that has passed a SPLIT \
        or a UNION. A relation that has two readers counts as split.",
    remedy: REMEDY,
    example: "g = GROUP a BY k;\nSPLIT g INTO many IF SIZE(a) > 1, rest OTHERWISE;\n\
        r = FOREACH many { c = FOREACH a GENERATE (chararray)raw; GENERATE c; };",
    twin: "g = GROUP a BY k;\nmany = FILTER g BY SIZE(a) > 1;\n\
        r = FOREACH many { c = FOREACH a GENERATE (chararray)raw; GENERATE c; };",
    check: Check::WithItsFamily,
};

fn check(search: &mut Search<'_>) {
    let analysis = search.analysis;
    let loads_bytes = |node| {
        matches!(analysis.operator(node), Some(Operator::Load(_)))
            && analysis.schema(node).is_none_or(|schema| schema.iter().any(|field| has_bytearrays(&field.ty)))
    };
    if !analysis.nodes().any(loads_bytes) {
        return;
    }
    let mut last_reported = None;
    for doomed in &search.tracks().doomed_casts {
        let is_run = search.jobs.is_needed(doomed.node) && !search.is_left_out(doomed.node, doomed.whole);
        if !is_run || last_reported == Some(doomed.node) {
            continue;
        }
        let (bug, cause) = match doomed.loss {
            Loss::Mixed => (&MIXED, "it was mixed with values from elsewhere"),
            Loss::Function => (&FUNCTION_RESULT, "it has passed through a function"),
            Loss::SecondCopy => (&SECOND_COPY, "it is the second copy in a GENERATE"),
            Loss::Renumbered if search.release_has(&AFTER_SPLIT) => {
                (&AFTER_SPLIT, "its bag has passed a SPLIT or UNION")
            }
            Loss::Renumbered => (&MIXED, "its tuple or bag has values from elsewhere too"),
        };
        let ty = doomed.cast.ty.keyword();
        let message = format!("Pig fails with ERROR 1075 when it casts this bytearray to {ty}, because {cause}");
        search.report(bug, doomed.node, Diagnostic::pig_bug(doomed.cast.range, message));
        last_reported = Some(doomed.node);
    }
}
