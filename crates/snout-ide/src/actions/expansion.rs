//! The script as Pig reads it, after parameters, imports and macros.

use snout_analysis::Analysis;
use snout_syntax::FileId;
use snout_syntax::ast::{Command, Statement};

use crate::site::after;

/// `None` if the script has none of those.
pub fn expansion(analysis: &Analysis) -> Option<String> {
    let statements = &analysis.statements;
    let has_any = statements.iter().any(|placed| placed.call.is_some() || placed.source.file() != FileId::SCRIPT);
    if !has_any && analysis.parameter_uses.is_empty() {
        return None;
    }
    let (mut text, mut resume) = (String::new(), 0);
    for (index, placed) in statements.iter().enumerate().filter(|(_, placed)| !placed.is_speculative) {
        let next = statements.get(index + 1);
        let is_replaced = match &placed.statement.syntax {
            _ if index < resume => continue,
            Statement::Macro(_) | Statement::Empty => continue,
            Statement::MacroCall(_) if placed.call.is_some() => continue,
            Statement::MacroCall(_) => next.is_some_and(|next| next.call.is_some()),
            Statement::Import(_) => next
                .is_some_and(|next| next.source.file() != placed.source.file() && next.source.file() != FileId::SCRIPT),
            // Another script stays in its own file.
            Statement::Command(Command::Script { .. } | Command::Explain(_) | Command::Illustrate(_)) => {
                resume = after(analysis, index);
                false
            }
            _ => false,
        };
        for line in placed.text().trim().lines() {
            text.extend([if is_replaced { "-- " } else { "" }, line, "\n"]);
        }
    }
    Some(text)
}
