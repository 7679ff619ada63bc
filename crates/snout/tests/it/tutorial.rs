//! Follows docs/tutorial.md: saves each file that it says to save, and compares what each command prints.

use std::path::Path;
use std::process::Command;
use std::{env, fs};

use regex::Regex;

use crate::sandbox::{Output, Sandbox, isolate, repository};

#[test]
fn the_tutorial_works_as_written() {
    let page = fs::read_to_string(repository().join("docs/tutorial.md")).unwrap();
    let file_name = Regex::new(r"Save this as `([^`]+)`").unwrap();
    let sandbox = Sandbox::new(&[]);
    let mut commands = 0;
    // Prose and code blocks take turns.
    let parts: Vec<&str> = page.split("```").collect();
    for [prose, block] in parts.as_chunks::<2>().0 {
        let (language, text) = block.split_once('\n').unwrap();
        if language != "console" {
            sandbox.write(&file_name.captures(prose).expect("each file has a name")[1], text);
            continue;
        }
        for exchange in format!("\n{text}").trim_end().split("\n$ ").skip(1) {
            let (command, printed) = exchange.split_once('\n').unwrap_or((exchange, ""));
            assert_eq!(shell(&sandbox, command).trim(), printed, "{command}");
            commands += 1;
        }
    }
    assert_eq!(commands, page.matches("\n$ ").count());
}

/// What a command prints on both streams.
fn shell(sandbox: &Sandbox, line: &str) -> String {
    let binaries = Path::new(env!("CARGO_BIN_EXE_snout")).parent().unwrap().to_owned();
    let path = env::join_paths([binaries].into_iter().chain(env::split_paths(&env::var_os("PATH").unwrap()))).unwrap();
    let mut command = Command::new("sh");
    command.arg("-c").arg(format!("exec 2>&1; {line}")).current_dir(sandbox.folder()).env("PATH", path);
    isolate(&mut command);
    Output::of(&mut command).stdout
}
