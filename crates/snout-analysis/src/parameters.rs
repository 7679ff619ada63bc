//! Finds the parameters, set and unset, in the texts of a script.

use std::ops::Range;
use std::sync::Arc;

use snout_data::{Name, Unseen, Value};
use snout_plan::{Expr, ExprKind, NodeId, ParameterisedText, Substitution, TextRole};
use snout_syntax::ast::{self, OperatorKind};
use snout_syntax::{Span, TextRange, TextSize};

use crate::{Analysis, Placed};

/// A parameter, backtick command or template that has no value, and whose placeholder is in a text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct UnsetParameter<'a> {
    pub name: &'a str,
    /// The bytes of the text that are the placeholder.
    pub range: Range<usize>,
    pub cause: Arc<Unseen>,
}

impl Analysis {
    /// The unset parameters in a path, option, constant or name, in order.
    pub fn unset_parameters<'a>(&self, text: &'a str) -> Vec<UnsetParameter<'a>> {
        let mut found = Vec::new();
        for ast::Placeholder { name, range } in ast::placeholders(text) {
            found.push(UnsetParameter { name, range, cause: self.environment.cause_of_placeholder(name) });
        }
        found
    }

    /// Why the first unset parameter in a text has no value. An escaped `\${NAME}` only looks like one, and
    /// gives `None`.
    pub fn first_unset_in(&self, text: &str) -> Option<Arc<Unseen>> {
        let cause = self.environment.placeholder(text)?;
        self.unseen.iter().any(|(known, _)| *known == cause).then_some(cause)
    }

    /// The same for a statement, together with the DEFINEs that it uses.
    pub fn first_unset_in_statement(&self, statement: usize) -> Option<Arc<Unseen>> {
        let placed = &self.statements[statement];
        if let Some(cause) = self.first_unset_in(placed.text()) {
            return Some(cause);
        }
        for name in placed.statement.defined_names_used() {
            if let Some(definer) = self.definer_of(name, statement)
                && let Some(cause) = self.first_unset_in(self.statements[definer].text())
            {
                return Some(cause);
            }
        }
        None
    }

    /// The path of a LOAD or STORE as it is written, before substitution and without its quotes.
    pub fn written_path(&self, node: NodeId) -> Option<&str> {
        let (OperatorKind::Load(ast::Load { path, .. }) | OperatorKind::Store(ast::Store { path, .. })) =
            &self.syntax_of(node)?.kind
        else {
            return None;
        };
        let at = self.placed(node).span_of(path.range);
        Some(self.files[at.file.0 as usize].text.get(Range::from(at.range))?.trim_matches('\''))
    }

    /// The constants, paths and options of a node that come from parameters, wholly or in part.
    pub fn parameterised_texts(&self, node: NodeId) -> Vec<ParameterisedText> {
        let Some(operator) = self.operator(node) else { return Vec::new() };
        if self.parameter_uses.is_empty() {
            return Vec::new();
        }
        let mut search = TextSearch { analysis: self, statement: self.statement_of(node), found: Vec::new() };
        for expr in operator.expressions() {
            search.expression(expr);
        }
        if let Some(syntax) = self.syntax_of(node) {
            search.storage(&syntax.kind);
        }
        search.found
    }

    /// The words of a Grunt command or REGISTER that come from parameters, wholly or in part.
    pub(crate) fn parameterised_words(&self, statement: usize) -> Vec<ParameterisedText> {
        let mut search = TextSearch { analysis: self, statement, found: Vec::new() };
        match &self.statements[statement].statement.syntax {
            ast::Statement::Command(ast::Command::Other { words, .. }) => {
                for word in words {
                    search.word(&word.text, word.range);
                }
            }
            ast::Statement::Command(ast::Command::Set { value: Some(value), .. }) => {
                search.word(&value.text, value.range);
            }
            ast::Statement::Register(register) => search.word(&register.path.value, register.path.range),
            _ => {}
        }
        search.found
    }

    /// The parameters in a range of a statement. Their ranges count from the start of that range.
    fn substitutions(&self, statement: usize, range: TextRange) -> Vec<Substitution> {
        let placed = &self.statements[statement];
        let text = &placed.text()[range];
        let mut found = Vec::new();
        for ast::Placeholder { name, range: part } in ast::placeholders(text) {
            let inside = TextRange::new(TextSize::new(part.start as u32), TextSize::new(part.end as u32));
            let at = placed.span_of(inside + range.start());
            found.push(Substitution { name: name.into(), range: part, is_set: false, at });
        }
        let in_source = range + placed.range.start();
        for (replaced, written) in placed.source.replacements(in_source) {
            let Some(name) = self.parameter_at(written) else { continue };
            let part = Range::<usize>::from(replaced - in_source.start());
            let value = &text[part.clone()];
            if let Some((caller, argument)) = self.macro_argument(placed, name) {
                if self.statements[caller].text()[argument] != *value {
                    continue;
                }
                for inner in self.substitutions(caller, argument) {
                    if inner.is_set {
                        let range = part.start + inner.range.start..part.start + inner.range.end;
                        found.push(Substitution { range, at: written, ..inner });
                    }
                }
            } else if ast::placeholder_in(value).is_none() {
                found.push(Substitution { name: name.clone(), range: part, is_set: true, at: written });
            }
        }
        found.sort_by_key(|substitution| substitution.range.start);
        found
    }

    fn parameter_at(&self, at: Span) -> Option<&Name> {
        let names = self
            .parameters_by_span
            .get_or_init(|| self.parameter_uses.iter().map(|(name, _, at)| (*at, name.clone())).collect());
        names.get(&at)
    }

    /// If the name is a parameter of the macro that has the statement: the calling statement, and the argument in it.
    fn macro_argument(&self, placed: &Placed, name: &Name) -> Option<(usize, TextRange)> {
        let site = placed.call.as_ref()?;
        let index = site.called.parameters.iter().position(|parameter| parameter == name)?;
        let ast::Statement::MacroCall(call) = &self.statements[site.statement].statement.syntax else { return None };
        let argument = call.arguments.get(index)?;
        let is_quoted = argument.text.len() < usize::from(argument.range.len());
        Some((site.statement, if is_quoted { inside_quotes(argument.range) } else { argument.range }))
    }
}

/// Collects the parameterised texts of one node or step.
struct TextSearch<'a> {
    analysis: &'a Analysis,
    statement: usize,
    found: Vec<ParameterisedText>,
}

impl TextSearch<'_> {
    fn expression(&mut self, expr: &Expr) {
        match &expr.kind {
            ExprKind::Constant(value) if expr.is_written() => self.constant(value, expr.range),
            ExprKind::Call(call) if let Some(name) = &call.written_name => {
                self.defined_options(name, |index| TextRole::CallOption(expr.range, index));
            }
            _ => {}
        }
        for operand in expr.operands() {
            self.expression(operand);
        }
    }

    fn constant(&mut self, value: &Value, range: TextRange) {
        let role = TextRole::Constant(range);
        let spelled = &self.analysis.statements[self.statement].text()[range];
        match value {
            Value::Chararray(value) if spelled.starts_with('\'') => self.string(self.statement, role, value, range),
            _ => self.add(role, spelled, self.analysis.substitutions(self.statement, range)),
        }
    }

    /// Adds a word that may or may not be written in quotes.
    fn word(&mut self, value: &str, range: TextRange) {
        if self.analysis.statements[self.statement].text()[range] == *value {
            self.add(TextRole::Word, value, self.analysis.substitutions(self.statement, range));
        } else {
            self.string(self.statement, TextRole::Word, value, range);
        }
    }

    fn storage(&mut self, operator: &OperatorKind) {
        let (load, store) = match operator {
            OperatorKind::Load(load) => (Some(load), None),
            OperatorKind::Store(store) => (None, Some(store)),
            OperatorKind::Native { load, store, .. } => (Some(&**load), Some(&**store)),
            _ => return,
        };
        if let Some(ast::Load { path, using, .. }) = load {
            self.string(self.statement, TextRole::LoadPath, &path.value, path.range);
            self.storage_options(using.as_ref(), TextRole::LoaderOption);
        }
        if let Some(ast::Store { path, using, .. }) = store {
            self.string(self.statement, TextRole::StorePath, &path.value, path.range);
            self.storage_options(using.as_ref(), TextRole::StorerOption);
        }
    }

    /// The options of a DEFINE win over any that are written after USING.
    fn storage_options(&mut self, using: Option<&ast::FunctionSpec>, role: fn(usize) -> TextRole) {
        let Some(using) = using else { return };
        if self.analysis.definer_of(&using.name.text, self.statement).is_some() {
            self.defined_options(&using.name.text, role);
        } else {
            self.options(self.statement, using, role);
        }
    }

    fn defined_options(&mut self, name: &str, role: impl Fn(usize) -> TextRole) {
        let Some(definer) = self.analysis.definer_of(name, self.statement) else { return };
        let syntax = &self.analysis.statements[definer].statement.syntax;
        if let ast::Statement::Define { definition: ast::Definition::Function(function), .. } = syntax {
            self.options(definer, function, role);
        }
    }

    fn options(&mut self, statement: usize, function: &ast::FunctionSpec, role: impl Fn(usize) -> TextRole) {
        for (index, option) in function.arguments.iter().flatten().enumerate() {
            self.string(statement, role(index), &option.value, option.range);
        }
    }

    /// Adds a string that is written, with its quotes, at a range of a statement.
    fn string(&mut self, statement: usize, role: TextRole, value: &str, range: TextRange) {
        let range = inside_quotes(range);
        let spelled = &self.analysis.statements[statement].text()[range];
        let mut parameters = self.analysis.substitutions(statement, range);
        // Each stretch is measured once, so that a long string with many parameters takes linear time.
        let (mut spelled_end, mut value_end) = (0, 0);
        for Substitution { range, .. } in &mut parameters {
            let mut advance_to = |offset: usize| {
                let offset = offset.max(spelled_end);
                value_end += ast::offset_in_value(&spelled[spelled_end..], offset - spelled_end);
                spelled_end = offset;
                value_end
            };
            *range = advance_to(range.start)..advance_to(range.end);
        }
        self.add(role, value, parameters);
    }

    fn add(&mut self, role: TextRole, text: &str, parameters: Vec<Substitution>) {
        if !parameters.is_empty() {
            self.found.push(ParameterisedText { role, text: text.to_owned(), parameters });
        }
    }
}

/// A string that is not closed may be too short to have two quotes.
fn inside_quotes(range: TextRange) -> TextRange {
    let quote = TextSize::of('\'');
    if range.len() < quote + quote { range } else { TextRange::new(range.start() + quote, range.end() - quote) }
}
