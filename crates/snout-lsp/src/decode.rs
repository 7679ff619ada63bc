//! Reads the body of a message. A change that is refused would leave the server's buffer out of step, so a change is
//! accepted wherever its meaning is clear.

use std::borrow::Cow;

use serde_json::{Value, json};
use tower_lsp::jsonrpc::{Error, Id, Request, Response};

use crate::ill_formed::{json_with_marks, json_with_stand_ins};

const OPEN: &str = "textDocument/didOpen";
const CHANGE: &str = "textDocument/didChange";

pub(crate) enum Incoming {
    Request(Request),
    Reply(Response),
}

pub(crate) fn decode(body: &[u8]) -> Result<Incoming, (Id, Error)> {
    let json = json_with_stand_ins(body);
    let mut message = parse(&json)?;
    let Some(fields) = message.as_object_mut() else { return Err((Id::Null, Error::invalid_request())) };
    if !fields.contains_key("method") {
        let reply = serde_json::from_value(message).map(Incoming::Reply);
        return reply.map_err(|cause| (Id::Null, with_cause(Error::invalid_request(), cause)));
    }
    // tower-lsp refuses any parameters where it expects none, and clients send `null` or `{}`.
    if fields["method"] == "shutdown" {
        fields.remove("params");
    }
    let id = serde_json::from_value(message["id"].clone()).unwrap_or(Id::Null);
    if message["method"] == OPEN || message["method"] == CHANGE {
        if matches!(json, Cow::Owned(_)) {
            copy_texts(parse(&json_with_marks(body))?, &mut message);
        }
        clamp_numbers(&mut message);
    }
    if message["method"] == "initialize" && message["params"]["capabilities"].is_object() {
        // lsp-types refuses the whole request for one value that it does not know, which the protocol forbids. So the
        // parameters pass through it in the one field that may hold anything, and `Profile` reads them from there.
        let params = message["params"].take();
        message["params"] = json!({ "capabilities": {}, "initializationOptions": params });
    }
    serde_json::from_value(message)
        .map(Incoming::Request)
        .map_err(|cause| (id, with_cause(Error::invalid_request(), cause)))
}

fn parse(json: &str) -> Result<Value, (Id, Error)> {
    serde_json::from_str(json).map_err(|cause| (Id::Null, with_cause(Error::parse_error(), cause)))
}

fn with_cause(error: Error, cause: serde_json::Error) -> Error {
    Error { message: cause.to_string().into(), ..error }
}

/// Only a buffer's text keeps its marks. In a URI, they would make it differ from that of later requests.
fn copy_texts(mut marked: Value, message: &mut Value) {
    for pointer in ["/params/textDocument/text", "/params/contentChanges"] {
        if let (Some(from), Some(to)) = (marked.pointer_mut(pointer), message.pointer_mut(pointer)) {
            *to = from.take();
        }
    }
}

/// Clients send a null version, or JavaScript's largest number for the end of a line. lsp-types refuses both.
fn clamp_numbers(message: &mut Value) {
    if let Some(Value::Object(document)) = message.pointer_mut("/params/textDocument") {
        let version = document.get("version").and_then(Value::as_f64).unwrap_or_default();
        document.insert("version".into(), (version as i32).into());
    }
    let Some(Value::Array(changes)) = message.pointer_mut("/params/contentChanges") else { return };
    for change in changes {
        for pointer in ["/range/start/line", "/range/start/character", "/range/end/line", "/range/end/character"] {
            if let Some(field) = change.pointer_mut(pointer)
                && let Some(number) = field.as_f64()
            {
                *field = (number as u32).into();
            }
        }
        // The protocol deprecates this field, and the server does not read it.
        if let Value::Object(fields) = change {
            fields.remove("rangeLength");
        }
    }
}
