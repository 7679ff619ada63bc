//! A pseudo-terminal in which a test types at snout's prompt.

use std::process::Command;

use rexpect::ReadUntil;
use rexpect::session::{Options, PtySession, spawn_with_options};

use crate::sandbox::{Sandbox, isolate};

const PATIENCE_MS: u64 = 120_000;

/// The line editor turns bracketed paste on when it begins to read, and off when it has a line.
const READING: &str = "\x1b[?2004h";
const HAS_READ: &str = "\x1b[?2004l";

pub(crate) struct Terminal(PtySession);

impl Terminal {
    /// Starts `snout shell` with these words of a shell's command line, on 12 lines of 60 columns.
    pub(crate) fn start(sandbox: &Sandbox, words: &str) -> Terminal {
        let mut command = Command::new("sh");
        command.args(["-c", &format!("stty rows 12 cols 60; exec \"$0\" shell {words}"), env!("CARGO_BIN_EXE_snout")]);
        isolate(command.current_dir(sandbox.folder()));
        command.env("TERM", "xterm").env("XDG_STATE_HOME", sandbox.path(".state"));
        let mut terminal = Terminal(spawn_with_options(command, Options::new().timeout_ms(Some(PATIENCE_MS))).unwrap());
        // Like other interactive shells, this one outlives SIGTERM.
        terminal.0.process_mut().set_kill_timeout(Some(0));
        terminal.until_prompt();
        terminal
    }

    pub(crate) fn press(&mut self, keys: &str) {
        self.0.send(keys).unwrap();
        self.0.flush().unwrap();
    }

    /// Returns what appears before this text.
    pub(crate) fn wait_for(&mut self, text: &str) -> String {
        self.0.exp_string(text).unwrap()
    }

    /// Presses the keys and Enter, and returns the answer without its colours.
    pub(crate) fn enter(&mut self, keys: &str) -> String {
        self.press(&format!("{keys}\r"));
        self.wait_for(HAS_READ);
        self.until_prompt()
    }

    pub(crate) fn until_prompt(&mut self) -> String {
        let (shown, _) = self.0.exp_any(vec![ReadUntil::String(READING.into()), ReadUntil::EOF]).unwrap();
        // The library reads each byte as a character.
        let bytes: Vec<u8> = shown.chars().map(|char| char as u8).collect();
        let plain = anstream::adapter::strip_bytes(&bytes).into_vec();
        String::from_utf8_lossy(&plain).replace('\r', "").trim_start().to_owned()
    }

    pub(crate) fn quit(mut self) {
        self.press("\x04");
        self.0.exp_eof().unwrap();
    }
}
