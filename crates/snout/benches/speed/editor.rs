//! A client of the real server that pulls diagnostics, and waits for each answer.

use std::io::{BufReader, Write};
use std::path::PathBuf;
use std::process::{Child, ChildStdout, Stdio};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::workloads::{Position, Project, SCRIPT};
use crate::{snout, timed, wire};

/// All that can be asked about one script.
pub(crate) const REQUESTS: [&str; 21] = [
    "diagnostic",
    "hover",
    "completion",
    "signatureHelp",
    "definition",
    "references",
    "documentHighlight",
    "prepareRename",
    "rename",
    "documentSymbol",
    "foldingRange",
    "selectionRange",
    "documentLink",
    "semanticTokens/full",
    "inlayHint",
    "codeLens",
    "codeAction",
    "formatting",
    "rangeFormatting",
    "snout.expand",
    "snout.graph",
];

pub(crate) struct Editor {
    pub server: Child,
    output: BufReader<ChildStdout>,
    folder: PathBuf,
    /// A rename may be refused in a script with errors.
    has_errors: bool,
    strokes: usize,
}

impl Editor {
    pub(crate) fn start(project: &Project) -> Editor {
        let mut server =
            snout(project.folder()).arg("lsp").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let output = BufReader::new(server.stdout.take().unwrap());
        let mut editor =
            Editor { server, output, folder: project.folder().into(), has_errors: project.has_errors, strokes: 0 };
        let document = json!({
            "diagnostic": {},
            "documentSymbol": { "hierarchicalDocumentSymbolSupport": true },
            "completion": { "completionItem": { "resolveSupport": { "properties": ["documentation"] } } },
        });
        editor
            .request("initialize", json!({ "rootUri": editor.uri(""), "capabilities": { "textDocument": document } }));
        editor
    }

    /// Starts a server, and waits until it has analysed the project's script.
    pub(crate) fn open(project: &Project) -> Editor {
        let mut editor = Editor::start(project);
        editor.show(SCRIPT);
        assert_eq!(editor.diagnose(SCRIPT).1, project.has_errors);
        editor
    }

    pub(crate) fn uri(&self, name: &str) -> String {
        wire::file_uri(&self.folder, name)
    }

    pub(crate) fn show(&mut self, name: &str) {
        let text = std::fs::read_to_string(self.folder.join(name)).unwrap();
        let item = json!({ "uri": self.uri(name), "languageId": "pig", "version": 0, "text": text });
        self.notify("textDocument/didOpen", json!({ "textDocument": item }));
    }

    fn send(&mut self, message: Value) {
        self.server.stdin.as_mut().unwrap().write_all(wire::framed(message).as_bytes()).unwrap();
    }

    pub(crate) fn notify(&mut self, method: &str, params: Value) {
        self.send(json!({ "method": method, "params": params }));
    }

    /// The time until the answer's bytes are here, and its text.
    pub(crate) fn request(&mut self, method: &str, params: Value) -> (Duration, String) {
        let start = Instant::now();
        self.send(json!({ "id": 1, "method": method, "params": params }));
        let answer = wire::receive(&mut self.output).unwrap();
        let time = start.elapsed();
        let is_refusal = answer.starts_with(r#"{"jsonrpc":"2.0","error":{"code":-32803"#);
        assert!(answer.starts_with(r#"{"jsonrpc":"2.0","result":"#) || is_refusal && self.has_errors, "{answer}");
        (time, answer)
    }

    /// Makes one of the [`REQUESTS`]. Hints are asked for a screen of lines.
    pub(crate) fn about(&mut self, method: &str, (line, character): Position) -> Duration {
        let (uri, at) = (self.uri(SCRIPT), json!({ "line": line, "character": character }));
        if method.starts_with("snout.") {
            return self
                .request("workspace/executeCommand", json!({ "command": method, "arguments": [{ "uri": uri }] }))
                .0;
        }
        let screen = [line.saturating_sub(25), line + 25].map(|line| json!({ "line": line, "character": 0 }));
        let [start, end] = if method == "inlayHint" { screen } else { [at.clone(), at.clone()] };
        let params = json!({
            "textDocument": { "uri": uri },
            "position": at,
            "positions": [at],
            "range": { "start": start, "end": end },
            "context": { "includeDeclaration": true, "diagnostics": [], "triggerKind": 1, "isRetrigger": false },
            "options": { "tabSize": 4, "insertSpaces": true },
            "newName": "renamed",
        });
        self.request(&format!("textDocument/{method}"), params).0
    }

    /// The time that a script's diagnostics take, and whether any is an error.
    pub(crate) fn diagnose(&mut self, name: &str) -> (Duration, bool) {
        let (time, answer) =
            self.request("textDocument/diagnostic", json!({ "textDocument": { "uri": self.uri(name) } }));
        (time, answer.contains(r#""severity":1"#))
    }

    pub(crate) fn replace(&mut self, (line, character): Position, length: usize, text: &str) {
        let at = |character| json!({ "line": line, "character": character });
        let change = json!({ "range": { "start": at(character), "end": at(character + length) }, "text": text });
        let document = json!({ "uri": self.uri(SCRIPT), "version": 1 });
        self.notify("textDocument/didChange", json!({ "textDocument": document, "contentChanges": [change] }));
    }

    /// The mean time from an edit to its diagnostics, over one that misspells a name and one that mends it. Each
    /// misspelling is new, so that the server cannot remember it.
    pub(crate) fn keystroke(&mut self, at: Position) -> Duration {
        self.strokes += 1;
        let typed = format!("x{}", self.strokes);
        let mut stroke = |length: usize, text: &str| {
            let sending = timed(|| self.replace(at, length, text));
            let (waiting, has_errors) = self.diagnose(SCRIPT);
            assert_eq!(has_errors, self.has_errors || !text.is_empty());
            sending + waiting
        };
        (stroke(0, &typed) + stroke(typed.len(), "")) / 2
    }
}

impl Drop for Editor {
    fn drop(&mut self) {
        _ = self.server.kill();
        _ = self.server.wait();
    }
}
