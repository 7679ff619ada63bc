//! Pig's properties: their values for each job, and the settings of Spark that stand for them.

use snout_functions::properties::{Properties, TIME_ZONE, current_name, unsupported_effect};
use snout_plan::{Action, Step, TextRole};

use crate::context::Context;
use crate::finding::{Refusal, Result};
use crate::python::{Py, Statement};
use crate::{Blocker, Script};

const RECORD_DELIMITER: &str = "textinputformat.record.delimiter";
const LONGEST_LINE: &str = "mapreduce.input.linerecordreader.line.maxlength";
/// The properties that decide what a DataFrame means when it is made, each with Spark's name for it.
const FOR_THE_SESSION: [(&str, &str); 3] =
    [(TIME_ZONE, "spark.sql.session.timeZone"), (RECORD_DELIMITER, RECORD_DELIMITER), (LONGEST_LINE, LONGEST_LINE)];
/// The starts of the keys that Hadoop's file systems and output formats read, on Spark too.
const READ_BY_HADOOP: [&str; 4] =
    ["fs.", "dfs.", "mapreduce.fileoutputcommitter.marksuccessfuljobs", "io.compression."];

/// The properties of the job that the current step belongs to. A SET after a STORE still counts, up to the next barrier.
pub(crate) fn of_job(cx: &Context<'_>) -> Properties {
    of_job_at(cx, cx.step)
}

fn of_job_at(cx: &Context<'_>, current: usize) -> Properties {
    let mut properties = cx.script.surroundings.properties.clone();
    let Settings { sets, counts } = &cx.settings;
    for (key, value) in &sets[..counts.get(current).copied().unwrap_or(sets.len())] {
        properties.set(key, value);
    }
    properties
}

/// The script's SETs.
pub(crate) struct Settings<'a> {
    sets: Vec<(&'a str, &'a str)>,
    /// For each step, how many of them come before the end of the next job.
    counts: Vec<usize>,
}

impl<'a> Settings<'a> {
    pub(crate) fn of(script: &Script<'a>) -> Settings<'a> {
        let mut properties = script.surroundings.properties.clone();
        let (mut sets, mut counts, mut job_steps) = (Vec::new(), Vec::new(), 0);
        for (index, step) in script.plan.steps.iter().enumerate() {
            if let Action::Set { key: Some(key), value: Some(value) } = &step.action {
                properties.set(key, value);
                sets.push((&**key, &**value));
            }
            if step.output().is_some() {
                job_steps = index + 1;
            }
            if step.is_barrier() || !properties.is_multiquery() {
                counts.resize(job_steps, sets.len());
            }
        }
        Settings { sets, counts }
    }
}

/// Gives the session the properties that change what is loaded or computed. They must be the same for every job.
pub(crate) fn set_up(cx: &mut Context<'_>) -> Result<()> {
    let (first, properties) = (of_job_at(cx, 0), of_job(cx));
    for (key, value) in properties.iter() {
        if let Some(effect) = unsupported_effect(key, value) {
            return Err(Refusal::new(blocker(key), format!("`{key}` {effect}, which has no translation to Spark")));
        }
    }
    let last = of_job_at(cx, cx.plan.steps.iter().rposition(|step| step.output().is_some()).unwrap_or(0));
    for (key, spark_key) in FOR_THE_SESSION {
        if first.get(key) != properties.get(key) || first.get(key) != last.get(key) {
            let refusal = Refusal::new(blocker(key), format!("`{key}` changes between the script's jobs"));
            return Err(refusal.note("on Spark it has one value, so set it once, or divide the script"));
        }
        if let Some(value) = properties.get(key) {
            cx.set_up(setting(spark_key, Py::str(value)));
        }
    }
    Ok(())
}

/// Translates a SET that has a value.
pub(crate) fn set(cx: &mut Context<'_>, step: &Step, key: &str, value: &str) {
    let key = current_name(key);
    if READ_BY_HADOOP.iter().any(|start| key.starts_with(start)) {
        let value = cx.text(TextRole::Word, value);
        let has_had_barrier = cx.plan.steps.iter().take_while(|it| it.statement < step.statement).any(Step::is_barrier);
        if has_had_barrier {
            cx.emit(setting(key, value));
        } else {
            cx.set_up(setting(key, value));
        }
    } else if key == "job.name" {
        let name = cx.text(TextRole::Word, value);
        let call = Py::name("spark").attribute("sparkContext").method("setJobDescription", [name]);
        cx.emit(Statement::Expression(call));
    }
}

/// Spark's name for the codec that the properties compress text with, or else the codec's class.
pub(crate) fn text_compression(properties: &Properties) -> Option<&str> {
    let class = properties.output_codec()?;
    Some(match class.strip_prefix("org.apache.hadoop.io.compress.") {
        Some("GzipCodec") => "gzip",
        Some("BZip2Codec") => "bzip2",
        Some("DefaultCodec" | "DeflateCodec") => "deflate",
        Some("SnappyCodec") => "snappy",
        Some("Lz4Codec") => "lz4",
        _ => class,
    })
}

fn setting(key: &str, value: Py) -> Statement {
    Statement::Expression(Py::name("spark").attribute("conf").method("set", [Py::str(key), value]))
}

fn blocker(key: &str) -> Blocker {
    Blocker::Command(format!("SET {key}"))
}
