//! A change to a script as a unified diff.

use std::io::{self, IsTerminal, Write};
use std::time::Duration;

use similar::TextDiff;
use snout_project::Rewrite;

use super::{path, visible, visible_lines, with_slashes};

/// After this long the diff is still right, but may not be the shortest.
const PATIENCE: Duration = Duration::from_secs(2);

/// In a pipe it is exact, so that `patch -p0` takes it.
pub(crate) fn diff(rewrite: &Rewrite) -> io::Result<()> {
    let name = visible(&with_slashes(&path(&rewrite.path))).into_owned();
    let lines = TextDiff::configure().timeout(PATIENCE).diff_lines(&*rewrite.old, &*rewrite.new);
    let text = lines.unified_diff().header(&name, &name).to_string();
    let mut out = io::stdout().lock();
    out.write_all(if out.is_terminal() { visible_lines(&text) } else { text }.as_bytes())
}
