//! The occurrences of aliases, fields, macros and DEFINEd names.

use rustc_hash::FxHashSet;
use snout_analysis::{Analysis, Mention, Placed, Target, mentions};
use snout_syntax::ast::{self, Command, Definition, Statement};
use snout_syntax::{Span, TextRange, TextSize, TokenKind, tokenize};

use super::clauses::nested_statements;
use super::written::{defined, parts, written};
use super::{FieldTracer, Occurrence, Symbol, SymbolKind, macros};
use crate::script::text_at;

pub(super) fn occurrences(fields: &mut FieldTracer<'_>, word: &str, around: Option<Span>) -> Vec<Occurrence> {
    let analysis = fields.analysis;
    let mut wanted = Vec::new();
    for (index, placed) in analysis.statements.iter().enumerate() {
        if may_be_written_at(placed, around) && placed.text().contains(word) {
            wanted.push((index, placed));
        }
    }
    let called = macro_symbol(analysis, word);
    let mut search = OccurrenceSearch { analysis, fields, word, around, called, found: Vec::new() };
    for &(index, placed) in &wanted {
        search.statement(index, placed);
    }
    let known: FxHashSet<Span> = search.found.iter().map(|found| found.at).collect();
    for (index, placed) in wanted {
        search.rest_of_call(index, placed, &known);
    }
    search.found
}

/// Whether a name of a statement may be written at a span. The names in a macro's body may be written in its call.
fn may_be_written_at(placed: &Placed, at: Option<Span>) -> bool {
    let Some(at) = at else { return true };
    placed.call.is_some() || placed.span().file == at.file && placed.span().range.contains_range(at.range)
}

fn macro_symbol(analysis: &Analysis, name: &str) -> Option<Symbol> {
    let (placed, definition) = macros(analysis).find(|(_, definition)| definition.name.text == name)?;
    Some(Symbol::new(SymbolKind::Macro, name, Some(placed.span_of(definition.name.range))))
}

/// The definition that an alias means to a statement.
fn alias_before(analysis: &Analysis, name: &str, mut statement: usize) -> Option<Symbol> {
    // An ASSERT binds its input's alias again, without defining it.
    // See the conformance case validators/assert-renames-a-second-alias.
    loop {
        statement = analysis.binder_of(name, statement)?;
        if let Some(symbol) = alias_in(analysis, name, statement) {
            return Some(symbol);
        }
    }
}

pub(super) fn alias_in(analysis: &Analysis, name: &str, statement: usize) -> Option<Symbol> {
    let syntax = &analysis.statements[statement].statement.syntax;
    let alias = match syntax {
        Statement::MacroCall(call) => call.results.iter().find(|result| result.text == name),
        _ => mentions(syntax).into_iter().rev().find_map(|mention| match mention {
            Mention::Alias(alias) if alias.text == name => Some(alias),
            _ => None,
        }),
    };
    Some(defined(analysis, statement, SymbolKind::Alias, alias?, 0))
}

struct OccurrenceSearch<'s, 'a> {
    analysis: &'a Analysis,
    fields: &'s mut FieldTracer<'a>,
    word: &'s str,
    around: Option<Span>,
    /// The macro that has the word as its name.
    called: Option<Symbol>,
    found: Vec<Occurrence>,
}

impl OccurrenceSearch<'_, '_> {
    fn statement(&mut self, index: usize, placed: &Placed) {
        let (analysis, syntax) = (self.analysis, &placed.statement.syntax);
        match syntax {
            Statement::Define { name, definition } => {
                self.define(index, SymbolKind::Define, name);
                if let Definition::Function(spec) = definition {
                    self.defined_name(index, &spec.name);
                }
            }
            Statement::Macro(definition) => {
                self.define(index, SymbolKind::Macro, &definition.name);
                self.calls_in_body(placed, definition);
            }
            Statement::MacroCall(call) if call.name.text == self.word => {
                self.add(index, &call.name, 0, self.called.clone())
            }
            Statement::Command(Command::Dump(Some(alias)) | Command::Describe(Some(alias))) => {
                self.command(index, alias)
            }
            Statement::Command(Command::Explain(inspect) | Command::Illustrate(inspect)) => {
                if let Some(alias) = &inspect.alias {
                    self.command(index, alias);
                }
            }
            _ => {}
        }
        for mention in mentions(syntax) {
            match mention {
                Mention::Alias(name) => self.define(index, SymbolKind::Alias, name),
                Mention::NestedAlias(name) => self.define(index, SymbolKind::NestedAlias, name),
                Mention::Declared(name) => self.define(index, SymbolKind::Field, name),
                Mention::Input(name) | Mention::RealiasSource(name) if name.text.contains(self.word) => {
                    self.add(index, name, 0, alias_before(analysis, &name.text, index));
                }
                Mention::Column(name) | Mention::Field(name) | Mention::NestedField(name) => self.column(index, name),
                Mention::Class(name) | Mention::Command(name) => self.defined_name(index, name),
                _ => {}
            }
        }
    }

    /// Adds the arguments and results of a call that are not `known` from the macro's body. A macro may ignore an
    /// argument, or may be unseen.
    fn rest_of_call(&mut self, index: usize, placed: &Placed, known: &FxHashSet<Span>) {
        let Statement::MacroCall(call) = &placed.statement.syntax else { return };
        for argument in &call.arguments {
            let is_unquoted_word = argument.text == self.word && placed.text()[argument.range] == *self.word;
            if is_unquoted_word && !known.contains(&placed.span_of(argument.range)) {
                self.add(index, argument, 0, alias_before(self.analysis, self.word, index));
            }
        }
        for result in &call.results {
            if result.text == self.word && !known.contains(&placed.span_of(result.range)) {
                self.define(index, SymbolKind::Alias, result);
            }
        }
    }

    fn column(&mut self, index: usize, name: &ast::Name) {
        let analysis = self.analysis;
        for (part, (text, _)) in parts(&name.text, name.range.start()).enumerate() {
            if !text.contains(self.word) || !self.is_wanted(written(analysis, index, name, part)) {
                continue;
            }
            let symbols = match self.fields.walk(index).target(name.range) {
                Some(Target::Relation(_)) => alias_before(analysis, &name.text, index).into_iter().collect(),
                Some(Target::Local(local)) => self.fields.walk(index).nested_alias(*local).into_iter().collect(),
                Some(Target::Field(used)) => self.fields.named_by(index, used, part),
                _ => Vec::new(),
            };
            self.add(index, name, part, symbols);
        }
    }

    /// DESCRIBE also takes `alias::nested_alias`. See the conformance case grunt/describe-nested-aliases.
    fn command(&mut self, index: usize, name: &ast::Name) {
        let analysis = self.analysis;
        let Some((outer, nested)) = name.text.split_once("::") else {
            return self.add(index, name, 0, alias_before(analysis, &name.text, index));
        };
        self.add(index, name, 1, alias_before(analysis, outer, index));
        let Some(node) = analysis.alias_before(outer, index) else { return };
        let block = analysis.statement_of(node);
        let locals = nested_statements(&analysis.statements[block]);
        if let Some(local) = locals.iter().rfind(|local| local.alias.text == nested) {
            self.add(index, name, 0, [defined(analysis, block, SymbolKind::NestedAlias, &local.alias, 0)]);
        }
    }

    fn defined_name(&mut self, index: usize, name: &ast::Name) {
        let analysis = self.analysis;
        if name.text != self.word {
            return;
        }
        let Some(definer) = analysis.definer_of(&name.text, index) else { return };
        if let Statement::Define { name: own, .. } = &analysis.statements[definer].statement.syntax {
            self.add(index, name, 0, [defined(analysis, definer, SymbolKind::Define, own, 0)]);
        }
    }

    /// The body of an imported macro has no statements until the macro is called, so its tokens are searched.
    fn calls_in_body(&mut self, placed: &Placed, definition: &ast::MacroDefinition) {
        let Some(symbol) = self.called.clone() else { return };
        let body = placed.span_of(definition.body);
        let text = text_at(self.analysis, body);
        let tokens: Vec<_> = tokenize(text).filter(|token| token.kind != TokenKind::Comment).collect();
        let mut depth = 0;
        for (index, pair) in tokens.windows(2).enumerate() {
            let (name, next) = (&text[pair[0].range], &text[pair[1].range]);
            depth += i32::from(name == "{") - i32::from(name == "}");
            let starts = index == 0 || [";", "=", "}"].contains(&&text[tokens[index - 1].range]);
            if name == self.word && next == "(" && starts && depth == 0 {
                let at = Span { range: pair[0].range + body.range.start(), ..body };
                self.found.push(Occurrence { symbol: symbol.clone(), at, is_definition: false });
            }
        }
    }

    fn define(&mut self, index: usize, kind: SymbolKind, name: &ast::Name) {
        for (part, (text, _)) in parts(&name.text, name.range.start()).enumerate() {
            if text.contains(self.word) {
                self.add(index, name, part, [defined(self.analysis, index, kind, name, part)]);
            }
        }
    }

    fn is_wanted(&self, at: Span) -> bool {
        let Some(near) = self.around else { return true };
        near.file == at.file && near.range.intersect(at.range).is_some()
    }

    fn add(&mut self, index: usize, name: &ast::Name, part: usize, symbols: impl IntoIterator<Item = Symbol>) {
        for symbol in symbols {
            let mut at = written(self.analysis, index, name, part);
            let text = text_at(self.analysis, at);
            // Pig makes names such as `rank_sales` out of an alias. See Pig's LORank.
            if !text.contains('$')
                && let Some(start) = text.rfind(symbol.name.as_str())
            {
                at.range = TextRange::at(at.range.start() + TextSize::of(&text[..start]), TextSize::of(&*symbol.name));
            }
            self.found.push(Occurrence { is_definition: symbol.at == Some(at), symbol, at });
        }
    }
}
