//! The commands that rewrite a user's files lose nothing.

use std::fs;
use std::os::unix::fs::{MetadataExt, chown, symlink};
use std::process::Command;

use crate::sandbox::{Output, Sandbox, isolate};

const UNFORMATTED: &str = "a  =  load 'x';\n";
const FORMATTED: &str = "a = LOAD 'x';\n";

#[test]
fn formatting_keeps_hard_links() {
    let sandbox = Sandbox::new(&[("a.pig", "a    =     load 'x';\n")]);
    fs::hard_link(sandbox.path("a.pig"), sandbox.path("twin")).unwrap();
    sandbox.snout("fmt a.pig").exits(0);
    assert_eq!(sandbox.read("twin"), FORMATTED);
    assert_eq!(fs::metadata(sandbox.path("a.pig")).unwrap().nlink(), 2);
    assert_eq!(fs::read_dir(sandbox.folder()).unwrap().count(), 2);
}

/// Only root can make another user's file. Anyone else tests that their own stays theirs.
#[test]
fn formatting_keeps_the_owner() {
    use std::os::unix::fs::PermissionsExt;
    use std::os::unix::process::CommandExt;
    const NOBODY: u32 = 65534;
    let sandbox = Sandbox::new(&[("shared.pig", UNFORMATTED), ("closed.pig", UNFORMATTED), ("probe", "")]);
    let owner = fs::metadata(sandbox.path("shared.pig")).unwrap().uid();
    let is_root = chown(sandbox.path("probe"), Some(NOBODY), None).is_ok();
    for (name, mode) in [("", 0o777), ("shared.pig", 0o666), ("closed.pig", 0o644)] {
        fs::set_permissions(sandbox.path(name), fs::Permissions::from_mode(mode)).unwrap();
    }
    // The binary may lie in a folder that only its owner can enter.
    Output::of(Command::new("cp").arg(env!("CARGO_BIN_EXE_snout")).arg(sandbox.path("snout"))).exits(0);
    let mut command = Command::new(sandbox.path("snout"));
    isolate(command.arg("fmt").current_dir(sandbox.folder()));
    if is_root {
        command.uid(NOBODY).gid(NOBODY);
    }
    Output::of(&mut command);

    assert_eq!(sandbox.read("shared.pig"), FORMATTED);
    assert_eq!(sandbox.read("closed.pig"), if is_root { UNFORMATTED } else { FORMATTED });
    for name in ["shared.pig", "closed.pig"] {
        assert_eq!(fs::metadata(sandbox.path(name)).unwrap().uid(), owner);
    }
}

#[test]
fn a_dry_run_writes_through_no_link() {
    let sandbox = Sandbox::new(&[("a.pig", FORMATTED), ("notes.txt", "mine")]);
    symlink("notes.txt", sandbox.path("a.pig.substituted")).unwrap();
    sandbox.snout("run -r a.pig").exits(0);
    assert_eq!(sandbox.read("notes.txt"), "mine");
    assert_eq!(sandbox.read("a.pig.substituted"), FORMATTED);
}

#[test]
fn a_full_disk_leaves_the_old_baseline() {
    let sandbox = Sandbox::new(&[("a.pig", "DUMP nothing;\n"), ("base.json", "old")]);
    let mut command = Command::new("sh");
    command.args(["-c", "trap '' XFSZ; ulimit -f 0; exec \"$0\" check --write-baseline base.json"]);
    isolate(command.arg(env!("CARGO_BIN_EXE_snout")).current_dir(sandbox.folder()));
    Output::of(&mut command).exits(2).says("the baseline `base.json` cannot be written");
    assert_eq!(sandbox.read("base.json"), "old");
}
