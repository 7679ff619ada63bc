//! The jars that a job's Java functions need.

use std::path::PathBuf;

use snout_plan::{Action, Class, Expr, ExprKind};
use snout_udf::pig_class_path;

use super::Analysed;

impl Analysed {
    /// The jars of the REGISTERs and of the configuration, as far as they are on this machine.
    pub(crate) fn users_jars(&self) -> Vec<PathBuf> {
        let (context, mut found) = (&self.context, Vec::new());
        for jar in context.settings.additional_jars() {
            found.extend(context.locate(&jar.path, None).unwrap_or_default());
        }
        for step in &self.analysis().steps {
            if let Action::Register(jar) = &step.action {
                found.extend(context.locate(&jar.path, step.origin.folder.as_deref()).unwrap_or_default());
            }
        }
        for entry in &context.class_path {
            found.extend(context.locate(&entry.to_string_lossy(), None).unwrap_or_default());
        }
        let mut jars = Vec::new();
        for path in found {
            if path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("jar")) && !jars.contains(&path) {
                jars.push(path);
            }
        }
        jars
    }

    /// Pig's own jars, if the script calls a function of the user's. Where they are missing, the job says so.
    pub(crate) fn pig_jars(&self) -> Vec<PathBuf> {
        let is_users =
            |part: &Expr| matches!(&part.kind, ExprKind::Call(call) if matches!(call.function, Class::User(_)));
        let analysis = self.analysis();
        let mut expressions =
            analysis.nodes().filter_map(|node| analysis.operator(node)).flat_map(|it| it.expressions());
        if !expressions.any(|expr| expr.find(&is_users).is_some()) {
            return Vec::new();
        }
        pig_class_path(self.context.settings.release, &self.context.class_path).unwrap_or_default()
    }
}
