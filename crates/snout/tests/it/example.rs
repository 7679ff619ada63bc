use std::fs;

use crate::sandbox::{Sandbox, files_in, repository};

#[test]
fn the_shop_report_checks_and_runs() {
    let (example, sandbox) = (repository().join("examples").join("shop"), Sandbox::new(&[]));
    for path in files_in(&example).into_iter().filter(|path| !path.starts_with(example.join("out"))) {
        sandbox.write(path.strip_prefix(&example).unwrap().to_str().unwrap(), fs::read(&path).unwrap());
    }
    sandbox.snout("check --strict").exits(0).prints("Found no mistakes in 2 scripts.\n");
    let output = sandbox.snout("run report.pig").exits(0).prints("(Porto,2,161.0)\n(Leeds,2,86.5)\n(Bergen,1,62.5)\n");
    output.says("the first is `two`, at line 9").says("Stored 3 rows in out/best-sellers.");
    assert_eq!(sandbox.stored("out/best-sellers"), "Bergen\tcoffee\t49.5\nLeeds\tteapot\t44.0\nPorto\tkettle\t69.0\n");
    sandbox.snout("run report.pig -p MONTH=2024-04 --overwrite").exits(0).prints("(Porto,1,22.0)\n");
}
