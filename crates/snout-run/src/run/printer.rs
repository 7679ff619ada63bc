//! Pig's standard output.

use std::io::{self, Write};

use super::Console;

/// Drops what is printed once its reader has gone. The run continues, as Pig's does, so `| head` never costs a later STORE.
pub(super) struct Printer<'a> {
    pub(super) console: &'a mut dyn Console,
    pub(super) is_closed: bool,
}

impl Write for Printer<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if !self.is_closed {
            match self.console.write(bytes) {
                Err(error) if error.kind() == io::ErrorKind::BrokenPipe => self.is_closed = true,
                written => return written,
            }
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        if self.is_closed { Ok(()) } else { self.console.flush() }
    }
}
