//! Pig's `-dryrun`, which writes the script as Pig's parser will see it.

use std::sync::Arc;

use snout_analysis::{Analysis, Database, analyze};
use snout_project::{Buffers, Context, Finding, load, write_private_file};
use snout_syntax::FileId;
use snout_syntax::ast::Statement;

use crate::exit::{Outcome, Status, Stop};
use crate::render;

pub(super) fn dry_run(mut context: Context, text: Arc<str>) -> Outcome {
    context.settings.strict = true;
    let mut db = Database::default();
    let script = load(&mut db, &context, text, &Buffers::default());
    let analysis = analyze(&db, script);
    write(&context, "substituted", analysis.substituted.as_deref().map_or("", |text| text.as_str()))?;
    if analysis.statements.iter().any(|placed| is_about_macros(&placed.statement.syntax)) {
        write(&context, "expanded", &with_macros_expanded(analysis))?;
    }
    let errors = Finding::errors(analysis);
    if errors.is_empty() { Ok(Status::FINE) } else { Err(Stop::Findings(Status::FAILED, errors)) }
}

fn write(context: &Context, ending: &str, text: &str) -> Result<(), Stop> {
    let path = context.script.with_added_extension(ending);
    let name = render::path(&path);
    // The values of parameters may be secrets.
    write_private_file(&path, text.as_bytes())
        .map_err(|error| Stop::Message(Status::FAILED, format!("`{name}` {error}")))?;
    render::aside(&format!("Wrote {name}."));
    Ok(())
}

fn is_about_macros(statement: &Statement) -> bool {
    matches!(statement, Statement::Macro(_) | Statement::MacroCall(_) | Statement::Import(_))
}

/// The statements of imported files and of called macros take their places. Those of `run` and `exec` do not.
fn with_macros_expanded(analysis: &Analysis) -> String {
    let (mut text, mut is_in_called_script) = (String::new(), false);
    for placed in &analysis.statements {
        let syntax = &placed.statement.syntax;
        let is_own = placed.call.is_none() && placed.span().file == FileId::SCRIPT;
        if (is_own || !is_in_called_script) && !placed.is_speculative && !is_about_macros(syntax) {
            text += placed.text();
            text.push('\n');
        }
        if is_own {
            is_in_called_script = matches!(syntax, Statement::Command(_));
        }
    }
    text
}
