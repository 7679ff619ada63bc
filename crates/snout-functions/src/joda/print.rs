//! Writes a datetime in a pattern.

use jiff::Timestamp;
use snout_data::DateTime;

use super::Pattern;
use super::part::Clock;
use super::pattern::{Item, spell};
use crate::Failure;

/// Java's full names for the zones' abbreviations, each with its offset in hours, since some are used twice.
pub(super) const FULL_ZONE_NAMES: &[(&str, i64, &str)] = &[
    ("UTC", 0, "Coordinated Universal Time"),
    ("GMT", 0, "Greenwich Mean Time"),
    ("BST", 1, "British Summer Time"),
    ("CET", 1, "Central European Time"),
    ("CEST", 2, "Central European Summer Time"),
    ("EET", 2, "Eastern European Time"),
    ("EEST", 3, "Eastern European Summer Time"),
    ("IST", 5, "India Standard Time"),
    ("CST", 8, "China Standard Time"),
    ("JST", 9, "Japan Standard Time"),
    ("EST", -5, "Eastern Standard Time"),
    ("EDT", -4, "Eastern Daylight Time"),
    ("CST", -6, "Central Standard Time"),
    ("CDT", -5, "Central Daylight Time"),
    ("MST", -7, "Mountain Standard Time"),
    ("MDT", -6, "Mountain Daylight Time"),
    ("PST", -8, "Pacific Standard Time"),
    ("PDT", -7, "Pacific Daylight Time"),
];

impl Pattern {
    pub(crate) fn print(&self, time: &DateTime, output: &mut String) -> Result<(), Failure> {
        self.print_naming_zone(time, None, output)
    }

    pub(super) fn print_naming_zone(
        &self,
        time: &DateTime,
        zone_name: Option<&str>,
        output: &mut String,
    ) -> Result<(), Failure> {
        let clock = Clock::at(time.local_millis());
        for item in &self.items {
            match *item {
                Item::Literal(ref text) => output.push_str(text),
                Item::Number { part, width, .. } => push_number(output, clock.get(part), width),
                Item::ShortYear { part, .. } => push_number(output, clock.get(part).abs() % 100, 2),
                Item::Name { part, full } => {
                    let (names, first) = part.names();
                    output.push_str(spell(names[(clock.get(part) - first) as usize], full));
                }
                Item::Fraction { digits } => {
                    let end = output.len() + digits;
                    push_number(output, clock.time % 1000, 3);
                    output.extend(std::iter::repeat_n('0', digits));
                    output.truncate(end);
                }
                Item::Offset { colon } => push_offset(output, time, colon),
                Item::ZoneId => push_zone_id(output, time),
                Item::ZoneName { .. } if let Some(name) = zone_name => output.push_str(name),
                Item::ZoneName { full } => push_zone_name(output, time, full)?,
            }
        }
        Ok(())
    }
}

fn push_number(output: &mut String, number: i64, width: usize) {
    let mut buffer = itoa::Buffer::new();
    let digits = buffer.format(number.unsigned_abs());
    if number < 0 {
        output.push('-');
    }
    for _ in digits.len()..width {
        output.push('0');
    }
    output.push_str(digits);
}

fn push_offset(output: &mut String, time: &DateTime, colon: bool) {
    let minutes = time.offset_millis() / 60_000;
    output.push(if minutes < 0 { '-' } else { '+' });
    push_number(output, minutes.abs() / 60, 2);
    if colon {
        output.push(':');
    }
    push_number(output, minutes.abs() % 60, 2);
}

fn push_zone_id(output: &mut String, time: &DateTime) {
    match time.zone.iana_name() {
        Some("Etc/UTC") => output.push_str("UTC"),
        Some(region) => output.push_str(region),
        None if time.offset_millis() == 0 => output.push_str("UTC"),
        None => push_offset(output, time, true),
    }
}

fn push_zone_name(output: &mut String, time: &DateTime, full: bool) -> Result<(), Failure> {
    let region = time.zone.iana_name().or((time.offset_millis() == 0).then_some("UTC"));
    let Some(region) = region else {
        push_offset(output, time, true);
        return Ok(());
    };
    let info = time.zone.to_offset_info(Timestamp::from_millisecond(time.millis).unwrap_or_default());
    let short = if region == "UTC" { region } else { info.abbreviation() };
    let name = if full {
        let hours = time.offset_millis() / 3_600_000;
        FULL_ZONE_NAMES.iter().find(|(known, offset, _)| *known == short && *offset == hours).map(|(.., name)| *name)
    } else {
        short.starts_with(char::is_alphabetic).then_some(short)
    };
    let Some(name) = name else {
        return Err(Failure(format!(
            "snout does not know Java's name for the zone `{region}`; `ZZZ` writes the region"
        )));
    };
    output.push_str(name);
    Ok(())
}
