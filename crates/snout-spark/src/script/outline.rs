//! Collects what the translator needs of a script's text: its statements and macro calls.

use rustc_hash::FxHashMap;
use snout_analysis::{Analysis, CallSite, Placed};
use snout_data::Unseen;
use snout_plan::{Action, Command, FileEffect};
use snout_syntax::{Span, ast};
use snout_translate::{MacroUse, Outline, SourceStatement};

use super::{comments, parameters};

pub(crate) fn outline(analysis: &Analysis) -> Outline {
    let mut outline = comments::of_script(analysis);
    outline.statement_of_node = analysis.nodes().map(|node| analysis.statement_of(node)).collect();
    outline.parameters = parameters::of_script(analysis);

    let mut of_definitions = FxHashMap::default();
    for (index, placed) in analysis.statements.iter().enumerate() {
        let statement = &mut outline.statements[index];
        if let ast::Statement::Macro(definition) = &placed.statement.syntax {
            of_definitions.insert(definition.name.text.clone(), std::mem::take(&mut statement.remarks));
        }
        if placed.is_speculative {
            *statement = SourceStatement::default();
            continue;
        }
        statement.span = placed.span();
        statement.text = written(analysis, placed.span()).to_owned();
        statement.caller = placed.call.as_ref().map(|call| call.statement);
        statement.unseen = unseen(analysis, placed, index);
    }
    for placed in analysis.statements.iter().filter(|placed| !placed.is_speculative) {
        let Some(site) = &placed.call else { continue };
        if outline.statements[site.statement].call.is_none() {
            let remarks = of_definitions.get(&site.called.name).cloned().unwrap_or_default();
            outline.statements[site.statement].call = macro_use(analysis, site).map(|it| MacroUse { remarks, ..it });
        }
    }
    outline
}

pub(super) fn written(analysis: &Analysis, at: Span) -> &str {
    analysis.files[at.file.0 as usize].text.get(std::ops::Range::from(at.range)).unwrap_or_default()
}

fn unseen(analysis: &Analysis, placed: &Placed, index: usize) -> Option<Unseen> {
    let unset = analysis.first_unset_in_statement(index).map(|cause| Unseen::clone(&cause));
    match placed.statement.syntax {
        ast::Statement::Unreadable(_) => return Some(unset.unwrap_or(Unseen::Mistake)),
        ast::Statement::Macro(_) => return None,
        ast::Statement::Command(ast::Command::Script { ref script, .. })
            if let Some(path) = script.path.as_ref().filter(|path| may_be_rewritten(analysis, &path.text, index)) =>
        {
            return Some(Unseen::File(path.text.clone()));
        }
        _ if unset == Some(Unseen::Template) => return unset,
        _ => {}
    }
    let span = placed.span();
    for (cause, at) in &analysis.unseen {
        let is_inside = at.file == span.file && span.range.contains_range(at.range);
        if is_inside && matches!(**cause, Unseen::File(_) | Unseen::Macro(_)) {
            return Some(Unseen::clone(cause));
        }
    }
    None
}

/// Whether a command before a statement names a file, and so may replace the text that was read for the translation.
fn may_be_rewritten(analysis: &Analysis, path: &str, statement: usize) -> bool {
    let name = path.rsplit('/').next().unwrap_or(path);
    analysis.steps.iter().take_while(|step| step.statement < statement).any(|step| match &step.action {
        Action::Command(Command::Shell(line)) => line.contains(name),
        Action::Command(Command::Files(command)) if command.effect() != FileEffect::Reads => {
            command.paths().iter().any(|changed| changed.ends_with(name))
        }
        _ => false,
    })
}

fn macro_use(analysis: &Analysis, site: &CallSite) -> Option<MacroUse> {
    let ast::Statement::MacroCall(call) = &analysis.statements[site.statement].statement.syntax else { return None };
    let called = &site.called;
    let is_imported = analysis.substituted.as_ref().is_some_and(|own| own.file() != called.at.file);
    let file = analysis.files[called.at.file.0 as usize].path.file_stem().filter(|_| is_imported);
    let texts = |names: &[ast::Name]| names.iter().map(|name| name.text.clone()).collect::<Vec<_>>();
    Some(MacroUse {
        name: called.name.clone(),
        imported_from: file.map(|stem| stem.to_string_lossy().into_owned()),
        remarks: Vec::new(),
        arguments: called.parameters.iter().cloned().zip(texts(&call.arguments)).collect(),
        results: called.results.iter().cloned().zip(texts(&call.results)).collect(),
        body: called.body.as_str().to_owned(),
    })
}
