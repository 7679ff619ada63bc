//! Python statements, and the text of a module.

use rustc_hash::FxHashMap;
use unicode_width::UnicodeWidthStr;

use super::layout::{INDENT, Layout, WIDTH, render, text};
use super::printer::{bare, enclosed, is_fluent, parenthesised_if_broken, separated};
use super::{Piece, Py, strings};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Statement {
    /// Assigns to one variable, or unpacks a tuple into several.
    Assign(Vec<String>, Py),
    Expression(Py),
    Return(Vec<Py>),
    /// Any text, of any number of lines.
    Comment(String),
    /// Several in a row give one blank line, and those at the edges of a block give none.
    Blank,
    /// A whole line, such as `import pig`. It holds nothing but identifiers.
    Import(String),
    Function(Function),
    /// `if __name__ == "__main__":` and this call.
    IfMain(Py),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Function {
    pub name: String,
    pub parameters: Vec<Parameter>,
    pub result: String,
    pub body: Vec<Statement>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Parameter {
    pub name: String,
    pub annotation: &'static str,
    pub default: Option<Py>,
}

impl Statement {
    pub(crate) fn assign(variable: impl Into<String>, value: Py) -> Statement {
        Statement::Assign(vec![variable.into()], value)
    }

    /// Its outermost expressions, including those in a function's body.
    pub(crate) fn expressions(&self) -> Vec<&Py> {
        match self {
            Statement::Assign(_, only) | Statement::Expression(only) | Statement::IfMain(only) => vec![only],
            Statement::Return(values) => values.iter().collect(),
            Statement::Function(function) => function.body.iter().flat_map(Statement::expressions).collect(),
            Statement::Comment(_) | Statement::Blank | Statement::Import(_) => Vec::new(),
        }
    }

    pub(crate) fn expressions_mut(&mut self) -> Vec<&mut Py> {
        match self {
            Statement::Assign(_, only) | Statement::Expression(only) | Statement::IfMain(only) => vec![only],
            Statement::Return(values) => values.iter_mut().collect(),
            Statement::Function(function) => function.body.iter_mut().flat_map(Statement::expressions_mut).collect(),
            Statement::Comment(_) | Statement::Blank | Statement::Import(_) => Vec::new(),
        }
    }

    /// Gives new names to the variables that it assigns or reads.
    pub(crate) fn rename(&mut self, names: &FxHashMap<String, String>) {
        let rename = |variable: &mut String| {
            if let Some(name) = names.get(variable) {
                variable.clone_from(name);
            }
        };
        if let Statement::Assign(variables, _) = self {
            variables.iter_mut().for_each(rename);
        }
        let mut pending = self.expressions_mut();
        while let Some(part) = pending.pop() {
            match part {
                Py::Name(variable) => rename(variable),
                Py::Format(pieces) => {
                    for piece in pieces {
                        if let Piece::Variable(variable) = piece {
                            rename(variable);
                        }
                    }
                }
                _ => pending.extend(part.parts_mut()),
            }
        }
    }

    fn is_definition(&self) -> bool {
        matches!(self, Statement::Function(_) | Statement::IfMain(_))
    }

    pub(crate) fn is_code(&self) -> bool {
        !matches!(self, Statement::Comment(_) | Statement::Blank)
    }
}

pub(crate) fn print_module(statements: &[Statement]) -> String {
    let mut out = String::new();
    print_block(statements, 0, &mut out);
    out
}

fn print_block(statements: &[Statement], indent: usize, out: &mut String) {
    let mut previous: Option<&Statement> = None;
    let mut blank_lines = 0;
    for statement in statements {
        if *statement == Statement::Blank {
            blank_lines = 1;
            continue;
        }
        if let Some(previous) = previous {
            if previous.is_definition() || statement.is_definition() {
                blank_lines = if indent == 0 { 2 } else { 1 };
            }
            out.push_str(&"\n".repeat(blank_lines));
        }
        print_statement(statement, indent, out);
        (previous, blank_lines) = (Some(statement), 0);
    }
    if indent > 0 && !statements.iter().any(Statement::is_code) {
        print_line("pass", indent, out);
    }
}

fn print_statement(statement: &Statement, indent: usize, out: &mut String) {
    match statement {
        Statement::Assign(variables, Py::Str(list)) if indent == 0 && is_long_list(list) => {
            print_line(&format!("{} = (", variables.join(", ")), indent, out);
            for line in wrapped(list) {
                print_line(&strings::string(&line), INDENT, out);
            }
            print_line(")", indent, out);
        }
        Statement::Assign(variables, value) => {
            print_line(&with_value(&format!("{} = ", variables.join(", ")), value, indent), indent, out);
        }
        Statement::Expression(value) => print_line(&render(&bare(value), indent), indent, out),
        Statement::Return(values) => {
            let line = match &values[..] {
                [only] => with_value("return ", only, indent),
                _ => {
                    let values = parenthesised_if_broken(separated(values.iter().map(enclosed).collect()));
                    render(&Layout::Sequence(vec![text("return "), values]), indent)
                }
            };
            print_line(&line, indent, out);
        }
        Statement::Comment(comment) => {
            for line in comment.split('\n') {
                print_line(&strings::comment(line), indent, out);
            }
        }
        Statement::Blank => {}
        Statement::Import(line) => print_line(line, indent, out),
        Statement::Function(function) => {
            print_line(&render(&signature(function), indent), indent, out);
            print_block(&function.body, indent + INDENT, out);
        }
        Statement::IfMain(call) => {
            print_line("if __name__ == \"__main__\":", indent, out);
            print_line(&render(&bare(call), indent + INDENT), indent + INDENT, out);
        }
    }
}

/// The characters that fit between the quotes of a string that is indented once.
const STRING_WIDTH: usize = WIDTH - INDENT - 2;

/// Whether a string, such as a schema, is too long for a line and can be cut after commas.
fn is_long_list(list: &str) -> bool {
    let is_plain = |char: char| (' '..='~').contains(&char) && !matches!(char, '"' | '\'' | '\\');
    list.len() > STRING_WIDTH && list.chars().all(is_plain) && wrapped(list).len() > 1
}

fn wrapped(list: &str) -> Vec<String> {
    let mut items: Vec<String> = Vec::new();
    for piece in list.split_inclusive(", ") {
        match items.last_mut() {
            Some(item) if item.ends_with("map<string, ") => *item += piece,
            _ => items.push(piece.to_owned()),
        }
    }
    let mut lines: Vec<String> = Vec::new();
    for item in items {
        match lines.last_mut() {
            Some(line) if line.len() + item.len() <= STRING_WIDTH => *line += &item,
            _ => lines.push(item),
        }
    }
    lines
}

fn print_line(line: &str, indent: usize, out: &mut String) {
    out.push_str(&" ".repeat(indent));
    out.push_str(line);
    out.push('\n');
}

/// The start of a statement and its value, in parentheses where ruff would add them.
fn with_value(start: &str, value: &Py, indent: usize) -> String {
    let print = |value: Layout| render(&Layout::Sequence(vec![text(start), value]), indent);
    let in_parentheses = print(parenthesised_if_broken(enclosed(value)));
    if is_fluent(value) || matches!(value, Py::Binary(..) | Py::Unary(..)) {
        return in_parentheses;
    }
    let plain = print(bare(value));
    let overflows = |printed: &str| {
        let mut lines = printed.lines();
        indent + lines.next().map_or(0, str::width) > WIDTH || lines.any(|line| line.width() > WIDTH)
    };
    let first_line = plain.lines().next().unwrap_or_default();
    if overflows(first_line) && !overflows(&in_parentheses) { in_parentheses } else { plain }
}

fn signature(function: &Function) -> Layout {
    let mut parameters = Vec::new();
    for Parameter { name, annotation, default } in &function.parameters {
        parameters.push(match default {
            Some(default) => Layout::Sequence(vec![text(format!("{name}: {annotation} = ")), enclosed(default)]),
            None if annotation.is_empty() => text(name),
            None => text(format!("{name}: {annotation}")),
        });
    }
    let parameters = match parameters.len() {
        0 => return text(format!("def {}() -> {}:", function.name, function.result)),
        1 => Layout::Sequence(vec![separated(parameters), Layout::IfBroken(",")]),
        _ => Layout::Group(vec![separated(parameters)]),
    };
    Layout::Group(vec![
        text(format!("def {}(", function.name)),
        Layout::Indented(vec![Layout::Break(""), parameters]),
        Layout::Break(""),
        text(format!(") -> {}:", function.result)),
    ])
}
