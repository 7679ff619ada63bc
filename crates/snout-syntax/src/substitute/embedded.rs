//! Programs in another language that embed Pig, which knows them by their first line.

use super::Substituted;
use crate::scan::{self, range};
use crate::{Code, Diagnostic, Severity};

/// Reports such a program and removes its text, so that none of it is read as Pig Latin.
pub(super) fn set_aside(result: &mut Substituted, is_strict: bool) {
    let text = result.text.as_str();
    let first_line = text[..scan::line_end(text, 0)].trim_end();
    let language = match first_line.strip_prefix("#!").and_then(|path| path.rsplit_once('/')) {
        Some((_, "python" | "jython")) => "Python",
        Some((_, "ruby" | "jruby")) => "Ruby",
        _ => return,
    };
    let (at, all) = (range(0, first_line.len()), range(0, text.len()));
    let message = format!("this is a {language} program that embeds Pig, which snout can neither check nor run");
    let severity = if is_strict { Severity::Error } else { Severity::Info };
    result.report(Diagnostic::new(severity, Code::EmbeddedPig, at, message));
    result.replace(vec![(all, "")]);
}
