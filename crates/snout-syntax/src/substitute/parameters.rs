//! The values of parameters.

use rustc_hash::FxHashMap;
use smol_str::SmolStr;
use snout_data::{Release, Unseen};

use super::templates;

/// The most bytes that parameters' values may add to one script, with its macros and the files that it reads.
pub const MAX_EXPANSION: usize = 16 << 20;

/// The parameters in force, in nested scopes: a macro call or `exec` opens one.
#[derive(Clone, Debug, Default)]
pub struct Parameters {
    pub(super) release: Release,
    pub(super) ignores_directives: bool,
    /// The value in each parameter's last assignment, as it was written.
    pub(super) written: FxHashMap<SmolStr, SmolStr>,
    outermost: Scope,
    inner: Vec<Scope>,
    /// For each declared parameter whose value is its own placeholder, why snout cannot see the real value.
    pub(super) unseen: FxHashMap<SmolStr, Unseen>,
    is_strict: bool,
    /// The bytes that values have added so far.
    pub(super) expanded: usize,
}

type Scope = FxHashMap<SmolStr, SmolStr>;

impl Parameters {
    pub fn new(release: Release) -> Parameters {
        Parameters { release, ..Parameters::default() }
    }

    /// Parameters that never get a value, so that each use stays a placeholder and the text keeps its written shape.
    pub fn never_set() -> Parameters {
        Parameters { ignores_directives: true, ..Parameters::default() }
    }

    pub fn push_scope(&mut self) {
        self.inner.push(Scope::default());
    }

    pub fn pop_scope(&mut self) {
        self.inner.pop();
    }

    /// Binds a macro's parameter or result, with no expansion of the value.
    pub fn bind(&mut self, name: &str, value: &str) {
        self.inner.last_mut().unwrap_or(&mut self.outermost).insert(name.into(), value.into());
    }

    pub fn get(&self, name: &str) -> Option<&SmolStr> {
        self.inner.iter().rev().chain([&self.outermost]).find_map(|scope| scope.get(name))
    }

    /// Says that no template engine will see the script, as under `--strict` or in a run. What looks like a template
    /// is then left alone where Pig could read it: in a string, and as the nested bags `{{x}}`.
    pub fn be_strict(&mut self) {
        self.is_strict = true;
    }

    /// Whether values have added more than [`MAX_EXPANSION`], after which none is replaced.
    pub fn is_past_limit(&self) -> bool {
        self.expanded > MAX_EXPANSION
    }

    pub(super) fn is_strict(&self) -> bool {
        self.is_strict
    }

    pub(super) fn why_unseen(&self, name: &str) -> Unseen {
        match self.unseen.get(name) {
            Some(cause) => cause.clone(),
            None if name.starts_with(templates::PREFIX) => Unseen::Template,
            None => Unseen::Parameter(name.into()),
        }
    }
}
