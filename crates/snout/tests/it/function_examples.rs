//! Runs the example of every documented function.

use rayon::prelude::*;
use snout_functions::Function;

use crate::sandbox::Sandbox;

/// What is wrong with a function's example, if anything is.
fn fault(function: &Function) -> Option<String> {
    let example = function.example?;
    let script = format!(
        "{}\none = LOAD 'names.txt';\nresult = FOREACH one GENERATE {};\nDUMP result;\n",
        function.example_define().unwrap_or_default(),
        example.expression,
    );
    let output = Sandbox::new(&[("names.txt", "alice\n"), ("example.pig", &script)]).snout("run example.pig");
    (output.stdout != format!("({})\n", example.result)).then(|| {
        format!("{} should give {}, but printed {}{}", example.expression, example.result, output.stdout, output.stderr)
    })
}

#[test]
fn every_example_prints_its_result() {
    let functions: Vec<&Function> = snout_functions::functions().collect();
    let faults: Vec<String> = functions.into_par_iter().filter_map(fault).collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}
