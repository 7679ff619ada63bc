//! The arguments of loaders and storers, read once for both the checker and the executor.

use std::ops::Range;

use crate::regex::JavaRegex;

/// The byte that a delimiter argument stands for: one character, `\t`, `\x` and hex digits, or `\u` and decimal digits.
/// See Pig's `StorageUtil.parseFieldDel`.
pub fn field_delimiter(written: &str) -> Result<u8, String> {
    let mut characters = between_quotes(written).unwrap_or(written).chars();
    let code: Option<i32> = match (characters.next(), characters.next()) {
        (Some(only), None) if only.len_utf16() == 1 => Some(only as i32),
        (Some('\\'), Some('t')) => Some(b'\t'.into()),
        (Some('\\'), Some('x')) => i32::from_str_radix(characters.as_str(), 16).ok(),
        (Some('\\'), Some('u')) => characters.as_str().parse().ok(),
        _ => None,
    };
    match code {
        // Pig keeps only the low byte of a wider character.
        Some(code) => Ok(code as u8),
        None => Err(format!("the delimiter must be a single character, not '{written}'")),
    }
}

fn between_quotes(text: &str) -> Option<&str> {
    let (_, rest) = text.split_once('\'')?;
    let (inner, _) = rest.split_once('\'')?;
    Some(inner)
}

/// What follows a flag.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Takes {
    Nothing,
    Word,
    WordOrNothing,
}

struct Flag {
    name: &'static str,
    /// One letter, or empty.
    short_name: &'static str,
    takes: Takes,
}

const fn flag(name: &'static str, short_name: &'static str, takes: Takes) -> Flag {
    Flag { name, short_name, takes }
}

/// The flag that a word names, and the value that is joined to it as in `-name=value` or `-nvalue`.
fn find_flag<'a, 'k>(word: &'a str, known: &'k [Flag]) -> Option<(&'k Flag, Option<&'a str>)> {
    let after_dash = word.strip_prefix('-')?;
    let bare = after_dash.strip_prefix('-').unwrap_or(after_dash);
    let (name, value) = match bare.split_once('=') {
        Some((name, value)) => (name, Some(value)),
        None => (bare, None),
    };
    for flag in known {
        if name == flag.name || (name == flag.short_name && !name.is_empty()) {
            return Some((flag, value));
        }
    }
    for flag in known {
        if !flag.short_name.is_empty()
            && let Some(value) = after_dash.strip_prefix(flag.short_name)
        {
            return Some((flag, Some(value)));
        }
    }
    None
}

/// The flags that an argument holds, by their long names.
#[derive(Clone, Debug, Default)]
pub(super) struct Flags<'a>(Vec<(&'static str, Option<&'a str>)>);

impl<'a> Flags<'a> {
    /// Words that are not flags are ignored, as they are in Pig.
    fn read(text: &'a str, known: &[Flag]) -> Result<Flags<'a>, String> {
        let mut words = text.split(' ').take_while(|word| *word != "--").peekable();
        let mut flags = Vec::new();
        while let Some(word) = words.next() {
            if !word.starts_with('-') || word == "-" {
                continue;
            }
            let Some((flag, mut value)) = find_flag(word, known) else {
                let names: Vec<_> = known.iter().map(|flag| flag.name).collect();
                return Err(format!("`{word}` is not an option; the options are -{}", names.join(", -")));
            };
            if flag.takes != Takes::Nothing && value.is_none() {
                value = words.next_if(|next| find_flag(next, known).is_none());
            }
            if flag.takes == Takes::Word && value.is_none() {
                return Err(format!("`{word}` needs a value"));
            }
            flags.push((flag.name, value));
        }
        Ok(Flags(flags))
    }

    pub(super) fn has(&self, name: &str) -> bool {
        self.0.iter().any(|(flag, _)| *flag == name)
    }

    pub(super) fn value(&self, name: &str) -> Option<&'a str> {
        self.0.iter().find(|(flag, _)| *flag == name)?.1
    }
}

/// The second argument of the built-in AvroStorage.
pub(super) fn avro_flags(text: &str) -> Result<Flags<'_>, String> {
    const KNOWN: [Flag; 6] = [
        flag("namespace", "n", Takes::Word),
        flag("schemafile", "f", Takes::Word),
        flag("schemaclass", "c", Takes::Word),
        flag("examplefile", "e", Takes::Word),
        flag("allowrecursive", "r", Takes::Nothing),
        flag("doublecolons", "d", Takes::Nothing),
    ];
    Flags::read(text, &KNOWN)
}

pub(super) fn orc_flags(text: &str) -> Result<Flags<'_>, String> {
    const KNOWN: [Flag; 6] = [
        flag("stripeSize", "s", Takes::Word),
        flag("rowIndexStride", "r", Takes::Word),
        flag("bufferSize", "b", Takes::Word),
        flag("blockPadding", "p", Takes::Nothing),
        flag("compress", "c", Takes::Word),
        flag("version", "v", Takes::Word),
    ];
    Flags::read(text, &KNOWN)
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct PigStorageOptions {
    pub delimiter: u8,
    /// A STORE writes `.pig_schema`, and a LOAD needs one.
    pub has_schema: bool,
    pub ignores_schema: bool,
    pub tags_file: bool,
    pub tags_path: bool,
    pub overwrites: bool,
}

impl PigStorageOptions {
    pub fn new(options: &[String]) -> Result<PigStorageOptions, String> {
        let flags = PigStorageOptions::of_flags(options)?;
        Ok(PigStorageOptions { delimiter: field_delimiter(argument(options, 0, "\t"))?, ..flags })
    }

    /// Reads only the second argument, and leaves the delimiter at its default.
    pub(super) fn of_flags(options: &[String]) -> Result<PigStorageOptions, String> {
        const KNOWN: [Flag; 6] = [
            flag("schema", "", Takes::Nothing),
            flag("noschema", "", Takes::Nothing),
            flag("tagFile", "", Takes::Nothing),
            flag("tagPath", "", Takes::Nothing),
            flag("tagsource", "", Takes::Nothing),
            flag("overwrite", "", Takes::WordOrNothing),
        ];
        let flags = Flags::read(argument(options, 1, ""), &KNOWN)?;
        Ok(PigStorageOptions {
            delimiter: b'\t',
            has_schema: flags.has("schema"),
            ignores_schema: flags.has("noschema"),
            tags_file: flags.has("tagFile") || flags.has("tagsource"),
            tags_path: flags.has("tagPath"),
            overwrites: flags.value("overwrite").unwrap_or_default().eq_ignore_ascii_case("true"),
        })
    }
}

fn argument<'a>(options: &'a [String], index: usize, default: &'a str) -> &'a str {
    options.get(index).map_or(default, String::as_str)
}

/// Which of `words` an argument is, in any case. The first word is the default.
fn keyword(options: &[String], index: usize, words: &[&'static str]) -> Result<&'static str, String> {
    let written = argument(options, index, words[0]);
    for word in words {
        if word.eq_ignore_ascii_case(written) {
            return Ok(word);
        }
    }
    Err(format!("argument {} must be one of {}, not '{written}'", index + 1, words.join(", ")))
}

/// CSVExcelStorage's arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CsvOptions {
    pub delimiter: u8,
    pub multiline: bool,
    /// What line ends are written as. `None` leaves those inside fields as they are.
    pub line_end: Option<&'static str>,
    pub skips_header: bool,
    pub writes_header: bool,
}

impl CsvOptions {
    pub fn new(options: &[String]) -> Result<CsvOptions, String> {
        const HEADERS: [&str; 5] =
            ["DEFAULT", "READ_INPUT_HEADER", "SKIP_INPUT_HEADER", "WRITE_OUTPUT_HEADER", "SKIP_OUTPUT_HEADER"];
        let delimiter = field_delimiter(argument(options, 0, ","))?;
        let multiline = keyword(options, 1, &["NO_MULTILINE", "YES_MULTILINE"])? == "YES_MULTILINE";
        let line_end = match keyword(options, 2, &["NOCHANGE", "UNIX", "WINDOWS"])? {
            "UNIX" => Some("\n"),
            "WINDOWS" => Some("\r\n"),
            _ => None,
        };
        let skips_header = keyword(options, 3, &HEADERS)? == "SKIP_INPUT_HEADER";
        Ok(CsvOptions { delimiter, multiline, line_end, skips_header, writes_header: Self::asks_for_header(options) })
    }

    pub(super) fn asks_for_header(options: &[String]) -> bool {
        argument(options, 3, "").eq_ignore_ascii_case("WRITE_OUTPUT_HEADER")
    }
}

/// MultiStorage's arguments.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct MultiOptions {
    pub keys: Vec<i32>,
    /// `.gz`, `.bz2` or nothing.
    pub extension: &'static str,
    /// As written, since Pig reads it only when the job runs.
    pub delimiter: String,
    pub removes_keys: bool,
}

impl MultiOptions {
    pub fn new(options: &[String]) -> Result<MultiOptions, String> {
        if argument(options, 0, "").is_empty() {
            return Err("MultiStorage's first argument must be the output path".into());
        }
        let mut keys = Vec::new();
        for text in argument(options, 1, "").trim_end_matches(',').split(',') {
            let Ok(key) = text.parse() else { return Err(format!("'{text}' is not the position of a column")) };
            keys.push(key);
        }
        Ok(MultiOptions {
            keys,
            extension: match argument(options, 2, "").to_ascii_lowercase().as_str() {
                "gz" => ".gz",
                "bz" | "bz2" => ".bz2",
                _ => "",
            },
            delimiter: argument(options, 3, "\t").to_owned(),
            removes_keys: argument(options, 4, "").eq_ignore_ascii_case("true"),
        })
    }
}

/// MyRegExLoader's argument, in which two backslashes count as one.
pub fn line_pattern(written: &str) -> Result<JavaRegex, String> {
    JavaRegex::new(&written.replace(r"\\", r"\")).map_err(|failure| failure.0)
}

/// The end of a column such as `12-`.
pub const LINE_END: usize = i32::MAX as usize;

/// The columns of a fixed-width layout such as `-5, 7-10, 11, 12-`, counted from 0.
pub fn column_ranges(layout: &str) -> Result<Vec<Range<usize>>, String> {
    let mut ranges = Vec::new();
    for text in layout.trim_end_matches(',').split(',') {
        match column_range(text) {
            Some(range) if range.end <= LINE_END => ranges.push(range),
            _ => return Err(format!("'{}' is not a range of columns such as 1-5", text.trim())),
        }
    }
    Ok(ranges)
}

fn column_range(text: &str) -> Option<Range<usize>> {
    let Some((first, last)) = text.split_once('-') else {
        let only: usize = text.trim().parse().ok()?;
        return Some(only.saturating_sub(1)..only);
    };
    let range = bound_or(first, 1)?.checked_sub(1)?..bound_or(last, LINE_END)?;
    if range.is_empty() { None } else { Some(range) }
}

fn bound_or(text: &str, default: usize) -> Option<usize> {
    let text = text.trim();
    if text.is_empty() { Some(default) } else { text.parse().ok() }
}
