//! The pattern of a MATCHES, which Pig runs on one of two engines. See Pig's class RegexInit.

use super::JavaRegex;
use super::brics::{self, Misreading};
use super::engine::Engine;
use crate::{Failure, Function};

/// Escapes that make Pig choose Java's engine, besides the digits. `\t`, `\n` and `\r` are not among them.
const JAVA_ESCAPES: &str = "aexucQwWdDsSpPbBAGzZ";

#[derive(Clone, Debug)]
pub struct MatchesPattern(Dialect);

#[derive(Clone, Debug)]
enum Dialect {
    Java(Box<JavaRegex>),
    Brics { pattern: String, translated: String, engine: std::sync::OnceLock<Engine> },
}

impl MatchesPattern {
    /// Only a pattern that Pig can compute before the job starts is constant. Any other always goes to Java.
    pub fn new(pattern: &str, is_constant: bool) -> Result<MatchesPattern, Failure> {
        if is_constant && let Some(translation) = in_brics_dialect(pattern) {
            let translated = match sought_anywhere(pattern) {
                Some(sought) => sought.text,
                None => format!(r"\A(?:{})\z", translation.text),
            };
            let dialect = Dialect::Brics { pattern: pattern.to_owned(), translated, engine: Default::default() };
            return Ok(MatchesPattern(dialect));
        }
        Ok(MatchesPattern(Dialect::Java(JavaRegex::new(pattern)?.into())))
    }

    /// Whether the pattern matches all of the text.
    pub fn matches(&self, text: &str) -> Result<bool, Failure> {
        match &self.0 {
            Dialect::Java(regex) => regex.matches_whole(text),
            Dialect::Brics { pattern, translated, engine } => {
                let engine = match engine.get() {
                    Some(compiled) => compiled,
                    None => {
                        let compiled = Engine::new(pattern, translated.clone(), false)?;
                        engine.get_or_init(|| compiled)
                    }
                };
                engine.is_match(&brics::in_units(text))
            }
        }
    }

    /// The pattern over whole characters, from which a matching text can be made up.
    pub fn in_rust_syntax(&self) -> Option<String> {
        match &self.0 {
            Dialect::Java(regex) => Some(regex.in_rust_syntax().to_owned()),
            Dialect::Brics { pattern, .. } => {
                let characters: Vec<u32> = pattern.chars().map(u32::from).collect();
                Some(brics::translate(&characters)?.text)
            }
        }
    }
}

/// Whether Pig calls a function before the job starts where its arguments are constant, so that its result is too.
pub fn keeps_pattern_constant(function: &Function) -> bool {
    // Of piggybank's functions, only those that extend a built-in one allow this.
    const INHERITING: [&str; 9] =
        ["INDEXOF", "LASTINDEXOF", "LOWER", "LcFirst", "REPLACE", "SUBSTRING", "Split", "Trim", "UcFirst"];
    let is_builtin = function.package() == "org.apache.pig.builtin.";
    function.is_deterministic() && (is_builtin || INHERITING.contains(&function.simple_name()))
}

/// The parts of a constant MATCHES pattern that Pig does not read as Java would, each once.
///
/// A `^` at the start of the pattern makes Pig choose Java's engine, and changes nothing else.
pub fn misreadings(pattern: &str) -> Vec<Misreading> {
    in_brics_dialect(pattern).map(|translation| translation.misreadings).unwrap_or_default()
}

/// `None` where Pig chooses Java's engine, or falls back on it because the other one rejects the pattern.
fn in_brics_dialect(pattern: &str) -> Option<brics::Translation> {
    if looks_like_java(pattern) {
        return None;
    }
    let units: Vec<u32> = pattern.encode_utf16().map(u32::from).collect();
    brics::translate(&units)
}

/// What stands between the two `.*` of a pattern such as `.*error.*`. A search for that can skip most of a text.
fn sought_anywhere(pattern: &str) -> Option<brics::Translation> {
    let middle = pattern.strip_prefix(".*")?.strip_suffix(".*")?;
    let is_one_group =
        middle.starts_with('(') && middle.find(')') == Some(middle.len() - 1) && !middle.contains(['\\', '[']);
    let may_bind_the_ends =
        middle.starts_with(['*', '+', '?', '{']) || middle.contains('"') || middle.contains('|') && !is_one_group;
    if may_bind_the_ends {
        return None;
    }
    in_brics_dialect(middle).filter(|sought| sought.misreadings.is_empty())
}

/// Pig does not parse the pattern for this, so a `$` counts even inside a class or double quotes.
fn looks_like_java(pattern: &str) -> bool {
    let mut open_brackets = 0;
    let mut characters = pattern.chars().peekable();
    while let Some(character) = characters.next() {
        match (character, characters.peek()) {
            ('\\', Some(escaped)) if escaped.is_ascii_digit() || JAVA_ESCAPES.contains(*escaped) => return true,
            ('\\', _) => _ = characters.next(),
            ('^' | '$', _) | ('&', Some('&')) | ('(', Some('?')) => return true,
            // These are the reluctant and the possessive repeats.
            ('?' | '*' | '+' | '}', Some('?' | '+')) => return true,
            ('[', _) => open_brackets += 1,
            (']', _) if open_brackets > 1 => return true,
            (']', _) => open_brackets = 0,
            _ => {}
        }
    }
    false
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_search_for_the_middle_matches_what_the_whole_pattern_does() {
        let middles =
            ["", "ab", "a|b", "(a|b)", "(a)|(b)", "?a", "a\\", "a.b", "[ab]+", "(a|\\))", "{2}a", ")", "a\"", "]b"];
        for middle in middles {
            let pattern = format!(".*{middle}.*");
            let Some(whole) = in_brics_dialect(&pattern) else { continue };
            let whole = Engine::new(&pattern, format!(r"\A(?:{})\z", whole.text), false).unwrap();
            for text in ["", "a", "xa", "bx", "xax", "x\nab\n", "a\nb", "a..", "x)y", "x]by"] {
                let found = MatchesPattern::new(&pattern, true).unwrap().matches(text);
                assert_eq!(found, whole.is_match(text), "{pattern} on {text:?}");
            }
        }
        assert!(sought_anywhere(".*(a|b).*").is_some());
    }

    #[test]
    fn misreadings_are_found_only_where_pig_leaves_java() {
        assert_eq!(misreadings(r#"".*"[\t]\t"#), [Misreading::Quotes, Misreading::EscapedLetter('t')]);
        assert_eq!(misreadings("*.txt"), [Misreading::LiteralOperator('*')]);
        for same_in_both in [r"a\.b|c*", r#"^".*"\t"#, r"\d\t", r#"one " quote\n"#, r#"["]a\\t"#] {
            assert_eq!(misreadings(same_in_both), [], "{same_in_both}");
        }
    }
}
