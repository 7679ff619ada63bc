//! Turns tree-sitter's tree of a shell script into [`Statement`]s.

use std::ops::Range;
use std::rc::Rc;

use tree_sitter::{Node, Parser};

use super::syntax::{Assignment, Command, Loop, Part, Statement, Test, Variable, Word};

/// What is nested deeper is left out.
const MAX_NESTING: usize = 200;

/// A longer operator comes before any that it starts with.
const OPERATORS: [&str; 16] = [":-", ":=", ":?", ":+", "%%", "##", "//", "-", "=", "?", "+", "%", "#", "/", ":", ""];

pub(super) struct Parsed {
    pub statement: Statement,
    /// The first part that the grammar does not accept.
    pub fault: Option<Range<usize>>,
}

pub(super) fn parse(text: &str) -> Parsed {
    let mut parser = Parser::new();
    parser.set_language(&tree_sitter_bash::LANGUAGE.into()).expect("the grammar is built for this tree-sitter");
    let tree = parser.parse(without_simple_variables(text), None).expect("nothing cancels the parser");
    let mut lowering = Lowering { text, depth: 0, assigned: Vec::new(), fault: None };
    let statement = lowering.statement(tree.root_node());
    Parsed { statement, fault: lowering.fault }
}

struct Lowering<'t> {
    text: &'t str,
    depth: usize,
    /// The variable of each assignment so far.
    assigned: Vec<String>,
    fault: Option<Range<usize>>,
}

impl<'t> Lowering<'t> {
    fn text_of(&self, node: Node<'_>) -> &'t str {
        &self.text[node.byte_range()]
    }

    fn nested<T>(&mut self, node: Node<'_>, lower: fn(&mut Self, Node<'_>) -> T) -> Option<T> {
        if node.is_error() || self.depth == MAX_NESTING {
            self.fault.get_or_insert(node.start_byte()..node.start_byte());
        }
        if self.depth == MAX_NESTING {
            return None;
        }
        self.depth += 1;
        let lowered = lower(self, node);
        self.depth -= 1;
        Some(lowered)
    }

    fn statement(&mut self, node: Node<'_>) -> Statement {
        self.nested(node, Self::statement_of_kind).unwrap_or(NOTHING)
    }

    fn statement_of_kind(&mut self, node: Node<'_>) -> Statement {
        match node.kind() {
            "command" => self.command(node),
            "variable_assignment" => self.assignment(node),
            "declaration_command" => self.declaration(node),
            "unset_command" => self.forget(node),
            "compound_statement" if self.text_of(node).starts_with("((") => self.forget(node),
            "test_command" => Statement::Test(node.named_child(0).map_or(Test::Other, |test| self.test(test))),
            "negated_command" => Statement::Sequence(vec![self.sequence(children(node)), Statement::Test(Test::Other)]),
            "list" => self.list(node),
            "subshell" => Statement::Subshell(self.sequence(children(node)).into()),
            "pipeline" => Statement::Pipeline(children(node).into_iter().map(|part| self.statement(part)).collect()),
            "redirected_statement" => self.redirected(node),
            "if_statement" => self.conditional(node),
            "case_statement" => self.case(node),
            "for_statement" | "c_style_for_statement" | "while_statement" => self.repetition(node),
            "function_definition" => match (node.child_by_field_name("name"), node.child_by_field_name("body")) {
                (Some(name), Some(body)) => {
                    Statement::Function(self.text_of(name).to_owned(), Rc::new(self.statement(body)))
                }
                _ => NOTHING,
            },
            _ => self.sequence(node.children(&mut node.walk()).collect()),
        }
    }

    /// The nodes may include the separators between statements.
    fn sequence(&mut self, nodes: Vec<Node<'_>>) -> Statement {
        let mut statements = Vec::new();
        for node in nodes {
            if node.is_named() && node.kind() != "comment" {
                statements.push(self.statement(node));
            } else if node.kind() == "&"
                && let Some(last) = statements.pop()
            {
                statements.push(Statement::Background(last.into()));
            }
        }
        if statements.len() == 1 { statements.remove(0) } else { Statement::Sequence(statements) }
    }

    fn command(&mut self, node: Node<'_>) -> Statement {
        let mut environment = Vec::new();
        let mut words: Vec<Word> = Vec::new();
        let mut last_end = None;
        for child in children(node) {
            match child.kind() {
                "variable_assignment" => environment.extend(self.plain_assignment(child)),
                "file_redirect" | "herestring_redirect" => {}
                // `time (…)` runs a subshell.
                "subshell" => return self.statement(child),
                _ => {
                    // A continuation with no blank beside it does not end a word, though the grammar takes it so.
                    let gap = last_end.and_then(|end| self.text.get(end..child.start_byte()));
                    let word = self.word(child);
                    match words.last_mut() {
                        Some(last) if matches!(gap, Some("" | "\\\n")) => last.extend(word),
                        _ => words.push(word),
                    }
                    last_end = Some(child.end_byte());
                }
            }
        }
        if node.child_by_field_name("name").is_some_and(|name| self.text_of(name) == "let") {
            return self.forget(node);
        }
        Statement::Command(Command {
            environment,
            words,
            range: node.byte_range(),
            line: node.start_position().row + 1,
        })
    }

    fn assignment(&mut self, node: Node<'_>) -> Statement {
        match (self.plain_assignment(node), node.child_by_field_name("name")) {
            (Some(assignment), _) => Statement::Assign(assignment),
            (None, Some(element)) => self.forget(element.child_by_field_name("name").unwrap_or(element)),
            (None, None) => NOTHING,
        }
    }

    /// `None` for an assignment to one element of an array.
    fn plain_assignment(&mut self, node: Node<'_>) -> Option<Assignment> {
        let name = node.child_by_field_name("name").filter(|name| name.kind() == "variable_name")?;
        let appends = self.text[name.end_byte()..].starts_with('+');
        let name = self.text_of(name).to_owned();
        self.assigned.push(name.clone());
        let value = node.child_by_field_name("value");
        let is_array = value.is_some_and(|value| value.kind() == "array");
        let words = match value {
            Some(array) if is_array => self.words(children(array)),
            Some(value) => vec![self.word(value)],
            None => vec![Word::new()],
        };
        Some(Assignment { name, words, is_array, appends })
    }

    fn declaration(&mut self, node: Node<'_>) -> Statement {
        let keyword = node.child(0).map_or("", |keyword| keyword.kind());
        let (mut names, mut assignments) = (Vec::new(), Vec::new());
        let (mut is_local, mut is_exported) = (matches!(keyword, "local" | "declare" | "typeset"), keyword == "export");
        for child in children(node) {
            let text = self.text_of(child);
            if child.kind() == "variable_assignment" {
                assignments.extend(self.plain_assignment(child));
            } else if text.starts_with('-') {
                is_exported |= text.contains('x');
                is_local &= !text.contains('g');
            } else {
                names.push(text.to_owned());
            }
        }
        names.extend(assignments.iter().map(|assignment| assignment.name.clone()));
        Statement::Declare { names, assignments, is_local, is_exported }
    }

    fn forget(&mut self, node: Node<'_>) -> Statement {
        let names: Vec<String> = identifiers(self.text_of(node)).map(str::to_owned).collect();
        self.assigned.extend(names.iter().cloned());
        Statement::Forget(names)
    }

    fn test(&mut self, node: Node<'_>) -> Test {
        let Some(operator) = node.child_by_field_name("operator") else { return Test::Other };
        let operator = self.text_of(operator);
        let test = match (operator, &children(node)[..]) {
            ("-z" | "-n", &[_, operand]) => Test::IsEmpty(self.word(operand)),
            ("=" | "==" | "!=", &[left, right]) => Test::Matches(self.word(left), vec![self.word(right)]),
            _ => return Test::Other,
        };
        if matches!(operator, "-n" | "!=") { Test::Not(test.into()) } else { test }
    }

    /// A long chain of `&&` is a deep tree, so it is taken apart without recursion.
    fn list(&mut self, mut node: Node<'_>) -> Statement {
        let mut links = Vec::new();
        while let ("list", &[left, right]) = (node.kind(), &children(node)[..]) {
            links.push((node.children(&mut node.walk()).any(|child| child.kind() == "||"), right));
            node = left;
        }
        let mut chain = vec![if node.kind() == "list" { self.sequence(children(node)) } else { self.statement(node) }];
        for (is_or, right) in links.into_iter().rev() {
            let right = self.statement(right);
            let is_after_test = matches!(chain.last(), Some(Statement::Test(_) | Statement::Choice(_)));
            let condition = match chain.pop_if(|last| matches!(last, Statement::Test(_))) {
                Some(test) => test,
                None => Statement::Test(Test::Other),
            };
            chain.push(match (is_or, is_after_test) {
                (true, _) => Statement::Choice(vec![(Some(condition), NOTHING), (None, right)]),
                (false, true) => Statement::Choice(vec![(Some(condition), right)]),
                (false, false) => Statement::IfSucceeded(right.into()),
            });
        }
        // What one test of a chain gives is not what the whole chain gives.
        chain.push(Statement::Test(Test::Other));
        Statement::Sequence(chain)
    }

    fn redirected(&mut self, node: Node<'_>) -> Statement {
        let mut body = node.child_by_field_name("body").map_or(NOTHING, |body| self.statement(body));
        let mut goes_to_file = false;
        for redirect in node.children_by_field_name("redirect", &mut node.walk()) {
            goes_to_file |= self.text_of(redirect).trim_start_matches(['1', '&']).starts_with('>');
            // The grammar takes the arguments after a redirection for more of its targets.
            let arguments = redirect.children_by_field_name("destination", &mut redirect.walk()).skip(1).collect();
            if let Statement::Command(command) = &mut body {
                command.words.extend(self.words(arguments));
            }
        }
        if goes_to_file { Statement::Redirected(body.into()) } else { body }
    }

    fn conditional(&mut self, node: Node<'_>) -> Statement {
        let (clauses, own): (Vec<_>, Vec<_>) =
            node.children(&mut node.walk()).partition(|child| matches!(child.kind(), "elif_clause" | "else_clause"));
        let mut branches = vec![self.branch(own)];
        for clause in clauses {
            branches.push(self.branch(clause.children(&mut clause.walk()).collect()));
        }
        Statement::Choice(branches)
    }

    fn branch(&mut self, mut nodes: Vec<Node<'_>>) -> (Option<Statement>, Statement) {
        let Some(then) = nodes.iter().position(|node| node.kind() == "then") else {
            return (None, self.sequence(nodes));
        };
        let body = nodes.split_off(then);
        (Some(self.sequence(nodes)), self.sequence(body))
    }

    fn case(&mut self, node: Node<'_>) -> Statement {
        let Some(subject) = node.child_by_field_name("value") else { return NOTHING };
        let mut branches = Vec::new();
        for item in children(node).into_iter().filter(|child| child.kind() == "case_item") {
            let patterns: Vec<_> = item.children_by_field_name("value", &mut item.walk()).collect();
            let body = item.children(&mut item.walk()).filter(|child| !patterns.contains(child)).collect();
            let is_default = patterns.iter().any(|pattern| self.text_of(*pattern) == "*");
            let test = Statement::Test(Test::Matches(self.word(subject), self.words(patterns)));
            branches.push((if is_default { None } else { Some(test) }, self.sequence(body)));
        }
        Statement::Choice(branches)
    }

    fn repetition(&mut self, node: Node<'_>) -> Statement {
        let first_assigned = self.assigned.len();
        let field = |name: &str| -> Vec<Node<'_>> { node.children_by_field_name(name, &mut node.walk()).collect() };
        let mut each = None;
        let mut body = field("body");
        if let Some(variable) = node.child_by_field_name("variable") {
            each = Some((self.text_of(variable).to_owned(), self.words(field("value"))));
        } else if node.kind() == "while_statement" {
            body.splice(..0, field("condition"));
        }
        for update in field("update") {
            self.forget(update);
        }
        let body = self.sequence(body).into();
        Statement::Loop(Loop { each, assigned: self.assigned[first_assigned..].to_vec(), body })
    }

    fn words(&mut self, nodes: Vec<Node<'_>>) -> Vec<Word> {
        nodes.into_iter().map(|node| self.word(node)).collect()
    }

    fn word(&mut self, node: Node<'_>) -> Word {
        self.nested(node, Self::word_of_kind).unwrap_or_else(|| vec![Part::Unknown(self.text_of(node).to_owned())])
    }

    fn word_of_kind(&mut self, node: Node<'_>) -> Word {
        let range = self.range_of_part(node);
        let text = &self.text[range.clone()];
        let part = match node.kind() {
            "string" if text.len() >= 2 && text.ends_with('"') => {
                Part::Quoted(self.parts(node, range.start + 1..range.end - 1, true))
            }
            "raw_string" | "ansi_c_string" => {
                let inside = text.split_once('\'').and_then(|(_, rest)| rest.strip_suffix('\'')).unwrap_or_default();
                let decoded = if text.starts_with('$') { inside.replace("\\t", "\t") } else { inside.to_owned() };
                Part::Quoted(vec![Part::Text(decoded)])
            }
            "expansion" => self.variable(node, range).map_or_else(|| Part::Unknown(text.to_owned()), Part::Variable),
            "command_substitution" if node.child_by_field_name("redirect").is_none() => {
                Part::Output(self.sequence(children(node)).into())
            }
            "command_substitution" | "arithmetic_expansion" | "brace_expression" | "process_substitution" => {
                Part::Unknown(text.to_owned())
            }
            _ => return self.parts(node, range, false),
        };
        vec![part]
    }

    /// Inside a string, the grammar counts the blanks before an expansion as part of it.
    fn range_of_part(&self, node: Node<'_>) -> Range<usize> {
        let text = self.text_of(node);
        let blanks = if node.kind().ends_with("expansion") || node.kind() == "command_substitution" {
            text.find(['$', '`']).unwrap_or_default()
        } else {
            0
        };
        node.start_byte() + blanks..node.end_byte()
    }

    /// The children that lie in a range, and the plain text between them.
    fn parts(&mut self, node: Node<'_>, within: Range<usize>, is_quoted: bool) -> Word {
        let mut parts = Word::new();
        let mut copied = within.start;
        for child in children(node) {
            let range = self.range_of_part(child);
            if range.start >= copied && range.end <= within.end && child.kind() != "string_content" {
                parts.extend(plain_parts(&self.text[copied..range.start], is_quoted));
                parts.extend(self.word(child));
                copied = range.end;
            }
        }
        parts.extend(plain_parts(&self.text[copied..within.end], is_quoted));
        parts
    }

    fn variable(&mut self, node: Node<'_>, range: Range<usize>) -> Option<Variable> {
        let inside = self.text[range.clone()].strip_prefix("${")?.strip_suffix('}')?;
        let length = match inside.chars().next()? {
            '@' | '*' => 1,
            _ => inside.find(|character| !is_in_identifier(character)).unwrap_or(inside.len()),
        };
        let (name, mut rest) = inside.split_at(length);
        let mut index = None;
        if let Some((subscript, after)) = rest.strip_prefix('[').and_then(|rest| rest.split_once(']')) {
            (index, rest) = (Some(subscript.to_owned()), after);
        }
        let operator = OPERATORS.into_iter().find(|operator| rest.starts_with(operator))?;
        if name.is_empty() || operator.is_empty() && !rest.is_empty() {
            return None;
        }
        let end = range.end - "}".len();
        let operand = self.parts(node, end - rest.len() + operator.len()..end, false);
        Some(Variable { name: name.to_owned(), index, operator, operand })
    }
}

const NOTHING: Statement = Statement::Sequence(Vec::new());

fn children(node: Node<'_>) -> Vec<Node<'_>> {
    node.named_children(&mut node.walk()).filter(|child| child.kind() != "comment").collect()
}

fn is_in_identifier(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_'
}

/// The words in a text that could be the names of variables.
pub(super) fn identifiers(text: &str) -> impl Iterator<Item = &str> {
    let words = text.split(|character| !is_in_identifier(character));
    words.filter(|word| word.starts_with(|first: char| !first.is_ascii_digit()))
}

/// The length of the name that follows a `$` without braces. Only one digit belongs to a positional parameter.
fn name_length(after_dollar: &str) -> usize {
    match after_dollar.chars().next() {
        Some('0'..='9' | '@' | '*' | '#' | '?' | '!' | '$') => 1,
        _ => after_dollar.find(|character| !is_in_identifier(character)).unwrap_or(after_dollar.len()),
    }
}

/// The text with each `$NAME` turned into a plain word of the same length. tree-sitter-bash ends a word in the middle of
/// `$A/$B`, and then takes `X=$A/$B` for a command, so [`plain_parts`] reads these from the real text instead.
fn without_simple_variables(text: &str) -> String {
    let mut masked = String::with_capacity(text.len());
    let mut rest = text;
    while let Some((before, after)) = rest.split_once('$') {
        let length = name_length(after);
        masked += before;
        masked += &if length == 0 { "$".to_owned() } else { "_".repeat(length + 1) };
        rest = &after[length..];
    }
    masked + rest
}

/// The parts of a text that has only backslashes and `$NAME`. Between double quotes, few characters can be escaped.
fn plain_parts(mut text: &str, is_quoted: bool) -> Word {
    let mut parts = Word::new();
    while let Some(special) = text.find(['\\', '$']) {
        parts.push(Part::Text(text[..special].to_owned()));
        let (mark, after) = text[special..].split_at(1);
        let (length, part) = match (mark, after.chars().next()) {
            ("$", _) if name_length(after) > 0 => {
                let name = after[..name_length(after)].to_owned();
                (name.len(), Part::Variable(Variable { name, ..Variable::default() }))
            }
            ("\\", Some('\n')) => (1, Part::Text(String::new())),
            ("\\", Some(next)) if !is_quoted || "$`\"\\".contains(next) => (next.len_utf8(), Part::Text(next.into())),
            _ => (0, Part::Text(mark.to_owned())),
        };
        parts.push(part);
        text = &after[length..];
    }
    parts.push(Part::Text(text.to_owned()));
    parts
}
