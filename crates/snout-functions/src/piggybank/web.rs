//! Functions for the addresses and dates in web servers' logs.

use percent_encoding::percent_decode_str;
use snout_data::Value::{Chararray, Null};
use snout_data::{Field, Type, Value};

use super::piggybank;
use crate::call::{Outcome, chararray, chararray_or_null, null_or_failure};
use crate::catalogue::Family;
use crate::joda::{JavaFormat, JavaZone, unquoted};
use crate::regex::JavaRegex;
use crate::{Body, CallSite, Failure, Role, java};

macro_rules! log_parser {
    ($($declaration:tt)+) => { piggybank!(".util.apachelogparser", $($declaration)+).typed() };
}

#[rustfmt::skip]
pub(super) static FAMILY: Family = Family { title: "Piggybank: web logs", functions: &[
    log_parser!(DateExtractor, "(time: chararray) -> chararray")
        .role(Role::DateExtractor)
        .doc("Rewrites the time of an Apache log line as `yyyy-MM-dd` in UTC, or gives null. A DEFINE may give the \
              pattern to write; or the pattern to read, the pattern to write and perhaps a zone. The patterns and \
              zones are Java's own, so `PST` is a zone and 31 February rolls on into March.")
        .example("DateExtractor('04/Mar/2021:23:30:00 -0500')", "2021-03-05")
        .options(0, 3).checking_options(check_patterns).prepares(rewrite_date),
    log_parser!(HostExtractor, "(url: chararray) -> chararray")
        .doc("The host of a URL in lower case, or null for text that is no URL.")
        .example("HostExtractor('http://Example.org:8080/a')", "example.org")
        .runs(extract_host),
    piggybank!(".util", SearchQuery, "(url: chararray) -> chararray")
        .doc("The words of a URL's `q` or `p` parameter, in lower case, without punctuation and cut to 80 characters.")
        .example("SearchQuery('http://example.org/?q=Pig+Latin%21')", "pig latin")
        .typed().result(|_| Ok(Field::named("query", Type::Chararray))).prepares(search_query),
    log_parser!(SearchEngineExtractor, "(referrer: chararray) -> chararray")
        .doc("The name of the search engine that a URL belongs to, from a list that is built into piggybank."),
    log_parser!(SearchTermExtractor, "(referrer: chararray) -> chararray")
        .doc("The search terms in the URL of one of the search engines that piggybank lists."),
]};

/// See the conformance case functions-more/dateextractor-checks-its-pattern.
fn check_patterns(options: &[String]) -> Result<(), String> {
    for pattern in options.iter().take(2) {
        for letter in unquoted(pattern).flat_map(str::chars) {
            if letter.is_ascii_alphabetic() && !"adhkmsuwyzDEFGHKLMSWXYZ".contains(letter) {
                return Err(format!("has `{letter}` in a date pattern, where it means nothing"));
            }
        }
    }
    Ok(())
}

fn rewrite_date(site: &CallSite<'_>) -> Result<Body, Failure> {
    const LOG_TIME: &str = "dd/MMM/yyyy:HH:mm:ss Z";
    let (read, written) = match site.options {
        [] => (LOG_TIME, "yyyy-MM-dd"),
        [written] => (LOG_TIME, &**written),
        [read, written, ..] => (&**read, &**written),
    };
    let zone = JavaZone::named(site.options.get(2).map_or("GMT", String::as_str));
    let read = JavaFormat::new(read, &zone, site.environment)?;
    let written = JavaFormat::new(written, &zone, site.environment)?;
    Ok(Box::new(move |arguments| {
        let [Chararray(text)] = arguments else { return null_or_failure(arguments) };
        let Some(millis) = read.parse(text)? else { return Ok(Null) };
        written.print(millis).map(chararray)
    }))
}

fn extract_host(arguments: &[Value]) -> Outcome {
    let [Chararray(url)] = arguments else { return null_or_failure(arguments) };
    Ok(chararray_or_null(host(&java::trim(url).to_lowercase())))
}

/// The host as `java.net.URL` finds it, which checks little but the scheme and the port.
fn host(url: &str) -> Option<&str> {
    let ("http" | "https" | "ftp" | "file" | "mailto", rest) = url.split_once(':')? else { return None };
    let Some(rest) = rest.strip_prefix("//") else { return Some("") };
    let authority = rest.split(['/', '?', '#']).next().unwrap_or_default();
    let (_user, address) = authority.split_once('@').unwrap_or(("", authority));
    let end =
        if address.starts_with('[') { address.find(']')? + 1 } else { address.find(':').unwrap_or(address.len()) };
    let (host, port) = address.split_at(end);
    if !matches!(port, "" | ":") && port.strip_prefix(':')?.parse::<i32>().ok()? < -1 {
        return None;
    }
    Some(host)
}

fn search_query(_: &CallSite<'_>) -> Result<Body, Failure> {
    let parameter = JavaRegex::new(r#"[&?](?:as_)?[pq]=([^&"]*)"#)?;
    let broken_escape = JavaRegex::new(r"%(?!\p{XDigit}{2})")?;
    Ok(Box::new(move |arguments| {
        let [Chararray(url)] = arguments else { return null_or_failure(arguments) };
        let lower = url.to_lowercase();
        let Some(query) = parameter.find_groups(java::trim(&lower))?.and_then(|found| found.get(1)) else {
            return Ok(chararray_or_null(url.is_empty().then_some("")));
        };
        if broken_escape.find_groups(query)?.is_some() {
            return Err(Failure(format!("`{query}` has a `%` without two hexadecimal digits")));
        }
        let query = query.replace('+', " ");
        let text = percent_decode_str(&query).decode_utf8_lossy().replace(|mark: char| mark.is_ascii_punctuation(), "");
        let words: Vec<&str> = java::trim(&text).split_ascii_whitespace().collect();
        Ok(chararray_or_null(java::substring(&words.join(" "), 0, 80).as_deref()))
    }))
}
