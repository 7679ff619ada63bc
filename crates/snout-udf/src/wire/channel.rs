//! A child that answers requests.

use std::hash::{BuildHasher, RandomState};
use std::io::{self, BufRead, BufReader, Write};
use std::process::{ChildStdout, Command};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread;
use std::time::Instant;

use snout_data::Value;

use super::values::{Request, decode};
use crate::child::POLL;
use crate::echo::SharedEcho;
use crate::process::Process;
use crate::{Error, ErrorKind, Setup};

pub(crate) struct Channel {
    /// What messages call the child.
    name: &'static str,
    process: Process,
    requests: Sender<Vec<u8>>,
    replies: Receiver<Vec<u8>>,
    /// Why the child is gone, if it is.
    lost: Option<Error>,
}

impl Channel {
    /// The child is given the marker as its last argument.
    pub(crate) fn open(name: &'static str, mut command: Command, setup: &Setup) -> Result<Channel, Error> {
        let marker = format!("~{:016x}", RandomState::new().hash_one(name));
        command.arg(&marker);
        let (process, mut input, output) = Process::spawn(&mut command, &setup.echo).map_err(|error| {
            Error::unavailable(format!("cannot start `{}`: {error}", command.get_program().display()))
        })?;
        tracing::info!(pid = process.id(), program = ?command.get_program(), "started {name}");
        let (sender, replies) = mpsc::channel();
        let echo = process.echo.clone();
        thread::spawn(move || relay_replies(output, &marker, &echo, &sender));
        // A child that does not read must not keep the caller from seeing that it is cancelled.
        let (requests, unwritten) = mpsc::channel::<Vec<u8>>();
        thread::spawn(move || unwritten.iter().try_for_each(|request| input.write_all(&request)));
        Ok(Channel { name, process, requests, replies, lost: None })
    }

    pub(crate) fn is_alive(&mut self) -> bool {
        self.lost.is_none() && self.process.exited().is_none()
    }

    pub(crate) fn ask(&mut self, request: Request, setup: &Setup) -> Result<Vec<Value>, Error> {
        if let Some(lost) = &self.lost {
            return Err(lost.clone());
        }
        self.process.echo.set(&setup.echo);
        let request = request.finish().ok_or_else(|| Error::failed("its arguments take more than 2 GiB"))?;
        // If the child is gone, waiting for it tells why.
        _ = self.requests.send(request);
        match self.wait(setup) {
            Ok(reply) => read_reply(&reply),
            Err(error) => {
                tracing::info!(pid = self.process.id(), kind = ?error.kind, "gave up waiting for {}", self.name);
                self.process.kill();
                self.lost = Some(error.clone());
                Err(error)
            }
        }
    }
    fn wait(&mut self, setup: &Setup) -> Result<Vec<u8>, Error> {
        let (started, mut has_exited) = (Instant::now(), false);
        loop {
            if setup.is_cancelled() {
                return Err(Error::cancelled());
            }
            match self.replies.recv_timeout(POLL) {
                Ok(reply) => return Ok(reply),
                // What the child started may keep its output open after it has gone.
                Err(RecvTimeoutError::Timeout) if !has_exited => has_exited = self.process.exited().is_some(),
                Err(_) => return Err(Error::failed(format!("{} {}", self.name, self.process.describe_ending()))),
            }
            if let Some(patience) = setup.patience
                && started.elapsed() > patience
            {
                return Err(Error::unavailable(format!("{} gave no answer in {} s", self.name, patience.as_secs())));
            }
        }
    }
}

impl Drop for Channel {
    fn drop(&mut self) {
        tracing::info!(pid = self.process.id(), "ended {}", self.name);
    }
}

/// A reply is `true` and the answer, or `false` and a description of the failure.
fn read_reply(reply: &[u8]) -> Result<Vec<Value>, Error> {
    let Some(mut values) = decode(reply) else { return Err(Error::failed("its result is nested too deeply")) };
    let [Value::Boolean(false), message, code, row, lacking] = &values[..] else {
        values.drain(..values.len().min(1));
        return Ok(values);
    };
    let is_lacking = matches!(lacking, Value::Boolean(true));
    Err(Error {
        kind: if is_lacking { ErrorKind::Unavailable } else { ErrorKind::Failed },
        message: message.to_string(),
        pig_error: unsigned(code),
        row: unsigned(row),
    })
}

fn unsigned<T: TryFrom<i32>>(value: &Value) -> Option<T> {
    if let Value::Int(number) = value { T::try_from(*number).ok() } else { None }
}

/// Sends each of the child's replies, and prints what comes between them, until the output ends or nobody listens.
fn relay_replies(output: ChildStdout, marker: &str, echo: &SharedEcho, replies: &Sender<Vec<u8>>) {
    let mut output = BufReader::with_capacity(1 << 16, output);
    let mut print = |bytes: &[u8]| {
        if !bytes.is_empty() {
            echo.get().print(bytes);
        }
    };
    while let Ok(reply) = next_reply(&mut output, marker.as_bytes(), &mut print) {
        if replies.send(reply).is_err() {
            return;
        }
    }
}

/// Passes on what was printed before the next reply. The marker's first byte occurs nowhere else in it.
fn next_reply(output: &mut impl BufRead, marker: &[u8], print: &mut impl FnMut(&[u8])) -> io::Result<Vec<u8>> {
    let mut matched = 0;
    while matched < marker.len() {
        let block = output.fill_buf()?;
        let used = match block.first() {
            None => return Err(io::ErrorKind::UnexpectedEof.into()),
            Some(byte) if *byte == marker[matched] => {
                matched += 1;
                1
            }
            Some(_) => {
                let printed = memchr::memchr(marker[0], block).unwrap_or(block.len());
                print(&marker[..std::mem::take(&mut matched)]);
                print(&block[..printed]);
                printed
            }
        };
        output.consume(used);
    }
    let mut length = [0; 4];
    output.read_exact(&mut length)?;
    let mut reply = vec![0; u32::from_be_bytes(length) as usize + marker.len()];
    output.read_exact(&mut reply)?;
    if !reply.ends_with(marker) {
        return Err(io::ErrorKind::InvalidData.into());
    }
    reply.truncate(reply.len() - marker.len());
    Ok(reply)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn printed_text_is_told_from_a_reply() {
        let mut printed = Vec::new();
        let mut output = &b"a ~ b ~ab~~abc\0\0\0\x02hi~abc"[..];
        let reply = next_reply(&mut output, b"~abc", &mut |bytes| printed.extend_from_slice(bytes)).unwrap();
        assert_eq!((&reply[..], &printed[..]), (&b"hi"[..], &b"a ~ b ~ab~"[..]));
    }

    #[test]
    fn a_reply_that_was_printed_into_is_refused() {
        assert!(next_reply(&mut &b"~abc\0\0\0\x02h!i~abc"[..], b"~abc", &mut |_| {}).is_err());
    }
}
