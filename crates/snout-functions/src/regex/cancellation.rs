//! Lets a run's cancellation end a search that is under way. Neither of Rust's engines has a hook for that.

use std::cell::RefCell;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use crate::Failure;

/// How often the flag is checked while another thread does the work.
const POLL_INTERVAL: Duration = Duration::from_millis(20);

/// Compiling recurses as deep as a pattern nests.
const STACK_BYTES: usize = 64 << 20;

thread_local! {
    static FLAG: RefCell<Option<Arc<AtomicBool>>> = const { RefCell::new(None) };
}

/// While this value lives, setting its flag makes every regular expression on this thread fail promptly.
#[must_use]
pub struct CancelScope {
    outer: Option<Arc<AtomicBool>>,
}

impl CancelScope {
    pub fn enter(flag: &Arc<AtomicBool>) -> CancelScope {
        CancelScope { outer: FLAG.replace(Some(flag.clone())) }
    }
}

impl Drop for CancelScope {
    fn drop(&mut self) {
        FLAG.set(self.outer.take());
    }
}

pub(super) fn check() -> Result<(), Failure> {
    let is_cancelled = FLAG.with_borrow(|flag| flag.as_ref().is_some_and(|flag| flag.load(Ordering::Relaxed)));
    if is_cancelled { Err(cancelled()) } else { Ok(()) }
}

fn cancelled() -> Failure {
    Failure("the run was cancelled".into())
}

/// Does long but bounded work on another thread, which is left to finish alone if the run is cancelled.
pub(super) fn on_other_thread<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Result<T, Failure> {
    let (sender, receiver) = mpsc::channel();
    let started = thread::Builder::new().stack_size(STACK_BYTES).spawn(move || _ = sender.send(work()));
    started.map_err(|error| Failure(format!("snout cannot start a thread: {error}")))?;
    loop {
        match receiver.recv_timeout(POLL_INTERVAL) {
            Ok(result) => return Ok(result),
            Err(RecvTimeoutError::Timeout) => check()?,
            Err(RecvTimeoutError::Disconnected) => panic!("a regular expression engine panicked"),
        }
    }
}

/// Runs a backtracking search, which unwinds as soon as it reads the text after the run has been cancelled.
pub(super) fn backtrack<T>(text: &str, search: impl FnOnce(&WatchedText<'_>) -> T) -> Result<T, Failure> {
    static NEVER: AtomicBool = AtomicBool::new(false);
    FLAG.with_borrow(|flag| {
        let text = WatchedText { text, flag: flag.as_deref().unwrap_or(&NEVER) };
        match catch_unwind(AssertUnwindSafe(|| search(&text))) {
            Ok(result) => Ok(result),
            Err(payload) if payload.is::<Unwound>() => Err(cancelled()),
            Err(payload) => resume_unwind(payload),
        }
    })
}

struct Unwound;

/// A text that checks the flag each time the backtracking engine reads it.
pub(super) struct WatchedText<'a> {
    text: &'a str,
    flag: &'a AtomicBool,
}

impl WatchedText<'_> {
    #[inline]
    fn read(&self) -> &str {
        if self.flag.load(Ordering::Relaxed) {
            // Unlike a panic, this prints nothing.
            resume_unwind(Box::new(Unwound));
        }
        self.text
    }
}

impl fancy_regex::Input for WatchedText<'_> {
    type Match<'t>
        = fancy_regex::Match<'t>
    where
        Self: 't;

    fn len(&self) -> usize {
        self.read().len()
    }

    fn as_bytes(&self) -> &[u8] {
        self.read().as_bytes()
    }

    fn is_char_boundary(&self, index: usize) -> bool {
        self.text.is_char_boundary(index)
    }

    fn is_ascii(&self) -> bool {
        self.text.is_ascii()
    }

    fn prev_codepoint_ix(&self, index: usize) -> usize {
        self.read().prev_codepoint_ix(index)
    }

    fn make_match(&self, start: usize, end: usize) -> fancy_regex::Match<'_> {
        self.text.make_match(start, end)
    }

    fn advance_position(&self, index: usize) -> usize {
        self.text.advance_position(index)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::regex::JavaRegex;

    fn cancelled_soon() -> CancelScope {
        let flag = Arc::<AtomicBool>::default();
        let scope = CancelScope::enter(&flag);
        thread::spawn(move || {
            thread::sleep(POLL_INTERVAL);
            flag.store(true, Ordering::Relaxed);
        });
        scope
    }

    #[test]
    fn cancelling_ends_a_backtracking_search_and_the_pattern_works_afterwards() {
        let regex = JavaRegex::new(r"(a*)*\1b").unwrap();
        let scope = cancelled_soon();
        assert_eq!(regex.matches_whole(&"a".repeat(60)), Err(cancelled()));
        drop(scope);
        assert_eq!(regex.matches_whole("aab"), Ok(true));
    }

    #[test]
    fn cancelling_does_not_wait_for_another_thread() {
        let (_release, released) = mpsc::channel::<()>();
        let _scope = cancelled_soon();
        assert_eq!(on_other_thread(move || released.recv().is_ok()), Err(cancelled()));
    }

    #[test]
    fn a_text_that_is_searched_on_another_thread_gives_the_same_matches() {
        // The unused alternative makes the automaton large, and so makes this text count as long.
        let (small, large) = (JavaRegex::new(",+|()").unwrap(), JavaRegex::new(",+|x{5000}|()").unwrap());
        let text = "é,,b".repeat(3000);
        assert_eq!(large.split(&text, -1), small.split(&text, -1));
        assert_eq!(large.find_groups(&text).unwrap().unwrap().get(1), Some(""));
        assert_eq!(large.matches_whole(&text), Ok(false));
    }
}
