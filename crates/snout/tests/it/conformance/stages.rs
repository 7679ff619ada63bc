//! The ways in which snout must agree with Pig on a case.

use std::cell::LazyCell;
use std::collections::BTreeMap;
use std::fs;
use std::ops::RangeInclusive;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::sync::LazyLock;

use regex::Regex;
use snout_analysis::{Database, ParameterSource, analyze};
use snout_project::{Buffers, Finding, Options, Workspace, load, read_source};

use super::case::{Case, SCRIPT};
use super::compare::{self, Order, printable};
use crate::sandbox::{Sandbox, files_in};

/// The numbers by which users know Pig's errors.
const WELL_KNOWN_ERRORS: [u16; 7] = [1025, 1039, 1045, 1052, 1070, 1108, 1128];
/// Where a case has one of these, only running its code gives its schemas.
const SCHEMA_NEEDS_CODE: [&str; 3] = ["SchemaFunction", "`", "Invoke"];

type Verdict = Result<(), String>;
/// Judges snout against one of Pig's answers.
type Stage<'a> = &'a dyn Fn(&str) -> Verdict;

/// The stages that fail, each with the first difference from Pig.
pub(super) fn failures(case: &Case) -> BTreeMap<&'static str, String> {
    let sandbox = case.lay_out();
    let strict = LazyCell::new(|| look(case, &sandbox, true));
    let (verdict, schemas) = (case.answer("check"), case.answer("schemas"));
    let rejection = verdict.filter(|verdict| verdict.starts_with("rejected"));
    let stages: [(_, _, Stage<'_>); 6] = [
        ("check", verdict, &|want| check(want, &strict)),
        ("schemas", schemas, &|want| compare::schemas(want, &strict.schemas)),
        ("message", rejection, &|want| message(want, &strict)),
        ("untrusted", schemas, &|want| untrusted(want, case, &sandbox)),
        ("run", case.answer("run"), &|want| run(want, case, &sandbox)),
        ("warns", case.has_flag("warns").then_some(""), &|_| warns(case)),
    ];
    let judged = stages.into_iter().filter_map(|(name, want, stage)| {
        let want = want?;
        let verdict = catch_unwind(AssertUnwindSafe(|| stage(want))).unwrap_or_else(|_| Err("a panic".into()));
        Some((name, verdict.err()?))
    });
    judged.collect()
}

/// What `check` and `describe` would print.
struct Seen {
    script: String,
    errors: Vec<Error>,
    schemas: Vec<String>,
}

struct Error {
    message: String,
    line: usize,
    number: Option<u16>,
}

fn look(case: &Case, sandbox: &Sandbox, strict: bool) -> Seen {
    let options = Options { strict, trust: strict, ..options(case, sandbox) };
    let context = Workspace::new(options).context(&sandbox.path(SCRIPT)).unwrap();
    let text = read_source(&context.script).unwrap();
    let mut db = Database::default();
    let script = load(&mut db, &context, text.clone(), &Buffers::default());
    let analysis = analyze(&db, script);
    let errors = Finding::errors(analysis);
    let error = |finding: &Finding| {
        let at = finding.diagnostic.at;
        let line = finding.file(at.file).text[..at.range.start().into()].matches('\n').count() + 1;
        Error { message: finding.diagnostic.message.clone(), line, number: finding.diagnostic.pig_error }
    };
    let schemas = analysis.relations.iter().map(|(alias, node)| analysis.describe(alias, *node)).collect();
    Seen { script: text.to_string(), errors: errors.iter().map(error).collect(), schemas }
}

pub(super) fn options(case: &Case, sandbox: &Sandbox) -> Options {
    let mut options = Options { working_folder: Some(sandbox.folder().into()), ..Options::default() };
    let mut words = shell_words::split(case.arguments()).unwrap().into_iter();
    while let Some(flag) = words.next() {
        if let Some((key, value)) = flag.strip_prefix("-D").and_then(|property| property.split_once('=')) {
            options.properties.insert(key.into(), value.into());
            continue;
        }
        let value = words.next().unwrap();
        match flag.as_str() {
            "-p" | "-param" => options.parameters.push(ParameterSource::Flag(value)),
            "-m" | "-param_file" => options.parameters.push(ParameterSource::File(value)),
            "--pig-version" => options.release = Some(value.parse().unwrap()),
            "-P" => {
                options.properties.extend(java_properties::read(fs::File::open(sandbox.path(&value)).unwrap()).unwrap())
            }
            _ => panic!("a case cannot have the flag {flag}"),
        }
    }
    options.parameters.sort_by_key(|source| matches!(source, ParameterSource::Flag(_)));
    options
}

/// The number after a word in an answer such as `rejected error 1025 line 3`.
fn number_after<T: std::str::FromStr>(word: &str, answer: &str) -> Option<T> {
    answer.split_whitespace().skip_while(|other| *other != word).nth(1)?.parse().ok()
}

fn check(want: &str, seen: &Seen) -> Verdict {
    let near = number_after("line", want).and_then(|line| lines_near(&seen.script, line));
    match (want.starts_with("accepted"), seen.errors.first()) {
        (true, Some(first)) => Err(format!("false error: {}", first.message)),
        (false, None) => Err(format!("accepted, but Pig: {}", want.trim())),
        (false, Some(first))
            if near.is_some_and(|near| !seen.errors.iter().any(|error| near.contains(&error.line))) =>
        {
            Err(format!("error on line {}, but Pig: {}", first.line, want.trim()))
        }
        _ => Ok(()),
    }
}

/// The statement around a line, and one line on either side. `None` where Pig's line says little.
fn lines_near(script: &str, line: usize) -> Option<RangeInclusive<usize>> {
    static STRING_OR_COMMENT: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"'(?:\\.|[^'\\\n])*'|--.*").unwrap());
    let mut words = script.split(|char: char| !char.is_alphanumeric() && char != '_');
    let has_macros = words.any(|word| word.eq_ignore_ascii_case("returns") || word.eq_ignore_ascii_case("import"));
    let code = STRING_OR_COMMENT.replace_all(script, "");
    let count = code.lines().count();
    if has_macros || !(1..=count).contains(&line) {
        return None;
    }
    let (mut before, mut depth) = (0, 0);
    for (text, number) in code.lines().zip(1..) {
        depth += text.matches('{').count() as isize - text.matches('}').count() as isize;
        if depth <= 0 && text.trim_end().ends_with(';') {
            if number >= line {
                return Some(before..=number + 1);
            }
            before = number;
        }
    }
    Some(before..=count + 1)
}

fn message(want: &str, seen: &Seen) -> Verdict {
    let [error] = seen.errors.as_slice() else { return Err(format!("{} errors for one mistake", seen.errors.len())) };
    match number_after("error", want).filter(|number| WELL_KNOWN_ERRORS.contains(number)) {
        Some(number) if error.number != Some(number) => {
            Err(format!("Pig's number is {number}, not {:?}", error.number))
        }
        _ => Ok(()),
    }
}

fn untrusted(want: &str, case: &Case, sandbox: &Sandbox) -> Verdict {
    let seen = look(case, sandbox, false);
    check("accepted", &seen)?;
    if case.has_java() || SCHEMA_NEEDS_CODE.iter().any(|mark| case.source.contains(mark)) {
        Ok(())
    } else {
        compare::schemas(want, &seen.schemas)
    }
}

fn run(want: &str, case: &Case, sandbox: &Sandbox) -> Verdict {
    let before = files_in(sandbox.folder());
    let output = sandbox.command(&format!("run {} {SCRIPT}", case.arguments())).output().unwrap();
    let stderr = String::from_utf8_lossy(&output.stderr);
    match (want.trim(), output.status.code()) {
        ("ok", Some(0)) => {}
        ("failed", Some(1)) if !stderr.is_empty() => return Ok(()),
        _ => {
            return Err(format!(
                "{}: {}",
                output.status,
                stderr.lines().find(|line| !line.is_empty()).unwrap_or_default()
            ));
        }
    }
    compare_outputs(case, sandbox, &before, &output.stdout)
}

/// Compares what was printed, and the files that are not among those `before`, with Pig's.
pub(super) fn compare_outputs(case: &Case, sandbox: &Sandbox, before: &[PathBuf], stdout: &[u8]) -> Verdict {
    let mut outputs = BTreeMap::from([("stdout".to_owned(), printable(stdout))]);
    for path in files_in(sandbox.folder()).into_iter().filter(|path| !before.contains(path)) {
        let mut names: Vec<_> =
            path.strip_prefix(sandbox.folder()).unwrap().iter().map(|name| name.to_string_lossy()).collect();
        let is_part = names.pop_if(|name| name.starts_with("part-") && !name.contains('.')).is_some();
        if is_part || path.ends_with(".pig_header") {
            *outputs.entry(format!("stored {}", names.join("/"))).or_default() += &printable(&fs::read(&path).unwrap());
        }
    }
    if let Some(extra) = outputs.keys().find(|header| case.answer(header).is_none()) {
        return Err(format!("Pig has no {extra}"));
    }
    let order = Order { of_rows: case.has_flag("ordered"), in_bags: case.has_flag("ordered-bags") };
    for (header, want) in case.answers.iter().filter(|(header, _)| header == "stdout" || header.starts_with("stored "))
    {
        let got = outputs.get(header).ok_or_else(|| format!("{header} is missing"))?;
        compare::rows(want, got, order).map_err(|difference| format!("{header}: {difference}"))?;
    }
    Ok(())
}

/// Pig is silent here although the rows are not what the author meant, so `check` or `run` must warn.
fn warns(case: &Case) -> Verdict {
    let sandbox = case.lay_out();
    for command in ["check", "run"] {
        let output = sandbox.snout(&format!("{command} {} {SCRIPT}", case.arguments()));
        if output.stdout.contains("warning[") || output.stderr.contains("warning[") {
            return Ok(());
        }
    }
    Err("no warning from check or run".into())
}
