//! `snout explain`.

use std::collections::BTreeSet;
use std::io::Write;

use clap::Args;
use snout_analysis::nearest;
use snout_functions::functions;
use snout_functions::storage::storages;
use snout_lint::RULES;
use snout_syntax::Code;

use crate::exit::{Outcome, Status, Stop, written};
use crate::render;

/// Each entry has the heading `## NUMBER: title`.
const PIG_ERRORS: &str = include_str!("../../../../docs/pig-errors.md");

#[derive(Args)]
pub(crate) struct Arguments {
    /// One of Pig's error numbers, a diagnostic's code, a lint rule, a function or a loader
    #[arg(required = true)]
    name: Vec<String>,
}

struct Topic {
    name: &'static str,
    text: String,
}

pub(crate) fn main(arguments: Arguments) -> Outcome {
    // "ERROR 1025:" may be pasted straight from Pig's message.
    let words = arguments.name.join(" ");
    let name = words.trim_start_matches("ERROR ").trim_start_matches("error ").trim_matches([':', ' ']);
    let topics = topics();
    let find = |fits: &dyn Fn(&str) -> bool| -> Vec<&str> {
        topics.iter().filter(|topic| fits(topic.name)).map(|topic| topic.text.as_str()).collect()
    };
    let mut found = find(&|own| own == name);
    if found.is_empty() {
        found = find(&|own| short(own).eq_ignore_ascii_case(short(name)));
    }
    if found.is_empty() {
        return Err(Stop::usage(unknown(name, &topics)));
    }
    written(writeln!(render::stdout(), "{}", found.join("\n\n")))?;
    Ok(Status::FINE)
}

pub(super) fn names() -> BTreeSet<&'static str> {
    topics().iter().map(|topic| short(topic.name)).collect()
}

/// A class's name without its package.
fn short(name: &str) -> &str {
    name.rsplit('.').next().unwrap_or(name)
}

fn topics() -> Vec<Topic> {
    let numbers = PIG_ERRORS.split("\n## ").skip(1).filter_map(|entry| {
        Some(Topic { name: entry.split_once(':')?.0, text: format!("ERROR {}", entry.trim_end()) })
    });
    let codes = Code::ALL
        .iter()
        .map(|code| Topic { name: code.name(), text: format!("{code}: {}\n\n{}", code.title(), code.explanation()) });
    let rules =
        RULES.iter().map(|rule| Topic { name: rule.name, text: format!("{}: {}", rule.name, rule.page().trim_end()) });
    let class = |name, class: &str, signatures: &[&str], documentation: &str| Topic {
        name,
        text: format!("{}\n\n{}\n\nClass: {class}", signatures.join("\n"), documentation.trim()),
    };
    let functions = functions().map(|it| class(it.name(), it.class, it.signatures, it.documentation));
    let storages = storages().map(|it| class(it.name(), it.class, it.signatures, it.documentation));
    numbers.chain(rules).chain(codes).chain(functions).chain(storages).collect()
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
