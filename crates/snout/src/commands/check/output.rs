//! The flags that say how findings are printed.

use std::io::{self, Write};

use clap::{Args, ValueEnum};
use snout_project::Checked;
use snout_syntax::Severity;

use crate::exit::Stop;
use crate::render::{self, Terminal, count};

#[derive(Args)]
pub(super) struct OutputFlags {
    /// How to print what is found
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// Show and fix hints too
    #[arg(long)]
    pub(super) hints: bool,
    /// Count the findings of each code, in place of listing them
    #[arg(long)]
    statistics: bool,
    /// List all that could not be seen, in place of the findings
    #[arg(long, conflicts_with_all = ["statistics", "diff", "write_baseline"])]
    unseen: bool,
}

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
enum Format {
    /// With the source lines
    #[default]
    Full,
    /// One line for each
    Concise,
    /// One JSON array
    Json,
    /// SARIF 2.1.0, for code scanning
    Sarif,
    /// Annotations in GitHub Actions
    Github,
    /// GitLab's Code Quality report
    Gitlab,
    /// A JUnit XML report
    Junit,
}

impl OutputFlags {
    fn is_for_people(&self) -> bool {
        matches!(self.format, Format::Full | Format::Concise)
    }

    pub(super) fn validate(&self) -> Result<(), Stop> {
        if self.is_for_people() || self.format == Format::Json {
            return Ok(());
        }
        if self.statistics {
            return Err(Stop::usage("--statistics can be printed only as text or as JSON"));
        }
        if self.unseen {
            return Err(Stop::usage("--unseen can be printed only as text or as JSON"));
        }
        Ok(())
    }

    pub(super) fn print(
        &self,
        mut checked: Checked,
        mut remarks: Vec<String>,
        mut terminal: Terminal,
        mut out: impl Write,
    ) -> io::Result<()> {
        let is_short = self.statistics || self.unseen || (self.is_for_people() && checked.scripts == 1);
        if !(self.hints || is_short || self.format == Format::Json) {
            let hints =
                checked.findings.extract_if(.., |finding| finding.diagnostic.severity == Severity::Hint).count();
            if hints > 0 {
                remarks.push(format!("Pass --hints to see {}.", count(hints, "hint")));
            }
        }
        if !self.unseen {
            remarks.extend(render::unseen_summary(&checked));
        }
        let findings = &checked.findings;
        match self.format {
            Format::Json if self.unseen => render::unseen_as_json(&checked, &mut out),
            _ if self.unseen => render::unseen(&checked, &mut out),
            Format::Json if self.statistics => render::statistics_as_json(findings, &mut out),
            _ if self.statistics => render::statistics(findings, &mut out),
            Format::Full => terminal.findings(findings, &mut out),
            Format::Concise => render::concise(findings, &mut out),
            Format::Json => render::json(findings, &mut out),
            Format::Sarif => render::sarif(findings, &mut out),
            Format::Github => render::github(findings, &mut out),
            Format::Gitlab => render::gitlab(findings, &mut out),
            Format::Junit => render::junit(findings, &mut out),
        }?;
        if checked.scripts > 0 && self.is_for_people() {
            render::summary(&checked, &remarks, &mut out)?;
        }
        out.flush()
    }
}
