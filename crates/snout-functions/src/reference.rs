//! Writes the reference page from the catalogue.

use std::fmt;

use crate::catalogue::families;
use crate::{Example, Function};

const INTRODUCTION: &str = "\
# Functions

<!-- Generated from crates/snout-functions. To update it, run that crate's tests with UPDATE_EXPECT=1. -->

snout checks calls of every function that comes with Pig or piggybank, and runs nearly all of them without Java. An entry says where
the [releases of Pig](releases.md) differ.

- Names are case-sensitive: `COUNT` is a function and `count` is not.
- A piggybank function is called by its full class name, or by a name from a DEFINE. snout needs no jar for it.
- Unless its entry says otherwise, a function gives null for a null argument.
- The typed classes behind overloads, such as `IntSum`, and piggybank's outdated copies of built-in functions can be called too.
- Regular expressions are Java's and date patterns are Joda-Time's. Backslashes are doubled in a script: `'\\\\d+'`.
- The examples' results are those of a run in UTC, beside a file `names.txt` that holds the line `alice`.

## Differences from Pig

| Where | Pig | snout |
|---|---|---|
| `ABS` of a null int, long or float; `COUNT_STAR` of a null bag | Fails the job | Gives null |
| `COV` and `Distinct` after a GROUP | Fails the job | Works |
| `Bloom` with a folder in its DEFINE | Reads the filter | Refuses; LOAD the filter and pass it as a scalar |
| `\\p{InBlock}` in a regular expression | Knows every Unicode block | Knows 20 common ones, and refuses the rest |
| `z` and `zzzz` in a date pattern | Names every zone | Names the common ones, and refuses the rest |
| `CBRT`, `LOG10` and the like | Leaves the last binary digit to the JVM | May differ in that digit |
| `DateExtractor` on a date with a zone's name | Knows every abbreviation | Knows 40 common ones, and refuses the rest |

## The two dialects of MATCHES

Pig chooses an engine for each MATCHES, and snout makes the same choice. A pattern is Java's if it is not constant, or if it has a bare
`^` or `$`, `(?`, `&&`, a reluctant or possessive repeat, a nested class, or an escape such as `\\\\d`, `\\\\s`, `\\\\w` or `\\\\b`.

In any other pattern, `.` also matches a line break but only half of an emoji, a backslash only quotes the next character (`\\\\t` is
the letter t), and double quotes enclose literal text. Start a pattern with `^` to make it Java's.

## Time zones

```pig
SET pig.datetime.default.tz 'Europe/Istanbul';
ToDate('2020-01-01')
-- 2020-01-01T00:00:00.000+02:00, although Turkey has been at +03:00 since 2016
```

Pig 0.17 has the time-zone rules of March 2016 (Joda-Time 2.9.3, tzdata 2016c). snout gives Pig's offsets and a `time-zone` warning:
`check` at a SET or a `ToDate` that names a region whose rules have changed, and `run` when a datetime falls after the change,
whether its zone comes from the script, the data or the machine. An offset such as `+03:00` never depends on these rules.

- A newer name, such as `Europe/Kyiv`, fails the job as it does in Pig. The message gives the older name.
- In some years snout cannot give Pig's offsets, and `run` warns that they may differ. These are the years whose history has been
  corrected since 2016, mostly before 1970, and those with irregular daylight saving in Brazil, Iran and Morocco.
- `ToDate(text, pattern, region)` uses the region's offset on the date itself. Before 0.18, Pig uses its offset on the day of the run, and `check` warns if that matters.

## Limits

Past a limit the job fails, with a message that names it.

| What | Limit |
|---|---|
| Groups inside each other in a regular expression | 200 |
| Groups inside each other, where the search must backtrack: for look-around, back references, a repeated group that can be empty, and `^` or `$` on several lines | 30 |
| A regular expression, with repeats such as `{1000}` expanded | 128 MiB, which allows `.{0,65535}` |
| Backtracking steps in one search | 100 million |
| `XPath` | Documents 200 elements deep, and paths of 1,000 characters |
| A width or precision in `SPRINTF` | A million |
| The exponent of a bigdecimal in arithmetic | A million |
| The combinations that a CUBE statement makes of one row | 1,048,576, which is 20 dimensions. A ROLLUP of n dimensions multiplies them by n + 1 |
| The arguments of `CubeDimensions` | 16, since its bag is held in memory |
";

/// The text of `docs/functions.md`.
pub fn reference_page() -> impl fmt::Display {
    fmt::from_fn(|f| {
        f.write_str(INTRODUCTION)?;
        for family in families() {
            writeln!(f, "\n## {}", family.title)?;
            for function in family.functions.iter().filter(|function| function.listed) {
                write!(f, "\n### {}\n\n{}", function.simple_name(), function.manual())?;
            }
        }
        Ok(())
    })
}

impl Function {
    /// Its signatures, documentation and example, as Markdown.
    pub fn manual(&self) -> impl fmt::Display {
        fmt::from_fn(|f| {
            writeln!(f, "```text\n{}\n```\n\n{}", self.signatures.join("\n"), self.documentation)?;
            let history = crate::releases::history(self.class);
            if !history.is_empty() {
                writeln!(f, "\n{}", history.join(" "))?;
            }
            if self.name() != self.simple_name() {
                writeln!(f, "\nIts class is `{}`.", self.class)?;
            }
            if !self.is_runnable() {
                writeln!(f, "\nsnout checks calls of it, but only Java can run it.")?;
            }
            let Some(Example { expression, result, .. }) = self.example else { return Ok(()) };
            let define = self.example_define().map(|define| define + "\n").unwrap_or_default();
            writeln!(f, "\n```pig\n{define}{expression}\n-- {result}\n```")
        })
    }

    /// The DEFINE that the example needs, either for the constructor's arguments or only for a short name.
    pub fn example_define(&self) -> Option<String> {
        match self.example?.define {
            Some(define) => Some(define.to_owned()),
            None if self.name() != self.simple_name() => {
                Some(format!("DEFINE {} {}();", self.simple_name(), self.class))
            }
            None => None,
        }
    }
}
