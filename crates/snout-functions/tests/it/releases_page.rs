//! Keeps the tables of docs/releases.md equal to the table of behaviours.

use std::fs;
use std::path::Path;

use expect_test::expect_file;
use snout_data::{Behaviour, Release};

const MARK: &str =
    "<!-- The rest is generated from crates/snout-data/src/behaviour.rs by a test, with UPDATE_EXPECT=1. -->\n";

#[test]
fn the_page_of_releases_is_current() {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../docs/releases.md");
    let text = fs::read_to_string(&path).unwrap();
    let mut page = text.split_once(MARK).unwrap().0.to_owned() + MARK;
    for release in Release::ALL[1..].iter().rev() {
        page += &format!("\n## Changed in {release}\n\n| An earlier Pig | Pig {release} | Ticket |\n|---|---|---|\n");
        for change in Behaviour::ALL.iter().map(|behaviour| behaviour.change()) {
            if change.release == *release {
                let ticket = format!("[PIG-{0}](https://issues.apache.org/jira/browse/PIG-{0})", change.ticket);
                page += &format!("| {} | {} | {ticket} |\n", change.before, change.after);
            }
        }
    }
    expect_file![path].assert_eq(&page);
}
