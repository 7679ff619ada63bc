//! A script under way: its own database, its files and its properties. A run and a preview both go through it.

use std::cell::OnceCell;
use std::io::Write;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Instant;

use rustc_hash::FxHashSet;
use salsa::Setter;
use snout_analysis::{Analysis, Answer, Answers, Database, Need, Script, Settings, SourceFile, analyze};
use snout_data::Unseen;
use snout_exec::{Stubs, Summary, Target};
use snout_plan::{FileCommand, NodeId, Plan, Step};
use snout_project::{Buffers, Context, Finding, backtick, outdated, record, settle};
use snout_storage::FileSystem;
use snout_syntax::Span;
use snout_udf::Echo;

use crate::partitioners::unused_partitioners;
use crate::properties::Properties;
use crate::stopped::{Refusal, Stopped, span_of, warning};

pub(crate) struct Session<'a> {
    db: Database,
    script: Script,
    /// The plan of the current analysis, which is built on first use.
    plan: OnceCell<Plan>,
    /// How many of the analysis's needs lie behind the steps that are done.
    passed_needs: usize,
    /// How often the analysis has changed.
    revision: usize,
    pub(crate) context: &'a Context,
    buffers: &'a Buffers,
    pub(crate) files: FileSystem,
    pub(crate) properties: Properties,
    pub(crate) execution: snout_exec::Options,
    pub(crate) echo: Echo,
}

impl<'a> Session<'a> {
    /// Until the first refresh, the analysis has only the answers that `script` already holds.
    pub(crate) fn new(
        db: Database,
        script: Script,
        context: &'a Context,
        buffers: &'a Buffers,
        files: FileSystem,
        execution: snout_exec::Options,
    ) -> Session<'a> {
        let (plan, properties) = (OnceCell::new(), Properties::new(context));
        // In an editor, standard output carries the protocol.
        let echo = if files.is_overlay() { Echo::Nowhere } else { Echo::Console };
        Session { db, script, plan, passed_needs: 0, revision: 0, context, buffers, files, properties, execution, echo }
    }

    pub(crate) fn refreshed(mut self) -> Self {
        self.refresh();
        self
    }

    pub(crate) fn close(self) -> Database {
        self.db
    }

    pub(crate) fn answers(&self) -> &Answers {
        self.script.answers(&self.db)
    }

    pub(crate) fn analysis(&self) -> &Analysis {
        analyze(&self.db, self.script)
    }

    pub(crate) fn plan(&self) -> &Plan {
        self.plan.get_or_init(|| self.files.with_stand_ins(self.analysis().plan()))
    }

    /// The change lasts until the analysis changes, and with it the plan.
    pub(crate) fn edit_plan<T>(&mut self, edit: impl FnOnce(&Analysis, &mut Plan, &mut Stubs) -> T) -> T {
        let analysis = analyze(&self.db, self.script);
        let mut plan = self.files.with_stand_ins(analysis.plan());
        let result = edit(analysis, &mut plan, &mut self.execution.stubs);
        self.plan = plan.into();
        result
    }

    /// Gives the script another path and text, and other statements to come before it.
    pub(crate) fn replace_script(&mut self, file: &SourceFile, earlier: &[SourceFile]) {
        let settings = Settings { earlier: earlier.to_vec(), ..self.script.settings(&self.db).clone() };
        self.script.set_settings(&mut self.db).to(settings);
        self.script.set_path(&mut self.db).to(file.path.clone());
        self.script.set_text(&mut self.db).to(file.text.clone());
        self.forget_plan();
    }

    /// Says that every step is done, and drops the answers that the script no longer needs.
    pub(crate) fn pass_all(&mut self) {
        let needs = &self.analysis().needs;
        let (count, needed) = (needs.len(), needs.iter().collect::<FxHashSet<_>>());
        if self.answers().keys().any(|need| !needed.contains(need)) {
            let mut answers = self.answers().clone();
            answers.retain(|need, _| needed.contains(need));
            self.script.set_answers(&mut self.db).to(answers);
        }
        self.passed_needs = count;
    }

    fn forget_plan(&mut self) {
        self.plan.take();
        self.revision += 1;
    }

    pub(crate) fn revision(&self) -> usize {
        self.revision
    }

    pub(crate) fn has_plan(&self) -> bool {
        self.plan.get().is_some()
    }

    /// The step with this index, or `None` past the end, once the backtick commands before it have run.
    ///
    /// They run no sooner because those of a called script often read what its caller has stored.
    pub(crate) fn reach(&mut self, index: usize) -> Result<Option<Step>, Stopped> {
        loop {
            self.require_not_cancelled()?;
            let step = self.analysis().steps.get(index);
            let Some(command) = self.unanswered_command_before(step) else { return Ok(step.cloned()) };
            let answer = match &command {
                Need::Command(line) if self.context.trust => {
                    backtick(line, &self.context.working_folder, &self.execution.cancel)
                }
                _ => Answer::Withheld,
            };
            record(&mut self.db, self.script, [(command, answer)]);
            self.forget_plan();
            self.refresh();
        }
    }

    /// Without a step, it looks up to the end of the script.
    fn unanswered_command_before(&self, step: Option<&Step>) -> Option<Need> {
        let end = if let Some(step) = step { step.needs } else { usize::MAX };
        let mut needs = self.analysis().needs.iter().take(end).skip(self.passed_needs);
        needs.find(|need| is_command(need) && !self.answers().contains_key(need)).cloned()
    }

    /// Says that a step is under way, so that the files which led to it are not read again.
    pub(crate) fn pass(&mut self, step: &Step) {
        self.passed_needs = step.needs;
    }

    pub(crate) fn require_not_cancelled(&self) -> Result<(), Stopped> {
        if self.execution.cancel.load(Ordering::Relaxed) { Err(Stopped::Cancelled) } else { Ok(()) }
    }

    pub(crate) fn file_command(
        &mut self,
        step: &Step,
        command: &FileCommand,
        out: &mut dyn Write,
    ) -> Result<(), Stopped> {
        let done = self.files.run_command(command, step.origin.folder.as_deref(), out);
        done.map_err(|error| Stopped::by_file(self.analysis(), step, &error))?;
        self.refresh();
        Ok(())
    }

    /// Looks at the files again, and analyses the script anew if they now say something else.
    pub(crate) fn refresh(&mut self) {
        let views = std::slice::from_ref(&self.files);
        let answer = |need: &Need| match need {
            // The user's code may hang here as well as in a job.
            Need::Computed { code, question } if self.context.trust => {
                Answer::Computed(self.context.ask_host(code, question, views, self.execution.cancel.clone()))
            }
            _ => self.context.answer_among(views, need, self.buffers),
        };
        let mut news = outdated(self.script.answers(&self.db), answer);
        // Pig looks for an earlier LOAD's schema again at each batch, but one that has been removed stays known.
        let passed: FxHashSet<_> = self.analysis().needs.iter().take(self.passed_needs).collect();
        news.retain(|(need, answer)| !passed.contains(need) || matches!(answer, Answer::Schema(_)));
        let changed = record(&mut self.db, self.script, news);
        // A backtick command waits until the run reaches it.
        let settled =
            settle(&mut self.db, self.script, |need| if is_command(need) { None } else { Some(answer(need)) });
        if changed || settled {
            self.forget_plan();
        }
    }

    /// Whether nothing that the run writes could change what these nodes are.
    pub(crate) fn is_final(&self, nodes: &[NodeId]) -> bool {
        let may_appear = |cause: &Unseen| matches!(cause, Unseen::Data(_) | Unseen::Command(_));
        let analysis = self.analysis();
        !analysis.unseen.iter().any(|(cause, _)| may_appear(cause)) && analysis.faults(nodes).is_empty()
    }

    pub(crate) fn require_sound(&self, nodes: &[NodeId]) -> Result<(), Stopped> {
        let faults = self.analysis().faults(nodes);
        if faults.is_empty() { Ok(()) } else { Err(Stopped::by_faults(self.analysis(), faults)) }
    }

    pub(crate) fn check_support(&self, plan: &Plan, nodes: &[NodeId]) -> Result<(), Stopped> {
        snout_exec::check(plan, nodes).map_err(|error| Stopped::by_job(self.analysis(), Span::default(), error))
    }

    pub(crate) fn execute(&self, targets: Vec<Target<'_>>) -> Result<Summary, Stopped> {
        let analysis = self.analysis();
        // A failure that belongs to no statement is reported at the first target.
        let at = targets.first().map(|target| span_of(analysis, target.node())).unwrap_or_default();
        let refused = |refusal: Refusal| refusal.at_span(analysis, at, None);
        let (zone, hosts) = (self.properties.zone().map_err(refused)?, self.hosts(self.echo.clone()).map(Arc::new));
        self.properties.require_supported().map_err(refused)?;
        let properties = self.properties.of_job().clone();
        let options = snout_exec::Options { zone, hosts, properties, ..self.execution.clone() };
        let nodes: Vec<_> = targets.iter().map(Target::node).collect();
        let (script, started) = (self.context.script.display(), Instant::now());
        tracing::info!(%script, targets = nodes.len(), optimise = options.optimise, "starting a job");
        let mut summary = match snout_exec::execute(self.plan(), targets, &self.files, &options) {
            Ok(summary) => summary,
            Err(error) => {
                // The error's message may quote a row, so only its kind is logged.
                tracing::info!(%script, elapsed = ?started.elapsed(), cause = ?error.kind, "the job stopped");
                return Err(Stopped::by_job(analysis, at, error));
            }
        };
        tracing::info!(%script, elapsed = ?started.elapsed(), outputs = summary.stored.len(), "finished the job");
        summary.notices.extend(unused_partitioners(self.plan(), &nodes));
        Ok(summary)
    }

    /// The imports, jars and script files that the analysis has read.
    pub(crate) fn code_files(&self) -> Vec<PathBuf> {
        let mut files = Vec::new();
        for answer in self.answers().values() {
            match answer {
                Answer::File(file) => files.push(file.path.to_path_buf()),
                Answer::Functions { file, modules, .. } => {
                    files.extend(modules.iter().chain([&file.source.path]).map(|path| path.to_path_buf()));
                }
                Answer::Jars(jars) => files.extend(jars.iter().map(|jar| jar.path.to_path_buf())),
                _ => {}
            }
        }
        files
    }

    pub(crate) fn warnings(&self, summary: &Summary) -> Vec<Finding> {
        summary.notices.iter().map(|notice| warning(self.analysis(), notice)).collect()
    }
}

fn is_command(need: &Need) -> bool {
    matches!(need, Need::Command(_))
}
