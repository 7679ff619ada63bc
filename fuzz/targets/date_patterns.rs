//! Three lines: a date pattern or a duration, a date, and a zone.

#![no_main]

use snout_data::{DateTime, Value};
use snout_fuzz::{call, chararray, parts};

const WHOLE: &str = "yyyy-MM-dd'T'HH:mm:ss.SSSZZ";

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let input = String::from_utf8_lossy(bytes);
    let [pattern, text, zone] = parts(&input, "\n");
    let zone = snout_data::zone_by_id(zone).unwrap_or(jiff::tz::TimeZone::UTC);
    let read = call("ToDate2ARGS", &[chararray(text), chararray(pattern)]);
    let written = DateTime::parse_iso(text, &zone).map(Value::DateTime);
    for time in read.into_iter().chain(written) {
        let Value::DateTime(DateTime { millis, .. }) = time else { panic!("ToDate gave {time:?}") };
        let time = Value::DateTime(DateTime { millis, zone: zone.clone() });
        if let Ok(printed) = call("ToString", &[time.clone(), chararray(pattern)]) {
            _ = call("ToDate3ARGS", &[printed, chararray(pattern), chararray(zone.iana_name().unwrap_or("UTC"))]);
        }
        assert_reads_back(millis, pattern);
        if let Ok(later) = call("AddDuration", &[time.clone(), chararray(pattern)]) {
            let between = |unit, end: &Value, start: &Value| call(unit, &[end.clone(), start.clone()]);
            for unit in ["YearsBetween", "MonthsBetween", "DaysBetween"] {
                assert_eq!(between(unit, &later, &later), Ok(Value::Long(0)));
                assert!(between(unit, &later, &time).is_ok());
            }
        }
    }
});

/// A whole date says the same in a pattern as in ISO 8601, and reads back with any parts that only repeat it.
fn assert_reads_back(millis: i64, pattern: &str) {
    let time = Value::DateTime(DateTime { millis, zone: jiff::tz::TimeZone::UTC });
    let print = |pattern: &str| call("ToString", &[time.clone(), chararray(pattern)]).expect("a valid pattern");
    assert_eq!(print(WHOLE).to_string().replace("+00:00", "Z"), time.to_string());

    let runs = pattern.as_bytes().chunk_by(|left, right| left == right);
    let repeats = runs.filter(|run| run.len() < 10 && b"MDdeEaHkKhms".contains(&run[0]));
    let pattern = repeats.fold(WHOLE.to_owned(), |whole, run| whole + " " + &String::from_utf8_lossy(run));
    // The first day of the first year is before the first instant that a datetime can hold.
    if millis > i64::MIN / 2 {
        assert_eq!(call("ToDate2ARGS", &[print(&pattern), chararray(&pattern)]), Ok(time.clone()), "in {pattern}");
    }
}
