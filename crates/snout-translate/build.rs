//! Lists the files of the helper package, so that a new one needs no entry anywhere.

use std::fmt::Write;
use std::path::PathBuf;
use std::{env, fs, io};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=runtime/pig");
    let mut names = Vec::new();
    for entry in fs::read_dir("runtime/pig")? {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().into_owned();
        if entry.file_type()?.is_file() && !name.starts_with('.') {
            names.push(name);
        }
    }
    names.sort();
    let mut list = String::new();
    for name in names {
        _ = writeln!(
            list,
            r#"("pig/{name}", include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/runtime/pig/{name}"))),"#
        );
    }
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    fs::write(out.join("runtime.rs"), format!("&[{list}]"))
}
