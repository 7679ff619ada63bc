//! Messages as bytes. The benchmarks use this too.

use std::io::BufRead;
use std::path::Path;

use serde_json::Value;

pub(crate) fn framed(mut message: Value) -> String {
    message["jsonrpc"] = "2.0".into();
    let body = message.to_string();
    format!("Content-Length: {}\r\n\r\n{body}", body.len())
}

/// `None` once the server has closed its output.
pub(crate) fn receive(output: &mut impl BufRead) -> Option<String> {
    let mut header = String::new();
    while !header.ends_with("\r\n\r\n") {
        output.read_line(&mut header).ok().filter(|bytes| *bytes > 0)?;
    }
    let mut body = vec![0; header.strip_prefix("Content-Length: ").unwrap().trim().parse().unwrap()];
    output.read_exact(&mut body).ok()?;
    Some(String::from_utf8(body).unwrap())
}

pub(crate) fn file_uri(folder: &Path, name: &str) -> String {
    format!("file:///{}/{name}", folder.display().to_string().replace('\\', "/").trim_start_matches('/'))
}
