//! The methods of [`Code`], and the macro that declares the codes.

use std::fmt::{self, Write};

use crate::Code;

/// Declares each code with its name and title. Its doc comment is its explanation for users.
macro_rules! codes {
    ($($(#[doc = $line:literal])+ $variant:ident = $name:literal, $title:literal;)+) => {
        /// The kind of a finding.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Code {
            $($(#[doc = $line])+ $variant,)+
            /// The lint rule of this name. Its explanation is in snout-lint.
            Rule(&'static str),
        }

        impl Code {
            /// All the codes but those of lint rules.
            pub const ALL: &[Code] = &[$(Code::$variant),+];

            /// The name that users see in brackets, and write in suppressions and in `snout.toml`.
            pub fn name(self) -> &'static str {
                match self {
                    $(Code::$variant => $name,)+
                    Code::Rule(name) => name,
                }
            }

            pub fn title(self) -> &'static str {
                match self {
                    $(Code::$variant => $title,)+
                    Code::Rule(name) => name,
                }
            }

            pub(crate) fn doc_lines(self) -> &'static [&'static str] {
                match self {
                    $(Code::$variant => &[$($line),+],)+
                    Code::Rule(_) => &[],
                }
            }
        }
    };
}
pub(crate) use codes;

impl Code {
    /// What the finding means and what to do about it, in Markdown.
    pub fn explanation(self) -> String {
        let lines: Vec<&str> = self.doc_lines().iter().map(|line| line.trim()).collect();
        lines.join("\n")
    }
}

impl fmt::Display for Code {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.name())
    }
}

const INTRODUCTION: &str = "\
# Diagnostics

<!-- Generated from crates/snout-diagnostic/src/codes.rs. `UPDATE_EXPECT=1 cargo test -p snout-diagnostic` updates it. -->

Every message has a code, which is shown in brackets and in the JSON output. `snout explain unknown-field` prints one entry
of this page. An error in a script means that Pig would refuse the script. Anything less certain is a warning.
[Lint rules](rules.md) and [Pig's own error numbers](pig-errors.md) have their own pages.
";

/// The text of docs/diagnostics.md.
pub fn codes_page() -> String {
    let mut codes = Code::ALL.to_vec();
    codes.sort_by_key(|code| code.name());
    let mut page = INTRODUCTION.to_owned();
    for code in codes {
        _ = write!(page, "\n## {code}: {}\n\n{}\n", code.title(), code.explanation());
    }
    page
}

#[test]
fn the_page_is_current() {
    expect_test::expect_file!["../../../docs/diagnostics.md"].assert_eq(&codes_page());
}
