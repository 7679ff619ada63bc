//! The tutorials, typed into the shell as their readers would.

use std::fs;

use super::case::{self, SCRIPT};
use super::stages::compare_outputs;
use crate::sandbox::files_in;
use crate::terminal::Terminal;

#[test]
fn tutorials_give_pigs_rows_when_typed_at_a_terminal() {
    let mut cases = case::read_all();
    cases.retain(|case| case.id.starts_with("tutorials/") && case.answer("run") == Some("ok\n"));
    assert!(cases.len() >= 10);
    for case in cases {
        let sandbox = case.lay_out();
        sandbox.write("printed", "");
        let before = files_in(sandbox.folder());
        let mut terminal = Terminal::start(&sandbox, &format!("{} > printed", case.arguments()));
        for line in sandbox.read(SCRIPT).lines() {
            let answer = terminal.enter(line);
            assert!(!answer.contains("error"), "{}: {line}\n{answer}", case.id);
        }
        terminal.quit();
        let printed = fs::read(sandbox.path("printed")).unwrap();
        assert_eq!(compare_outputs(&case, &sandbox, &before, &printed), Ok(()), "{}", case.id);
    }
}
