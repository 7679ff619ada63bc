//! Oozie, Jinja and ERB templates, which are filled in before Pig sees a script.

use memchr::memchr2_iter;
use smol_str::{SmolStr, format_smolstr};
use snout_data::Unseen;
use text_size::TextRange;

use super::Substituted;
use super::parameters::placeholder;
use crate::scan::{self, Stops, byte, has, is_any, range};

/// What the name in a template's placeholder starts with. No parameter's name can.
pub(super) const PREFIX: &str = "template:";

/// How far a template's end is looked for, which keeps the search linear.
const LONGEST: usize = 4096;

const STOPS: Stops = Stops::of(b"{<'`-/;\\\n", &[]);

#[derive(PartialEq)]
enum Kind {
    Oozie,
    Expression,
    Control,
    Comment,
}

struct Template {
    kind: Kind,
    at: TextRange,
    name: SmolStr,
}

pub(super) fn replace(result: &mut Substituted, keep_quoted: bool) {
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
        let template = b"{<".contains(&byte(text, stop)).then(|| template_at(text, stop)).flatten();
        let template = template.filter(|found| !(keep_quoted && (quote.is_some() || found.is_legal_pig(text))));
        let start = template.as_ref().map_or(stop, |template| template.at.start().into());
        between_statements &= scan::whitespace(text, at) >= start;
        at = stop + 1;
        if let Some(Template { kind, at: written, name }) = template {
            // In the middle of a statement a control tag could make anything of it, as an expression could.
            let vanishes = kind == Kind::Comment || (kind == Kind::Control && between_statements && quote.is_none());
            let known = if vanishes { Some("") } else { erb_string(&text[written]) };
            if known.is_some() {
                result.unset.push((name.clone(), Unseen::Template, source.span(written)));
            }
            replacements.push((written, known.map_or_else(|| placeholder(&name), SmolStr::from)));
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
    fn is_legal_pig(&self, text: &str) -> bool {
        if text[self.at].starts_with('<') {
            return false;
        }
        let inside = text[self.at].trim_matches(['{', '}']);
        self.kind == Kind::Expression && (!inside.starts_with(' ') || may_be_bag(&text[..self.at.start().into()]))
    }
}

/// Whether a bag could follow this text.
fn may_be_bag(before: &str) -> bool {
    let words = std::iter::successors(Some(before.trim_ascii_end()), |rest| {
        let length = scan::word_before(rest, rest.len()).len().max(rest.chars().next_back()?.len_utf8());
        Some(rest[..rest.len() - length].trim_ascii_end())
    });
    let ends: Vec<&str> = words.take(3).collect();
    let is_word =
        |back: usize, words| ends.get(back).is_some_and(|end| is_any(scan::word_before(end, end.len()), words));
    match ends[0].bytes().last() {
        Some(b',' | b'{' | b'[' | b'?' | b':') => true,
        Some(b'(') => !is_word(1, &["AS", "IN"]),
        Some(b'=') => !ends[1].ends_with(['=', '!', '<', '>']),
        _ => is_word(0, &["GENERATE", "THEN", "ELSE"]) || (is_word(0, &["BY"]) && !is_word(2, &["FILTER", "ASSERT"])),
    }
}

/// What `<%= '%default' %>` gives. That is how a directive is written where ERB takes a line that starts with `%` for code.
fn erb_string(template: &str) -> Option<&str> {
    let expression = template.strip_prefix("<%=")?.strip_suffix("%>")?.trim();
    let inside = ['\'', '"'].into_iter().find_map(|quote| expression.strip_prefix(quote)?.strip_suffix(quote))?;
    (!inside.contains(['\'', '"', '#', '\\'])).then_some(inside)
}

fn erb_at(text: &str, start: usize) -> Option<Template> {
    let kind = match (byte(text, start + 1), byte(text, start + 2)) {
        (b'%', b'=') => Kind::Expression,
        (b'%', b'#') => Kind::Comment,
        (b'%', b' ' | b'-' | b'\t' | b'\r' | b'\n') => Kind::Control,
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
        _ if follows("$") => (Kind::Oozie, brace - 1, "}"),
        b'{' => (Kind::Expression, brace, "}}"),
        b'%' => (Kind::Control, brace, "%}"),
        b'#' => (Kind::Comment, brace, "#}"),
        _ => return None,
    };
    let first = scan::skip(text, start + 2, |byte| b" -+".contains(&byte));
    let word_end = scan::parameter_name(text, first);
    let is_parameter = kind == Kind::Oozie && first == start + 2 && word_end.is_some_and(|end| byte(text, end) == b'}');
    if is_parameter || follows("\\$") || has(text, start + 2, PREFIX) || (word_end.is_none() && kind != Kind::Comment) {
        return None;
    }
    let end = scan::past(&text[..text.floor_char_boundary(start + LONGEST)], start + 2, closer)?;
    let inside = &text[start + 2..end - closer.len()];
    // `{{a},{b}}` is a bag of bags, or a glob.
    if matches!(kind, Kind::Oozie | Kind::Expression) && inside.contains(['{', '}', ';']) {
        return None;
    }
    Some(Template { kind, at: range(start, end), name: placeholder_name(inside) })
}
