//! Picks one of a function's parameter lists for a call, as Pig's type checker does.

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
    /// Hidden argument types leave these candidates open. There is at least one.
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
            return self.choose_with_hidden(arguments, cause);
        }
        let untyped = arguments.iter().any(|field| is_untyped(&field.ty));
        let index = match self.only(arguments, fits_exactly)? {
            Some(index) => index,
            None if !untyped => self.cheapest(arguments)?,
            None => match self.only(arguments, |given, wanted| is_untyped(given) || fits_exactly(given, wanted))? {
                Some(index) => index,
                None => self.cheapest(arguments)?,
            },
        };
        Ok(self.with_casts(index, arguments))
    }

    fn choose_with_hidden(&self, arguments: &[Field], cause: &Arc<Unseen>) -> Result<Choice, Mismatch> {
        let counted = !arguments.iter().any(|field| matches!(field.ty, Type::UnseenColumns(_)));
        let may_fit = |given: &Type, wanted: &Type| fits_exactly(given, wanted) || cast_cost(given, wanted).is_some();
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
        let repeated = parameters.iter().chain(parameters.last().into_iter().cycle());
        fits.then(|| arguments.iter().map(|field| &field.ty).zip(repeated))
    }

    fn all(&self, arguments: &[Field], fits: impl Fn(&Type, &Type) -> bool) -> Vec<usize> {
        let suits = |&index: &usize| {
            self.pairs(index, arguments).is_some_and(|mut pairs| pairs.all(|(given, wanted)| fits(given, wanted)))
        };
        (0..self.candidates.len()).filter(suits).collect()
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
        let score = |index| {
            let costs = self.pairs(index, arguments)?.map(|(given, wanted)| cast_cost(given, wanted));
            let costs: Vec<usize> = costs.collect::<Option<_>>()?;
            Some((costs.iter().sum::<usize>() * costs.iter().filter(|&&cost| cost > 0).count(), index))
        };
        let mut scored: Vec<(usize, usize)> = (0..self.candidates.len()).filter_map(score).collect();
        scored.sort_unstable();
        let (&(best_score, best), others) = scored.split_first().ok_or(Mismatch::NoFit)?;
        let tied = others.first().filter(|(score, _)| *score == best_score);
        if !arguments.iter().any(|field| is_untyped(&field.ty)) {
            return if tied.is_some() { Err(Mismatch::NoFit) } else { Ok(best) };
        }
        // Pig will not guess what an untyped argument holds, so even dearer candidates must agree on its type.
        let untyped_as = |index| {
            let pairs = self.pairs(index, arguments).into_iter().flatten();
            pairs.filter(|(given, _)| is_untyped(given)).map(|(_, wanted)| wanted.keyword())
        };
        match tied.or_else(|| others.iter().find(|(_, other)| !untyped_as(best).eq(untyped_as(*other)))) {
            Some(&(_, rival)) => Err(Mismatch::Ambiguous(best, rival)),
            None => Ok(best),
        }
    }

    fn with_casts(&self, index: usize, arguments: &[Field]) -> Choice {
        let cast = |(given, wanted): (&Type, &Type)| {
            (!given.same_kind(wanted) && given.unseen_cause().is_none()).then(|| wanted.clone())
        };
        let mut casts: Vec<Option<Type>> = self.pairs(index, arguments).into_iter().flatten().map(cast).collect();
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
    let spell = |ty: &Type| if ty.fields().is_some() { ty.to_string() } else { ty.keyword().to_owned() };
    let mut words: Vec<String> = types.map(spell).collect();
    words.extend(variadic.then(|| "...".to_owned()));
    format!("`({})`", words.join(", "))
}

pub(crate) fn with_article(ty: &Type) -> String {
    format!("{} {}", if *ty == Type::Int { "an" } else { "a" }, ty.keyword())
}

fn is_untyped(ty: &Type) -> bool {
    *ty == Type::Bytearray
}

fn fits_exactly(given: &Type, wanted: &Type) -> bool {
    let takes_any_inside = match wanted {
        Type::Map(value) => value.is_none(),
        _ => wanted.fields().is_none(),
    };
    (given.same_kind(wanted) && takes_any_inside) || same_shape(given, wanted)
}

/// Whether the types are equal but for names. A hidden part of the first equals anything.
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
