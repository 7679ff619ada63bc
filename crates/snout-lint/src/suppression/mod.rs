//! Applies `-- snout: allow(rule)`, which goes before or inside a statement, and `-- snout: allow-file(rule)`.

mod comments;

use std::collections::BTreeSet;

use snout_analysis::Analysis;
use snout_analysis::wording::nearest;
use snout_syntax::{Code, Diagnostic, FileId, Span, TextRange};

use self::comments::Suppression;
use crate::codes::Levels;
use crate::rule::{Check, Suggest};
use crate::rules::UNUSED_SUPPRESSION;
use crate::{names, rule};

/// Removes the findings that a comment allows, and adds a finding for each comment that allows nothing.
pub(crate) fn apply(analysis: &Analysis, levels: &Levels, findings: Vec<Diagnostic>) -> Vec<Diagnostic> {
    let (mut kept, unused) = remove_allowed(analysis, FileId::SCRIPT, findings);
    let mut macro_files = BTreeSet::new();
    for finding in &kept {
        if finding.is_in_imported_macro && finding.at.file != FileId::SCRIPT {
            macro_files.insert(finding.at.file.0);
        }
    }
    for file in macro_files {
        (kept, _) = remove_allowed(analysis, FileId(file), kept);
    }
    let Some(severity) = UNUSED_SUPPRESSION.level_in(levels) else { return kept };
    // After an error the rules do not see the whole script, so a comment that looks unused may still be needed.
    if analysis.diagnostics.iter().any(Diagnostic::is_error) {
        return kept;
    }
    for suppression in unused {
        if !is_turned_off(suppression.name, levels)
            && let Some(finding) = unused_finding(&suppression)
        {
            kept.push(Diagnostic { severity, ..finding });
        }
    }
    kept
}

/// A comment that allows a finding which only the whole project can show.
#[derive(Clone, Debug)]
pub struct Allowance {
    /// It allows the findings that start in this range of the script.
    pub covers: TextRange,
    /// What to report if it allows nothing. `None` if that cannot be told, or is not wanted.
    pub if_unused: Option<Diagnostic>,
}

/// The script's comments that allow the findings of one name.
pub fn allowances(analysis: &Analysis, name: &str) -> Vec<Allowance> {
    let levels = &analysis.settings().levels;
    let suppressions = comments::suppressions(analysis, FileId::SCRIPT);
    let is_silent = is_turned_off(name, levels) || analysis.diagnostics.iter().any(Diagnostic::is_error);
    let mut found = Vec::new();
    for suppression in suppressions.iter().filter(|suppression| suppression.name == name) {
        let mut if_unused = None;
        if !is_silent && let Some(severity) = UNUSED_SUPPRESSION.level_in(levels) {
            let at = Span { file: FileId::SCRIPT, range: suppression.name_at };
            let finding = UNUSED_SUPPRESSION.finding(at, format!("`{name}` finds nothing here"));
            if_unused = Some(Diagnostic { severity, ..finding });
        }
        found.push(Allowance { covers: suppression.covers, if_unused });
    }
    found
}

/// Returns the findings that are left, and the suppressions in a file that allowed none.
fn remove_allowed(
    analysis: &Analysis,
    file: FileId,
    findings: Vec<Diagnostic>,
) -> (Vec<Diagnostic>, Vec<Suppression<'_>>) {
    let suppressions = comments::suppressions(analysis, file);
    if suppressions.is_empty() {
        return (findings, suppressions);
    }
    // The findings are sorted by name and offset, so that a suppression takes its own without looking at the others.
    let mut unclaimed = BTreeSet::new();
    for (index, finding) in findings.iter().enumerate() {
        // A finding in an imported macro can be allowed there, or at the call.
        if let Some(at) = [Some(finding.at), finding.importing_call()].into_iter().flatten().find(|at| at.file == file)
        {
            unclaimed.insert((finding.code.name(), at.range.start(), index));
        }
    }
    let mut findings: Vec<Option<Diagnostic>> = findings.into_iter().map(Some).collect();
    let mut unused = Vec::new();
    for suppression in suppressions {
        let Suppression { name, covers, .. } = suppression;
        let mut is_used = false;
        for (.., index) in unclaimed.extract_if((name, covers.start(), 0)..=(name, covers.end(), usize::MAX), |_| true)
        {
            findings[index] = None;
            is_used = true;
        }
        if !is_used {
            unused.push(suppression);
        }
    }
    (findings.into_iter().flatten().collect(), unused)
}

fn is_turned_off(name: &str, levels: &Levels) -> bool {
    match rule(name) {
        Some(rule) => rule.level_in(levels).is_none(),
        None => levels.get(name) == Some(&None),
    }
}

fn unused_finding(suppression: &Suppression<'_>) -> Option<Diagnostic> {
    let name = suppression.name;
    let at = Span { file: FileId::SCRIPT, range: suppression.name_at };
    if !names().any(|known| known == name) {
        let finding = UNUSED_SUPPRESSION.finding(at, format!("there is no rule named `{name}`"));
        return Some(match nearest(name, names()) {
            Some(intended) => finding.suggest(at, intended),
            None => finding,
        });
    }
    // One script cannot tell whether another disagrees with it. See `allowances`.
    if name == Code::StoreLoadMismatch.name() {
        return None;
    }
    // A rule about data finds nothing on a machine without the data, and the comment is for the machines that have it.
    if let Some(rule) = rule(name)
        && let Check::Data(..) = rule.check
    {
        return None;
    }
    let finding = UNUSED_SUPPRESSION.finding(at, format!("`{name}` finds nothing here"));
    Some(match suppression.whole_comment {
        Some(range) => finding.fix("remove the comment", Span { range, ..at }, "").safe(),
        None => finding,
    })
}

#[cfg(test)]
mod tests {
    use crate::testing::codes;

    const TEST: &str = "b = FILTER sales BY shop == null;";

    #[test]
    fn a_comment_covers_the_statement_after_it_or_around_it() {
        for allowed in [
            format!("-- snout: allow(null-comparison)\n{TEST}"),
            format!("{TEST} -- snout: allow(null-comparison) because of the old export"),
            format!("{TEST}\r\n/* snout: allow-file(null-comparison) */\r\n"),
            "b = FILTER sales -- snout: allow(null-comparison)\n  BY shop == null;".to_owned(),
            "%default year 2021; -- snout: allow(semicolon-in-parameter, unused-parameter)\nb = LIMIT sales 1;"
                .to_owned(),
        ] {
            assert_eq!(codes(&format!("{allowed}\nSTORE b INTO 'b';")), [""; 0], "{allowed}");
        }
    }

    #[test]
    fn a_comment_covers_no_other_statement() {
        let script = format!(
            "-- snout: allow(null-comparison)\na = LIMIT sales 1;\n{TEST}\nSTORE a INTO 'a'; STORE b INTO 'b';"
        );
        assert_eq!(codes(&script), ["null-comparison", "unused-suppression"]);
    }

    #[test]
    fn text_in_a_string_is_no_comment() {
        let script = "b = FILTER sales BY shop == null AND item == '-- snout: allow(null-comparison)';\nDUMP b;";
        assert_eq!(codes(script), ["null-comparison"]);
    }

    #[test]
    fn an_error_cannot_be_allowed() {
        assert_eq!(codes("b = FILTER sales BY nope > 1; -- snout: allow(unknown-field)\nDUMP b;"), ["unknown-field"]);
    }
}
