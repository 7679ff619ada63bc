mod fixtures;
mod limits;
mod mapped_text;
mod parameters;
mod properties;
mod trees;

use snout_syntax::ast::Statement;
use snout_syntax::{
    Diagnostic, Dialect, FileId, MappedText, Parameters, Substituted, TextRange, cut, parse_statement, substitute,
};

/// A script taken through every stage, as analysis takes it.
struct Script {
    substituted: Substituted,
    /// Each with where it was written.
    statements: Vec<(TextRange, Statement)>,
    diagnostics: Vec<Diagnostic>,
}

fn mapped(text: &str) -> MappedText {
    MappedText::of_file(FileId::SCRIPT, text.into())
}

fn read(text: &str, dialect: Dialect) -> Script {
    let substituted = substitute(&mapped(text), &mut Parameters::default(), &mut |_| None);
    let source = &substituted.text;
    let cut = cut(source.as_str(), dialect);
    let mut diagnostics = substituted.diagnostics.clone();
    diagnostics.extend(cut.diagnostics.iter().map(|diagnostic| source.locate(diagnostic, 0.into())));
    let mut statements = Vec::new();
    for &at in &cut.statements {
        let parsed = parse_statement(&source.as_str()[at], dialect);
        if !cut.diagnostics.iter().any(|diagnostic| diagnostic.is_error() && at.contains(diagnostic.at.start())) {
            diagnostics.extend(parsed.diagnostics.iter().map(|diagnostic| source.locate(diagnostic, at.start())));
        }
        statements.push((source.span(at).range, parsed.statement));
    }
    diagnostics.sort_by_key(|diagnostic| diagnostic.at.range.start());
    Script { substituted, statements, diagnostics }
}

/// Runs a test with the stack that analysis has.
fn with_deep_stack(test: impl FnOnce() + Send + 'static) {
    std::thread::Builder::new().stack_size(64 << 20).spawn(test).unwrap().join().unwrap();
}
