//! `-- snout: allow(rule)` before or inside a statement, and `-- snout: allow-file(rule)` anywhere.

use std::collections::{BTreeMap, BTreeSet};

use snout_analysis::Analysis;
use snout_analysis::wording::nearest;
use snout_syntax::{Code, Diagnostic, FileId, Severity, Span, TextRange, TextSize, TokenKind, tokenize};

use crate::rules::UNUSED_SUPPRESSION;
use crate::{names, rule};

const MARK: &str = "snout:";

struct Suppression<'a> {
    name: &'a str,
    at: TextRange,
    /// The whole comment, if it names nothing else.
    comment: Option<TextRange>,
    covers: TextRange,
    is_used: bool,
}

/// The findings that no comment allows, and one more for each comment that allows nothing.
pub(crate) fn apply(
    analysis: &Analysis,
    levels: &BTreeMap<String, Option<Severity>>,
    mut findings: Vec<Diagnostic>,
) -> Vec<Diagnostic> {
    let text = &*analysis.files[0].text;
    if !text.contains(MARK) {
        return findings;
    }
    let mut suppressions = suppressions(analysis, text);
    let own = findings.iter().enumerate().filter(|(_, finding)| finding.at.file == FileId::SCRIPT);
    let mut left: BTreeSet<(&str, TextSize, usize)> =
        own.map(|(index, finding)| (finding.code.name(), finding.at.range.start(), index)).collect();
    let mut is_allowed = vec![false; findings.len()];
    for Suppression { name, covers, is_used, .. } in &mut suppressions {
        for (.., index) in left.extract_if((*name, covers.start(), 0)..=(*name, covers.end(), usize::MAX), |_| true) {
            (is_allowed[index], *is_used) = (true, true);
        }
    }
    let mut is_allowed = is_allowed.into_iter();
    findings.retain(|_| is_allowed.next() == Some(false));
    let level_of =
        |name: &str| levels.get(name).copied().unwrap_or(rule(name).map_or(Some(Severity::Warning), |rule| rule.level));
    // An error keeps rules from seeing the script whole, and a rule that is off could not have fired.
    if let Some(severity) =
        level_of(UNUSED_SUPPRESSION.name).filter(|_| !analysis.diagnostics.iter().any(Diagnostic::is_error))
    {
        let unused =
            suppressions.iter().filter(|suppression| !suppression.is_used && level_of(suppression.name).is_some());
        findings.extend(unused.filter_map(|suppression| unused_finding(suppression, severity)));
    }
    findings
}

fn unused_finding(suppression: &Suppression<'_>, severity: Severity) -> Option<Diagnostic> {
    let span = |range| Span { file: FileId::SCRIPT, range };
    let (name, at) = (suppression.name, span(suppression.at));
    let finding = |message: String| Diagnostic::new(severity, Code::Rule(UNUSED_SUPPRESSION.name), at, message);
    if !names().any(|known| known == name) {
        let finding = finding(format!("there is no rule named `{name}`"));
        return Some(
            nearest(name, names())
                .into_iter()
                .fold(finding, |finding, meant| finding.fix(format!("write `{meant}`"), at, meant)),
        );
    }
    // Such a rule is silent on a machine without the data, and the comment is for the machines that have it.
    if rule(name).is_some_and(|rule| matches!(rule.check, crate::rule::Check::Data(..))) {
        return None;
    }
    let finding = finding(format!("`{name}` finds nothing here"));
    Some(
        suppression
            .comment
            .into_iter()
            .fold(finding, |finding, comment| finding.fix("remove the comment", span(comment), "").safe()),
    )
}

fn suppressions<'a>(analysis: &Analysis, text: &'a str) -> Vec<Suppression<'a>> {
    let spans = analysis.statements.iter().map(|placed| placed.span()).filter(|span| span.file == FileId::SCRIPT);
    let declarations = analysis.declarations.iter().filter(|declaration| declaration.name_at.file == FileId::SCRIPT);
    let declarations = declarations.map(|declaration| declaration.name_at.range.cover(declaration.value_at.range));
    let mut statements: Vec<TextRange> = spans.map(|span| span.range).chain(declarations).collect();
    statements.sort_by_key(|range| (range.start(), range.end()));

    let mut found = Vec::new();
    for (at, _) in text.match_indices(MARK) {
        let line_start = text[..at].rfind(['\n', '\r']).map_or(0, |end| end + 1);
        let line = text[line_start..].split(['\n', '\r']).next().unwrap_or_default();
        let mut comments =
            tokenize(line).filter(|token| token.kind == TokenKind::Comment).map(|token| token.range + size(line_start));
        let Some(comment) = comments.find(|comment| comment.contains(size(at))) else { continue };
        let Some((verb, rest)) = text[at + MARK.len()..comment.end().into()].split_once('(') else { continue };
        let Some((names, _)) = rest.split_once(')') else { continue };
        let ends_a_line_of_code = !text[line_start..comment.start().into()].trim().is_empty();
        let covers = match verb.trim() {
            "allow-file" => TextRange::up_to(TextSize::of(text)),
            "allow" => covered(&statements, comment, size(line_start), ends_a_line_of_code),
            _ => continue,
        };
        let mut start = at + MARK.len() + verb.len() + 1;
        for part in names.split(',') {
            let name = part.trim();
            let at = TextRange::at(size(start + part.len() - part.trim_start().len()), TextSize::of(name));
            found.push(Suppression { name, at, comment: (part == names).then_some(comment), covers, is_used: false });
            start += part.len() + 1;
        }
    }
    found
}

/// The statement that a comment ends a line of, or else stands in, or else stands before.
fn covered(statements: &[TextRange], comment: TextRange, line_start: TextSize, ends_a_line_of_code: bool) -> TextRange {
    let (before, after) = statements.split_at(statements.partition_point(|range| range.start() < comment.start()));
    let reach = if ends_a_line_of_code { line_start } else { comment.start() };
    let around = before.last().filter(|range| range.end() > reach);
    around.or(after.first()).copied().unwrap_or(comment)
}

fn size(offset: usize) -> TextSize {
    TextSize::new(offset as u32)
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
