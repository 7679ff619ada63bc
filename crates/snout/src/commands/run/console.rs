//! What a run shows: Pig's output on standard output, and a progress bar and a summary on standard error.

use std::io::{self, IsTerminal, Write};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use snout_data::Schema;
use snout_exec::{Collected, Progress, Stored};
use snout_project::Finding;
use snout_run::{Console, Work};

use crate::commands::illustrate::terminal_width;
use crate::render;
use crate::render::rows::{LINES_AROUND_ROWS, screenful};

/// A run that ends sooner shows no bar.
const PATIENCE: Duration = Duration::from_millis(700);
const REDRAW: Duration = Duration::from_millis(100);

pub(crate) struct Streams {
    bar: ProgressBar,
    quiet: bool,
    /// Whether a DUMP shows a screenful of rows as a table.
    pub(crate) draws_tables: bool,
    pub(super) work: Work,
    pub(super) has_stored: bool,
}

pub(crate) fn with<T>(progress: &Progress, quiet: bool, run: impl FnOnce(&mut Streams) -> T) -> T {
    let bar = ProgressBar::hidden();
    let mut streams = Streams { bar: bar.clone(), quiet, draws_tables: false, work: Work::Other, has_stored: false };
    if quiet || !io::stderr().is_terminal() {
        return run(&mut streams);
    }
    thread::scope(|scope| {
        // Dropping the sender ends the drawing.
        let (_running, ended) = mpsc::channel::<()>();
        scope.spawn(move || draw_until_ended(&bar, progress, &ended));
        run(&mut streams)
    })
}

fn draw_until_ended(bar: &ProgressBar, progress: &Progress, ended: &Receiver<()>) {
    let started = Instant::now();
    let style = ProgressStyle::with_template("{spinner} {elapsed} [{wide_bar}] {bytes} of {total_bytes} read");
    bar.set_style(style.expect("the template is valid").progress_chars("=> "));
    while ended.recv_timeout(REDRAW) == Err(RecvTimeoutError::Timeout) {
        if started.elapsed() > PATIENCE && progress.bytes_total() > 0 {
            if bar.is_hidden() {
                bar.set_draw_target(ProgressDrawTarget::stderr());
            }
            bar.set_length(progress.bytes_total());
            bar.set_position(progress.bytes_done());
            bar.tick();
        }
    }
    bar.finish_and_clear();
}

impl Write for Streams {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.bar.suspend(|| io::stdout().write_all(bytes))?;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        io::stdout().flush()
    }
}

impl Console for Streams {
    fn report(&mut self, stored: &[Stored], warnings: &[Finding]) {
        self.has_stored |= !stored.is_empty();
        if self.quiet {
            return;
        }
        // Nothing can be done if standard error is gone.
        _ = self.bar.suspend(|| write_report(stored, warnings, &mut io::stderr().lock()));
    }

    fn width(&self) -> Option<usize> {
        terminal_width()
    }

    fn rows_to_show(&self) -> Option<usize> {
        let (lines, _) = console::Term::stdout().size();
        if self.draws_tables { Some(usize::from(lines).saturating_sub(LINES_AROUND_ROWS).max(1)) } else { None }
    }

    fn show(&mut self, schema: Option<&Schema>, first: &Collected) -> io::Result<()> {
        let (fields, width) = (schema.map_or(&[][..], |schema| schema), self.width().unwrap_or(usize::MAX));
        self.write_all(screenful(fields, &first.rows, first.truncated, width).as_bytes())
    }

    fn begin(&mut self, work: Work) {
        self.work = work;
    }
}

fn write_report(stored: &[Stored], warnings: &[Finding], out: &mut impl Write) -> io::Result<()> {
    render::concise(warnings, out)?;
    for Stored { path, rows, .. } in stored {
        writeln!(out, "Stored {} in {}.", render::count(*rows, "row"), render::visible(path))?;
    }
    Ok(())
}
