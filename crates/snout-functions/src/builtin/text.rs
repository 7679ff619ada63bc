//! Functions of text that use no regular expression.

use std::sync::Arc;

use smallvec::SmallVec;
use snout_data::Value::{Boolean, Bytearray, Chararray, Int, Null};
use snout_data::{Field, FieldName, Schema, Text, Type, Value};

use crate::call::{Compiled, Outcome, bag_of_values, chararray, chararray_or_null, has_null, null_or_failure};
use crate::catalogue::Family;
use crate::declare::builtin;
use crate::resolve::Call;
use crate::{Body, CallSite, Failure, Role, java};

#[rustfmt::skip]
pub(super) static FAMILY: Family = Family { title: "Text", functions: &[
    builtin!(CONCAT,
        "(first: chararray, second: chararray, ...) -> chararray" => StringConcat,
        "(first: bytearray, second: bytearray, ...) -> bytearray")
        .role(Role::Concat)
        .doc("Joins two or more texts. The result is null if any of them is. Numbers need a cast to chararray.")
        .example("CONCAT('pig', '-', 'latin')", "pig-latin")
        .typed().runs(concat_bytes),
    builtin!(StringConcat, "(first: any, ...) -> chararray").role(Role::Concat).runs(concat_text),
    builtin!(SUBSTRING, "(text: chararray, start: int, end: int) -> chararray")
        .role(Role::Substring)
        .doc("The text from `start` up to but not including `end`, counted from 0. An end past the text is fine; a \
              start that is negative or past the end gives null.")
        .example("SUBSTRING('latin', 1, 3)", "at")
        .typed().runs(substring),
    builtin!(UPPER, "(text: chararray) -> chararray")
        .role(Role::Upper)
        .doc("The text in upper case.")
        .example("UPPER('Pig')", "PIG")
        .typed().numbered().runs(upper),
    builtin!(LOWER, "(text: chararray) -> chararray")
        .role(Role::Lower)
        .doc("The text in lower case.")
        .example("LOWER('Pig')", "pig")
        .typed().numbered().runs(lower),
    builtin!(UCFIRST, "(text: chararray) -> chararray")
        .role(Role::UcFirst)
        .doc("The text with its first letter in upper case. An untyped field is not cast, and fails the job.")
        .example("UCFIRST('pig latin')", "Pig latin")
        .runs(upper_first),
    builtin!(LCFIRST, "(text: chararray) -> chararray")
        .doc("The text with its first letter in lower case. An untyped field is not cast, and fails the job.")
        .example("LCFIRST('PIG')", "pIG")
        .runs(lower_first),
    builtin!(TRIM, "(text: chararray) -> chararray")
        .doc("Strips spaces, tabs and other control characters from both ends. A no-break space stays.")
        .example("TRIM('  pig ')", "pig")
        .typed().runs(trim),
    builtin!(LTRIM, "(text: chararray) -> chararray")
        .doc("Strips spaces from the start. Unlike `TRIM`, it leaves tabs.")
        .example("LTRIM('  pig')", "pig")
        .typed().runs(|arguments| of_text(arguments, |text| text.trim_start_matches(' ').into())),
    builtin!(RTRIM, "(text: chararray) -> chararray")
        .doc("Strips spaces from the end. Unlike `TRIM`, it leaves tabs.")
        .example("RTRIM('pig  ')", "pig")
        .typed().runs(|arguments| of_text(arguments, trim_end)),
    builtin!(INDEXOF,
        "(text: chararray, sought: chararray) -> int",
        "(text: chararray, sought: chararray, from: int) -> int")
        .role(Role::IndexOf)
        .doc("Where `sought` first stands in the text, counted from 0, or -1. An untyped field is not cast, and gives \
              null.")
        .example("INDEXOF('banana', 'an', 2)", "3")
        .runs(index_of),
    builtin!(LAST_INDEX_OF, "(text: chararray, sought: chararray) -> int")
        .role(Role::LastIndexOf)
        .doc("Where `sought` last stands in the text, counted from 0, or -1.")
        .example("LAST_INDEX_OF('banana', 'a')", "5")
        .typed().runs(last_index_of),
    builtin!(STARTSWITH, "(text: chararray, prefix: chararray) -> boolean")
        .role(Role::StartsWith)
        .doc("Whether the text starts with the prefix.")
        .example("STARTSWITH('piglet', 'pig')", "true")
        .typed().runs(|arguments| of_two_texts(arguments, |text, prefix| Boolean(text.starts_with(prefix)))),
    builtin!(ENDSWITH, "(text: chararray, suffix: chararray) -> boolean")
        .role(Role::EndsWith)
        .doc("Whether the text ends with the suffix.")
        .example("ENDSWITH('piglet', 'pig')", "false")
        .typed().runs(|arguments| of_two_texts(arguments, |text, suffix| Boolean(text.ends_with(suffix)))),
    builtin!(EqualsIgnoreCase, "(left: any, right: any) -> boolean")
        .role(Role::EqualsIgnoreCase)
        .doc("Whether two values have the same text but for letter case. A null fails the job.")
        .example("EqualsIgnoreCase('Pig', 'PIG')", "true")
        .runs(equals_ignore_case),
    builtin!(TOKENIZE,
        "(text: chararray) -> {(chararray)}",
        "(text: chararray, delimiters: chararray) -> {(chararray)}")
        .role(Role::Tokenize)
        .doc("A bag of the words in a text, each in a field named `token`. Any one of the delimiters ends a word: by \
              default a space, a comma, a double quote, a parenthesis or a star, but not a tab.")
        .example("TOKENIZE('one two, three')", "{(one),(two),(three)}")
        .typed().result(tokenize_result).runs(tokenize),
    builtin!(SPRINTF, "(format: chararray, value: any, ...) -> chararray")
        .role(Role::Sprintf)
        .doc("Fills in a format as Java's `String.format` does. The result is null if any argument is. A value of the \
              wrong type, such as an int for `%f`, fails the job.")
        .example("SPRINTF('%s costs %.2f', 'tea', 2.5)", "tea costs 2.50")
        .prepares(sprintf),
]};

/// Room for the text of most values without an allocation.
type Buffer = SmallVec<[u8; 128]>;

fn text_of(buffer: &[u8]) -> Value {
    // Checking is much faster than the lossy conversion, and the buffer was filled from whole texts.
    chararray(str::from_utf8(buffer).unwrap_or_default())
}

fn concat_text(arguments: &[Value]) -> Outcome {
    if arguments.is_empty() || has_null(arguments) {
        return Ok(Null);
    }
    let mut joined = Buffer::new();
    for argument in arguments {
        joined.extend_from_slice(java::string_of(argument).as_bytes());
    }
    Ok(text_of(&joined))
}

fn concat_bytes(arguments: &[Value]) -> Outcome {
    let mut joined = Buffer::new();
    for argument in arguments {
        match argument {
            Bytearray(bytes) => joined.extend_from_slice(bytes),
            Null => return Ok(Null),
            _ => return Err(Failure::expected("untyped text (a cast to chararray would do)", argument)),
        }
    }
    Ok(Bytearray(joined[..].into()))
}

pub(crate) fn substring(arguments: &[Value]) -> Outcome {
    let [Chararray(text), Int(start), Int(end), ..] = arguments else { return Ok(Null) };
    Ok(chararray_or_null(java::substring(text, *start, *end).as_deref()))
}

fn change_case(arguments: &[Value], ascii: impl Fn(&mut [u8]), unicode: fn(&str) -> String) -> Outcome {
    let [Chararray(text), ..] = arguments else { return Ok(Null) };
    if !text.is_ascii() {
        return Ok(chararray(unicode(text)));
    }
    let mut changed = Buffer::from_slice(text.as_bytes());
    ascii(&mut changed);
    Ok(text_of(&changed))
}

pub(crate) fn upper(arguments: &[Value]) -> Outcome {
    change_case(arguments, <[u8]>::make_ascii_uppercase, str::to_uppercase)
}

pub(crate) fn lower(arguments: &[Value]) -> Outcome {
    change_case(arguments, <[u8]>::make_ascii_lowercase, str::to_lowercase)
}

pub(crate) fn of_text(arguments: &[Value], change: impl Fn(&str) -> Text) -> Outcome {
    match arguments {
        [Chararray(text), ..] => Ok(Chararray(change(text))),
        _ => null_or_failure(arguments),
    }
}

fn of_two_texts(arguments: &[Value], body: impl Fn(&str, &str) -> Value) -> Outcome {
    let [Chararray(first), Chararray(second), ..] = arguments else { return Ok(Null) };
    Ok(body(first, second))
}

fn change_first(text: &str, change: fn(char) -> char) -> Text {
    let mut characters = text.chars();
    let mut changed: String = characters.next().map(change).into_iter().collect();
    changed.push_str(characters.as_str());
    changed.into()
}

pub(crate) fn upper_first(arguments: &[Value]) -> Outcome {
    of_text(arguments, |text| change_first(text, java::upper_char))
}

pub(crate) fn lower_first(arguments: &[Value]) -> Outcome {
    of_text(arguments, |text| change_first(text, java::lower_char))
}

pub(crate) fn trim(arguments: &[Value]) -> Outcome {
    of_text(arguments, |text| java::trim(text).into())
}

/// Pig's `RTRIM` strips with the pattern ` +$`, which also matches before a last line terminator.
fn trim_end(text: &str) -> Text {
    let terminators = ['\n', '\r', '\u{85}', '\u{2028}', '\u{2029}'];
    match text.strip_suffix("\r\n").or_else(|| text.strip_suffix(terminators)) {
        Some(line) => [line.trim_end_matches(' '), &text[line.len()..]].concat().into(),
        None => text.trim_end_matches(' ').into(),
    }
}

pub(crate) fn index_of(arguments: &[Value]) -> Outcome {
    match arguments.get(2).unwrap_or(&Int(0)) {
        Int(from) => of_two_texts(arguments, |text, sought| Int(java::index_of(text, sought, *from))),
        _ => Ok(Null),
    }
}

pub(crate) fn last_index_of(arguments: &[Value]) -> Outcome {
    of_two_texts(arguments, |text, sought| Int(java::last_index_of(text, sought)))
}

fn equals_ignore_case(arguments: &[Value]) -> Outcome {
    match arguments {
        [] => Ok(Null),
        [left, right, ..] if !left.is_null() && !right.is_null() => {
            Ok(Boolean(java::equals_ignore_case(&java::string_of(left), &java::string_of(right))))
        }
        _ => Err(Failure::wrong_arguments(arguments)),
    }
}

fn sprintf(site: &CallSite<'_>) -> Result<Body, Failure> {
    let environment = site.environment.clone();
    let (mut formats, mut written) = (Compiled::new(), String::new());
    Ok(Box::new(move |arguments| {
        let [format, values @ ..] = arguments else { return Ok(Null) };
        if has_null(arguments) {
            return Ok(Null);
        }
        written.clear();
        formats.get(&java::string_of(format), java::Format::new)?.write(values, &environment, &mut written)?;
        Ok(chararray(&*written))
    }))
}

/// Pig's `TOKENIZE.outputSchema` names the bag after its argument.
fn tokenize_result(call: &Call<'_>) -> Result<Field, String> {
    let name = match &call.counted()?.first().ok_or("takes a text to split, but was given nothing")?.name {
        FieldName::Named(text) => FieldName::Named(format!("bag_of_tokenTuples_from_{text}").into()),
        FieldName::Unnamed => FieldName::Named("bag_of_tokenTuples_from_null".into()),
        FieldName::Numbered(stem) | FieldName::Late(stem) => {
            FieldName::Numbered(format!("bag_of_tokenTuples_from_{stem}").into())
        }
        unseen @ FieldName::Unseen(_) => unseen.clone(),
    };
    let row = Schema::from_iter([Field::named("token", Type::Chararray)]);
    Ok(Field { name, ty: Type::Bag(Some(Arc::new(Field::named("tuple_of_tokens", Type::Tuple(Some(row)))))) })
}

fn tokenize(arguments: &[Value]) -> Outcome {
    match arguments {
        [Chararray(text)] => Ok(tokens_between_bytes(text, &crate::Delimiters::USUAL)),
        [Chararray(text), Chararray(delimiters)] if delimiters.is_ascii() => {
            Ok(tokens_between_bytes(text, &crate::Delimiters::of(delimiters.as_bytes())))
        }
        [Chararray(text), Chararray(delimiters)] => {
            let tokens = text.split(|character| delimiters.contains(character));
            Ok(bag_of_values(tokens.filter(|token| !token.is_empty()).map(chararray)))
        }
        [Null, ..] => Ok(Null),
        _ => Err(Failure::wrong_arguments(arguments)),
    }
}

/// Splits at ASCII delimiters, which needs no decoding.
fn tokens_between_bytes(text: &str, delimiters: &crate::Delimiters) -> Value {
    let mut tokens = Vec::with_capacity(text.len() / 8 + 1);
    delimiters.each_word(text.as_bytes(), |word| tokens.push(chararray(&text[word])));
    bag_of_values(tokens)
}
