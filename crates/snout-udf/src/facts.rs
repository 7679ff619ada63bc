//! What a class tells Pig's planner about itself.

use snout_data::{Name, Value};

const DEFAULT_CASTER: &str = "org.apache.pig.builtin.Utf8StorageConverter";

#[derive(Clone, Debug, Default)]
pub struct Facts {
    pub is_algebraic: bool,
    pub is_accumulator: bool,
    /// Whether a function is to be called once more after its last row.
    pub needs_end_of_input: bool,
    /// The class of its `getLoadCaster`.
    pub caster: Option<Name>,
    /// What it expects in its working folder, as `path` or `path#name`.
    pub files: Vec<String>,
    /// The JVM or JavaScript file in which it runs. Functions in the same engine can share global or static variables.
    pub engine: Option<Name>,
    /// The language for which snout converts the values itself, without the bugs of Pig's adapter.
    pub adapter: Option<Adapter>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Adapter {
    JavaScript,
    StreamingPython,
}

impl Facts {
    /// Reads the reply that `Facts.java` writes.
    pub(crate) fn read(reply: &[Value]) -> Facts {
        let [Value::Boolean(algebraic), Value::Boolean(accumulator), Value::Boolean(needs_end), caster, files @ ..] =
            reply
        else {
            return Facts::default();
        };
        Facts {
            is_algebraic: *algebraic,
            is_accumulator: *accumulator,
            needs_end_of_input: *needs_end,
            caster: if caster.is_null() { None } else { Some(caster.to_string().into()) },
            files: files.iter().map(Value::to_string).collect(),
            engine: Some("JVM".into()),
            adapter: None,
        }
    }

    /// Whether its caster is the one that snout's own casts agree with.
    pub fn has_default_caster(&self) -> bool {
        self.caster.as_deref() == Some(DEFAULT_CASTER)
    }
}
