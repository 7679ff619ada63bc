//! Grunt's commands. Their arguments are free text, so little more than the first word is touched.

use snout_syntax::ast::Statement;
use snout_syntax::{Dialect, parse_statement};

use crate::KeywordCase;

/// The commands that read as keywords. The others are named after those of a shell, and keep their case.
const KEYWORDS: [&str; 6] = ["DUMP", "DESCRIBE", "EXPLAIN", "ILLUSTRATE", "REGISTER", "SET"];

/// `read` is what `written` became through substitution.
pub(crate) fn format(written: &str, read: &str, reader: Dialect, case: KeywordCase) -> Option<String> {
    let (words, end) = written.strip_suffix(';').map_or((written, ""), |words| (words, ";"));
    let (first, rest) = words.split_once([' ', '\t']).unwrap_or((words, ""));
    let is_keyword = KEYWORDS.iter().any(|keyword| keyword.eq_ignore_ascii_case(first));
    let parsed = parse_statement(read, reader);
    let mut rest = rest.trim_ascii_start().to_owned();
    match parsed.statement {
        _ if !parsed.diagnostics.is_empty() => return None,
        Statement::Command(_) if !is_keyword => return Some(written.to_owned()),
        Statement::Register(register) if register.language.is_some() => {
            let words: Vec<_> = rest.split_ascii_whitespace().collect();
            if let [path, using, language, as_, namespace] = words[..]
                && using.eq_ignore_ascii_case("using")
                && as_.eq_ignore_ascii_case("as")
            {
                rest = [path, &case.of_keyword(using), language, &case.of_keyword(as_), namespace].join(" ");
            }
        }
        Statement::Command(_) | Statement::Register(_) => {}
        _ => return None,
    }
    is_keyword.then(|| format!("{} {rest}", case.of_keyword(first)).trim_ascii_end().to_owned() + end)
}
