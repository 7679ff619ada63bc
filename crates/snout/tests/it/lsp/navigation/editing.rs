//! Renames and moves as an editor makes them, with the edits applied to the files.

use std::fs;

use serde_json::{Value, json};

use crate::lsp::client::Client;
use crate::sandbox::files_in;

impl Client {
    /// The names of the project's files, with `/` between folders.
    pub(super) fn file_names(&self) -> Vec<String> {
        let paths = files_in(self.sandbox.folder());
        let names = paths.iter().map(|path| path.strip_prefix(self.sandbox.folder()).unwrap().to_string_lossy());
        names.map(|name| name.replace('\\', "/")).collect()
    }

    /// Sends a request about an offset of a file, which is open only meanwhile.
    pub(super) fn ask_at(&mut self, method: &str, name: &str, offset: usize, new: &str) -> Value {
        let text = self.sandbox.read(name);
        let item = json!({ "uri": self.uri(name), "languageId": "pig", "version": 0, "text": text });
        self.notify("textDocument/didOpen", json!({ "textDocument": item }));
        let line_start = text[..offset].rfind('\n').map_or(0, |end| end + 1);
        let mut params = self.at(name, text[..offset].matches('\n').count() as u32, (offset - line_start) as u32);
        (params["newName"], params["context"]) = (json!(new), json!({ "includeDeclaration": true }));
        let id = self.start(&format!("textDocument/{method}"), params);
        let response = self.response(id);
        self.notify("textDocument/didClose", self.document(name));
        response
    }

    /// The same at the first place where a file has a text.
    pub(super) fn ask_on(&mut self, method: &str, name: &str, text: &str, new: &str) -> Value {
        self.ask_at(method, name, self.sandbox.read(name).find(text).unwrap(), new)
    }

    #[track_caller]
    pub(super) fn rename(&mut self, name: &str, text: &str, new: &str) {
        for method in ["prepareRename", "rename"] {
            let response = self.ask_on(method, name, text, new);
            assert!(response["error"].is_null(), "{response}");
            self.apply(&response["result"]);
        }
    }

    #[track_caller]
    pub(super) fn refuses(&mut self, name: &str, text: &str, new: &str, reason: &str) {
        let response = self.ask_on("rename", name, text, new);
        assert!(response["error"]["message"].as_str().is_some_and(|why| why.contains(reason)), "{response}");
    }

    pub(super) fn move_file(&mut self, old: &str, new: &str) {
        let files = json!({ "files": [{ "oldUri": self.uri(old), "newUri": self.uri(new) }] });
        let edit = self.request("workspace/willRenameFiles", files);
        self.apply(&edit);
        fs::create_dir_all(self.sandbox.path(new).parent().unwrap()).unwrap();
        fs::rename(self.sandbox.path(old), self.sandbox.path(new)).unwrap();
        self.notify("workspace/didChangeWatchedFiles", json!({ "changes": [{ "uri": self.uri(new), "type": 1 }] }));
    }

    /// Each byte is taken for a character, as an editor takes it in ASCII or Latin-1.
    pub(super) fn apply(&mut self, edit: &Value) {
        let Some(changes) = edit["changes"].as_object() else { return };
        let names = self.file_names();
        for (uri, edits) in changes {
            let name = names.iter().find(|name| self.uri(name) == *uri).unwrap();
            let mut bytes = fs::read(self.sandbox.path(name)).unwrap();
            let mut line_starts = vec![if bytes.starts_with("\u{feff}".as_bytes()) { 3 } else { 0 }];
            line_starts.extend((1..=bytes.len()).filter(|end| bytes[end - 1] == b'\n'));
            let number = |value: &Value| value.as_u64().unwrap() as usize;
            let offset = |position: &Value| line_starts[number(&position["line"])] + number(&position["character"]);
            for edit in edits.as_array().unwrap().iter().rev() {
                let range = offset(&edit["range"]["start"])..offset(&edit["range"]["end"]);
                bytes.splice(range, edit["newText"].as_str().unwrap().bytes());
            }
            self.sandbox.write(name, bytes);
            self.notify("workspace/didChangeWatchedFiles", json!({ "changes": [{ "uri": uri, "type": 2 }] }));
        }
    }

    #[track_caller]
    pub(super) fn has(&self, name: &str, text: &str) {
        let whole = self.sandbox.read(name);
        assert!(whole.contains(text), "no {text:?} in {name}:\n{whole}");
    }

    #[track_caller]
    pub(super) fn works(&self) {
        self.sandbox.snout("check --strict").exits(0);
        if self.file_names().iter().any(|name| name.ends_with(".pigtest.toml")) {
            self.sandbox.snout("test").exits(0);
        }
    }
}
