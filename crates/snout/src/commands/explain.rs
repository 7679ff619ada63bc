//! `snout explain`.

use std::collections::BTreeSet;
use std::io::Write;

use clap::Args;
use snout_analysis::nearest;
use snout_data::Release;
use snout_functions::storage::storages;
use snout_functions::{functions, releases};
use snout_lint::RULES;
use snout_syntax::Code;

use crate::arguments::ReleaseFlag;
use crate::exit::{Outcome, Status, Stop, written};
use crate::render;

/// Each entry has the heading `## NUMBER: title`.
const PIG_ERRORS: &str = include_str!("../../../../docs/pig-errors.md");

#[derive(Args)]
pub(crate) struct Arguments {
    /// One of Pig's error numbers, a diagnostic's code, a lint rule, a function or a loader
    #[arg(required = true)]
    name: Vec<String>,
    #[command(flatten)]
    version: ReleaseFlag,
}

struct Topic {
    name: &'static str,
    text: String,
}

pub(crate) fn main(arguments: Arguments) -> Outcome {
    // "ERROR 1025:" may be pasted straight from Pig's message.
    let words = arguments.name.join(" ");
    let name = words.trim_start_matches("ERROR ").trim_start_matches("error ").trim_matches([':', ' ']);
    // A broken snout.toml must not keep a user from looking up what is wrong with it.
    let topics = topics(arguments.version.in_working_folder().unwrap_or_default());
    let mut found: Vec<_> = topics.iter().filter(|topic| topic.name == name).collect();
    if found.is_empty() {
        found.extend(topics.iter().filter(|topic| short(topic.name).eq_ignore_ascii_case(short(name))));
    }
    if found.is_empty() {
        return Err(Stop::usage(unknown(name, &topics)));
    }
    let texts: Vec<_> = found.iter().map(|topic| topic.text.as_str()).collect();
    written(writeln!(render::stdout(), "{}", texts.join("\n\n")))?;
    Ok(Status::FINE)
}

pub(super) fn names() -> BTreeSet<&'static str> {
    topics(Release::default()).iter().map(|topic| short(topic.name)).collect()
}

/// A class's name without its package.
fn short(name: &str) -> &str {
    name.rsplit('.').next().unwrap_or(name)
}

fn topics(release: Release) -> Vec<Topic> {
    let mut topics = Vec::new();
    for entry in PIG_ERRORS.split("\n## ").skip(1) {
        if let Some((number, _)) = entry.split_once(':') {
            topics.push(Topic { name: number, text: format!("ERROR {}", entry.trim_end()) });
        }
    }
    for rule in RULES.iter() {
        topics.push(Topic { name: rule.name, text: format!("{}: {}", rule.name, rule.page().trim_end()) });
    }
    for code in Code::ALL {
        topics.push(Topic { name: code.name(), text: format!("{code}: {}\n\n{}", code.title(), code.explanation()) });
    }
    for function in functions() {
        topics.push(Topic {
            name: function.name(),
            text: class_page(release, function.class, function.signatures, function.documentation),
        });
    }
    for storage in storages() {
        topics.push(Topic {
            name: storage.name(),
            text: class_page(release, storage.class, storage.signatures, storage.documentation),
        });
    }
    topics
}

fn class_page(release: Release, class: &str, signatures: &[&str], documentation: &str) -> String {
    let mut paragraphs = vec![signatures.join("\n"), documentation.trim().to_owned()];
    paragraphs.extend(releases::notes(release, class));
    paragraphs.push(format!("Class: {class}"));
    paragraphs.join("\n\n")
}

fn unknown(name: &str, topics: &[Topic]) -> String {
    match (name.parse::<u16>(), nearest(short(name), topics.iter().map(|topic| short(topic.name)))) {
        (Ok(number), _) => format!("there is no entry for ERROR {number}; {}", meaning_of_range(number)),
        (_, Some(meant)) => format!("nothing is called `{name}`; did you mean `{meant}`?"),
        (_, None) => {
            format!("`{name}` is not an error number, a diagnostic's code, a lint rule, a function or a loader")
        }
    }
}

fn meaning_of_range(number: u16) -> &'static str {
    match number {
        100..2000 => "numbers from 100 to 1999 blame the script or its input",
        2000..3000 => "numbers from 2000 to 2999 blame Pig itself or a function",
        3000..5000 => "numbers from 3000 to 4999 blame the machine on which Pig was started",
        5000..7000 => "numbers from 5000 to 6999 blame the cluster",
        _ => "Pig has no such number",
    }
}
