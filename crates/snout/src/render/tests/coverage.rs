//! What no row of any test has reached.

use std::collections::BTreeMap;
use std::io::{self, Write};

use snout_analysis::wording::excerpt;
use snout_fixture::{Coverage, Covered, Site, SiteKind};

use super::STRONG;
use crate::render::places::Places;
use crate::render::{path, visible, with_slashes};

pub(crate) fn coverage(coverage: &Coverage, out: &mut impl Write) -> io::Result<()> {
    let mut places = Places::default();
    for Covered { file, sites } in coverage.files() {
        let share = |of_statements: bool| {
            let all = sites.iter().filter(|(site, _)| is_statement(site) == of_statements);
            format!("{} of {}", all.clone().filter(|(_, is_reached)| **is_reached).count(), all.count())
        };
        let name = visible(&path(&file.path)).into_owned();
        writeln!(out, "{STRONG}Coverage of {name}{STRONG:#}: statements {}, branches {}", share(true), share(false))?;
        let mut idle = None;
        for site in sites.iter().filter(|(_, is_reached)| !**is_reached).map(|(site, _)| site) {
            // The branches of a statement that no row reaches go without saying.
            if idle.is_some_and(|idle: Site| idle.range().contains_range(site.range())) {
                continue;
            }
            let missed = match site.kind {
                SiteKind::Statement => "no row reaches",
                SiteKind::Kept => "no row is kept by",
                SiteKind::Dropped => "no row is dropped by",
                SiteKind::Split => "no row goes to",
                SiteKind::Chosen => "no row chooses",
            };
            idle = Some(*site).filter(is_statement).or(idle);
            let (start, text) = (places.position(file, site.range().start()), excerpt(&file.text[site.range()]));
            writeln!(out, "  {name}:{}:{}: {missed} `{}`", start.line, start.column, visible(&text))?;
        }
        writeln!(out)?;
    }
    Ok(())
}

pub(crate) fn lcov(coverage: &Coverage, out: &mut impl Write) -> io::Result<()> {
    let mut places = Places::default();
    for Covered { file, sites } in coverage.files() {
        writeln!(out, "SF:{}", visible(&with_slashes(&path(&file.path))))?;
        let (mut lines, mut branches) = (BTreeMap::new(), vec![]);
        for (site, &is_reached) in sites {
            let line = places.position(file, site.range().start()).line;
            if is_statement(site) {
                *lines.entry(line).or_insert(true) &= is_reached;
            } else {
                writeln!(out, "BRDA:{line},0,{},{}", branches.len(), u8::from(is_reached))?;
                branches.push(is_reached);
            }
        }
        writeln!(out, "BRF:{}\nBRH:{}", branches.len(), branches.iter().filter(|is_reached| **is_reached).count())?;
        lines.iter().try_for_each(|(line, is_reached)| writeln!(out, "DA:{line},{}", u8::from(*is_reached)))?;
        writeln!(out, "LF:{}\nLH:{}", lines.len(), lines.values().filter(|is_reached| **is_reached).count())?;
        writeln!(out, "end_of_record")?;
    }
    Ok(())
}

fn is_statement(site: &Site) -> bool {
    site.kind == SiteKind::Statement
}
