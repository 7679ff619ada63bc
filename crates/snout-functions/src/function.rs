//! What the checker, the executor and the editor know of a function.

use std::fmt;
use std::hash::{Hash, Hasher};

use snout_data::batch::Batch;
use snout_data::{Field, Value};
use snout_diagnostic::Code;

use crate::call::Outcome;
use crate::columns::{ColumnOutcome, on_one_row};
use crate::resolve::Call;
use crate::{Aggregate, Body, CallSite, ColumnBody, Failure, Role};

/// One of Pig's function classes. Two are equal when their classes are.
pub struct Function {
    /// The full Java name.
    pub class: &'static str,
    /// One line for each form, such as `SUBSTRING(text: chararray, start: int, end: int) -> chararray`.
    pub signatures: &'static [&'static str],
    /// Markdown.
    pub documentation: &'static str,
    pub example: Option<Example>,
    /// False for the typed classes behind overloads, such as `IntSum`, and for outdated twins of other functions.
    /// A script may call them, but completion and the reference page leave them out.
    pub listed: bool,
    pub role: Option<Role>,
    /// Whether a call takes several times as long as a look-up, so that the executor remembers results for texts.
    pub is_costly: bool,
    /// For each signature, the class in the same package that Pig runs for it. Empty stands for this class.
    pub(crate) delegates: &'static [&'static str],
    /// Whether Pig matches the arguments against the signatures and casts them. If not, it passes them as they are.
    pub(crate) typed: bool,
    /// The least and most arguments that a constructor takes.
    pub(crate) option_counts: (usize, usize),
    pub(crate) check_options: Option<OptionCheck>,
    /// Without a rule, the result is unnamed and has the type that the signature gives.
    pub(crate) result: Option<ResultRule>,
    /// Whether Pig names that result after the class, with a running number.
    pub(crate) numbered: bool,
    pub(crate) implementation: Implementation,
    pub(crate) deterministic: bool,
    pub(crate) check_constants: Option<ConstantCheck>,
    /// Each further argument doubles the size of its result.
    pub(crate) doubles: bool,
}

/// Its error completes a sentence that starts with the function's name.
pub(crate) type OptionCheck = fn(&[String]) -> Result<(), String>;

/// Its error completes a sentence that starts with the function's name.
pub(crate) type ResultRule = fn(&Call<'_>) -> Result<Field, String>;

/// It is given each argument's value, where that is a constant.
pub(crate) type ConstantCheck = fn(&[Option<&Value>]) -> Option<Caution>;

/// What to warn of at a constant argument.
pub struct Caution {
    pub argument: usize,
    pub code: Code,
    pub message: String,
    pub advice: Option<&'static str>,
}

#[derive(Clone, Copy)]
pub(crate) enum Implementation {
    /// Only Java can run it.
    Missing,
    Plain(fn(&[Value]) -> Outcome),
    Columns(fn(&Batch) -> ColumnOutcome),
    PreparedColumns(fn(&CallSite<'_>) -> ColumnBody),
    /// It reads its options, or keeps state between rows.
    Prepared(fn(&CallSite<'_>) -> Result<Body, Failure>),
    Aggregate(Aggregate),
}

/// A call with constant arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Example {
    /// Read it through [`Function::example_define`], which adds the DEFINE of a piggybank class.
    pub(crate) define: Option<&'static str>,
    pub expression: &'static str,
    /// The value as DUMP prints it.
    pub result: &'static str,
}

impl Function {
    /// The shortest name that finds it in a script.
    pub fn name(&self) -> &'static str {
        crate::catalogue::shortest_name(self.class)
    }

    /// The name without any package.
    pub fn simple_name(&self) -> &'static str {
        crate::catalogue::simple_name(self.class)
    }

    /// The name that the user most likely wrote: `ToDate` for the class `ToDateISO`, which Pig picks for it.
    fn written_name(&self) -> &'static str {
        let name = self.simple_name();
        if self.listed {
            return name;
        }
        for other in crate::functions() {
            if other.delegates.contains(&name) && other.package() == self.package() {
                return other.simple_name();
            }
        }
        name
    }

    /// The class's package, with its last dot.
    pub(crate) fn package(&self) -> &'static str {
        self.class.strip_suffix(self.simple_name()).unwrap_or_default()
    }

    /// `None` for a function that snout can check but not run.
    pub fn body(&self, site: &CallSite<'_>) -> Option<Result<Body, Failure>> {
        let name = self.written_name();
        Some(match self.implementation {
            Implementation::Missing => return None,
            Implementation::Plain(body) => Ok(with_name(name, body)),
            Implementation::Columns(_) | Implementation::PreparedColumns(_) => {
                let mut body = self.column_body(site)?;
                Ok(with_name(name, move |arguments| on_one_row(&mut body, arguments)))
            }
            Implementation::Prepared(prepare) => match prepare(site) {
                Ok(body) => Ok(with_name(name, body)),
                Err(failure) => Err(failure.of(name)),
            },
            Implementation::Aggregate(aggregate) => Ok(Box::new(move |arguments| aggregate.fold(arguments))),
        })
    }

    /// A faster way to compute what [`Function::body`] does for many rows. Its failures do not name the function.
    pub fn column_body(&self, site: &CallSite<'_>) -> Option<ColumnBody> {
        match self.implementation {
            Implementation::Columns(body) => Some(Box::new(body)),
            Implementation::PreparedColumns(prepare) => Some(prepare(site)),
            _ => None,
        }
    }

    /// Whether [`Function::body`] gives one.
    pub fn is_runnable(&self) -> bool {
        !matches!(self.implementation, Implementation::Missing)
    }

    pub fn aggregate(&self) -> Option<Aggregate> {
        match self.implementation {
            Implementation::Aggregate(aggregate) => Some(aggregate),
            _ => None,
        }
    }

    /// Whether the same arguments always give the same result. If not, the body keeps a count, a seed or a
    /// file's lines, and so one body must see all the rows of its call site, in order.
    pub fn is_deterministic(&self) -> bool {
        self.deterministic
    }

    /// Whether it searches its first argument with the pattern in its second, and gives null if there is no match.
    pub fn extracts_by_pattern(&self) -> bool {
        self.role.is_some_and(Role::extracts_by_pattern)
    }

    /// Says whether Pig's result is not what the author can have meant, given the arguments that are constants.
    pub fn caution(&self, constants: &[Option<&Value>]) -> Option<Caution> {
        self.check_constants?(constants)
    }

    /// How many rows it may be called on at once, where its results are so large that a batch would not fit in memory.
    pub fn most_rows_at_once(&self, arguments: usize) -> Option<usize> {
        const TUPLES_AT_ONCE: usize = 1 << 16;
        if !self.doubles {
            return None;
        }
        Some((TUPLES_AT_ONCE >> arguments.min(16)).max(1))
    }
}

fn with_name(name: &'static str, mut body: impl FnMut(&[Value]) -> Outcome + Send + 'static) -> Body {
    Box::new(move |arguments| body(arguments).map_err(|failure| failure.of(name)))
}

impl PartialEq for Function {
    fn eq(&self, other: &Function) -> bool {
        self.class == other.class
    }
}

impl Eq for Function {}

impl Hash for Function {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.class.hash(state);
    }
}

impl fmt::Debug for Function {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}
