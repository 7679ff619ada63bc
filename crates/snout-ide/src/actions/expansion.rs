//! The script as Pig reads it, after parameters, imports and macros.

use snout_analysis::{Analysis, Placed};
use snout_syntax::ast::{Command, Statement};

use crate::script::{after, is_in_script};

/// `None` if the script has no parameter, import or macro call.
pub fn expansion(analysis: &Analysis) -> Option<String> {
    let statements = &analysis.statements;
    let has_expansions = statements.iter().any(|placed| placed.call.is_some() || !is_in_script(placed));
    if !has_expansions && analysis.parameter_uses.is_empty() {
        return None;
    }
    let mut text = String::new();
    let mut resume_at = 0;
    for (index, placed) in statements.iter().enumerate() {
        if placed.is_speculative || index < resume_at {
            continue;
        }
        match &placed.statement.syntax {
            Statement::Macro(_) | Statement::Empty => continue,
            Statement::MacroCall(_) if placed.call.is_some() => continue,
            // The statements of a called script stay in their own file.
            Statement::Command(Command::Script { .. } | Command::Explain(_) | Command::Illustrate(_)) => {
                resume_at = after(analysis, index);
            }
            _ => {}
        }
        let prefix = if is_replaced(placed, statements.get(index + 1)) { "-- " } else { "" };
        for line in placed.text().trim().lines() {
            text.extend([prefix, line, "\n"]);
        }
    }
    Some(text)
}

/// Whether a statement is a macro call or an import whose expansion follows it.
fn is_replaced(placed: &Placed, next: Option<&Placed>) -> bool {
    let Some(next) = next else { return false };
    match &placed.statement.syntax {
        Statement::MacroCall(_) => next.call.is_some(),
        Statement::Import(_) => next.source.file() != placed.source.file() && !is_in_script(next),
        _ => false,
    }
}
