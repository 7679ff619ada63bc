//! Expands the words of a command as the shell would, with a symbol for each part that cannot be known.

use super::Shell;
use super::lower::identifiers;
use super::syntax::{Part, Statement, Variable, Word};
use crate::launch::symbols::{MAX_VALUE_BYTES, is_known};

/// A pattern is tried at each position of a value, so a longer one is left unknown.
const MAX_TRIMMED_BYTES: usize = 4096;

/// The words that an expansion has given so far.
#[derive(Default)]
struct Fields {
    done: Vec<String>,
    current: Option<String>,
}

impl Fields {
    fn push(&mut self, text: &str) {
        *self.current.get_or_insert_default() += text;
    }

    fn end(&mut self) {
        self.done.extend(self.current.take());
    }

    /// Adds the result of an expansion outside quotes, which is split at white space.
    fn push_split(&mut self, text: &str) {
        for (index, piece) in text.split([' ', '\t', '\n']).enumerate() {
            if index > 0 {
                self.end();
            }
            if !piece.is_empty() {
                self.push(piece);
            }
        }
    }
}

impl Shell<'_, '_> {
    /// The arguments that some words give.
    pub(super) fn fields(&mut self, words: &[Word]) -> Vec<String> {
        let mut fields = Fields::default();
        for word in words {
            self.add_fields(word, false, &mut fields);
            fields.end();
        }
        fields.done
    }

    fn add_fields(&mut self, word: &Word, is_quoted: bool, fields: &mut Fields) {
        for part in word {
            match part {
                Part::Text(text) if text.is_empty() => {}
                Part::Text(text) => fields.push(text),
                Part::Quoted(inner) => {
                    if !inner.iter().any(|part| matches!(part, Part::Variable(variable) if is_list(variable))) {
                        fields.push("");
                    }
                    self.add_fields(inner, true, fields);
                }
                Part::Variable(variable) if is_quoted && is_list(variable) => {
                    for (index, element) in self.elements(&variable.name).iter().enumerate() {
                        if index > 0 {
                            fields.end();
                        }
                        fields.push(element);
                    }
                }
                _ if is_quoted => fields.push(&self.part(part)),
                _ => fields.push_split(&self.part(part)),
            }
        }
    }

    /// The value of a word that is not split, as in an assignment.
    pub(super) fn text(&mut self, word: &Word) -> String {
        let mut text = String::new();
        for part in word {
            text += &self.part(part);
            if text.len() > MAX_VALUE_BYTES {
                return self.flow.symbols.fresh("value");
            }
        }
        text
    }

    fn part(&mut self, part: &Part) -> String {
        match part {
            Part::Text(text) => text.clone(),
            Part::Quoted(inner) => self.text(inner),
            Part::Variable(variable) => self.expansion(variable),
            Part::Output(statement) => self.output_of(statement).trim_end_matches('\n').to_owned(),
            Part::Unknown(written) => self.unknown_expression(written),
        }
    }

    /// An expression gives the same symbol for as long as its variables keep their values.
    fn unknown_expression(&mut self, written: &str) -> String {
        let values: Vec<_> = identifiers(written).map(|name| self.state.variables.get(name)).collect();
        self.flow.symbols.expression(written, format!("{written} {values:?} {:?}", self.state.arguments.known))
    }

    pub(super) fn output_of(&mut self, statement: &Statement) -> String {
        let outer = self.state.output.replace(String::new());
        self.in_subshell(|shell| _ = shell.run(statement));
        std::mem::replace(&mut self.state.output, outer).unwrap_or_default()
    }

    /// A default is taken where the variable comes from outside, as a `%default` is.
    fn expansion(&mut self, variable: &Variable) -> String {
        let Variable { name, index, operator, operand } = variable;
        let value = match index.as_deref() {
            None | Some("0") => self.value_if_set(name),
            Some("@" | "*") => Some(self.elements(name).join(" ")),
            Some(index) => match index.parse().ok().and_then(|index: usize| self.elements(name).get(index).cloned()) {
                None => Some(self.unknown_expression(&format!("{name}[{index}]"))),
                element => element,
            },
        };
        let is_empty = value.as_deref() == Some("");
        match *operator {
            ":-" | "-" | ":=" | "=" if value.is_none() || is_empty => {
                let mut default = self.text(operand);
                if default.is_empty() && !is_empty {
                    default = self.outside_value(name);
                }
                if operator.ends_with('=') {
                    self.set(name, vec![default.clone()]);
                }
                default
            }
            ":+" | "+" if is_empty => String::new(),
            ":+" | "+" => self.text(operand),
            "%" | "%%" | "#" | "##" | "/" | "//" | ":" => {
                let value = value.unwrap_or_else(|| self.outside_value(name));
                let operand = self.text(operand);
                match edited(&value, operator, &operand) {
                    Some(edited) => edited,
                    None => {
                        let meaning = format!("{value} {operator} {operand}");
                        self.flow.symbols.expression(&format!("{name}_part"), meaning)
                    }
                }
            }
            _ => value.unwrap_or_else(|| self.outside_value(name)),
        }
    }

    /// `None` for a variable or argument that comes from outside the job.
    fn value_if_set(&mut self, name: &str) -> Option<String> {
        match name {
            "0" => return Some(self.program.display().to_string()),
            "BASH_SOURCE" => return Some(self.file.path.display().to_string()),
            "PWD" => return Some(self.absolute("")),
            "RANDOM" | "OPTARG" => return Some(self.flow.symbols.fresh(name)),
            "@" | "*" => return Some(self.elements(name).join(" ")),
            "#" | "?" => return Some(self.flow.symbols.fresh("number")),
            _ => {}
        }
        let Ok(position) = name.parse::<usize>() else {
            return Some(self.state.variables.get(name)?.first().cloned().unwrap_or_default());
        };
        match self.state.arguments.known.get(position.saturating_sub(1)) {
            None if self.state.arguments.then_from_job.is_none() => Some(String::new()),
            known => known.cloned(),
        }
    }

    pub(super) fn outside_value(&mut self, name: &str) -> String {
        let Ok(position) = name.parse::<usize>() else { return self.flow.symbols.variable(name, format!("${name}")) };
        let arguments = &self.state.arguments;
        let position = (position - arguments.known.len()).saturating_add(arguments.then_from_job.unwrap_or_default());
        let job = self.flow.start.file_stem().unwrap_or_default().display();
        self.flow.symbols.expression(&format!("{job}_{position}"), format!("${position}"))
    }

    fn elements(&mut self, name: &str) -> Vec<String> {
        if !matches!(name, "@" | "*") {
            return self.state.variables.get(name).cloned().unwrap_or_else(|| vec![self.outside_value(name)]);
        }
        let mut elements = self.state.arguments.known.clone();
        if self.state.arguments.then_from_job.is_some() {
            elements.push(self.job_arguments());
        }
        elements
    }

    /// The symbol for all of the job's arguments that are left.
    pub(super) fn job_arguments(&mut self) -> String {
        self.flow.symbols.variable("arguments", "$@".to_owned())
    }
}

/// Whether the expansion gives one word for each element, even between quotes.
fn is_list(variable: &Variable) -> bool {
    variable.operator.is_empty() && (variable.name == "@" || variable.index.as_deref() == Some("@"))
}

/// In the shell's patterns for text, `*` also matches `/`.
pub(super) fn pattern(text: &str) -> Option<glob::Pattern> {
    glob::Pattern::new(text).ok().filter(|_| is_known(text))
}

/// The result of `${value%pattern}`, `${value/old/new}`, `${value:start:length}` and their relatives, if it can be known.
fn edited(value: &str, operator: &str, operand: &str) -> Option<String> {
    if !is_known(value) || !is_known(operand) || value.len() > MAX_TRIMMED_BYTES {
        return None;
    }
    if operator == ":" {
        let (start, length) = operand.split_once(':').map_or((operand, None), |(start, rest)| (start, Some(rest)));
        let length = length.map_or(Ok(usize::MAX), str::parse).ok()?;
        return Some(value.chars().skip(start.parse().ok()?).take(length).collect());
    }
    if operator.starts_with('/') {
        let (old, new) = operand.split_once('/').unwrap_or((operand, ""));
        let is_plain = !old.is_empty() && !old.contains(['*', '?', '[', '#', '%']);
        return is_plain.then(|| value.replacen(old, new, if operator == "/" { 1 } else { usize::MAX }));
    }
    let pattern = pattern(operand)?;
    let mut cuts: Vec<usize> = (0..=value.len()).filter(|cut| value.is_char_boundary(*cut)).collect();
    if matches!(operator, "%" | "##") {
        cuts.reverse();
    }
    for cut in cuts {
        let (start, end) = value.split_at(cut);
        let (removed, kept) = if operator.starts_with('%') { (end, start) } else { (start, end) };
        if pattern.matches(removed) {
            return Some(kept.to_owned());
        }
    }
    Some(value.to_owned())
}
