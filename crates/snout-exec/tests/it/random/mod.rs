//! Random well-typed pipelines with their data. See docs/random-pipelines.md.
//!
//! The generator does its own typing, and asks only for results that are defined.

mod calls;
mod complex;
mod conditions;
mod data;
mod foreach;
mod keyed;
mod model;
mod operators;
mod values;

use fastrand::Rng;
pub(crate) use model::Order;
use model::{Field, Relation};
use snout_data::Release;

use crate::job::Job;

/// A statement is dropped if its rows and their bags may have more tuples than this.
const MOST_TUPLES: f64 = 4000.0;

/// Whose results a pipeline is compared with.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Judge {
    /// A few rows, and no sum that rounds, since Pig adds in any order.
    Pig,
    /// Enough rows for many splits, and any sum over rows whose order snout promises.
    Snout,
}

#[derive(Clone)]
pub(crate) struct Pipeline {
    /// It has no DUMP or STORE.
    pub script: String,
    pub files: Vec<(String, String)>,
    pub relations: Vec<Named>,
    /// The script has only what this release has.
    pub release: Release,
    /// The fields of each file.
    layouts: Vec<Vec<Field>>,
}

#[derive(Clone)]
pub(crate) struct Named {
    pub alias: String,
    pub order: Order,
    pub is_output: bool,
}

struct Generator {
    random: Rng,
    judge: Judge,
    release: Release,
    script: String,
    files: Vec<(String, String)>,
    layouts: Vec<Vec<Field>>,
    relations: Vec<Relation>,
    names: usize,
}

pub(crate) fn pipeline(seed: u64, judge: Judge, release: Release) -> Pipeline {
    let mut generator = Generator::new(seed, judge, release);
    generator.load();
    let mut left = generator.random.usize(2..=6);
    while left > 0 {
        let input = generator.next_input();
        let (script, files, relations) = (generator.script.len(), generator.files.len(), generator.relations.len());
        if generator.statement(&input, left == 1).is_some() {
            left -= 1;
        } else {
            generator.script.truncate(script);
            generator.files.truncate(files);
            generator.layouts.truncate(files);
            generator.relations.truncate(relations);
        }
    }
    let last = generator.relations.len() - 1;
    let also = if generator.chance(30) { generator.random.usize(..last) } else { last };
    let relations = generator.relations.into_iter().enumerate().map(|(index, relation)| Named {
        alias: relation.alias,
        order: relation.order,
        is_output: index == last || index == also,
    });
    let Generator { script, files, layouts, .. } = generator;
    Pipeline { script, files, relations: relations.collect(), release, layouts }
}

impl Pipeline {
    /// The same script with other rows in its files.
    pub(crate) fn with_other_rows(&self, seed: u64) -> Pipeline {
        let (mut generator, mut other) = (Generator::new(seed, Judge::Pig, self.release), self.clone());
        for ((_, text), fields) in other.files.iter_mut().zip(&self.layouts) {
            *text = generator.lines(fields, data::MOST_ROWS_FOR_PIG, false);
        }
        other
    }

    pub(crate) fn job(&self, dumped: &[&str]) -> Result<Job, String> {
        let dumps: String = dumped.iter().map(|alias| format!("DUMP {alias};\n")).collect();
        let files: Vec<(&str, &str)> = self.files.iter().map(|(name, text)| (&name[..], &text[..])).collect();
        Job::checked(&format!("{}{dumps}", self.script), &files, self.release)
    }

    /// The script as Pig runs it, with all outputs in one job.
    pub(crate) fn script_with_stores(&self) -> String {
        let stores = self.outputs().into_iter().map(|alias| format!("STORE {alias} INTO 'out/{alias}';\n"));
        self.script.clone() + &stores.collect::<String>()
    }

    pub(crate) fn outputs(&self) -> Vec<&str> {
        self.relations.iter().filter(|relation| relation.is_output).map(|relation| &relation.alias[..]).collect()
    }
}

impl Generator {
    fn new(seed: u64, judge: Judge, release: Release) -> Generator {
        let (script, files, layouts, relations) = Default::default();
        Generator { random: Rng::with_seed(seed), judge, release, script, files, layouts, relations, names: 0 }
    }

    fn chance(&mut self, percent: u32) -> bool {
        self.random.u32(..100) < percent
    }

    fn pick<T: Clone>(&mut self, options: &[T]) -> T {
        options[self.random.usize(..options.len())].clone()
    }

    /// From one to `most` of the options, each at most once, unless there are none.
    fn some_of<T>(&mut self, mut options: Vec<T>, most: usize) -> Option<Vec<T>> {
        self.random.shuffle(&mut options);
        options.truncate(self.random.usize(1..=most));
        Some(options).filter(|options| !options.is_empty())
    }

    fn fresh_name(&mut self, stem: &str) -> String {
        self.names += 1;
        format!("{stem}{}", self.names)
    }

    fn renamed(&mut self, field: Field) -> Field {
        Field { name: Some(self.fresh_name("f")), ..field }
    }

    /// Mostly the latest relation, so that a pipeline is a chain with few dead ends.
    fn next_input(&mut self) -> Relation {
        let last = self.relations.len() - 1;
        self.relations[if self.random.u8(..40) == 0 { self.random.usize(..=last) } else { last }].clone()
    }

    /// Adds `ALIAS = text;`.
    fn define(&mut self, text: &str, relation: Relation) -> Option<Relation> {
        (relation.rows * model::tuples_in(&relation.fields) <= MOST_TUPLES).then_some(())?;
        let relation = self.register(relation);
        self.script += &format!("{} = {text};\n", relation.alias);
        Some(relation)
    }

    fn register(&mut self, relation: Relation) -> Relation {
        let relation = Relation { alias: format!("r{}", self.relations.len()), ..relation };
        self.relations.push(relation.clone());
        relation
    }
}

fn listed(items: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    items.into_iter().map(|item| item.as_ref().to_owned()).collect::<Vec<_>>().join(", ")
}
