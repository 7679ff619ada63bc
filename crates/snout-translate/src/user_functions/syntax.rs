//! Rewrites Python 2's syntax as Python 3's. The helper `python2.py` keeps the meanings.

use std::ops::Range;

use tree_sitter::Node;

use super::source::{Source, children, descendants};

type Edit = (Range<usize>, String);

/// The file's text for Python 3, or the line and a phrase for what cannot be rewritten.
pub(super) fn for_python_3(source: &Source<'_>) -> Result<String, (usize, &'static str)> {
    let mut edits: Vec<Edit> = Vec::new();
    for node in descendants(source.root()) {
        rewrite(source, node, &mut edits).map_err(|phrase| (node.start_position().row + 1, phrase))?;
    }
    edits.sort_by_key(|(range, _)| (range.start, range.end));
    let (mut text, mut copied) = (String::new(), 0);
    for (range, replacement) in edits {
        text.push_str(&source.text[copied..range.start]);
        text.push_str(&replacement);
        copied = range.end;
    }
    Ok(text + &source.text[copied..])
}

fn rewrite(source: &Source<'_>, node: Node<'_>, edits: &mut Vec<Edit>) -> Result<(), &'static str> {
    let (text, range) = (source.of(node), node.byte_range());
    let parent = node.parent().map_or("", |parent| parent.kind());
    match node.kind() {
        _ if node.is_error() || node.is_missing() => return Err("syntax that snout cannot read"),
        "exec_statement" => return Err("an `exec` statement"),
        "tuple_pattern" if parent.ends_with("parameters") => return Err("a tuple among a function's parameters"),
        "string_start" if text == "`" => return Err("backticks"),
        "string_start" if text.to_ascii_lowercase().starts_with("ur") => edits.push((range, text[1..].to_owned())),
        "string_start" if text.starts_with(['b', 'B']) => edits.push((range, text[1..].to_owned())),
        "<>" => edits.push((range, "!=".to_owned())),
        "integer" => {
            let digits = text.trim_end_matches(['l', 'L']);
            let is_octal = digits.len() > 1 && digits.starts_with('0') && digits.bytes().all(|it| it.is_ascii_digit());
            edits.push((range, if is_octal { format!("0o{}", &digits[1..]) } else { digits.to_owned() }));
        }
        "," if parent == "except_clause" => edits.push((range, " as".to_owned())),
        "print_statement" => print_statement(source, node, edits),
        "expression_list" if parent == "raise_statement" => {
            let [class, message] = children(node)[..] else { return Err("a `raise` with three values") };
            edits.push((class.end_byte()..message.start_byte(), "(".to_owned()));
            edits.push((range.end..range.end, ")".to_owned()));
        }
        "block" => indentation(source, node, edits),
        _ => {}
    }
    Ok(())
}

fn print_statement(source: &Source<'_>, statement: Node<'_>, edits: &mut Vec<Edit>) {
    let mut values = children(statement);
    let mut options = Vec::new();
    if let Some(chevron) = values.first().filter(|first| first.kind() == "chevron") {
        options.push(format!("file={}", source.of(*chevron).trim_start_matches('>').trim()));
        values.remove(0);
    }
    if source.of(statement).ends_with(',') {
        options.push("end=' '".to_owned());
    }
    let (range, options) = (statement.byte_range(), options.join(", "));
    let (Some(first), Some(last)) = (values.first(), values.last()) else {
        return edits.push((range, format!("print({options})")));
    };
    edits.push((range.start..first.start_byte(), "print(".to_owned()));
    edits.push((last.end_byte()..range.end, if options.is_empty() { ")".to_owned() } else { format!(", {options})") }));
}

/// Python 3 refuses a mixture of tabs and spaces. In Python 2, a tab goes to the next multiple of eight.
fn indentation(source: &Source<'_>, block: Node<'_>, edits: &mut Vec<Edit>) {
    let mut starts = Vec::new();
    for statement in children(block) {
        starts.push(statement);
        let is_on_its_own_line = |part: &Node<'_>| part.start_position().row > statement.start_position().row;
        starts.extend(children(statement).into_iter().filter(|part| part.kind() != "block").filter(is_on_its_own_line));
    }
    for start in starts {
        let margin = start.start_byte() - start.start_position().column..start.start_byte();
        let text = &source.text[margin.clone()];
        if text.contains('\t') && text.trim().is_empty() {
            let width = text.bytes().fold(0, |width, byte| if byte == b'\t' { width / 8 * 8 + 8 } else { width + 1 });
            edits.push((margin, " ".repeat(width)));
        }
    }
}

/// Whether the file has syntax that only Python 3 has.
pub(super) fn is_python_3(source: &Source<'_>) -> bool {
    descendants(source.root()).any(|node| match node.kind() {
        "string_start" => source.of(node).contains(['f', 'F']),
        "type" => node.is_named(),
        kind => ["named_expression", "nonlocal_statement", "keyword_separator", "match_statement"].contains(&kind),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rewritten(text: &str) -> Result<String, (usize, &'static str)> {
        for_python_3(&Source::parse(text))
    }

    #[test]
    fn old_statements_and_literals_are_rewritten() {
        let old = "try:\n\tprint >> log, 10L, ur'\\d', 017,\n        raise E, 'no'\nexcept E, e:\n  print 1 <> 2\n";
        let new = "try:\n        print(10, r'\\d', 0o17, file=log, end=' ')\n        raise E('no')\n\
                   except E as e:\n  print(1 != 2)\n";
        assert_eq!(rewritten(old).as_deref(), Ok(new));
    }

    #[test]
    fn what_cannot_be_rewritten_is_named() {
        assert_eq!(rewritten("x = 1\nf = lambda (a, b): a\n"), Err((2, "a tuple among a function's parameters")));
    }
}
