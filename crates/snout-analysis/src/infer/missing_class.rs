//! Reports a function, loader or storer that does not exist or is of the wrong kind, and what was probably meant.

use snout_syntax::{Code, Diagnostic, TextRange, ast};

use super::{Checker, Class, ClassKind, Search};
use crate::wording::nearest;

/// Names that SQL and other languages use, and what Pig has for them.
const FOREIGN_NAMES: &[(&[&str], Counterpart)] = &[
    (&["LEN", "LENGTH", "CHAR_LENGTH"], Counterpart::Function("SIZE")),
    (
        &["SUBSTR", "MID"],
        Counterpart::Advice("SUBSTRING(text, start, end) counts from 0, and takes an end, not a length"),
    ),
    (&["AVERAGE", "MEAN"], Counterpart::Function("AVG")),
    (&["UCASE", "TOUPPER"], Counterpart::Function("UPPER")),
    (&["LCASE", "TOLOWER"], Counterpart::Function("LOWER")),
    (&["NOW", "GETDATE", "CURRENT_TIMESTAMP"], Counterpart::Function("CurrentTime")),
    (&["YEAR"], Counterpart::Function("GetYear")),
    (&["MONTH"], Counterpart::Function("GetMonth")),
    (&["DAY"], Counterpart::Function("GetDay")),
    (&["HOUR"], Counterpart::Function("GetHour")),
    (&["DATEDIFF"], Counterpart::Function("DaysBetween")),
    (&["RAND"], Counterpart::Function("RANDOM")),
    (&["CEILING"], Counterpart::Function("CEIL")),
    (&["REGEXP_REPLACE"], Counterpart::Function("REPLACE")),
    (&["COALESCE", "NVL", "IFNULL"], Counterpart::Advice("Pig writes this as `(x IS NULL ? y : x)`")),
    (&["IF", "IIF"], Counterpart::Advice("Pig writes this as `(condition ? a : b)`")),
    (&["ISNULL"], Counterpart::Advice("Pig writes this as `x IS NULL`")),
    (&["EXPLODE"], Counterpart::Advice("FLATTEN makes a row of each tuple in a bag")),
];

enum Counterpart {
    Function(&'static str),
    Advice(&'static str),
}

/// What Pig's own classes suggest about a name that does not exist.
struct Guess {
    meant: Option<&'static str>,
    /// `meant` differs from the name only in case.
    is_wrong_case: bool,
    advice: Option<&'static str>,
}

impl Guess {
    fn new(wanted: &str, known: Vec<&'static str>) -> Guess {
        if let Some(meant) = known.iter().find(|known| known.eq_ignore_ascii_case(wanted)) {
            return Guess { meant: Some(meant), is_wrong_case: true, advice: None };
        }
        let (meant, advice) = match counterpart(wanted) {
            Some(Counterpart::Function(meant)) => (Some(*meant), None),
            Some(Counterpart::Advice(advice)) => (None, Some(*advice)),
            None => match known.iter().find(|known| known.rsplit('.').next() == Some(wanted)) {
                Some(in_package) => (Some(*in_package), None),
                None => (nearest(wanted, known), None),
            },
        };
        Guess { meant, is_wrong_case: false, advice }
    }

    /// Whether the search of the user's own files has a better explanation than this guess.
    fn yields_to(&self, search: &Search) -> bool {
        self.meant.is_none() || search.meant.is_some() && !self.is_wrong_case
    }
}

fn counterpart(foreign_name: &str) -> Option<&'static Counterpart> {
    for (names, counterpart) in FOREIGN_NAMES {
        if names.iter().any(|name| name.eq_ignore_ascii_case(foreign_name)) {
            return Some(counterpart);
        }
    }
    None
}

impl Checker<'_> {
    /// `role` is a noun such as "loader", and `known` lists Pig's own classes of that role.
    pub(super) fn missing_class(
        &mut self,
        name: &ast::Name,
        class: &Class,
        role: &str,
        known: impl Iterator<Item = &'static str>,
    ) {
        let wanted = class.name.as_str();
        let message = if class.options.is_some() {
            format!("`{}` is DEFINEd as `{wanted}`, but there is no such {role}", name.text)
        } else {
            format!("there is no {role} named `{wanted}`")
        };
        let mut diagnostic = Diagnostic::error(Code::UnknownFunction, name.range, message).pig_error(1070);
        let guess = Guess::new(wanted, known.collect());
        if guess.is_wrong_case {
            diagnostic = diagnostic.note(format!("unlike keywords, the names of {role}s are case-sensitive"));
        }
        if let Some(advice) = guess.advice {
            diagnostic = diagnostic.note(advice);
        }
        let mut meant = guess.meant;
        if let Some(search) = &class.search
            && guess.yields_to(search)
        {
            if search.is_late_import && self.has_reported_late_import {
                return;
            }
            self.has_reported_late_import |= search.is_late_import;
            diagnostic = diagnostic.note(search.outcome.clone());
            meant = search.meant.as_deref();
        } else if guess.meant.is_none() && guess.advice.is_none() {
            diagnostic = diagnostic.note(format!("a {role} of your own needs its jar or script REGISTERed first"));
        }
        self.refuse(suggest(diagnostic, name, class, meant));
    }

    pub(super) fn wrong_class(&mut self, name: &ast::Name, class: &Class, needed: &str) {
        let actual = match &class.kind {
            ClassKind::Function(_) | ClassKind::Script(_) => "is a function of rows",
            ClassKind::Java(java) => &match java.roles.first() {
                Some(role) => format!("is a {}", role.noun()),
                None => "extends none of Pig's classes".to_owned(),
            },
            ClassKind::Storage(storage) if !storage.stores => "only loads",
            ClassKind::Storage(storage) if !storage.loads => "only stores",
            ClassKind::Storage(_) => "loads and stores",
            _ => "is another kind of class",
        };
        let message = format!("{needed} is needed here, but `{}` {actual}", name.text);
        self.refuse(Diagnostic::error(Code::WrongKindOfFunction, name.range, message).pig_error(1200));
    }
}

/// Adds the name that was probably meant, as a fix where it can be written in place of this one.
pub(super) fn suggest(
    diagnostic: Diagnostic<TextRange>,
    name: &ast::Name,
    class: &Class,
    meant: Option<&str>,
) -> Diagnostic<TextRange> {
    match meant {
        Some(meant) if class.options.is_some() => diagnostic.note(format!("the DEFINE probably means `{meant}`")),
        Some(meant) => {
            let is_safe = diagnostic.is_error() && meant.eq_ignore_ascii_case(&name.text);
            // A bare dollar sign would start a parameter.
            diagnostic.fix(format!("write `{meant}`"), name.range, meant.replace('$', "\\$")).safe_if(is_safe)
        }
        None => diagnostic,
    }
}
