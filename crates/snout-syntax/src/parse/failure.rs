//! Finds where tree-sitter first failed, by reading its debug log.
//!
//! No supported API gives this. A tree shows only where error recovery ended, and the progress callback runs only every
//! 100 operations and does not give the parser's state. The log's format may change in any release, so the version of
//! tree-sitter is pinned exactly, and the tests below check the format.

use std::sync::{Arc, Mutex};

use tree_sitter::LogType;

use super::outline::{PARSER, parse_until_error};
use super::tree::{KINDS, LANGUAGE};

/// The first point at which the parser could not continue.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Failure {
    /// The end of the last token that the parser accepted.
    pub(super) offset: usize,
    state: u16,
}

impl Failure {
    /// The kinds of token that might have come next. The list can be too long, because one state of the parser serves
    /// similar positions in different statements.
    pub(super) fn candidates(self) -> Vec<&'static str> {
        let symbols = LANGUAGE.lookahead_iterator(self.state).into_iter().flatten();
        symbols.filter_map(|symbol| KINDS.get(usize::from(symbol)).copied()).collect()
    }
}

/// What the log has shown so far.
#[derive(Default)]
struct Progress {
    furthest: Failure,
    has_failed: bool,
}

impl Progress {
    fn follow(&mut self, line: &str) {
        // The parser resumes a paused version of its stack only when no version can continue.
        self.has_failed |= line.starts_with("resume version");
        if !self.has_failed
            && let Some(position) = logged_position(line)
            && position.offset >= self.furthest.offset
        {
            self.furthest = position;
        }
    }
}

/// The text must be one line, so that a column in the log is an offset.
pub(super) fn first_failure(text: &[u8]) -> Option<Failure> {
    let progress = Arc::new(Mutex::new(Progress::default()));
    let shared = Arc::clone(&progress);
    parse_with_log(text, move |line| {
        if let Ok(mut progress) = shared.lock() {
            progress.follow(line);
        }
    });
    let progress = progress.lock().ok()?;
    progress.has_failed.then_some(progress.furthest)
}

fn parse_with_log(text: &[u8], on_line: impl Fn(&str) + Send + Sync + 'static) {
    let logger = move |kind: LogType, line: &str| {
        if kind == LogType::Parse {
            on_line(line);
        }
    };
    PARSER.with_borrow_mut(|parser| {
        parser.set_logger(Some(Box::new(logger)));
        parse_until_error(parser, text);
        parser.set_logger(None);
    });
}

/// Reads a line such as `process version:0, version_count:1, state:12, row:0, col:8`.
fn logged_position(line: &str) -> Option<Failure> {
    let (_, rest) = line.strip_prefix("process version")?.split_once("state:")?;
    let (state, _) = rest.split_once(',')?;
    let (_, column) = rest.split_once("col:")?;
    Some(Failure { state: state.parse().ok()?, offset: column.parse().ok()? })
}

#[cfg(test)]
mod tests {
    use super::*;

    const BROKEN: &str = "b = FILTER a ~ x ;";
    const VALID: &str = "b = FILTER a BY x ;";

    fn log_of(text: &str) -> Vec<String> {
        let (sender, lines) = std::sync::mpsc::channel();
        parse_with_log(text.as_bytes(), move |line| sender.send(line.to_owned()).unwrap());
        lines.try_iter().collect()
    }

    #[test]
    fn tree_sitter_logs_its_state_and_column_after_each_token() {
        let log = log_of(VALID);
        assert!(log.contains(&"process version:0, version_count:1, state:1, row:0, col:0".to_owned()), "{log:#?}");
        let mut offsets: Vec<_> = log.iter().filter_map(|line| Some(logged_position(line)?.offset)).collect();
        offsets.sort_unstable();
        offsets.dedup();
        assert_eq!(offsets, [0, 1, 3, 10, 12, 15, 17, 19]);
    }

    #[test]
    fn tree_sitter_logs_the_start_of_error_recovery() {
        let recovery = "resume version:0".to_owned();
        assert!(log_of(BROKEN).contains(&recovery));
        assert!(!log_of(VALID).contains(&recovery));
    }

    #[test]
    fn a_failure_has_the_end_of_the_last_good_token_and_what_could_follow() {
        let failure = first_failure(BROKEN.as_bytes()).unwrap();
        assert_eq!(&BROKEN[..failure.offset], "b = FILTER a");
        assert!(failure.candidates().contains(&"BY"));
        assert_eq!(first_failure(VALID.as_bytes()), None);
    }
}
