use std::fs;

use snout_storage::{FileError, FileSystem, Folder, Overwrite};

use crate::{load, names, run, store, tree, write_part};

#[test]
fn globs_lists_and_folders_are_read_in_order_without_hidden_names() {
    let root = tree(&["[d]/x/b", "[d]/x/a", "[d]/x/_log/c", "[d]/x/.d", "[d]/x/sub/e", "[d]/y/f"]);
    let files = FileSystem::real(root.path().join("[d]"));
    assert_eq!(load(&files, "x").unwrap(), "a b e");
    assert_eq!(load(&files, "x/[!b],x/[a-b],?/\\f").unwrap(), "a a b f");
    assert_eq!(load(&files, "y,{x/[^a],y/?}").unwrap(), "f b f");
    assert!(matches!(load(&files, "x/.d"), Err(FileError::Hidden(_))));
    assert!(matches!(load(&files, "x,z*"), Err(FileError::NoMatch(_))));
    assert!(matches!(load(&files, "x/{a"), Err(FileError::Glob(_))));
    assert!(matches!(load(&files, &"{a,b}".repeat(40)), Err(FileError::Glob(_))));
}

#[test]
fn remote_paths_are_read_only_through_a_mapping() {
    let root = tree(&["data/2021/a", "data/2022/b", "sample", "secret"]);
    let mappings = [("hdfs://nn/data", "data"), ("s3://b/*/x", "sample"), ("/years/20*", "data/*"), ("db.t", "sample")];
    let files = FileSystem::real(root.path()).with_mappings(mappings.map(|(from, to)| (from.into(), to.into())));
    assert_eq!(load(&files, "hdfs://nn/data/202[2-9],s3://b/k/x/y,/years/2021,db.t").unwrap(), "b sample a sample");
    for unmapped in ["hdfs://nn/database", "hdfs://nn/data/../secret"] {
        assert!(matches!(load(&files, unmapped), Err(FileError::Remote(_))), "{unmapped}");
    }
    assert!(matches!(run(&files, "rmf s3://b/k/x"), Err(FileError::Remote(_))));
    assert_eq!(load(&files, &files.inputs("sample", None).unwrap()[0].uri()).unwrap(), "sample");
}

#[test]
fn an_output_appears_whole_or_not_at_all() {
    let root = tree(&["old/kept", "old/_SUCCESS"]);
    let files = FileSystem::real(root.path());
    assert!(matches!(files.output("old", None, Overwrite::Never), Err(FileError::Exists(_))));
    for path in ["old", "new/deep"] {
        let mut abandoned = files.output(path, None, Overwrite::JobOutput).unwrap();
        write_part(&mut abandoned, "part", "half");
        assert!(abandoned.create("../escape").is_err());
        assert_eq!(load(&files, "*").unwrap(), "kept");
    }
    assert_eq!(names(root.path()), ["old"]);
    store(&files, "old", "whole").unwrap();
    assert_eq!(names(root.path()), ["old"]);
    assert_eq!(names(&root.path().join("old")), ["_SUCCESS", "part"]);
}

#[test]
fn what_a_killed_run_left_is_swept_but_not_what_a_live_one_writes() {
    let root = tree(&[".snout-staging-dead/lock", ".snout-staging-dead/new/part"]);
    let files = FileSystem::real(root.path());
    let live = files.output("live", None, Overwrite::Never).unwrap();
    store(&files, "other", "").unwrap();
    live.commit().unwrap();
    assert_eq!(names(root.path()), ["live", "other"]);
}

#[test]
fn compressed_members_are_read_one_after_another() {
    let root = tree(&[]);
    let files = FileSystem::real(root.path());
    for ending in ["gz", "bz2"] {
        let mut output = files.output(ending, None, Overwrite::Never).unwrap();
        write_part(&mut output, &format!("part.{ending}"), "ab");
        output.commit().unwrap();
        let part = root.path().join(format!("{ending}/part.{ending}"));
        fs::write(&part, fs::read(&part).unwrap().repeat(2)).unwrap();
        assert_eq!(load(&files, ending).unwrap(), "abab");
    }
}

#[test]
fn an_overlay_remembers_changes_and_makes_none() {
    let root = tree(&["in/a", "in/b"]);
    let files = FileSystem::overlay(root.path());
    store(&files, "in/new/deep", "c").unwrap();
    for line in ["rm in/a", "mv in moved", "cp moved/b in/b2", "rmf hdfs://nn/out"] {
        run(&files, line).unwrap();
    }
    store(&files, "hdfs://nn/out", "far").unwrap();
    assert_eq!(load(&files, "moved,in,hdfs://nn/o*").unwrap(), "b c b far");
    assert!(matches!(load(&files, "hdfs://nn/elsewhere"), Err(FileError::Remote(_))));
    assert_eq!(names(root.path()), ["in"]);
    assert_eq!(names(&root.path().join("in")), ["a", "b"]);
}

#[cfg(unix)]
#[test]
fn a_link_back_to_a_folder_above_is_an_error() {
    let root = tree(&["in/a"]);
    std::os::unix::fs::symlink(".", root.path().join("in/again")).unwrap();
    for files in [FileSystem::real(root.path()), FileSystem::overlay(root.path())] {
        assert!(load(&files, "in").unwrap_err().to_string().contains("a link to a folder above"));
    }
}
