//! Time zones as `java.util.TimeZone` names them. Their rules come with Java, and are kept up to date.

use jiff::Timestamp;
use jiff::tz::{Offset, TimeZone};
use snout_data::current_zone;

use super::print::FULL_ZONE_NAMES;
use crate::Failure;

/// The three-letter names that stand for regions.
#[rustfmt::skip]
const SHORT_IDS: &[(&str, &str)] = &[
    ("ACT", "Australia/Darwin"), ("AET", "Australia/Sydney"), ("AGT", "America/Argentina/Buenos_Aires"),
    ("ART", "Africa/Cairo"), ("AST", "America/Anchorage"), ("BET", "America/Sao_Paulo"), ("BST", "Asia/Dhaka"),
    ("CAT", "Africa/Harare"), ("CNT", "America/St_Johns"), ("CST", "America/Chicago"), ("CTT", "Asia/Shanghai"),
    ("EAT", "Africa/Addis_Ababa"), ("ECT", "Europe/Paris"), ("IET", "America/Indiana/Indianapolis"),
    ("IST", "Asia/Kolkata"), ("JST", "Asia/Tokyo"), ("MIT", "Pacific/Apia"), ("NET", "Asia/Yerevan"),
    ("NST", "Pacific/Auckland"), ("PLT", "Asia/Karachi"), ("PNT", "America/Phoenix"), ("PRT", "America/Puerto_Rico"),
    ("PST", "America/Los_Angeles"), ("SST", "Pacific/Guadalcanal"), ("VST", "Asia/Ho_Chi_Minh"),
];

/// The common abbreviations in dates, with their offsets in minutes.
#[rustfmt::skip]
const ABBREVIATIONS: &[(&str, i64)] = &[
    ("UTC", 0), ("PST", -480), ("PDT", -420), ("MST", -420), ("MDT", -360), ("CST", -360), ("CDT", -300),
    ("EST", -300), ("EDT", -240), ("HST", -600), ("AKST", -540), ("AKDT", -480), ("AST", -240), ("ADT", -180),
    ("NST", -210), ("NDT", -150), ("BRT", -180), ("BRST", -120), ("WET", 0), ("WEST", 60), ("BST", 60), ("CET", 60),
    ("CEST", 120), ("MET", 60), ("MEST", 120), ("EET", 120), ("EEST", 180), ("IST", 120), ("IDT", 180),
    ("SAST", 120), ("MSK", 180), ("HKT", 480), ("SGT", 480), ("JST", 540), ("KST", 540), ("AWST", 480),
    ("ACST", 570), ("AEST", 600), ("AEDT", 660), ("NZST", 720), ("NZDT", 780),
];

#[derive(Clone)]
pub(crate) struct JavaZone {
    pub(super) rules: TimeZone,
    /// What `z` writes for a zone that is only an offset.
    pub(super) fixed_name: Option<String>,
}

impl JavaZone {
    /// Any name that Java does not know means GMT.
    pub(crate) fn named(id: &str) -> JavaZone {
        let region = SHORT_IDS.iter().find(|(short, _)| *short == id).map_or(id, |(_, region)| region);
        if let Some(rules) = current_zone(region) {
            return JavaZone { rules, fixed_name: None };
        }
        let Some(minutes) = id.strip_prefix("GMT").and_then(custom_offset) else {
            return JavaZone::named("GMT");
        };
        let sign = if minutes < 0 { '-' } else { '+' };
        JavaZone {
            rules: TimeZone::fixed(Offset::from_seconds(minutes * 60).unwrap_or(Offset::UTC)),
            fixed_name: Some(format!("GMT{sign}{:02}:{:02}", minutes.abs() / 60, minutes.abs() % 60)),
        }
    }
}

/// The minutes in `+2`, `+0530` or `-5:30`.
fn custom_offset(text: &str) -> Option<i32> {
    let digits = text.strip_prefix(['+', '-'])?;
    let (hours, minutes) = match digits.split_once(':') {
        Some((hours, minutes)) if minutes.len() == 2 => (hours, minutes),
        None if digits.len() <= 2 => (digits, "0"),
        None => digits.split_at_checked(digits.len() - 2)?,
        Some(_) => return None,
    };
    let (hours, minutes) = (hours.parse::<u8>().ok()?, minutes.parse::<u8>().ok()?);
    let sign = if text.starts_with('-') { -1 } else { 1 };
    (hours < 24 && minutes < 60).then_some(sign * (i32::from(hours) * 60 + i32::from(minutes)))
}

/// Reads `-0500`, `GMT+2:00` or a zone's name from a date, and gives the offset in milliseconds.
pub(super) fn read_zone(text: &mut &str, own_zone: &TimeZone) -> Result<Option<i64>, Failure> {
    if text.starts_with(['+', '-']) {
        let has_colon = text.bytes().take("+0000".len()).any(|byte| byte == b':');
        return Ok(if has_colon { None } else { read_offset(text, "+0000".len()) });
    }
    if skip(text, "GMT") {
        if !text.starts_with(['+', '-']) {
            return Ok(Some(0));
        }
        let Some(colon) = text.find(':') else { return Ok(None) };
        return Ok(read_offset(text, colon + ":00".len()));
    }
    // The zone of the format comes first, so that `IST` is India's time there and Israel's elsewhere.
    const WINTER_AND_SUMMER: [Timestamp; 2] =
        [Timestamp::constant(1_704_067_200, 0), Timestamp::constant(1_719_792_000, 0)];
    for local in WINTER_AND_SUMMER.map(|instant| own_zone.to_offset_info(instant)) {
        if local.abbreviation().starts_with(char::is_alphabetic) && skip(text, local.abbreviation()) {
            return Ok(Some(i64::from(local.offset().seconds()) * 1000));
        }
    }
    let full_names =
        FULL_ZONE_NAMES.iter().map(|&(short, hours, name)| (name, hours * 60 + if short == "IST" { 30 } else { 0 }));
    for (name, minutes) in full_names.chain(ABBREVIATIONS.iter().copied()) {
        if skip(text, name) {
            return Ok(Some(minutes * 60_000));
        }
    }
    let word = text.split(|character: char| !character.is_ascii_alphabetic()).next().unwrap_or_default();
    let may_be_a_name = (3..=5).contains(&word.len()) && word.ends_with('T') || text.contains(" Time");
    if may_be_a_name {
        return Err(Failure(format!("snout does not know which zone Java takes `{text}` for")));
    }
    Ok(None)
}

fn read_offset(text: &mut &str, length: usize) -> Option<i64> {
    let (offset, rest) = text.split_at_checked(length)?;
    *text = rest;
    Some(i64::from(custom_offset(offset)?) * 60_000)
}

fn skip(text: &mut &str, name: &str) -> bool {
    match text.split_at_checked(name.len()) {
        Some((word, rest)) if word.eq_ignore_ascii_case(name) => {
            *text = rest;
            true
        }
        _ => false,
    }
}
