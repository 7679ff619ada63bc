//! A small client for the real binary.

use std::io::{BufReader, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use serde_json::{Value, json};

use super::wire;
use crate::sandbox::Sandbox;

/// Only a server that hangs takes this long.
const PATIENCE: Duration = Duration::from_secs(120);

pub(super) struct Client {
    pub sandbox: Sandbox,
    pub process: Child,
    pub capabilities: Value,
    messages: Receiver<Value>,
    /// What has come, and has not been asked for yet.
    pub inbox: Vec<Value>,
    counter: i64,
}

pub(super) fn range(start: (u32, u32), end: (u32, u32)) -> Value {
    json!({ "start": { "line": start.0, "character": start.1 }, "end": { "line": end.0, "character": end.1 } })
}

/// Leaves out the lints, which the short scripts of these tests would set off.
fn errors(diagnostics: &Value) -> Vec<Value> {
    diagnostics.as_array().unwrap().iter().filter(|found| found["severity"] == 1).cloned().collect()
}

impl Client {
    /// One that pulls diagnostics.
    pub(super) fn new(files: &[(&str, &str)]) -> Client {
        Client::with(files, json!({ "textDocument": { "diagnostic": {} } }), Value::Null)
    }

    /// Like every current editor, it takes code actions as literals, unless the capabilities say otherwise.
    pub(super) fn with(files: &[(&str, &str)], mut capabilities: Value, options: Value) -> Client {
        let code_action = &mut capabilities["textDocument"]["codeAction"];
        if code_action.is_null() {
            let literals = json!({ "codeActionKind": { "valueSet": [] } });
            *code_action = json!({ "codeActionLiteralSupport": literals, "isPreferredSupport": true });
        }
        let mut client = Client::uninitialized(files);
        let params =
            json!({ "rootUri": client.uri(""), "capabilities": capabilities, "initializationOptions": options });
        client.capabilities = client.request("initialize", params)["capabilities"].take();
        client.notify("initialized", json!({}));
        client
    }

    pub(super) fn uninitialized(files: &[(&str, &str)]) -> Client {
        let sandbox = Sandbox::new(files);
        let mut command = sandbox.command("lsp");
        command.stderr(Stdio::null());
        Client::spawn(sandbox, command)
    }

    pub(super) fn spawn(sandbox: Sandbox, mut command: Command) -> Client {
        let mut process = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let mut output = BufReader::new(process.stdout.take().unwrap());
        let (sender, messages) = mpsc::channel();
        thread::spawn(move || {
            let mut messages = std::iter::from_fn(|| wire::receive(&mut output));
            messages.try_for_each(|message| sender.send(serde_json::from_str(&message).unwrap()))
        });
        Client { sandbox, process, capabilities: Value::Null, messages, inbox: Vec::new(), counter: 0 }
    }

    /// A name with a colon is a URI already.
    pub(super) fn uri(&self, name: &str) -> String {
        if name.contains(':') { name.to_owned() } else { wire::file_uri(self.sandbox.folder(), name) }
    }

    pub(super) fn write(&mut self, bytes: impl AsRef<[u8]>) {
        self.process.stdin.as_mut().unwrap().write_all(bytes.as_ref()).unwrap();
    }

    pub(super) fn send(&mut self, message: Value) {
        self.write(wire::framed(message));
    }

    pub(super) fn notify(&mut self, method: &str, params: Value) {
        self.send(json!({ "method": method, "params": params }));
    }

    /// Sends a request, and gives its id.
    pub(super) fn start(&mut self, method: &str, params: Value) -> i64 {
        self.counter += 1;
        self.send(json!({ "id": self.counter, "method": method, "params": params }));
        self.counter
    }

    #[track_caller]
    pub(super) fn wait_for(&mut self, is_wanted: impl Fn(&Value) -> bool) -> Value {
        loop {
            if let Some(index) = self.inbox.iter().position(&is_wanted) {
                return self.inbox.remove(index);
            }
            match self.messages.recv_timeout(PATIENCE) {
                Ok(message) => self.inbox.push(message),
                Err(cause) => panic!("{cause}, after {:#?}", self.inbox),
            }
        }
    }

    #[track_caller]
    pub(super) fn response(&mut self, id: i64) -> Value {
        self.wait_for(|message| message["id"] == id && message["method"].is_null())
    }

    #[track_caller]
    pub(super) fn request(&mut self, method: &str, params: Value) -> Value {
        let id = self.start(method, params);
        let mut response = self.response(id);
        assert!(response["error"].is_null(), "{response}");
        response["result"].take()
    }

    #[track_caller]
    pub(super) fn refusal(&mut self, method: &str, params: Value) -> Value {
        let id = self.start(method, params);
        let mut response = self.response(id);
        assert!(response["error"].is_object(), "{response}");
        response["error"].take()
    }

    pub(super) fn open(&mut self, name: &str, text: &str) {
        let language = name.rsplit_once('.').map_or("pig", |(_, extension)| extension);
        let item = json!({ "uri": self.uri(name), "languageId": language, "version": 0, "text": text });
        self.notify("textDocument/didOpen", json!({ "textDocument": item }));
    }

    /// A null range stands for all of the text.
    pub(super) fn edit(&mut self, name: &str, range: Value, text: &str) {
        self.counter += 1;
        let document = json!({ "uri": self.uri(name), "version": self.counter });
        self.notify(
            "textDocument/didChange",
            json!({ "textDocument": document, "contentChanges": [{ "range": range, "text": text }] }),
        );
    }

    pub(super) fn document(&self, name: &str) -> Value {
        json!({ "textDocument": { "uri": self.uri(name) } })
    }

    pub(super) fn at(&self, name: &str, line: u32, character: u32) -> Value {
        json!({ "textDocument": { "uri": self.uri(name) }, "position": { "line": line, "character": character } })
    }

    #[track_caller]
    pub(super) fn diagnostics(&mut self, name: &str) -> Value {
        self.request("textDocument/diagnostic", self.document(name))["items"].take()
    }

    #[track_caller]
    pub(super) fn errors(&mut self, name: &str) -> Vec<Value> {
        errors(&self.diagnostics(name))
    }

    #[track_caller]
    pub(super) fn codes(&mut self, name: &str) -> Vec<String> {
        self.errors(name).iter().map(|found| found["code"].as_str().unwrap().to_owned()).collect()
    }

    /// Waits until diagnostics with this many errors are pushed.
    #[track_caller]
    pub(super) fn pushed(&mut self, name: &str, count: usize) -> Value {
        let uri = self.uri(name);
        let is_wanted = |params: &Value| params["uri"] == uri && errors(&params["diagnostics"]).len() == count;
        let mut found = self.wait_for(|message| {
            message["method"] == "textDocument/publishDiagnostics" && is_wanted(&message["params"])
        });
        self.inbox.retain(|message| message["params"]["uri"] != uri);
        found["params"].take()
    }

    #[track_caller]
    pub(super) fn hover(&mut self, name: &str, line: u32, character: u32) -> String {
        self.request("textDocument/hover", self.at(name, line, character))["contents"]["value"]
            .as_str()
            .unwrap()
            .to_owned()
    }

    /// The parameters of a `snout.run`.
    pub(super) fn selection(&self, name: &str, range: Value) -> Value {
        json!({ "command": "snout.run", "arguments": [{ "uri": self.uri(name), "range": range }] })
    }

    /// Waits for the server to end by itself.
    #[track_caller]
    pub(super) fn status(&mut self) -> Option<i32> {
        loop {
            match self.messages.recv_timeout(PATIENCE) {
                Ok(message) => self.inbox.push(message),
                Err(RecvTimeoutError::Disconnected) => return self.process.wait().unwrap().code(),
                Err(RecvTimeoutError::Timeout) => panic!("the server is still running"),
            }
        }
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        _ = self.process.kill();
        _ = self.process.wait();
    }
}
