//! Pig's standard output.

use std::io::{self, Write};

use crate::Console;

/// Drops what is printed once its reader has gone. Pig goes on then too, so `| head` never costs a later STORE.
pub(crate) struct Printer<'a> {
    pub(crate) console: &'a mut dyn Console,
    pub(crate) is_closed: bool,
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
