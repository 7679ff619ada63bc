//! The arguments of loaders and storers, read once for both the checker and the executor.

use std::ops::Range;

use crate::regex::JavaRegex;

/// The byte that a delimiter argument stands for: one character, `\t`, `\x` and hex digits, or `\u` and decimal digits.
pub fn field_delimiter(written: &str) -> Result<u8, String> {
    let quoted = written.split_once('\'').and_then(|(_, rest)| rest.split_once('\''));
    let mut characters = quoted.map_or(written, |(inner, _)| inner).chars();
    let code = match (characters.next(), characters.next()) {
        (Some(only), None) => u16::try_from(u32::from(only)).ok().map(i32::from),
        (Some('\\'), Some('t')) => Some(b'\t'.into()),
        (Some('\\'), Some('x')) => i32::from_str_radix(characters.as_str(), 16).ok(),
        (Some('\\'), Some('u')) => characters.as_str().parse().ok(),
        _ => None,
    };
    // Pig keeps only the low byte of a wider character.
    code.map(|code| code as u8).ok_or_else(|| format!("the delimiter must be a single character, not '{written}'"))
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Takes {
    Nothing,
    Word,
    WordOrNothing,
}

/// A flag's long name, its short one, and what follows it.
type Flag = (&'static str, &'static str, Takes);

/// The flags that an argument holds, by their long names.
#[derive(Clone, Debug, Default)]
pub struct Flags<'a>(Vec<(&'static str, Option<&'a str>)>);

impl<'a> Flags<'a> {
    /// Words that are not flags are ignored, as they are in Pig.
    fn read(text: &'a str, known: &[Flag]) -> Result<Flags<'a>, String> {
        let find = |word: &'a str| {
            let bare = word.strip_prefix("--").or_else(|| word.strip_prefix('-'))?;
            let (name, value) = bare.split_once('=').map_or((bare, None), |(name, value)| (name, Some(value)));
            let whole = known.iter().find(|(long, short, _)| name == *long || (name == *short && !name.is_empty()));
            let joined = || known.iter().find(|(_, short, _)| !short.is_empty() && word[1..].starts_with(short));
            whole.map(|flag| (flag, value)).or_else(|| Some((joined()?, Some(&word[2..]))))
        };
        let mut words = text.split(' ').take_while(|word| *word != "--").peekable();
        let mut flags = Vec::new();
        while let Some(word) = words.next() {
            if !word.starts_with('-') || word == "-" {
                continue;
            }
            let Some((&(name, _, takes), mut value)) = find(word) else {
                let names: Vec<_> = known.iter().map(|(long, ..)| *long).collect();
                return Err(format!("`{word}` is not an option; the options are -{}", names.join(", -")));
            };
            if takes != Takes::Nothing && value.is_none() {
                value = words.next_if(|next| find(next).is_none());
            }
            if takes == Takes::Word && value.is_none() {
                return Err(format!("`{word}` needs a value"));
            }
            flags.push((name, value));
        }
        Ok(Flags(flags))
    }

    pub fn has(&self, name: &str) -> bool {
        self.0.iter().any(|(flag, _)| *flag == name)
    }

    pub fn value(&self, name: &str) -> Option<&'a str> {
        self.0.iter().find(|(flag, _)| *flag == name)?.1
    }
}

/// The second argument of the built-in AvroStorage.
pub fn avro_flags(text: &str) -> Result<Flags<'_>, String> {
    const KNOWN: [Flag; 6] = [
        ("namespace", "n", Takes::Word),
        ("schemafile", "f", Takes::Word),
        ("schemaclass", "c", Takes::Word),
        ("examplefile", "e", Takes::Word),
        ("allowrecursive", "r", Takes::Nothing),
        ("doublecolons", "d", Takes::Nothing),
    ];
    Flags::read(text, &KNOWN)
}

pub(super) fn orc_flags(text: &str) -> Result<Flags<'_>, String> {
    const KNOWN: [Flag; 6] = [
        ("stripeSize", "s", Takes::Word),
        ("rowIndexStride", "r", Takes::Word),
        ("bufferSize", "b", Takes::Word),
        ("blockPadding", "p", Takes::Nothing),
        ("compress", "c", Takes::Word),
        ("version", "v", Takes::Word),
    ];
    Flags::read(text, &KNOWN)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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
        const KNOWN: [Flag; 6] = [
            ("schema", "", Takes::Nothing),
            ("noschema", "", Takes::Nothing),
            ("tagFile", "", Takes::Nothing),
            ("tagPath", "", Takes::Nothing),
            ("tagsource", "", Takes::Nothing),
            ("overwrite", "", Takes::WordOrNothing),
        ];
        let flags = Flags::read(argument(options, 1, ""), &KNOWN)?;
        Ok(PigStorageOptions {
            delimiter: field_delimiter(argument(options, 0, "\t"))?,
            has_schema: flags.has("schema"),
            ignores_schema: flags.has("noschema"),
            tags_file: flags.has("tagFile") || flags.has("tagsource"),
            tags_path: flags.has("tagPath"),
            overwrites: flags.value("overwrite").is_some_and(|value| value.eq_ignore_ascii_case("true")),
        })
    }
}

fn argument<'a>(options: &'a [String], index: usize, default: &'a str) -> &'a str {
    options.get(index).map_or(default, String::as_str)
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
        // The first of the words is the default.
        let choose = |index, words: &[&'static str]| {
            let written = argument(options, index, words[0]);
            let word = words.iter().copied().find(|word| word.eq_ignore_ascii_case(written));
            word.ok_or_else(|| format!("argument {} must be one of {}, not '{written}'", index + 1, words.join(", ")))
        };
        let headers =
            ["DEFAULT", "READ_INPUT_HEADER", "SKIP_INPUT_HEADER", "WRITE_OUTPUT_HEADER", "SKIP_OUTPUT_HEADER"];
        Ok(CsvOptions {
            delimiter: field_delimiter(argument(options, 0, ","))?,
            multiline: choose(1, &["NO_MULTILINE", "YES_MULTILINE"])? == "YES_MULTILINE",
            line_end: match choose(2, &["NOCHANGE", "UNIX", "WINDOWS"])? {
                "UNIX" => Some("\n"),
                "WINDOWS" => Some("\r\n"),
                _ => None,
            },
            skips_header: choose(3, &headers)? == "SKIP_INPUT_HEADER",
            writes_header: choose(3, &headers)? == "WRITE_OUTPUT_HEADER",
        })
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
        let key = |text: &str| text.parse().map_err(|_| format!("'{text}' is not the position of a column"));
        Ok(MultiOptions {
            keys: argument(options, 1, "").trim_end_matches(',').split(',').map(key).collect::<Result<_, _>>()?,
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
    let range = |text: &str| {
        let place = |bound: &str, default| if bound.is_empty() { Some(default) } else { bound.parse().ok() };
        match text.split_once('-') {
            Some((first, last)) => Some(place(first.trim(), 1usize)?.checked_sub(1)?..place(last.trim(), LINE_END)?)
                .filter(|range| !range.is_empty()),
            None => text.trim().parse().ok().map(|place: usize| place.saturating_sub(1)..place),
        }
        .filter(|range| range.end <= LINE_END)
    };
    let columns = layout.trim_end_matches(',').split(',');
    columns
        .map(|text| range(text).ok_or_else(|| format!("'{}' is not a range of columns such as 1-5", text.trim())))
        .collect()
}
