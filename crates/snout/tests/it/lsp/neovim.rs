//! A real editor, set up as docs/editors.md says.

use std::io::{self, Write};
use std::path::Path;
use std::process::Command;
use std::{env, fs};

use serde_json::{Value, json};

use super::{SALES, SALES_DATA};
use crate::sandbox::{Output, Sandbox, repository};

fn has_neovim() -> bool {
    let mut probe = Command::new("nvim");
    probe.args(["--clean", "--headless", "-c", "if has('nvim-0.11') | quit | else | cquit | endif"]);
    probe.output().is_ok_and(|output| output.status.success())
}

#[test]
fn neovim_gets_a_diagnostic_a_schema_fields_and_rows() {
    if !has_neovim() {
        let message =
            "neovim_gets_a_diagnostic_a_schema_fields_and_rows could not run: no nvim 0.11 or later is on the PATH";
        assert!(env::var("CI").as_deref() != Ok("true"), "{message}");
        // The test harness would swallow `eprintln!`.
        return writeln!(io::stderr(), "warning: {message}").unwrap();
    }
    let page = fs::read_to_string(repository().join("docs/editors.md")).unwrap();
    let setup: String = page.split("```lua").skip(1).map(|block| block.split_once("```").unwrap().0).collect();
    let script = format!("{SALES}by_shop = GROUP sales BY shop;\ndear = FILTER sales BY prise > 3;\n");
    let sandbox = Sandbox::new(&[
        SALES_DATA,
        ("job.pig", &script),
        ("init.lua", &setup),
        ("drive.lua", include_str!("neovim.lua")),
    ]);

    let binaries = Path::new(env!("CARGO_BIN_EXE_snout")).parent().unwrap().to_owned();
    let path = env::join_paths([binaries].into_iter().chain(env::split_paths(&env::var_os("PATH").unwrap()))).unwrap();
    let mut neovim = Command::new("nvim");
    neovim.args(["--clean", "--headless", "-n", "-u", "init.lua", "-l", "drive.lua"]).current_dir(sandbox.folder());
    let output = Output::of(neovim.env("PATH", path).env("XDG_STATE_HOME", sandbox.path("state"))).exits(0);

    let seen: Value = serde_json::from_str(&output.stdout).unwrap();
    assert_eq!(seen["diagnostics"], json!([{ "code": "unknown-field", "line": 2, "column": 23 }]));
    let tree = "by_shop\n├─ group: chararray\n└─ sales: bag\n   ├─ id: int\n   ├─ shop: chararray\n   └─ price: double";
    assert!(seen["hover"].as_str().unwrap().contains(tree), "{seen}");
    assert_eq!(seen["completions"], json!(["id", "price", "shop"]));
    let mut printed: Vec<_> = seen["printed"].as_str().unwrap().lines().collect();
    printed.sort_unstable();
    assert_eq!(printed, ["north | 6.5", "south | null", "totals: {group: chararray,total: double}"]);
}
