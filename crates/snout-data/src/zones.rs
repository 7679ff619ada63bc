//! Time zones as Pig knows them. Its Joda-Time holds the rules of March 2016, which many regions have changed since.

use std::ops::RangeInclusive;
use std::sync::{LazyLock, OnceLock};

use jiff::Timestamp;
use jiff::tz::{TimeZone, TimeZoneDatabase};
use rustc_hash::FxHashMap;

use crate::{DateTime, MILLIS_PER_DAY, Value, date_of_day};

/// The zones that were named after Pig's rules were made, each with an older name for the same clocks.
const NEWER_ZONES: &[(&str, Option<&str>)] = &[
    ("America/Ciudad_Juarez", Some("America/Denver")),
    ("America/Coyhaique", None),
    ("America/Nuuk", Some("America/Godthab")),
    ("America/Punta_Arenas", None),
    ("Asia/Atyrau", Some("Asia/Aqtau")),
    ("Asia/Famagusta", Some("Asia/Nicosia")),
    ("Asia/Qostanay", None),
    ("Asia/Tomsk", Some("Asia/Barnaul")),
    ("Asia/Yangon", Some("Asia/Rangoon")),
    ("Europe/Kirov", Some("Europe/Moscow")),
    ("Europe/Kyiv", Some("Europe/Kiev")),
    ("Europe/Saratov", Some("Europe/Astrakhan")),
    ("Factory", None),
    ("Pacific/Kanton", Some("Pacific/Enderbury")),
];

/// The regions for which Pig's rules differ from today's, under each of their names.
static REGIONS: LazyLock<FxHashMap<&'static str, Region>> = LazyLock::new(|| {
    let mut regions = FxHashMap::default();
    for line in include_str!("zones.txt").lines() {
        if line.starts_with('#') {
            continue;
        }
        let names = line.split(' ').next().unwrap_or_default();
        for name in names.split(',') {
            regions.insert(name, Region::parse(line));
        }
    }
    regions
});

/// A line of `zones.txt`.
struct Region {
    name: &'static str,
    /// The years in which Pig has other offsets, which snout does not reproduce.
    uncertain_years: Vec<RangeInclusive<i64>>,
    /// The instant at which the region gave up a rule, and that rule in POSIX form. Pig keeps applying it.
    outdated_rule: Option<(Timestamp, &'static str)>,
    zone: OnceLock<Option<TimeZone>>,
}

impl Region {
    fn parse(line: &'static str) -> Region {
        let mut columns = line.split(' ');
        let names = columns.next().unwrap_or_default();
        let name = names.split(',').next().unwrap_or_default();
        let mut uncertain_years = Vec::new();
        for years in columns.next().unwrap_or("-").split(',').filter(|years| *years != "-") {
            let (first, last) = years.split_once("..").unwrap_or((years, years));
            uncertain_years.push(first.parse().unwrap_or(i64::MIN)..=last.parse().unwrap_or(i64::MAX));
        }
        let outdated_rule = match (columns.next(), columns.next()) {
            (Some(since), Some(rule)) => Some((since.parse().expect("the table's instants are in ISO 8601"), rule)),
            _ => None,
        };
        Region { name, uncertain_years, outdated_rule, zone: OnceLock::new() }
    }

    fn build(&self) -> Option<TimeZone> {
        let current = current_zone(self.name)?;
        match self.outdated_rule {
            Some((since, rule)) => TimeZone::tzif(self.name, &spliced_tzif(&current, since, rule)?).ok(),
            None => Some(current),
        }
    }

    fn warning_at(&self, millis: i64) -> Option<String> {
        let (year, ..) = date_of_day(millis.div_euclid(MILLIS_PER_DAY));
        if self.uncertain_years.iter().any(|years| years.contains(&year)) {
            return Some(format!(
                "Pig's rules for the time zone `{}` date from 2016 and differ from snout's in {year}, so Pig may give \
                 other times; an offset such as `+03:00` means the same to both",
                self.name
            ));
        }
        let (since, _) = self.outdated_rule?;
        if millis < since.as_millisecond() {
            return None;
        }
        Some(self.outdated_since(since))
    }

    fn outdated_since(&self, since: Timestamp) -> String {
        format!(
            "Pig's rules for the time zone `{}` date from 2016 and miss its change of {}, so later times can be wrong, \
             in snout as in Pig; an offset such as `+03:00` does not depend on them",
            self.name,
            since.strftime("%Y-%m-%d")
        )
    }
}

/// A region, in its exact letter case, with today's rules. They are the same on every machine.
pub fn current_zone(name: &str) -> Option<TimeZone> {
    TimeZoneDatabase::bundled().get(name).ok().filter(|zone| zone.iana_name() == Some(name))
}

/// A region, in its exact letter case, with Pig's rules.
pub(crate) fn region(name: &str) -> Option<TimeZone> {
    match REGIONS.get(name) {
        Some(region) => region.zone.get_or_init(|| region.build()).clone(),
        None if is_newer(name) => None,
        None => current_zone(name),
    }
}

fn is_newer(name: &str) -> bool {
    NEWER_ZONES.iter().any(|(newer, _)| *newer == name)
}

/// The machine's zone, with the rules that Pig has for it.
pub fn with_pigs_rules(zone: TimeZone) -> TimeZone {
    zone.iana_name().and_then(region).unwrap_or(zone)
}

/// Says why Pig refuses the name of a zone that exists today.
pub fn newer_zone_advice(name: &str) -> Option<String> {
    let (_, older) = NEWER_ZONES.iter().find(|(newer, _)| *newer == name)?;
    let remedy = match older {
        Some(older) => format!("`{older}`"),
        None => "an offset such as `+03:00`".to_owned(),
    };
    Some(format!("Pig's time zones date from 2016, so it does not know `{name}`; use {remedy}"))
}

/// A warning for a zone in which Pig gets recent times wrong.
pub fn outdated_zone_warning(name: &str) -> Option<String> {
    let region = REGIONS.get(name)?;
    if let Some((since, _)) = region.outdated_rule {
        return Some(region.outdated_since(since));
    }
    let last_years = region.uncertain_years.last()?;
    if *last_years.end() != i64::MAX {
        return None;
    }
    region.warning_at(crate::day_number(*last_years.start(), 1, 1)? * MILLIS_PER_DAY)
}

impl DateTime {
    /// Whether a zone has changed its offset since 2000, as one with daylight saving time does.
    pub fn has_changing_offset(zone: &str) -> bool {
        const YEAR_2000: jiff::Timestamp = jiff::Timestamp::constant(946_684_800, 0);
        let Some(zone) = crate::zone_by_id(zone) else { return false };
        zone.following(YEAR_2000).take(100).any(|change| change.offset() != zone.to_offset(YEAR_2000))
    }
}

/// A warning for the first datetime whose offset in Pig is not the one that its zone had at the time.
pub fn zone_warning(values: &[Value]) -> Option<String> {
    let mut last: Option<(&str, Option<&Region>)> = None;
    for value in values {
        let Value::DateTime(DateTime { millis, zone }) = value else { continue };
        let Some(name) = zone.iana_name() else { continue };
        if last.is_none_or(|(known, _)| known != name) {
            // Only the machine's own zone can be one that Pig does not know.
            if let Some(advice) = newer_zone_advice(name) {
                return Some(format!("{advice} in pig.datetime.default.tz, or Pig takes this machine to be in UTC"));
            }
            last = Some((name, REGIONS.get(name)));
        }
        if let Some((_, Some(region))) = last
            && let Some(warning) = region.warning_at(*millis)
        {
            return Some(warning);
        }
    }
    None
}

/// A zone's history up to an instant and a POSIX rule from then on, in the format of RFC 8536.
fn spliced_tzif(history: &TimeZone, since: Timestamp, rule: &str) -> Option<Vec<u8>> {
    let future = TimeZone::posix(rule).ok()?;
    let mut instants: Vec<Timestamp> = history.preceding(since).map(|change| change.timestamp()).collect();
    instants.reverse();
    instants.push(since);

    // The first kind of local time holds before any change.
    let (mut kinds, mut abbreviations, mut indexes) = (Vec::<[u8; 6]>::new(), String::new(), Vec::new());
    for &instant in [Timestamp::MIN].iter().chain(&instants) {
        let local = if instant == since { &future } else { history }.to_offset_info(instant);
        let abbreviation = format!("{}\0", local.abbreviation());
        if !abbreviations.contains(&abbreviation) {
            abbreviations += &abbreviation;
        }
        let [a, b, c, d] = local.offset().seconds().to_be_bytes();
        let kind = [a, b, c, d, local.dst().is_dst().into(), abbreviations.find(&abbreviation)?.try_into().ok()?];
        if !kinds.contains(&kind) {
            kinds.push(kind);
        }
        indexes.push(u8::try_from(kinds.iter().position(|known| *known == kind)?).ok()?);
    }

    let mut file = tzif_header(0, 1, 1);
    // The block for readers of version 1 holds one empty kind and its empty abbreviation.
    file.extend([0; 7]);
    file.extend(tzif_header(instants.len(), kinds.len(), abbreviations.len()));
    file.extend(instants.iter().flat_map(|instant| instant.as_second().to_be_bytes()));
    file.extend(&indexes[1..]);
    file.extend(kinds.as_flattened());
    file.extend(format!("{abbreviations}\n{rule}\n").bytes());
    Some(file)
}

fn tzif_header(changes: usize, kinds: usize, abbreviation_bytes: usize) -> Vec<u8> {
    let mut header = b"TZif3".to_vec();
    header.extend([0; 15]);
    for count in [0, 0, 0, changes, kinds, abbreviation_bytes] {
        header.extend((count as u32).to_be_bytes());
    }
    header
}

#[test]
fn every_region_keeps_its_history_and_then_leaves_todays_rules() {
    for (name, entry) in REGIONS.iter() {
        let (pigs, current) = (region(name).expect(name), current_zone(entry.name).unwrap());
        let Some((since, _)) = entry.outdated_rule else { continue };
        for change in current.preceding(since) {
            assert_eq!(pigs.to_offset(change.timestamp()), change.offset(), "{name}");
        }
        assert_ne!(pigs.to_offset(since), current.to_offset(since), "{name}");
    }
}

#[test]
fn only_times_that_pig_gets_wrong_are_warned_of() {
    let warning = |text, name| zone_warning(&[Value::DateTime(DateTime::parse_iso(text, &current_zone(name)?)?)]);
    assert!(warning("2020-01-01", "Europe/Istanbul").unwrap().contains("change of 2016-10-30"));
    assert!(warning("1945-06-01", "Europe/Berlin").unwrap().contains("in 1945"));
    assert!(warning("2020-01-01", "Europe/Kyiv").unwrap().contains("`Europe/Kiev`"));
    assert_eq!(warning("2015-01-01", "Europe/Istanbul"), None);
    assert_eq!(warning("2020-01-01", "Europe/Berlin"), None);
    assert!(outdated_zone_warning("Asia/Tehran").is_some());
    assert_eq!(outdated_zone_warning("Europe/Berlin"), None);
}
