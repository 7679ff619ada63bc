//! Pig replaces each `${NAME}` in a token first. It then looks for a backslash before each `$NAME`, at the offset that
//! the name has now but in the token as it was. See `substitute` in its class PreprocessorContext.

use snout_syntax::{Code, Diagnostic, Span};

use super::bug::{Bug, Check, EVERY_RELEASE};
use super::search::Search;

pub(super) const LONG_VALUE: Bug = Bug {
    title: "`${A}` before `$B` in one string",
    releases: EVERY_RELEASE,
    ticket: None,
    optimisation: None,
    effect: "Pig's preprocessor fails with a StringIndexOutOfBoundsException if the values in braces push the later \
        parameter past the end of the string as it is written. snout warns when the values are known to be that long.",
    remedy: "put every parameter of the string in braces",
    example: "%declare ROOT 'warehouse/sales/daily'\n%declare DAY 'monday'\n\
        r = FOREACH a GENERATE '${ROOT}/$DAY';",
    twin: "%declare ROOT 'sales/daily'\n%declare DAY 'monday'\nr = FOREACH a GENERATE '${ROOT}/$DAY';",
    check: Check::Script(check_lengths),
};

pub(super) const JOINED_NAME: Bug = Bug {
    title: "`$A` directly before `${B}`",
    releases: EVERY_RELEASE,
    ticket: None,
    optimisation: None,
    effect: "Pig puts in the value in braces first, and then takes it for a part of the name before it. The example \
        fails with \"Undefined parameter : KINDs\".",
    remedy: "put both parameters in braces",
    example: "%declare KIND 'elm'\n%declare SUFFIX 's'\nr = FOREACH a GENERATE '$KIND${SUFFIX}';",
    twin: "%declare KIND 'elm'\n%declare SUFFIX '.txt'\nr = FOREACH a GENERATE '$KIND${SUFFIX}';",
    check: Check::Script(check_neighbours),
};

fn check_neighbours(search: &mut Search<'_>) {
    let analysis = search.analysis;
    let is_braced = |at: &Span| analysis.files[at.file.0 as usize].text[at.range].starts_with("${");
    for pair in analysis.parameter_uses.windows(2) {
        let [(name, _, at), (_, Some(value), next)] = pair else { continue };
        let continues_a_name = value.starts_with(|first: char| first.is_ascii_alphanumeric() || first == '_');
        let are_adjacent = at.file == next.file && at.range.end() == next.range.start();
        if continues_a_name && are_adjacent && !is_braced(at) && is_braced(next) {
            let message = format!("Pig reads the next parameter's value as a part of the name `{name}`");
            search.report_at_span(&JOINED_NAME, with_braces(name, *at, message));
        }
    }
}

fn with_braces(name: &str, at: Span, message: String) -> Diagnostic {
    let braced = format!("${{{name}}}");
    Diagnostic::warning(Code::PigBug, at, message).fix(format!("write `{braced}`"), at, braced).safe()
}

fn check_lengths(search: &mut Search<'_>) {
    let analysis = search.analysis;
    // The last use, the end of its token, and how much longer the values in braces have made that token.
    let mut token: Option<(Span, usize, isize)> = None;
    for (name, value, at) in &analysis.parameter_uses {
        let text = &*analysis.files[at.file.0 as usize].text;
        let (start, written) = (usize::from(at.range.start()), &text[at.range]);
        token.take_if(|(last, end, _)| last.file != at.file || !(usize::from(last.range.end())..*end).contains(&start));
        if written.starts_with("${") {
            let (last, _, growth) = token.get_or_insert_with(|| (*at, token_end(text, start), 0));
            *last = *at;
            *growth += value.as_ref().map_or(0, |value| java_length(value) - java_length(written));
        } else if let Some((_, end, growth)) = token
            && growth > java_length(&text[start..end])
        {
            let message = format!("Pig's preprocessor crashes on `{written}`, because of the long value before it");
            search.report_at_span(&LONG_VALUE, with_braces(name, *at, message));
        }
    }
}

fn java_length(text: &str) -> isize {
    text.encode_utf16().count() as isize
}

/// Where the token around an offset ends. A string is a token, unless it follows punctuation directly: that starts a
/// token which goes on to the next space. A directive's string loses its quotes first. See Pig's PigFileParser.jj.
fn token_end(text: &str, offset: usize) -> usize {
    let line = text[..offset].rfind('\n').map_or(0, |newline| newline + 1);
    let is_directive = text[line..].trim_start().starts_with('%');
    let (mut quote, mut follows_punctuation, mut is_escaped) = (None, false, false);
    for (index, character) in text[line..].char_indices().map(|(index, character)| (line + index, character)) {
        match quote {
            Some(open) if character == open && !is_escaped => {
                quote = None;
                if index > offset && !follows_punctuation {
                    return index + usize::from(!is_directive);
                }
            }
            Some(_) => {}
            None if character.is_ascii_whitespace() && index > offset => return index,
            None if character.is_ascii_whitespace() => follows_punctuation = false,
            None if matches!(character, '\'' | '"' | '`') => quote = Some(character),
            None => follows_punctuation |= !character.is_ascii_alphanumeric() && character != '_',
        }
        is_escaped = character == '\\';
    }
    text.len()
}
