//! What is worth saying about a step besides its rows. The command line and the editor both show these sentences.

use snout_plan::{Form, KeyedInput, Operator};

use super::wording::{counted_rows, key_text, share};
use super::{HeavyKey, KeyStatistics, StepStatistics};

impl StepStatistics {
    pub fn remarks(&self) -> Vec<String> {
        let mut remarks = Vec::new();
        match (&*self.node.operator, &self.keys) {
            (Operator::Filter(_), _) => remarks.extend(self.about_nulls()),
            (Operator::Group(_), _) if !self.has_keys_of_its_own() => {}
            (Operator::Group(_), Some(keys)) => remarks.extend(self.about_heavy_keys(keys)),
            (Operator::Join { inputs, strategy }, Some(keys)) => {
                remarks.extend(self.about_unmatched_rows(inputs, keys));
                remarks.extend(self.about_heavy_keys(keys));
                remarks.extend(self.advice(inputs, *strategy, keys));
            }
            _ => {}
        }
        remarks
    }

    /// The one key of GROUP ALL and the grand total of a CUBE have every row by design.
    fn has_keys_of_its_own(&self) -> bool {
        matches!(self.node.written.form, Form::Group { is_all: false, .. })
    }

    fn about_nulls(&self) -> Option<String> {
        let rows = self.null_conditions.filter(|&rows| rows > 0)?;
        let rows = self.rows_of_input(0, rows);
        if self.node.written.form.is_split_branch() {
            return Some(format!("{rows} did not take this branch because a condition was null"));
        }
        Some(format!("dropped {rows} because the condition was null"))
    }

    fn about_unmatched_rows(&self, inputs: &[KeyedInput], keys: &KeyStatistics) -> Vec<String> {
        let mut remarks = Vec::new();
        for (input, unmatched) in keys.unmatched.iter().enumerate() {
            let needs_partner = inputs.iter().enumerate().any(|(other, side)| other != input && side.required);
            let (verb, fate) = if needs_partner { ("dropped", "") } else { ("kept", ", filled with nulls") };
            for (rows, cause) in [(unmatched.no_partner, "no partner"), (unmatched.null_key, "a null key")] {
                if rows > 0 {
                    remarks.push(format!("{verb} {} with {cause}{fate}", self.rows_of_input(input, rows)));
                }
            }
        }
        if remarks.is_empty() && self.rows_in() != Some(0) {
            remarks.push("every row found a partner".to_owned());
        }
        remarks
    }

    fn about_heavy_keys(&self, keys: &KeyStatistics) -> Vec<String> {
        let mut remarks = Vec::new();
        for HeavyKey { key, rows } in &keys.heaviest {
            if rows.iter().all(|&rows| rows <= 1) {
                continue;
            }
            let parts: Vec<String> =
                rows.iter().enumerate().map(|(input, &rows)| self.rows_of_input(input, rows)).collect();
            remarks.push(format!("key {} has {}", key_text(key), parts.join(" and ")));
        }
        remarks
    }

    /// Such as "12 rows of `orders` (3%)".
    fn rows_of_input(&self, input: usize, rows: u64) -> String {
        let input = &self.inputs[input];
        match input.rows {
            Some(all) if rows > 0 => format!("{} of `{}` ({})", counted_rows(rows), input.name, share(rows, all)),
            _ => format!("{} of `{}`", counted_rows(rows), input.name),
        }
    }
}
