//! Picks one of a function's parameter lists for a call, as Pig's `TypeCheckingExpVisitor` does.

use std::sync::Arc;

use snout_data::{Field, Type, Unseen};

use crate::Refusal;

/// The parameter lists that a function declares.
#[derive(Clone, Copy, Debug)]
pub struct Overloads<'a> {
    /// A tuple, bag or map with nothing inside takes any value of its kind.
    pub candidates: &'a [Vec<Type>],
    /// Whether the last parameter of each list repeats.
    pub variadic: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Choice {
    /// `casts` has, for each argument, the type that it must be cast to. It is empty where nothing is cast.
    One { index: usize, casts: Vec<Option<Type>> },
    /// Unseen argument types leave these candidates open. There is at least one.
    Unseen { possible: Vec<usize>, cause: Arc<Unseen> },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mismatch {
    /// Pig's error 1045.
    NoFit,
    /// Pig's error 1046: an untyped argument suits both of these candidates.
    Ambiguous(usize, usize),
}

impl<'a> Overloads<'a> {
    /// `arguments` is `None` where Pig cannot count them, and then nothing fits.
    pub fn choose(&self, arguments: Option<&[Field]>) -> Result<Choice, Mismatch> {
        let arguments = arguments.ok_or(Mismatch::NoFit)?;
        if let Some(cause) = arguments.iter().find_map(|field| field.ty.unseen_within()) {
            return self.choose_with_unseen(arguments, cause);
        }
        let mut index = self.only(arguments, fits_exactly)?;
        if index.is_none() && has_untyped(arguments) {
            index = self.only(arguments, fits_once_typed)?;
        }
        let index = match index {
            Some(index) => index,
            None => self.cheapest(arguments)?,
        };
        Ok(self.with_casts(index, arguments))
    }

    fn choose_with_unseen(&self, arguments: &[Field], cause: &Arc<Unseen>) -> Result<Choice, Mismatch> {
        let counted = !arguments.iter().any(|field| matches!(field.ty, Type::UnseenColumns(_)));
        let possible = if counted { self.all(arguments, may_fit) } else { (0..self.candidates.len()).collect() };
        match possible[..] {
            [] => Err(Mismatch::NoFit),
            [index] if counted => Ok(self.with_casts(index, arguments)),
            _ => Ok(Choice::Unseen { possible, cause: cause.clone() }),
        }
    }

    /// Each argument's type beside its parameter's, if their numbers agree.
    fn pairs<'b>(&self, index: usize, arguments: &'b [Field]) -> Option<impl Iterator<Item = (&'b Type, &'a Type)>> {
        let parameters = &self.candidates[index];
        let fits = arguments.len() == parameters.len() || (self.variadic && arguments.len() > parameters.len());
        if !fits {
            return None;
        }
        let repeated = parameters.iter().chain(parameters.last().into_iter().cycle());
        Some(arguments.iter().map(|field| &field.ty).zip(repeated))
    }

    /// The candidates whose every parameter `fits` its argument.
    fn all(&self, arguments: &[Field], fits: impl Fn(&Type, &Type) -> bool) -> Vec<usize> {
        let mut found = Vec::new();
        for index in 0..self.candidates.len() {
            if let Some(mut pairs) = self.pairs(index, arguments)
                && pairs.all(|(given, wanted)| fits(given, wanted))
            {
                found.push(index);
            }
        }
        found
    }

    fn only(&self, arguments: &[Field], fits: impl Fn(&Type, &Type) -> bool) -> Result<Option<usize>, Mismatch> {
        match self.all(arguments, fits)[..] {
            [] => Ok(None),
            [index] => Ok(Some(index)),
            [first, second, ..] => Err(Mismatch::Ambiguous(first, second)),
        }
    }

    /// The candidate that needs the fewest and shortest widenings.
    fn cheapest(&self, arguments: &[Field]) -> Result<usize, Mismatch> {
        let mut scored = Vec::new();
        for index in 0..self.candidates.len() {
            if let Some(score) = self.score(index, arguments) {
                scored.push((score, index));
            }
        }
        scored.sort_unstable();
        let Some((&(best_score, best), others)) = scored.split_first() else { return Err(Mismatch::NoFit) };
        let has_untyped = has_untyped(arguments);
        if let Some(&(score, rival)) = others.first()
            && score == best_score
        {
            return Err(if has_untyped { Mismatch::Ambiguous(best, rival) } else { Mismatch::NoFit });
        }
        if has_untyped {
            // Pig will not guess what an untyped argument holds, so even costlier candidates must agree on its type.
            // See the conformance case builtins/round-to-of-bytearray-with-int-digits-is-ambiguous.
            let in_best = self.types_for_untyped(best, arguments);
            for &(_, rival) in others {
                if self.types_for_untyped(rival, arguments) != in_best {
                    return Err(Mismatch::Ambiguous(best, rival));
                }
            }
        }
        Ok(best)
    }

    /// The steps of widening that a candidate needs, times the number of arguments that need any.
    fn score(&self, index: usize, arguments: &[Field]) -> Option<usize> {
        let (mut steps, mut widened) = (0, 0);
        for (given, wanted) in self.pairs(index, arguments)? {
            let cost = cast_cost(given, wanted)?;
            steps += cost;
            widened += usize::from(cost > 0);
        }
        Some(steps * widened)
    }

    /// The type that a candidate would cast each untyped argument to.
    fn types_for_untyped(&self, index: usize, arguments: &[Field]) -> Vec<&'static str> {
        let mut keywords = Vec::new();
        for (given, wanted) in self.pairs(index, arguments).into_iter().flatten() {
            if is_untyped(given) {
                keywords.push(wanted.keyword());
            }
        }
        keywords
    }

    fn with_casts(&self, index: usize, arguments: &[Field]) -> Choice {
        let mut casts = Vec::new();
        for (given, wanted) in self.pairs(index, arguments).into_iter().flatten() {
            let needs_cast = !given.same_kind(wanted) && given.unseen_cause().is_none();
            casts.push(if needs_cast { Some(wanted.clone()) } else { None });
        }
        if casts.iter().all(Option::is_none) {
            casts.clear();
        }
        Choice::One { index, casts }
    }

    /// Puts a mismatch into the user's words.
    pub fn refusal(&self, name: &str, arguments: Option<&[Field]>, mismatch: Mismatch) -> Refusal {
        let Some(arguments) = arguments else {
            let message = format!("`{name}` takes {}, but `*` has no schema here", self.forms());
            return Refusal { message, pig_error: Some(1045) };
        };
        let given = list(arguments.iter().map(|field| &field.ty), false);
        let takes_a_bag = self.candidates.iter().all(|parameters| matches!(parameters[..], [Type::Bag(_)]));
        let message = match (arguments, mismatch) {
            ([Field { ty, .. }], _) if takes_a_bag && !matches!(ty, Type::Bag(_)) => {
                format!("`{name}` takes a bag, such as one that GROUP makes, but was given {}", with_article(ty))
            }
            ([Field { ty: ty @ Type::Bag(_), .. }], _)
                if takes_a_bag && ty.fields().is_none_or(|row| row.len() != 1) =>
            {
                format!("`{name}` takes a bag of one field, written as `bag.field`, but was given `{ty}`")
            }
            (_, Mismatch::NoFit) => format!("`{name}` takes {}, but was given {given}", self.forms()),
            (_, Mismatch::Ambiguous(first, second)) => format!(
                "`{name}` was given {given}, which could mean {} or {}; cast the bytearray to choose",
                self.form(first),
                self.form(second),
            ),
        };
        Refusal { message, pig_error: Some(if mismatch == Mismatch::NoFit { 1045 } else { 1046 }) }
    }

    fn form(&self, index: usize) -> String {
        list(self.candidates[index].iter(), self.variadic)
    }

    fn forms(&self) -> String {
        let forms: Vec<String> = (0..self.candidates.len()).map(|index| self.form(index)).collect();
        match forms.split_last() {
            Some((last, rest)) if !rest.is_empty() => format!("{} or {last}", rest.join(", ")),
            _ => forms.concat(),
        }
    }
}

fn list<'a>(types: impl Iterator<Item = &'a Type>, variadic: bool) -> String {
    let mut words = Vec::new();
    for ty in types {
        words.push(if ty.fields().is_some() { ty.to_string() } else { ty.keyword().to_owned() });
    }
    if variadic {
        words.push("...".to_owned());
    }
    format!("`({})`", words.join(", "))
}

pub(crate) fn with_article(ty: &Type) -> String {
    format!("{} {}", if *ty == Type::Int { "an" } else { "a" }, ty.keyword())
}

fn is_untyped(ty: &Type) -> bool {
    *ty == Type::Bytearray
}

fn has_untyped(arguments: &[Field]) -> bool {
    arguments.iter().any(|field| is_untyped(&field.ty))
}

/// Whether an argument fits exactly, or would once it is cast from a bytearray.
fn fits_once_typed(given: &Type, wanted: &Type) -> bool {
    is_untyped(given) || fits_exactly(given, wanted)
}

fn may_fit(given: &Type, wanted: &Type) -> bool {
    fits_exactly(given, wanted) || cast_cost(given, wanted).is_some()
}

fn fits_exactly(given: &Type, wanted: &Type) -> bool {
    let takes_any_inside = match wanted {
        Type::Map(value) => value.is_none(),
        _ => wanted.fields().is_none(),
    };
    (given.same_kind(wanted) && takes_any_inside) || same_shape(given, wanted)
}

/// Whether the types are equal but for names. An unseen part of the first equals anything.
pub(crate) fn same_shape(given: &Type, wanted: &Type) -> bool {
    match (given, wanted) {
        (Type::Unseen(_) | Type::UnseenColumns(_), _) => true,
        (Type::Tuple(Some(given)), Type::Tuple(Some(wanted))) => {
            // Pig reads a tuple of no fields as a tuple of one bytearray.
            given.unseen_columns().is_some()
                || (given.is_empty() && matches!(wanted[..], [Field { ty: Type::Bytearray, .. }]))
                || (given.len() == wanted.len()
                    && given.iter().zip(wanted.iter()).all(|(a, b)| same_shape(&a.ty, &b.ty)))
        }
        (Type::Bag(Some(given)), Type::Bag(Some(wanted))) | (Type::Map(Some(given)), Type::Map(Some(wanted))) => {
            same_shape(&given.ty, &wanted.ty)
        }
        _ => given == wanted,
    }
}

/// How many steps of widening lead from one type to the other. Here a boolean widens to any number.
fn cast_cost(given: &Type, wanted: &Type) -> Option<usize> {
    if is_untyped(given) || same_shape(given, wanted) {
        return Some(0);
    }
    let from = if *given == Type::Boolean { 0 } else { given.numeric_rank()? + 1 };
    (wanted.numeric_rank()? + 1).checked_sub(from).map(usize::from)
}
