//! Writes an input and its result as a new test.

use snout_analysis::Analysis;
use snout_data::{Tuple, Type, Value};
use snout_plan::NodeId;
use snout_project::{Buffers, Context};
use snout_syntax::TextSize;

use crate::Starter;
use crate::editor::starter::{destination, unused_name};
use crate::engine::names::{Side, key_of};
use crate::format::key_text;
use crate::update::{array, line_end};
use crate::values::{Style, columns, string};

pub struct ExampleTest<'a> {
    pub parameters: Vec<(&'a str, &'a str)>,
    /// Each backtick command with its output.
    pub commands: Vec<(&'a str, &'a str)>,
    pub given: Vec<GivenRows<'a>>,
    pub stubs: Vec<StubbedFunction<'a>>,
    pub output: NodeId,
    /// `None` if the script is to fail.
    pub expected: Option<&'a [Tuple]>,
    pub is_ordered: bool,
}

pub struct GivenRows<'a> {
    pub load: NodeId,
    /// The columns in Pig Latin, if the script's own are unseen.
    pub schema: Option<&'a str>,
    pub rows: &'a [Tuple],
}

pub struct StubbedFunction<'a> {
    pub name: &'a str,
    /// The result in Pig Latin, if the function's own is unseen.
    pub schema: Option<&'a str>,
    pub result_type: &'a Type,
    /// Arguments, and the result for them.
    pub cases: Vec<(&'a [Value], &'a Value)>,
}

impl ExampleTest<'_> {
    /// The test's keys, all but its name. `None` if a relation has no key in a fixture.
    pub fn keys(&self, analysis: &Analysis) -> Option<String> {
        let mut text = String::new();
        for (name, value) in &self.parameters {
            text += &format!("params.{} = {}\n", key_text(name), string(value));
        }
        for (line, output) in &self.commands {
            text += &format!("stub.{} = {}\n", key_text(&format!("`{line}`")), string(output));
        }
        for stub in &self.stubs {
            text += &stub.keys();
        }
        for GivenRows { load, schema, rows } in &self.given {
            let mut key = format!("given.{}", key_text(&key_of(analysis, *load, Side::Given)?));
            if let Some(schema) = schema {
                text += &format!("{key}.schema = {}\n", string(schema));
                key += ".rows";
            }
            text += &rows_entry(&key, rows, Style::Given, analysis, *load);
        }
        let Some(expected) = self.expected else { return Some(text + "fails = true\n") };
        if self.is_ordered {
            text += "ordered = true\n";
        }
        let key = format!("expect.{}", key_text(&key_of(analysis, self.output, Side::Expected)?));
        Some(text + &rows_entry(&key, expected, Style::Expected, analysis, self.output))
    }
}

impl StubbedFunction<'_> {
    fn keys(&self) -> String {
        let key = format!("stub.{}", key_text(self.name));
        let mut text = String::new();
        if let Some(schema) = self.schema {
            text += &format!("{key}.schema = {}\n", string(schema));
        }
        let mut cases = Vec::new();
        for (arguments, result) in &self.cases {
            let (arguments, result) =
                (Style::Expected.row(arguments, None), Style::Given.value(result, self.result_type));
            cases.push(format!("{{ args = {arguments}, returns = {result} }}"));
        }
        if cases.is_empty() {
            return text + &format!("{key}.returns = {{}}\n");
        }
        let start = format!("{key}.cases = ");
        text + &format!("{start}{}\n", array(&cases, &start, "\n"))
    }
}

fn rows_entry(key: &str, rows: &[Tuple], style: Style, analysis: &Analysis, node: NodeId) -> String {
    let start = format!("{key} = ");
    let rows: Vec<_> = rows.iter().map(|row| style.row(row, columns(analysis.schema(node)))).collect();
    format!("{start}{}\n", array(&rows, &start, "\n"))
}

/// Where a test with these [keys](ExampleTest::keys) goes, and the text to add there. Nothing is written.
pub fn test_addition(context: &Context, name: &str, keys: &str) -> Starter {
    let (file, start) = destination(context, &Buffers::default());
    let (name, text) = (unused_name(&file, name), &file.source.text);
    let header = format!("{start}\n[[test]]\n").replace('\n', line_end(text));
    Starter {
        name_at: TextSize::of(&**text) + TextSize::of(&header),
        addition: header + &format!("name = {}\n{keys}", string(&name)).replace('\n', line_end(text)),
        old: file.source.path.exists().then(|| text.clone()),
        path: file.source.path.to_path_buf(),
        name,
    }
}
