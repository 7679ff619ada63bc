//! What no row of any test has reached.

use std::collections::BTreeMap;
use std::fmt;
use std::io::{self, Write};

use snout_fixture::{Coverage, CoveragePoint, Covered, PointKind};

use super::STRONG;
use crate::render::positions::Positions;
use crate::render::{path, visible, with_slashes};

pub(crate) fn coverage(coverage: &Coverage, out: &mut impl Write) -> io::Result<()> {
    let mut positions = Positions::default();
    for covered @ Covered { file, points } in coverage.files() {
        let name = visible(&path(&file.path)).into_owned();
        let (mut statements, mut branches) = (Tally::default(), Tally::default());
        for (point, &is_reached) in points {
            if is_statement(point) { statements.add(is_reached) } else { branches.add(is_reached) }
        }
        writeln!(out, "{STRONG}Coverage of {name}{STRONG:#}: statements {statements}, branches {branches}")?;
        for (start, gap) in coverage.gaps(covered) {
            let start = positions.position(file, start);
            writeln!(out, "  {name}:{}:{}: {}", start.line, start.column, visible(&gap))?;
        }
        writeln!(out)?;
    }
    Ok(())
}

pub(crate) fn lcov(coverage: &Coverage, out: &mut impl Write) -> io::Result<()> {
    let mut positions = Positions::default();
    for Covered { file, points } in coverage.files() {
        writeln!(out, "SF:{}", visible(&with_slashes(&path(&file.path))))?;
        let (mut lines, mut branches) = (BTreeMap::new(), Tally::default());
        for (point, &is_reached) in points {
            let line = positions.position(file, point.range().start()).line;
            if is_statement(point) {
                *lines.entry(line).or_insert(true) &= is_reached;
            } else {
                writeln!(out, "BRDA:{line},0,{},{}", branches.all, u8::from(is_reached))?;
                branches.add(is_reached);
            }
        }
        writeln!(out, "BRF:{}\nBRH:{}", branches.all, branches.reached)?;
        let mut line_tally = Tally::default();
        for (line, is_reached) in lines {
            writeln!(out, "DA:{line},{}", u8::from(is_reached))?;
            line_tally.add(is_reached);
        }
        writeln!(out, "LF:{}\nLH:{}", line_tally.all, line_tally.reached)?;
        writeln!(out, "end_of_record")?;
    }
    Ok(())
}

fn is_statement(point: &CoveragePoint) -> bool {
    point.kind == PointKind::Statement
}

#[derive(Default)]
struct Tally {
    reached: usize,
    all: usize,
}

impl Tally {
    fn add(&mut self, is_reached: bool) {
        self.reached += usize::from(is_reached);
        self.all += 1;
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} of {}", self.reached, self.all)
    }
}
