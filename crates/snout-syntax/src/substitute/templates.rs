//! Oozie, Jinja and ERB templates, which are filled in before Pig sees a script.

use memchr::memchr2_iter;
use smol_str::{SmolStr, format_smolstr};
use snout_data::Unseen;
use text_size::TextRange;

use super::Substituted;
use super::expander::placeholder;
use crate::scan::{self, Stops, byte, has, is_any, range};

/// The start of the name in a template's placeholder. No parameter's name can start with it.
pub(super) const PREFIX: &str = "template:";

/// How far a template's end is looked for, which keeps the search linear.
const LONGEST: usize = 4096;

const STOPS: Stops = Stops::of(b"{<'`-/;\\\n", &[]);

#[derive(PartialEq)]
enum TemplateKind {
    Oozie,
    Expression,
    Control,
    Comment,
}

struct Template {
    kind: TemplateKind,
    at: TextRange,
    name: SmolStr,
}

pub(super) fn replace(result: &mut Substituted, is_strict: bool) {
    let source = result.text.clone();
    let text = source.as_str();
    if !memchr2_iter(b'{', b'<', text.as_bytes()).any(|brace| template_at(text, brace).is_some()) {
        return;
    }
    let mut replacements = Vec::new();
    let mut quote = None;
    let mut between_statements = true;
    let mut at = 0;
    while at < text.len() {
        let stop = STOPS.find(text, at);
        let mut template = if b"{<".contains(&byte(text, stop)) { template_at(text, stop) } else { None };
        if is_strict
            && let Some(found) = &template
            && (quote.is_some() || found.is_legal_pig(text))
        {
            template = None;
        }
        let start = template.as_ref().map_or(stop, |template| template.at.start().into());
        between_statements &= scan::whitespace(text, at) >= start;
        at = stop + 1;
        if let Some(Template { kind, at: written, name }) = template {
            // Inside a statement a control tag could produce any text, so it becomes a placeholder as an expression
            // does.
            let vanishes = kind == TemplateKind::Comment
                || (kind == TemplateKind::Control && between_statements && quote.is_none());
            let known = if vanishes { Some("") } else { erb_string(&text[written]) };
            if let Some(known) = known {
                result.unset.push((name, Unseen::Template, source.span(written)));
                replacements.push((written, known.into()));
            } else {
                replacements.push((written, placeholder(&name)));
            }
            at = written.end().into();
            continue;
        }
        match byte(text, stop) {
            b'\\' if b"'\\".contains(&byte(text, at)) => at += 1,
            b'\n' => quote = None,
            closer if quote == Some(closer) => quote = None,
            _ if quote.is_some() => {}
            opener @ (b'\'' | b'`') => quote = Some(opener),
            b';' => between_statements = true,
            _ => at = scan::comment(text, stop).unwrap_or(at),
        }
    }
    result.replace(replacements);
}

impl Template {
    /// `{{x}}` is also a bag of bags. See the conformance case syntax-rare/spaced-braces-are-bags.
    fn is_legal_pig(&self, text: &str) -> bool {
        if text[self.at].starts_with('<') {
            return false;
        }
        let inside = text[self.at].trim_matches(['{', '}']);
        self.kind == TemplateKind::Expression
            && (!inside.starts_with(' ') || may_be_bag(&text[..self.at.start().into()]))
    }
}

/// Whether a bag could follow this text.
fn may_be_bag(before: &str) -> bool {
    let up_to_last = before.trim_ascii_end();
    let up_to_second_last = without_last_token(up_to_last);
    match up_to_last.bytes().last() {
        Some(b',' | b'{' | b'[' | b'?' | b':') => true,
        Some(b'(') => !ends_in_word(up_to_second_last, &["AS", "IN"]),
        Some(b'=') => !up_to_second_last.ends_with(['=', '!', '<', '>']),
        _ if ends_in_word(up_to_last, &["BY"]) => {
            !ends_in_word(without_last_token(up_to_second_last), &["FILTER", "ASSERT"])
        }
        _ => ends_in_word(up_to_last, &["GENERATE", "THEN", "ELSE"]),
    }
}

/// Removes the last word or character, and the white space before it.
fn without_last_token(text: &str) -> &str {
    let Some(last) = text.chars().next_back() else { return text };
    let length = scan::word_before(text, text.len()).len().max(last.len_utf8());
    text[..text.len() - length].trim_ascii_end()
}

fn ends_in_word(text: &str, words: &[&str]) -> bool {
    is_any(scan::word_before(text, text.len()), words)
}

/// The text of a plain string, as in `<%= '%default' %>`. Directives are written this way where ERB would take a line
/// that starts with `%` for code.
fn erb_string(template: &str) -> Option<&str> {
    let expression = template.strip_prefix("<%=")?.strip_suffix("%>")?.trim();
    let inside = ['\'', '"'].into_iter().find_map(|quote| expression.strip_prefix(quote)?.strip_suffix(quote))?;
    (!inside.contains(['\'', '"', '#', '\\'])).then_some(inside)
}

fn erb_at(text: &str, start: usize) -> Option<Template> {
    let kind = match (byte(text, start + 1), byte(text, start + 2)) {
        (b'%', b'=') => TemplateKind::Expression,
        (b'%', b'#') => TemplateKind::Comment,
        (b'%', b' ' | b'-' | b'\t' | b'\r' | b'\n') => TemplateKind::Control,
        _ => return None,
    };
    let end = scan::past(&text[..text.floor_char_boundary(start + LONGEST)], start + 2, "%>")?;
    Some(Template { kind, at: range(start, end), name: placeholder_name(&text[start..end]) })
}

fn placeholder_name(code: &str) -> SmolStr {
    let words = code.split(|character: char| !character.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    format_smolstr!("{PREFIX}{}", words.collect::<Vec<_>>().join("_"))
}

fn template_at(text: &str, brace: usize) -> Option<Template> {
    if byte(text, brace) == b'<' {
        return erb_at(text, brace);
    }
    let follows = |prefix: &str| text[..brace].ends_with(prefix);
    let (kind, start, closer) = match byte(text, brace + 1) {
        _ if follows("$") => (TemplateKind::Oozie, brace - 1, "}"),
        b'{' => (TemplateKind::Expression, brace, "}}"),
        b'%' => (TemplateKind::Control, brace, "%}"),
        b'#' => (TemplateKind::Comment, brace, "#}"),
        _ => return None,
    };
    let first = scan::skip(text, start + 2, |byte| b" -+".contains(&byte));
    let word_end = scan::parameter_name(text, first);
    let is_parameter =
        kind == TemplateKind::Oozie && first == start + 2 && word_end.is_some_and(|end| byte(text, end) == b'}');
    if is_parameter
        || follows("\\$")
        || has(text, start + 2, PREFIX)
        || (word_end.is_none() && kind != TemplateKind::Comment)
    {
        return None;
    }
    let end = scan::past(&text[..text.floor_char_boundary(start + LONGEST)], start + 2, closer)?;
    let inside = &text[start + 2..end - closer.len()];
    // `{{a},{b}}` is a bag of bags, or a glob.
    if matches!(kind, TemplateKind::Oozie | TemplateKind::Expression) && inside.contains(['{', '}', ';']) {
        return None;
    }
    Some(Template { kind, at: range(start, end), name: placeholder_name(inside) })
}
