use std::fs;

use crate::sandbox::{Output, Sandbox};

const UNTIDY: &str = "a = load  'x';\n";
const TIDY: &str = "a = LOAD 'x';\n";

#[test]
fn check_and_diff_write_nothing() {
    let sandbox = Sandbox::new(&[("a.pig", UNTIDY), ("b.pig", TIDY)]);
    sandbox.snout("fmt --check").exits(1).prints("a.pig\n").says("Would change 1 of 2 scripts.");
    sandbox.snout("fmt --diff").exits(1).prints(&format!("--- a.pig\n+++ a.pig\n@@ -1 +1 @@\n-{UNTIDY}+{TIDY}"));
    assert_eq!(sandbox.read("a.pig"), UNTIDY);
    sandbox.snout("fmt").exits(0).says("Changed 1 of 2 scripts.");
    assert_eq!(sandbox.read("a.pig"), TIDY);
    sandbox.snout("fmt --check").exits(0).prints("");
}

#[test]
fn standard_input_takes_the_options_of_its_name() {
    let config = "format.indent = 2\n[[override]]\nscripts = ['old']\nformat.keyword-case = 'lower'";
    let sandbox = Sandbox::new(&[("snout.toml", config), ("piped", "b = Foreach a {Generate x;}")]);
    let piped =
        |arguments| Output::of(sandbox.command(arguments).stdin(fs::File::open(sandbox.path("piped")).unwrap()));
    piped("fmt -").exits(0).prints("b = FOREACH a {\n  GENERATE x;\n}\n");
    piped("fmt --stdin-filename old/a.pig").exits(0).prints("b = foreach a {\n  generate x;\n}\n");
}

#[test]
fn an_option_out_of_range_is_shown_in_its_place() {
    let sandbox = Sandbox::new(&[("snout.toml", "[format]\nindent = 0"), ("a.pig", UNTIDY)]);
    sandbox.snout("fmt").exits(2).says("a number from 1 to 16").says("snout.toml:2:10");
}

#[test]
fn a_file_that_is_not_utf_8_is_never_rewritten() {
    let (sandbox, bytes) = (Sandbox::new(&[]), b"-- caf\xe9\na=load  'x';\nb = load  'y';\n");
    sandbox.write("a.pig", bytes);
    sandbox.snout("fmt").exits(0).says("`a.pig` is not in UTF-8");
    sandbox.snout("check --fix").exits(1).says("`a.pig` is not in UTF-8").says("error[syntax-error]");
    assert_eq!(fs::read(sandbox.path("a.pig")).unwrap(), bytes);
}

#[cfg(unix)]
#[test]
fn links_and_permissions_are_kept() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let sandbox = Sandbox::new(&[("real/a.pig", UNTIDY), ("locked.pig", UNTIDY)]);
    fs::set_permissions(sandbox.path("real/a.pig"), fs::Permissions::from_mode(0o751)).unwrap();
    fs::set_permissions(sandbox.path("locked.pig"), fs::Permissions::from_mode(0o444)).unwrap();
    symlink("real/a.pig", sandbox.path("link.pig")).unwrap();
    sandbox.snout("fmt").exits(2).says("`locked.pig` is read-only").says("Changed 2 of 3 scripts.");
    assert!(sandbox.path("link.pig").is_symlink());
    assert_eq!([sandbox.read("real/a.pig"), sandbox.read("locked.pig")], [TIDY, UNTIDY]);
    assert_eq!(sandbox.path("real/a.pig").metadata().unwrap().permissions().mode() & 0o777, 0o751);
}
