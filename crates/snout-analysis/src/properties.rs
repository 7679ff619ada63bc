//! The values of Pig's properties, as the settings and the script's SET commands give them.

use crate::Analysis;
use snout_plan::{Action, Step};

impl Analysis {
    /// The value of a property before a statement: that of the last SET so far, or else that of the settings.
    pub fn property_before(&self, key: &str, statement: usize) -> Option<&str> {
        self.environment.property(key, self.moment(statement))
    }

    /// The value of a property when a run reaches a step. An index past the last step means the end of the run.
    pub fn property_at_step(&self, key: &str, step: usize) -> Option<&str> {
        match self.assignments_before(step).rfind(|(assigned, _)| *assigned == key) {
            Some((_, value)) => Some(value),
            None => self.settings().properties.get(key).map(String::as_str),
        }
    }

    /// The key and the value of each SET that a run has passed when it reaches a step, in order.
    pub fn assignments_before(&self, step: usize) -> impl DoubleEndedIterator<Item = (&str, &str)> {
        self.steps[..step.min(self.steps.len())].iter().filter_map(assignment)
    }
}

fn assignment(step: &Step) -> Option<(&str, &str)> {
    let Action::Set { key: Some(key), value: Some(value) } = &step.action else { return None };
    Some((key, value))
}
