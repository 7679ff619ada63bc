//! How many findings each code has.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::io::{self, Write};

use serde::Serialize;
use snout_project::Finding;
use snout_syntax::TableLayout;

use super::listing::write_json;
use super::severity_name;

#[derive(Serialize)]
struct Row {
    code: &'static str,
    severity: &'static str,
    count: usize,
    /// How many of them have a safe fix.
    fixable: usize,
}

/// The gravest first, and among those the commonest.
fn rows(findings: &[Finding]) -> Vec<Row> {
    let mut rows = BTreeMap::new();
    for finding in findings {
        let (code, severity) = (finding.diagnostic.code.name(), finding.diagnostic.severity);
        let row = rows.entry((severity, code)).or_insert(Row {
            code,
            severity: severity_name(severity),
            count: 0,
            fixable: 0,
        });
        row.count += 1;
        row.fixable += usize::from(finding.automatic_fix(false).is_some());
    }
    let mut rows: Vec<_> = rows.into_iter().collect();
    rows.sort_by_key(|((severity, _), row)| Reverse((*severity, row.count)));
    rows.into_iter().map(|(_, row)| row).collect()
}

pub(crate) fn statistics(findings: &[Finding], out: &mut impl Write) -> io::Result<()> {
    let layout = TableLayout::with_widths([6, 7]).align_right(0);
    for Row { code, severity, count, fixable } in rows(findings) {
        let name = if fixable > 0 { format!("{code} ({fixable} fixable)") } else { code.to_owned() };
        writeln!(out, "{}", layout.plain_row(&[&count.to_string(), severity, &name]))?;
    }
    Ok(())
}

pub(crate) fn statistics_as_json(findings: &[Finding], out: &mut impl Write) -> io::Result<()> {
    write_json(&rows(findings), out)
}
