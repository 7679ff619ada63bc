//! The time from an edit to fresh diagnostics, and from a question to its answer, through the real server.

#[path = "../tests/it/lsp/wire.rs"]
mod wire;

use std::io::{BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use criterion::{BenchmarkId, Criterion, criterion_group, criterion_main};
use serde_json::{Value, json};

const URI: &str = "untitled:job";

/// Each stage of five lines reads the one before.
fn script(lines: usize) -> String {
    let stage = |n: usize| {
        format!(
            "orders{n} = LOAD 'orders/{n}' AS (customer:long, item:chararray, price:double);\n\
             dear{n} = FILTER orders{n} BY price > {n} AND item IS NOT NULL;\n\
             both{n} = COGROUP dear{n} BY customer, spent{last} BY customer;\n\
             spent{n} = FOREACH both{n} GENERATE group AS customer, SUM(dear{n}.price) + SUM(spent{last}.total) AS total;\n\
             STORE spent{n} INTO 'spent/{n}';\n",
            last = n - 1
        )
    };
    let first = "spent0 = LOAD 'spent/0' AS (customer:long, total:double);\n".to_owned();
    first + &(1..=lines / 5).map(stage).collect::<String>()
}

struct Editor {
    server: Child,
    output: BufReader<ChildStdout>,
}

impl Editor {
    fn open(text: &str) -> Editor {
        let mut command = Command::new(env!("CARGO_BIN_EXE_snout"));
        let mut server = command.arg("lsp").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let mut editor = Editor { output: BufReader::new(server.stdout.take().unwrap()), server };
        editor.request("initialize", json!({ "capabilities": { "textDocument": { "diagnostic": {} } } }));
        let item = json!({ "uri": URI, "languageId": "pig", "version": 0, "text": text });
        editor.send(json!({ "method": "textDocument/didOpen", "params": { "textDocument": item } }));
        editor
    }

    fn send(&mut self, message: Value) {
        self.server.stdin.as_mut().unwrap().write_all(wire::framed(message).as_bytes()).unwrap();
    }

    fn request(&mut self, method: &str, params: Value) -> Value {
        self.send(json!({ "id": 1, "method": method, "params": params }));
        wire::receive(&mut self.output).unwrap()["result"].take()
    }

    /// Types a character or deletes it again, and says whether there is an error then.
    fn toggle(&mut self, line: usize, column: usize, typed: &str) -> bool {
        let at = |character| json!({ "line": line, "character": character });
        let change = json!({ "range": { "start": at(column), "end": at(column + 1 - typed.len()) }, "text": typed });
        let params = json!({ "textDocument": { "uri": URI, "version": 1 }, "contentChanges": [change] });
        self.send(json!({ "method": "textDocument/didChange", "params": params }));
        let report = self.request("textDocument/diagnostic", json!({ "textDocument": { "uri": URI } }));
        report["items"].as_array().unwrap().iter().any(|found| found["severity"] == 1)
    }
}

impl Drop for Editor {
    fn drop(&mut self) {
        _ = self.server.kill();
        _ = self.server.wait();
    }
}

fn keystroke(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("keystroke");
    for lines in [1_000, 10_000] {
        let text = script(lines);
        for (name, line, word) in [("misspelt field", lines / 2 + 2, "price"), ("first schema", 0, "total")] {
            let column = text.lines().nth(line).unwrap().find(word).unwrap();
            let mut editor = Editor::open(&text);
            // The letters vary, so that the broken statement is never one that the server remembers.
            let mut strokes = ["a", "b", "c", "d", "e", "f", "g"].into_iter().flat_map(|letter| [letter, ""]).cycle();
            group.bench_function(BenchmarkId::new(name, lines), |bencher| {
                bencher.iter(|| {
                    let typed = strokes.next().unwrap();
                    assert_eq!(editor.toggle(line, column, typed), !typed.is_empty());
                });
            });
        }
    }
}

fn question(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("question");
    let text = script(1_000);
    let mut editor = Editor::open(&text);
    let on_total = text.lines().zip(0..).filter_map(|(text, line)| Some((line, text.find(".total")? + 1)));
    let places: Vec<(usize, usize)> = on_total.collect();
    for method in ["hover", "completion", "definition"] {
        let mut places = places.iter().cycle();
        group.bench_function(BenchmarkId::new(method, 1_000), |bencher| {
            bencher.iter(|| {
                let (line, character) = places.next().unwrap();
                let at =
                    json!({ "textDocument": { "uri": URI }, "position": { "line": line, "character": character } });
                assert!(!editor.request(&format!("textDocument/{method}"), at).is_null());
            });
        });
    }
}

criterion_group!(benches, keystroke, question);
criterion_main!(benches);
