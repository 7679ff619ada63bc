//! Tests of the comparison of scripts. `SNOUT_SCRIPTS` names other folders of scripts for those that take a corpus.

mod corpus;
mod distant;
mod mutants;
mod pairs;
mod unchanged;
