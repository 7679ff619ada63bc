//! Python names for aliases, parameters and macros.

use rustc_hash::{FxHashMap, FxHashSet};

/// Python's keywords, the names that generated code uses itself, and the letters that ruff finds ambiguous.
const RESERVED: &str = "False None True and as assert async await break class continue def del elif else except \
    finally for from global if import in is lambda nonlocal not or pass raise return try while with yield \
    F T Window WindowSpec Column DataFrame SparkSession Decimal pig spark main float int str print tuple dict l I O";

/// The nearest valid name to a user's.
pub(crate) fn identifier(name: &str) -> String {
    let name = name.replace("::", "_");
    let mut name: String = name.chars().map(|char| if char.is_ascii_alphanumeric() { char } else { '_' }).collect();
    if name.is_empty() || name.starts_with(|first: char| first.is_ascii_digit()) {
        name.insert(0, '_');
    }
    if RESERVED.split(' ').any(|reserved| reserved == name) {
        name.push('_');
    }
    name
}

/// `outputPath` and `OUTPUT_PATH` as `output_path`. The helper package's `run` has the same rule.
pub(crate) fn snake_case(name: &str) -> String {
    let (mut snake, mut follows_lower_case) = (String::new(), false);
    for char in name.chars() {
        if follows_lower_case && char.is_ascii_uppercase() {
            snake.push('_');
        }
        follows_lower_case = char.is_ascii_lowercase();
        snake.push(char.to_ascii_lowercase());
    }
    snake
}

/// The names that are taken in one scope.
#[derive(Clone, Debug, Default)]
pub(crate) struct Names {
    taken: FxHashSet<String>,
    /// The number after each stem that was tried last.
    numbers: FxHashMap<String, usize>,
}

impl Names {
    /// Keeps a name from being taken.
    pub(crate) fn reserve(&mut self, name: &str) {
        self.taken.insert(name.to_owned());
    }

    /// Keeps the names of the lambdas' parameters from being taken.
    pub(crate) fn reserve_lambda_parameters(&mut self) {
        for name in ["row", "value", "t", "t2", "t3", "t4"] {
            self.reserve(name);
        }
    }

    /// Takes the nearest valid name that is free.
    pub(crate) fn take(&mut self, wanted: &str) -> String {
        let stem = identifier(wanted);
        let mut name = stem.clone();
        let number = self.numbers.entry(stem.clone()).or_insert(1);
        while !self.taken.insert(name.clone()) {
            *number += 1;
            name = format!("{}_{number}", stem.trim_end_matches('_'));
        }
        name
    }
}
