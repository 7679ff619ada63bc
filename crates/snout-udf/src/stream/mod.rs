//! STREAM: rows go through a command as lines.

mod codec;
mod entries;

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::PathBuf;
use std::process::{ChildStdin, Command};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender, SyncSender};
use std::{env, thread};

use codec::Codec;
pub use codec::java_codec;
use entries::entries_for;
use snout_data::Bag;
use snout_plan::{Stream, StreamEnd};

use crate::child::POLL;
use crate::error::Blame;
use crate::mirror::Mirror;
use crate::process::Process;
use crate::{Error, Hosts, Setup, backtick_line};

const BLOCK_BYTES: usize = 1 << 18;
const LONGEST_LINE: usize = 512 << 20;

/// One STREAM under way. After each [`push`](Self::push), and after [`close`](Self::close), the caller takes rows from
/// [`pull`](Self::pull) until there are none. So neither side can fill a pipe and wait for the other.
pub struct Streamed {
    setup: Arc<Setup>,
    command: String,
    writer: Codec,
    reader: Codec,
    input_file: Option<PathBuf>,
    output_file: Option<PathBuf>,
    /// As under Pig, a command that gets no rows is never started. See the conformance case
    /// udf-hosts/command-that-gets-no-rows-is-not-started.
    has_rows: bool,
    running: Option<Running>,
    /// The files that the command writes besides its rows.
    side_outputs: Vec<String>,
    /// The folder in which the command runs.
    folder: PathBuf,
    mirror: Option<Mirror>,
}

struct Running {
    process: Process,
    /// `None` once the input is closed.
    blocks: Option<Sender<Vec<u8>>>,
    events: Receiver<Event>,
    /// Whether a block is on its way to the command.
    is_writing: bool,
    has_exited: bool,
}

enum Event {
    Written,
    Lines(Vec<u8>),
    Broken(io::Error),
}

impl Streamed {
    pub(crate) fn new(hosts: &Hosts, setup: &Arc<Setup>, stream: &Stream) -> Result<Streamed, Error> {
        let (input, output) = (stream.inputs.first(), stream.outputs.first());
        let entries = entries_for(setup, stream).blame(&stream.command)?;
        let mirror = Mirror::if_needed(setup, &entries)?;
        let folder = mirror.as_ref().map_or(setup.working_folder.clone(), Mirror::path);
        let file = |end: Option<&StreamEnd>| Some(folder.join(end?.file.as_ref()?));
        Ok(Streamed {
            setup: setup.clone(),
            command: stream.command.clone(),
            writer: Codec::new(hosts, input, true)?,
            reader: Codec::new(hosts, output, false)?,
            input_file: file(input),
            output_file: file(output),
            has_rows: false,
            running: None,
            side_outputs: stream.outputs.iter().skip(1).filter_map(|end| end.file.clone()).collect(),
            folder,
            mirror,
        })
    }

    pub fn push(&mut self, rows: &Bag) -> Result<(), Error> {
        if rows.is_empty() {
            return Ok(());
        }
        let block = self.writer.write(rows)?;
        let is_first = !std::mem::replace(&mut self.has_rows, true);
        if let Some(path) = &self.input_file {
            let file = File::options().create(true).write(true).truncate(is_first).append(!is_first).open(path);
            return file.and_then(|mut file| file.write_all(&block)).map_err(|error| self.broken(&error));
        }
        if is_first {
            self.start()?;
        }
        if let Some(running) = &mut self.running {
            running.is_writing = running.blocks.as_ref().is_some_and(|blocks| blocks.send(block).is_ok());
        }
        Ok(())
    }

    /// Says that no more rows will come.
    pub fn close(&mut self) -> Result<(), Error> {
        if self.has_rows && self.input_file.is_some() {
            self.start()?;
        }
        if let Some(running) = &mut self.running {
            running.blocks = None;
        }
        Ok(())
    }

    /// Rows of bytearrays, or `None` once the command wants more input or has ended well.
    pub fn pull(&mut self) -> Result<Option<Bag>, Error> {
        while let Some(running) = &mut self.running
            && (running.is_writing || running.blocks.is_none())
        {
            if self.setup.is_cancelled() {
                return Err(Error::cancelled());
            }
            match running.events.recv_timeout(POLL) {
                Ok(Event::Written) => running.is_writing = false,
                Ok(Event::Lines(lines)) => return self.reader.read(&lines).map(Some),
                Ok(Event::Broken(error)) => return Err(self.broken(&error)),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => self.await_exit()?,
            }
        }
        Ok(None)
    }

    /// After the last row, opens each OUTPUT file but the first, and keeps what else the command has written.
    pub fn finish(&mut self) -> Result<Vec<(String, File)>, Error> {
        let mut opened = Vec::new();
        if self.has_rows {
            for name in &self.side_outputs {
                let file = File::open(self.folder.join(name)).map_err(|error| self.no_output(name, &error))?;
                opened.push((name.clone(), file));
            }
        }
        if let Some(mirror) = &mut self.mirror {
            mirror.empty().map_err(|error| self.broken(&error))?;
        }
        Ok(opened)
    }

    fn no_output(&self, name: &str, error: &io::Error) -> Error {
        Error::failed(format!("the command `{}` left no output in `{name}`: {error}", self.command))
    }

    fn start(&mut self) -> Result<(), Error> {
        let spawned = Process::spawn(&mut self.shell(), &self.setup.echo);
        let (process, input, mut output) = spawned.map_err(|error| self.broken(&error))?;
        // The command itself is not logged, because it may hold the values of parameters.
        tracing::info!(pid = process.id(), "started a streamed command");
        let (blocks, unwritten) = mpsc::channel();
        let (tell, events) = mpsc::sync_channel(2);
        let tell_written = tell.clone();
        thread::spawn(move || write_blocks(&unwritten, input, &tell_written));
        let has_output_file = self.output_file.is_some();
        thread::spawn(move || {
            if has_output_file {
                _ = io::copy(&mut output, &mut io::sink());
            } else {
                send_lines(output, &tell);
            }
        });
        self.running = Some(Running { process, blocks: Some(blocks), events, is_writing: false, has_exited: false });
        Ok(())
    }

    /// Waits a little for a command whose output has ended, and then turns to its output file, if it has one.
    fn await_exit(&mut self) -> Result<(), Error> {
        let Some(running) = &mut self.running else { return Ok(()) };
        let Some(status) = running.process.exited() else {
            thread::sleep(POLL / 10);
            return Ok(());
        };
        if !running.has_exited {
            tracing::info!(pid = running.process.id(), %status, "a streamed command has ended");
        }
        if !status.success() {
            return Err(Error::failed(format!("the command `{}` {}", self.command, running.process.describe_ending())));
        }
        let (Some(path), false) = (&self.output_file, running.has_exited) else {
            self.running = None;
            return Ok(());
        };
        let (tell, events) = mpsc::sync_channel(2);
        (running.events, running.has_exited) = (events, true);
        let name = path.strip_prefix(&self.folder).unwrap_or(path).to_string_lossy();
        let file = File::open(path).map_err(|error| self.no_output(&name, &error))?;
        thread::spawn(move || send_lines(file, &tell));
        Ok(())
    }

    fn shell(&self) -> Command {
        let mut shell = backtick_line(&self.command);
        let path = env::var_os("PATH").unwrap_or_default();
        let searched = env::join_paths(env::split_paths(&path).chain([self.folder.clone()]));
        shell.current_dir(&self.folder).env("PATH", searched.unwrap_or(path));
        if let Some(names) = self.setup.properties.get("pig.streaming.environment") {
            for name in names.split(',') {
                shell.envs(self.setup.properties.get_key_value(name));
            }
        }
        shell
    }

    fn broken(&self, error: &io::Error) -> Error {
        Error::failed(format!("cannot stream through `{}`: {error}", self.command))
    }
}

fn write_blocks(blocks: &Receiver<Vec<u8>>, mut input: ChildStdin, tell: &SyncSender<Event>) {
    for block in blocks {
        // A command such as `head` may stop reading. Its exit status tells whether that is a failure.
        _ = input.write_all(&block);
        if tell.send(Event::Written).is_err() {
            return;
        }
    }
}

/// Sends blocks of whole lines until the end, or until nobody listens.
fn send_lines(mut output: impl Read, tell: &SyncSender<Event>) {
    let (mut pending, mut block) = (Vec::new(), vec![0; BLOCK_BYTES]);
    let last = loop {
        let fresh = match output.read(&mut block) {
            Ok(0) => break Event::Lines(pending),
            Ok(length) => &block[..length],
            Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
            Err(error) => break Event::Broken(error),
        };
        let whole = memchr::memrchr(b'\n', fresh).map_or(0, |end| end + 1);
        pending.extend_from_slice(&fresh[..whole]);
        if whole > 0 && tell.send(Event::Lines(std::mem::take(&mut pending))).is_err() {
            return;
        }
        pending.extend_from_slice(&fresh[whole..]);
        if pending.len() > LONGEST_LINE {
            break Event::Broken(io::Error::other(format!("it wrote a line of more than {} MiB", LONGEST_LINE >> 20)));
        }
    };
    _ = tell.send(last);
}
