//! Runs a translation on a local Spark against the executor, with the inputs that `snout diff` makes for a port.

mod local_spark;

use std::cell::RefCell;
use std::path::Path;

use serde_json::{Value, json};
use snout_analysis::Analysis;
use snout_diff::{Counterpart, PortRequest, Program, ProgramFile, ProgramRun, Report, Request, Version, judge_port};
use snout_plan::NodeId;

pub use self::local_spark::{LocalSpark, Unavailable};
use crate::script::parameters;
use crate::{Analysed, Translated};

/// `before_run` gets the number of each run of the job, and of its input rows.
///
/// The calling thread needs the stack that analysis does.
pub fn verify(
    script: &Analysed,
    job: &Translated,
    spark: &mut LocalSpark,
    request: &Request<'_>,
    before_run: &dyn Fn(usize, usize),
) -> Result<Report, Unavailable> {
    let Some(file) = job.files.first() else {
        return Ok(Report::not_compared("the script has no translation".into()));
    };
    let program = Job { script, translated: job, file: &file.path, spark: RefCell::new(spark), request };
    let counterpart = Counterpart::Program(&program);
    let port = PortRequest { counterpart, tolerance: None, ignore: Vec::new(), loader: None, before_run };
    let text = script.analysis().files[0].text.clone();
    let version = Version { context: script.context.clone(), text, buffers: Default::default() };
    judge_port(&version, &port, request).map_err(|misuse| Unavailable(misuse.to_string()))
}

struct Job<'a> {
    script: &'a Analysed,
    translated: &'a Translated,
    file: &'a str,
    spark: RefCell<&'a mut LocalSpark>,
    request: &'a Request<'a>,
}

impl Program for Job<'_> {
    fn run(&self, run: &ProgramRun<'_>) -> Result<Option<String>, String> {
        let mut relations = serde_json::Map::new();
        for (node, folder) in &run.relations {
            let held = self.translated.held(run.analysis, *node);
            relations.extend(held.map(|held| (held.variable.clone(), path(folder))));
        }
        let request = json!({
            "job": self.file,
            "working_folder": path(run.working_folder),
            "runs_code": run.runs_code,
            "users_jars": Vec::from_iter(self.script.users_jars().iter().map(|jar| path(jar))),
            "pig_jars": Vec::from_iter(self.script.pig_jars().iter().map(|jar| path(jar))),
            "parameters": self.parameter_values(run.analysis),
            "loads": Vec::from_iter(run.loads.iter().map(stand_in)),
            "stores": Vec::from_iter(run.stores.iter().map(stand_in)),
            "dumps": Vec::from_iter(run.dumps.iter().map(|folder| path(folder))),
            "relations": relations,
        });
        self.spark.borrow_mut().run(&request, &self.request.cancel).map_err(|Unavailable(reason)| reason)
    }

    fn shows(&self, analysis: &Analysis, relation: NodeId) -> bool {
        self.translated.held(analysis, relation).is_some()
    }
}

impl Job<'_> {
    /// An unset parameter gets its placeholder, so that the job spells each path as the plan does.
    fn parameter_values(&self, analysis: &Analysis) -> Value {
        let mut values = serde_json::Map::new();
        for parameter in parameters::of_script(analysis) {
            let name = &parameter.name;
            if !parameter.is_irregular && self.translated.bound.iter().all(|bound| bound.name != *name) {
                let value = parameter.value.as_ref().map_or_else(|| format!("${{{name}}}"), ToString::to_string);
                values.insert(name.to_string(), value.into());
            }
        }
        values.into()
    }
}

fn stand_in(file: &ProgramFile) -> Value {
    json!({ "written": file.written, "folder": path(&file.folder), "is_plain_text": file.is_plain_text })
}

fn path(path: &Path) -> Value {
    path.to_string_lossy().into()
}
