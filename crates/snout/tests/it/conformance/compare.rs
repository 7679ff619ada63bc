//! When two outputs count as the same.

use std::borrow::Cow;
use std::fmt::Write;
use std::sync::LazyLock;

use regex::Regex;

/// Pig names some columns with a counter that depends on what its JVM compiled before.
static COUNTED_NAME: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?-u)(?:[\w.]+::)*(?:\w+(?:\.\w+)+(?:::\w+)*_\d+|\b\d+-\d+)(?:: |::)").unwrap());
/// The last digits of these depend on the order of summing.
static LONG_FRACTION: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(?-u)-?\d+\.\d{8,}(?:E-?\d+)?").unwrap());

fn unnamed(line: &str) -> Cow<'_, str> {
    if line.contains(": ") && line.contains(['.', '-']) { COUNTED_NAME.replace_all(line, "") } else { line.into() }
}

pub(super) fn schemas(want: &str, got: &[String]) -> Result<(), String> {
    let got: Vec<_> = got.iter().map(|line| unnamed(line)).collect();
    let Some(missing) = want.lines().find(|line| !got.contains(&unnamed(line))) else { return Ok(()) };
    let alias = |line: &str| line.trim_start_matches("Schema for ").split([' ', ':']).next().map(str::to_owned);
    Err(format!("want {missing:?}, got {:?}", got.iter().find(|line| alias(line) == alias(missing))))
}

#[derive(Clone, Copy)]
pub(super) struct Order {
    pub(super) of_rows: bool,
    pub(super) in_bags: bool,
}

pub(super) fn rows(want: &str, got: &str, order: Order) -> Result<(), String> {
    let arranged = |text: &str| {
        let mut rows: Vec<_> = text.split_terminator('\n').map(|row| canonical(&unnamed(row), order.in_bags)).collect();
        if !order.of_rows {
            rows.sort();
        }
        rows
    };
    let (want, got) = (arranged(want), arranged(got));
    match want.iter().zip(&got).find(|(want, got)| !same_row(want, got)) {
        Some((want, got)) => Err(format!("want {want:?}, got {got:?}")),
        None if want.len() != got.len() => Err(format!("want {} rows, got {}", want.len(), got.len())),
        None => Ok(()),
    }
}

fn same_row(want: &str, got: &str) -> bool {
    let close = |(a, b): (regex::Match<'_>, regex::Match<'_>)| {
        let (x, y): (f64, f64) = (a.as_str().parse().unwrap(), b.as_str().parse().unwrap());
        a.as_str().contains('E') == b.as_str().contains('E') && (x - y).abs() <= 1e-13 * x.abs().max(y.abs())
    };
    want == got
        || LONG_FRACTION.replace_all(want, "#") == LONG_FRACTION.replace_all(got, "#")
            && LONG_FRACTION.find_iter(want).zip(LONG_FRACTION.find_iter(got)).all(close)
}

/// The row with its maps sorted, and its bags too unless their order counts. Unbalanced text stays as it is.
fn canonical(row: &str, keep_bag_order: bool) -> String {
    // The text of the innermost item, and for each open bracket the text before it and its finished items.
    let mut item = String::new();
    let mut open: Vec<(char, String, Vec<String>)> = vec![];
    for char in row.chars() {
        match (open.last_mut(), char) {
            (_, '(' | '{' | '[') => open.push((char, std::mem::take(&mut item), vec![])),
            (Some((_, _, items)), ',') => items.push(std::mem::take(&mut item)),
            (Some(('(', ..)), ')') | (Some(('{', ..)), '}') | (Some(('[', ..)), ']') => {
                let (opener, before, mut items) = open.pop().unwrap();
                items.push(item);
                if opener == '[' || opener == '{' && !keep_bag_order {
                    items.sort();
                }
                item = format!("{before}{opener}{}{char}", items.join(","));
            }
            _ => item.push(char),
        }
    }
    if open.is_empty() { item } else { row.to_owned() }
}

/// Bytes as the answers spell them: control characters and invalid UTF-8 as `\xNN`, and a line break at the end.
pub(super) fn printable(bytes: &[u8]) -> String {
    let mut text = String::new();
    for chunk in bytes.utf8_chunks() {
        for char in chunk.valid().chars() {
            match char {
                '\0'..='\x08' | '\x0b'..='\x1f' => write!(text, "\\x{:02x}", u32::from(char)).unwrap(),
                _ => text.push(char),
            }
        }
        chunk.invalid().iter().for_each(|byte| write!(text, "\\x{byte:02x}").unwrap());
    }
    if !text.is_empty() && !text.ends_with('\n') {
        text.push('\n');
    }
    text
}

#[test]
fn only_the_order_that_pig_leaves_open_is_ignored() {
    let any = Order { of_rows: false, in_bags: false };
    assert_eq!(rows("(a,{(1),(2)},[x#1,y#2])\n(b)\n", "(b)\n(a,{(2),(1)},[y#2,x#1])\n", any), Ok(()));
    assert_eq!(rows("(0.30000000000000004)\n", "(0.30000000000000001)\n", any), Ok(()));
    assert!(rows("(0.30000000004)\n", "(0.30000000001)\n", any).is_err());
    assert!(rows("(1,2)\n", "(2,1)\n", any).is_err());
    assert!(rows("(1)\n", "(1)\n(1)\n", any).is_err());
    assert!(rows("(1)\n(2)\n", "(2)\n(1)\n", Order { of_rows: true, ..any }).is_err());
    assert!(rows("({(1),(2)})\n", "({(2),(1)})\n", Order { in_bags: true, ..any }).is_err());
}
