//! Grunt's commands. Their arguments are free text, so little more than the first word is touched.

use snout_syntax::ast::Statement;
use snout_syntax::{Dialect, parse_statement};

use crate::KeywordCase;

/// The commands that read as keywords. The others are named after those of a shell, and keep their case.
const KEYWORDS: [&str; 6] = ["DUMP", "DESCRIBE", "EXPLAIN", "ILLUSTRATE", "REGISTER", "SET"];

/// `read` is what `written` became through substitution.
pub(crate) fn format(written: &str, read: &str, dialect: Dialect, case: KeywordCase) -> Option<String> {
    let parsed = parse_statement(read, dialect);
    if !parsed.diagnostics.is_empty() {
        return None;
    }
    let words = written.strip_suffix(';').unwrap_or(written);
    let semicolon = &written[words.len()..];
    let (first, rest) = words.split_once([' ', '\t']).unwrap_or((words, ""));
    let rest = rest.trim_ascii_start();
    let is_keyword = KEYWORDS.iter().any(|keyword| keyword.eq_ignore_ascii_case(first));
    let arguments = match parsed.statement {
        Statement::Command(_) if !is_keyword => return Some(written.to_owned()),
        Statement::Register(register) if is_keyword && register.language.is_some() => script_registration(rest, case),
        Statement::Command(_) | Statement::Register(_) if is_keyword => rest.to_owned(),
        _ => return None,
    };
    Some(format!("{} {arguments}", case.of_keyword(first)).trim_ascii_end().to_owned() + semicolon)
}

/// Formats `'f.py' USING jython AS f`. Any other form is left as it is.
fn script_registration(arguments: &str, case: KeywordCase) -> String {
    let words: Vec<_> = arguments.split_ascii_whitespace().collect();
    if let [path, using, language, as_, namespace] = words[..]
        && using.eq_ignore_ascii_case("using")
        && as_.eq_ignore_ascii_case("as")
    {
        return [path, &case.of_keyword(using), language, &case.of_keyword(as_), namespace].join(" ");
    }
    arguments.to_owned()
}
