//! The keys of each kind of table, with what they mean.

pub(crate) type Keys = &'static [(&'static str, &'static str)];

const SETUP: Keys = &[
    ("given", "Rows for an alias or a LOAD's path"),
    ("params", "Values of parameters"),
    ("param-files", "Parameter files, read as `-m` reads them"),
    ("properties", "Pig's properties at start-up"),
    ("stub", "What stands in for a function, loader, storer or command"),
    ("mappings", "Local files for the script's own loaders to read"),
    ("override", "Another definition for an alias"),
    ("macro", "A call of the macro to test"),
    ("ordered", "Whether the order of rows counts"),
    ("tolerance", "How far a number with a fraction may be off"),
    ("timeout", "The seconds that a test may take"),
];

const ROWS: Keys = &[
    ("rows", "The rows"),
    ("file", "A file that holds the rows"),
    ("header", "Whether the file begins with a header"),
    ("delimiter", "What stands between the file's cells"),
    ("schema", "The columns, in Pig Latin"),
];

pub(crate) const FILE: &[Keys] = &[
    &[("script", "The path of the script"), ("source", "The text of a script that has no file"), ("test", "A test")],
    SETUP,
];

pub(crate) const TEST: &[Keys] = &[
    &[
        ("name", "What the test shows"),
        ("expect", "What an alias, STORE or DUMP must give"),
        ("fails", "What the script's failure must say"),
    ],
    SETUP,
];

pub(crate) const GIVEN: &[Keys] = &[ROWS];

pub(crate) const EXPECT: &[Keys] = &[ROWS, &[("count", "How many rows there are"), SETUP[8], SETUP[9]]];

pub(crate) const STUB: &[Keys] = &[&[
    ("returns", "The result, where no case fits"),
    ("cases", "Results for certain arguments"),
    ("expression", "The result in Pig Latin, with `$0` for the first argument"),
    ("rows", "The rows of a loader or STREAM"),
    ("using", "Another function, loader or storer"),
    ("schema", "The result's type, or a loader's columns"),
]];

pub(crate) const CASE: &[Keys] = &[&[("args", "The arguments"), ("returns", "The result for them")]];

pub(crate) fn all(groups: &[Keys]) -> impl Iterator<Item = (&'static str, &'static str)> {
    groups.iter().flat_map(|group| group.iter().copied())
}

pub(crate) fn names(groups: &[Keys]) -> impl Iterator<Item = &'static str> {
    all(groups).map(|(name, _)| name)
}

pub(crate) fn has(groups: &[Keys], key: &str) -> bool {
    all(groups).any(|(name, _)| name == key)
}
