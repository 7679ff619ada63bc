//! Finds what a translation needs besides the plan.

use std::path::Path;

use snout_analysis::{Analysis, UserFunction};
use snout_data::Name;
use snout_plan::{Action, Class, ExprKind, Plan};
use snout_project::{Context, read_text};
use snout_signatures::Memory;
use snout_translate::{PythonFile, Surroundings};

pub(crate) fn surroundings(context: &Context, analysis: &Analysis, plan: &Plan) -> Surroundings {
    let mut python_files = Vec::new();
    for step in &plan.steps {
        if let Action::Register(registration) = &step.action
            && registration.language.as_ref().is_some_and(|language| language.contains("ython"))
            && let Ok(found) = context.locate(&registration.path, step.origin.folder.as_deref())
        {
            add_with_imports(context, &found[0], Some(registration.path.clone()), &mut python_files);
        }
    }
    let mut surroundings = Surroundings {
        properties: context.settings.properties.iter().collect(),
        additional_jars: context.settings.additional_jars(),
        python_files,
        ..Surroundings::default()
    };
    for (function, memory) in memories(analysis) {
        match memory {
            Memory::Field(field) => surroundings.remembering_functions.push((function, field.clone())),
            Memory::EndOfInput => surroundings.waiting_functions.push(function),
        }
    }
    surroundings
}

/// The Java functions that the script calls and whose results may depend on other rows.
fn memories(analysis: &Analysis) -> Vec<(Name, &Memory)> {
    let mut found = Vec::new();
    for node in analysis.nodes() {
        let mut pending = analysis.operator(node).map(|operator| operator.expressions()).unwrap_or_default();
        while let Some(expr) = pending.pop() {
            pending.extend(expr.operands());
            if let ExprKind::Call(call) = &expr.kind
                && let Class::User(name) = &call.function
                && let Some(UserFunction::Java(class)) = analysis.user_function(analysis.statement_of(node), name)
                && let Some(memory) = &class.memory
            {
                found.push((name.clone(), memory));
            }
        }
    }
    found
}

/// Jython looks for a module in the working folder, and files commonly add their own folder to its path.
fn add_with_imports(context: &Context, path: &Path, registered_as: Option<String>, files: &mut Vec<PythonFile>) {
    let Ok(text) = read_text(path) else { return };
    let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    let file = PythonFile { registered_as, name, text: text.to_string() };
    if files.contains(&file) {
        return;
    }
    files.push(file.clone());
    for module in file.imports().into_iter().filter(|module| !module.contains('.') && *module != "pig_util") {
        let mut candidates = context.data_folders().chain(path.parent()).map(|it| it.join(format!("{module}.py")));
        if let Some(imported) = candidates.find(|candidate| candidate.is_file()) {
            add_with_imports(context, &imported, None, files);
        }
    }
}
