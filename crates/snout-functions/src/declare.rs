//! The macros and settings with which the catalogue declares a function.

use snout_data::Value;
use snout_data::batch::Batch;

use crate::call::Outcome;
use crate::columns::ColumnOutcome;
use crate::function::{ConstantCheck, Implementation, OptionCheck, ResultRule};
use crate::{Aggregate, Body, CallSite, ColumnBody, Example, Failure, Function, Role};

/// Starts the declaration of a class from its package, name and signatures.
///
/// A signature is both shown to users and read by the checker: see [`crate::signature`]. One that is followed by
/// `=> Class` is an overload that Pig hands to that class.
macro_rules! class {
    ($package:expr, $name:ident $(, $signature:literal $(=> $delegate:ident)?)+ $(,)?) => {
        $crate::Function::new(
            concat!($package, ".", stringify!($name)),
            &[$(concat!(stringify!($name), $signature)),+],
            &[$(concat!($(stringify!($delegate))?)),+],
        )
    };
}

macro_rules! builtin {
    ($($declaration:tt)+) => { $crate::declare::class!("org.apache.pig.builtin", $($declaration)+) };
}

pub(crate) use {builtin, class};

impl Function {
    pub(crate) const fn new(
        class: &'static str,
        signatures: &'static [&'static str],
        delegates: &'static [&'static str],
    ) -> Function {
        Function {
            class,
            signatures,
            documentation: "The class that Pig picks for one form of an overloaded function.",
            example: None,
            listed: false,
            delegates,
            typed: false,
            option_counts: (0, 0),
            check_options: None,
            result: None,
            numbered: false,
            implementation: Implementation::Missing,
            deterministic: true,
            check_constants: None,
            doubles: false,
            role: None,
            is_costly: false,
        }
    }

    /// Documents the function, which also lists it.
    pub(crate) const fn doc(self, documentation: &'static str) -> Function {
        Function { documentation, listed: true, ..self }
    }

    /// Documents a function that scripts have no reason to use.
    pub(crate) const fn unlisted(self, documentation: &'static str) -> Function {
        Function { documentation, ..self }
    }

    /// A call with constant arguments, and its result as DUMP prints it. A test runs it.
    pub(crate) const fn example(self, expression: &'static str, result: &'static str) -> Function {
        Function { example: Some(Example { define: None, expression, result }), ..self }
    }

    /// An example that needs a DEFINE.
    pub(crate) const fn defined_example(
        self,
        define: &'static str,
        expression: &'static str,
        result: &'static str,
    ) -> Function {
        Function { example: Some(Example { define: Some(define), expression, result }), ..self }
    }

    /// Makes the signatures binding, as `getArgToFuncMapping` does in Java.
    pub(crate) const fn typed(self) -> Function {
        Function { typed: true, ..self }
    }

    /// How many arguments the constructor takes in a DEFINE.
    pub(crate) const fn options(self, least: usize, most: usize) -> Function {
        Function { option_counts: (least, most), ..self }
    }

    /// Checks the values of the constructor's arguments.
    pub(crate) const fn checking_options(self, check: OptionCheck) -> Function {
        Function { check_options: Some(check), ..self }
    }

    /// Warns about a call's constant arguments.
    pub(crate) const fn checking_constants(self, check: ConstantCheck) -> Function {
        Function { check_constants: Some(check), ..self }
    }

    /// Computes the result's name and type from the call, as `outputSchema` does in Java.
    pub(crate) const fn result(self, rule: ResultRule) -> Function {
        Function { result: Some(rule), ..self }
    }

    /// Pig names the result after the class, with a running number.
    pub(crate) const fn numbered(self) -> Function {
        Function { numbered: true, ..self }
    }

    /// See [`Function::is_deterministic`].
    pub(crate) const fn nondeterministic(self) -> Function {
        Function { deterministic: false, ..self }
    }

    /// Each further argument doubles the size of the result.
    pub(crate) const fn doubling(self) -> Function {
        Function { doubles: true, ..self }
    }

    /// Lets other crates recognise the function.
    pub(crate) const fn role(self, role: Role) -> Function {
        Function { role: Some(role), ..self }
    }

    /// See [`Function::is_costly`].
    pub(crate) const fn costly(self) -> Function {
        Function { is_costly: true, ..self }
    }

    /// The body of a function that needs nothing but its arguments.
    pub(crate) const fn runs(self, body: fn(&[Value]) -> Outcome) -> Function {
        Function { implementation: Implementation::Plain(body), ..self }
    }

    /// As [`Function::runs`], for a function that is so cheap that making values for it would take most of the time.
    pub(crate) const fn runs_on_columns(self, body: fn(&Batch) -> ColumnOutcome) -> Function {
        Function { implementation: Implementation::Columns(body), ..self }
    }

    /// Makes a body for each call site, for a function that reads its options or keeps state between rows.
    pub(crate) const fn prepares(self, prepare: fn(&CallSite<'_>) -> Result<Body, Failure>) -> Function {
        Function { implementation: Implementation::Prepared(prepare), ..self }
    }

    /// As [`Function::prepares`], for a body that takes whole columns.
    pub(crate) const fn prepares_on_columns(self, prepare: fn(&CallSite<'_>) -> ColumnBody) -> Function {
        Function { implementation: Implementation::PreparedColumns(prepare), ..self }
    }

    /// The body of an aggregate, which the executor may compute in parts.
    pub(crate) const fn folds(self, aggregate: Aggregate) -> Function {
        Function { implementation: Implementation::Aggregate(aggregate), ..self }
    }
}
