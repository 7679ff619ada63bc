//! Runs the plugin's own tests, which type into a real editor.

use std::env;
use std::io::{self, Write};
use std::path::Path;
use std::process::Command;

use crate::sandbox::{Output, Sandbox, isolate, repository};

fn has_neovim() -> bool {
    let mut probe = Command::new("nvim");
    probe.args(["--clean", "--headless", "-c", "if has('nvim-0.11') | quit | else | cquit | endif"]);
    probe.output().is_ok_and(|output| output.status.success())
}

#[test]
fn the_neovim_plugin_passes_its_tests() {
    if !has_neovim() {
        let message = "the_neovim_plugin_passes_its_tests could not run: no nvim 0.11 or later is on the PATH";
        assert!(env::var("CI").as_deref() != Ok("true"), "{message}");
        // The test harness would swallow `eprintln!`.
        return writeln!(io::stderr(), "warning: {message}").unwrap();
    }
    let binaries = Path::new(env!("CARGO_BIN_EXE_snout")).parent().unwrap().to_owned();
    let path = env::join_paths([binaries].into_iter().chain(env::split_paths(&env::var_os("PATH").unwrap()))).unwrap();
    let (mut neovim, sandbox) = (Command::new("nvim"), Sandbox::new(&[]));
    isolate(&mut neovim);
    neovim.args(["--clean", "-l"]).arg(repository().join("editors/nvim/test/run.lua"));
    Output::of(neovim.env("PATH", path).env("XDG_STATE_HOME", sandbox.folder())).exits(0).says("ok a_selection");
}
