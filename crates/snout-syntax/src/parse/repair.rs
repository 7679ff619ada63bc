//! Chooses among the guesses at a syntax error, by trying their fixes.

use text_size::TextRange;

use super::failure_site::FailureSite;
use super::guess::Guess;
use super::outline::Outline;
use super::reading::Reading;
use super::{expected, habits, lower, rare_forms, slips, sql};
use crate::{Diagnostic, TokenKind, scan};

/// Each guess costs a few parses, so a longer statement gets only the position of its error.
const LONGEST_REPAIRED: usize = 64 << 10;

/// What a guess's fix must achieve for the guess to be accepted.
#[derive(Clone, Copy, PartialEq)]
enum Evidence {
    /// This is enough for a rule that recognises one particular mistake.
    GetsPastFailure,
    /// A missing or extra token could explain almost any failure, so it needs more.
    RepairsStatement,
}

struct AcceptedGuess {
    guess: Guess,
    /// `None` if the guess has no fix.
    repaired: Option<Reading>,
}

impl Reading {
    /// Reports why the parser fails. Returns the statement that the author meant, if that is clear.
    pub(super) fn repair(&self, outline: &Outline, diagnostics: &mut Vec<Diagnostic<TextRange>>) -> Option<Reading> {
        let site = FailureSite::new(self, outline, outline.failure()?);
        if site.is_at_end() && !diagnostics.is_empty() {
            // The statement is still being typed, and one error is enough.
            return None;
        }
        let may_be_valid = site.follows_placeholder();
        if self.text.as_str().len() > LONGEST_REPAIRED {
            if !may_be_valid {
                let diagnostic = Diagnostic::syntax(site.place(), format!("unexpected {}", site.found()));
                diagnostics.push(self.locate(&diagnostic));
            }
            return None;
        }
        if let Some(reading) = self.read_in_another_way(&site) {
            return Some(reading);
        }
        if let Some(habit) = self.known_mistake(&site) {
            let no_value_could_help = habit.guess.is_clear && !site.touches_placeholder();
            if !may_be_valid || no_value_could_help {
                return self.report(habit, diagnostics);
            }
        }
        if may_be_valid {
            return None;
        }
        if let Some(reading) = self.with_keyword_as_name(&site) {
            return Some(reading);
        }
        self.repair_slip(&site.before_misread_keyword(), diagnostics)
    }

    /// Pig accepts a few forms that the grammar lacks: a keyword as an alias, and a map cast without `map`.
    fn read_in_another_way(&self, site: &FailureSite<'_>) -> Option<Reading> {
        if site.is(0, "=") && site.is_first(-1) && site.is_kind(-1, TokenKind::Keyword) {
            return Some(self.with_name(site.at(-1)));
        }
        let failing = self.written(site.place());
        rare_forms::spelt_map_casts(self, site).find(|reading| reading.parses_through(failing))
    }

    fn known_mistake(&self, site: &FailureSite<'_>) -> Option<AcceptedGuess> {
        for rule in habits::RULES.iter().chain(sql::RULES).chain(habits::LAST_RESORTS) {
            if let Some(guess) = rule(site)
                && let Some(accepted) = self.try_guess(guess, site, Evidence::GetsPastFailure)
            {
                return Some(accepted);
            }
        }
        None
    }

    /// Nothing is reported here, because lowering reports a reserved word that is used as a name.
    fn with_keyword_as_name(&self, site: &FailureSite<'_>) -> Option<Reading> {
        for keyword in site.keywords_meant_as_names() {
            let reading = self.with_name(keyword);
            if reading.parses_through(self.written(site.through(1))) {
                return Some(reading);
            }
        }
        None
    }

    fn repair_slip(&self, site: &FailureSite<'_>, diagnostics: &mut Vec<Diagnostic<TextRange>>) -> Option<Reading> {
        let expected = expected::at(site);
        for guess in slips::guesses(site, &expected) {
            if let Some(accepted) = self.try_guess(guess, site, Evidence::RepairsStatement) {
                return self.report(accepted, diagnostics);
            }
        }
        diagnostics.push(self.locate(&expected::diagnostic(site, &expected)));
        None
    }

    fn report(&self, accepted: AcceptedGuess, diagnostics: &mut Vec<Diagnostic<TextRange>>) -> Option<Reading> {
        diagnostics.push(self.locate(&accepted.guess.diagnostic));
        if accepted.guess.is_clear { accepted.repaired } else { None }
    }

    fn try_guess(&self, guess: Guess, site: &FailureSite<'_>, needed: Evidence) -> Option<AcceptedGuess> {
        let Some(edited) = guess.edits().map(|(at, _)| at).reduce(TextRange::cover) else {
            return Some(AcceptedGuess { guess, repaired: None });
        };
        let repaired = self.edited(guess.edits());
        if let Some(tree) = repaired.outline().parse() {
            let (_, found) = lower::statement(&repaired, tree.root());
            for error in found.iter().filter(|diagnostic| diagnostic.is_error()) {
                let at = repaired.written(error.at);
                let is_caused_by_fix = at.contains_range(self.written(edited));
                if !at.is_empty() && (needed == Evidence::RepairsStatement || is_caused_by_fix) {
                    return None;
                }
            }
        } else if needed == Evidence::RepairsStatement
            || !repaired.parses_through(self.written(site.and_one_more(edited)))
        {
            return None;
        }
        Some(AcceptedGuess { guess, repaired: Some(repaired) })
    }

    /// Whether the parser accepts the statement up to the end of a range in the text as it was written.
    fn parses_through(&self, written: TextRange) -> bool {
        let Some(failure) = self.outline().failure() else { return true };
        self.written(scan::range(failure.offset, failure.offset)).end() >= written.end()
    }
}
