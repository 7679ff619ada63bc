//! Functions of text that use no regular expression.

use std::borrow::Cow;
use std::sync::Arc;

use smallvec::SmallVec;
use snout_data::Value::{Boolean, Bytearray, Chararray, Int, Null};
use snout_data::batch::{Batch, Cell, Number};
use snout_data::{Field, FieldName, Schema, Type, Value};

use crate::call::{Compiled, Outcome, bag_of_values, chararray, has_null};
use crate::catalogue::Family;
use crate::columns::{ColumnOutcome, each_row, each_text, int_of};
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
    builtin!(StringConcat, "(first: any, ...) -> chararray").role(Role::Concat).runs_on_columns(concat_text),
    builtin!(SUBSTRING, "(text: chararray, start: int, end: int) -> chararray")
        .role(Role::Substring)
        .doc("The text from `start` up to but not including `end`, counted from 0. An end past the text is fine; a \
              start that is negative or past the end gives null.")
        .example("SUBSTRING('latin', 1, 3)", "at")
        .typed().runs_on_columns(substring),
    builtin!(UPPER, "(text: chararray) -> chararray")
        .role(Role::Upper)
        .doc("The text in upper case.")
        .example("UPPER('Pig')", "PIG")
        .typed().numbered().runs_on_columns(upper),
    builtin!(LOWER, "(text: chararray) -> chararray")
        .role(Role::Lower)
        .doc("The text in lower case.")
        .example("LOWER('Pig')", "pig")
        .typed().numbered().runs_on_columns(lower),
    builtin!(UCFIRST, "(text: chararray) -> chararray")
        .role(Role::UcFirst)
        .doc("The text with its first letter in upper case. An untyped field is not cast, and fails the job.")
        .example("UCFIRST('pig latin')", "Pig latin")
        .runs_on_columns(upper_first),
    builtin!(LCFIRST, "(text: chararray) -> chararray")
        .doc("The text with its first letter in lower case. An untyped field is not cast, and fails the job.")
        .example("LCFIRST('PIG')", "pIG")
        .runs_on_columns(lower_first),
    builtin!(TRIM, "(text: chararray) -> chararray")
        .doc("Strips spaces, tabs and other control characters from both ends. A no-break space stays.")
        .example("TRIM('  pig ')", "pig")
        .typed().runs_on_columns(trim),
    builtin!(LTRIM, "(text: chararray) -> chararray")
        .doc("Strips spaces from the start. Unlike `TRIM`, it leaves tabs.")
        .example("LTRIM('  pig')", "pig")
        .typed().runs_on_columns(|arguments| each_changed(arguments, |text| text.trim_start_matches(' ').into())),
    builtin!(RTRIM, "(text: chararray) -> chararray")
        .doc("Strips spaces from the end. Unlike `TRIM`, it leaves tabs.")
        .example("RTRIM('pig  ')", "pig")
        .typed().runs_on_columns(|arguments| each_changed(arguments, trim_end)),
    builtin!(INDEXOF,
        "(text: chararray, sought: chararray) -> int",
        "(text: chararray, sought: chararray, from: int) -> int")
        .role(Role::IndexOf)
        .doc("Where `sought` first stands in the text, counted from 0, or -1. An untyped field is not cast, and gives \
              null.")
        .example("INDEXOF('banana', 'an', 2)", "3")
        .runs_on_columns(index_of),
    builtin!(LAST_INDEX_OF, "(text: chararray, sought: chararray) -> int")
        .role(Role::LastIndexOf)
        .doc("Where `sought` last stands in the text, counted from 0, or -1.")
        .example("LAST_INDEX_OF('banana', 'a')", "5")
        .typed().runs_on_columns(last_index_of),
    builtin!(STARTSWITH, "(text: chararray, prefix: chararray) -> boolean")
        .role(Role::StartsWith)
        .doc("Whether the text starts with the prefix.")
        .example("STARTSWITH('piglet', 'pig')", "true")
        .typed().runs_on_columns(|arguments| of_two_texts(arguments, |text, prefix| Boolean(text.starts_with(prefix)))),
    builtin!(ENDSWITH, "(text: chararray, suffix: chararray) -> boolean")
        .role(Role::EndsWith)
        .doc("Whether the text ends with the suffix.")
        .example("ENDSWITH('piglet', 'pig')", "false")
        .typed().runs_on_columns(|arguments| of_two_texts(arguments, |text, suffix| Boolean(text.ends_with(suffix)))),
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

fn concat_text(arguments: &Batch) -> ColumnOutcome {
    each_row(arguments, |cells, results| {
        if cells.is_empty() || cells.iter().any(|cell| cell.is_null()) {
            results.push_null();
            return Ok(());
        }
        results.write_chararray(|out| {
            for cell in cells {
                match cell {
                    Cell::Chararray(text) => out.extend_from_slice(text.as_bytes()),
                    other => out.extend_from_slice(other.to_value().java_string().as_bytes()),
                }
            }
        });
        Ok(())
    })
}

fn concat_bytes(arguments: &[Value]) -> Outcome {
    let mut joined = SmallVec::<[u8; 128]>::new();
    for argument in arguments {
        match argument {
            Bytearray(bytes) => joined.extend_from_slice(bytes),
            Null => return Ok(Null),
            _ => return Err(Failure::expected("untyped text (a cast to chararray would do)", argument)),
        }
    }
    Ok(Bytearray(joined[..].into()))
}

pub(crate) fn substring(arguments: &Batch) -> ColumnOutcome {
    each_row(arguments, |cells, results| {
        if let [Cell::Chararray(text), start, end, ..] = *cells
            && let (Some(start), Some(end)) = (int_of(start), int_of(end))
            && let Some(part) = java::substring(text, start, end)
        {
            results.push_chararray(part.as_bytes());
        } else {
            results.push_null();
        }
        Ok(())
    })
}

fn change_case(arguments: &Batch, ascii: impl Fn(&u8) -> u8, unicode: fn(&str) -> String) -> ColumnOutcome {
    each_row(arguments, |cells, results| {
        match cells {
            [Cell::Chararray(text), ..] if text.is_ascii() => {
                results.write_chararray(|out| out.extend(text.as_bytes().iter().map(&ascii)));
            }
            [Cell::Chararray(text), ..] => results.push_chararray(unicode(text).as_bytes()),
            _ => results.push_null(),
        }
        Ok(())
    })
}

pub(crate) fn upper(arguments: &Batch) -> ColumnOutcome {
    change_case(arguments, u8::to_ascii_uppercase, str::to_uppercase)
}

pub(crate) fn lower(arguments: &Batch) -> ColumnOutcome {
    change_case(arguments, u8::to_ascii_lowercase, str::to_lowercase)
}

pub(crate) fn each_changed(arguments: &Batch, change: impl Fn(&str) -> Cow<'_, str>) -> ColumnOutcome {
    each_text(arguments, |text, results| results.push_chararray(change(text).as_bytes()))
}

fn of_two_texts(arguments: &Batch, body: impl Fn(&str, &str) -> Value) -> ColumnOutcome {
    each_row(arguments, |cells, results| {
        match cells {
            [Cell::Chararray(first), Cell::Chararray(second), ..] => results.push_value(body(first, second)),
            _ => results.push_null(),
        }
        Ok(())
    })
}

fn change_first(text: &str, change: fn(char) -> char) -> Cow<'_, str> {
    let mut characters = text.chars();
    let mut changed: String = characters.next().map(change).into_iter().collect();
    changed.push_str(characters.as_str());
    changed.into()
}

pub(crate) fn upper_first(arguments: &Batch) -> ColumnOutcome {
    each_changed(arguments, |text| change_first(text, java::upper_char))
}

pub(crate) fn lower_first(arguments: &Batch) -> ColumnOutcome {
    each_changed(arguments, |text| change_first(text, java::lower_char))
}

pub(crate) fn trim(arguments: &Batch) -> ColumnOutcome {
    each_changed(arguments, |text| java::trim(text).into())
}

/// Pig's `RTRIM` strips with the pattern ` +$`, which also matches before a last line terminator.
fn trim_end(text: &str) -> Cow<'_, str> {
    let terminators = ['\n', '\r', '\u{85}', '\u{2028}', '\u{2029}'];
    match text.strip_suffix("\r\n").or_else(|| text.strip_suffix(terminators)) {
        Some(line) => [line.trim_end_matches(' '), &text[line.len()..]].concat().into(),
        None => text.trim_end_matches(' ').into(),
    }
}

pub(crate) fn index_of(arguments: &Batch) -> ColumnOutcome {
    each_row(arguments, |cells, results| {
        let from = cells.get(2).map_or(Some(0), |from| int_of(*from));
        match (cells, from) {
            ([Cell::Chararray(text), Cell::Chararray(sought), ..], Some(from)) => {
                results.push_number(Number::int(java::index_of(text, sought, from)));
            }
            _ => results.push_null(),
        }
        Ok(())
    })
}

pub(crate) fn last_index_of(arguments: &Batch) -> ColumnOutcome {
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
