//! The file system and the formats, on temporary folders.

mod commands;
mod files;
mod formats;

use std::fs;
use std::io::Read;
use std::path::Path;

use snout_plan::Command;
use snout_storage::{FileError, FileSystem, Folder, Output, Overwrite};
use tempfile::TempDir;

/// A temporary folder with these files, each of which holds its own name.
fn tree(paths: &[&str]) -> TempDir {
    let root = TempDir::new().unwrap();
    for path in paths.iter().map(|path| root.path().join(path)) {
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, path.file_name().unwrap().as_encoded_bytes()).unwrap();
    }
    root
}

fn names(folder: &Path) -> Vec<String> {
    let mut names: Vec<_> =
        fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().file_name().display().to_string()).collect();
    names.sort();
    names
}

/// The contents of the files that a LOAD reads, between blanks.
fn load(files: &FileSystem, path: &str) -> Result<String, FileError> {
    let contents = files.inputs(path, None)?.into_iter().map(|file| {
        let mut text = String::new();
        file.open().unwrap().read_to_string(&mut text).unwrap();
        text
    });
    Ok(contents.collect::<Vec<_>>().join(" "))
}

fn write_part(output: &mut Output, name: &str, text: &str) {
    let mut part = output.create(name).unwrap();
    part.write_all(text.as_bytes()).unwrap();
    part.finish().unwrap();
}

fn store(files: &FileSystem, path: &str, text: &str) -> Result<(), FileError> {
    let mut output = files.output(path, None, Overwrite::JobOutput)?;
    write_part(&mut output, "part", text);
    output.commit()
}

fn run(files: &FileSystem, line: &str) -> Result<String, FileError> {
    let (words, mut out) = (line.split(' ').collect::<Vec<_>>(), Vec::new());
    let Command::Files(command) = Command::new(words[0], words[1..].iter().map(|&word| word.into()).collect()) else {
        panic!("`{line}` is not a file command");
    };
    files.run_command(&command, None, &mut out).map(|()| String::from_utf8(out).unwrap())
}
