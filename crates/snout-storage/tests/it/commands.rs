use snout_storage::{Confinement, FileError, FileSystem};

use crate::{load, names, run, store, tree};

#[test]
fn nothing_outside_the_working_folder_is_deleted_moved_or_replaced() {
    let root = tree(&["work/a", "other/b", "other/_SUCCESS"]);
    let files = FileSystem::real(root.path().join("work"));
    let lines = [
        "rmf ../other",
        "rmf .",
        "rmf a/../..",
        "fs -rm -r ../*",
        "fs -rm a ../other/b",
        "mv ../other/b b",
        "mv a ../other/b",
        "cp a ../other/b",
        "fs -getmerge a ../other/b",
    ];
    for line in lines {
        assert!(matches!(run(&files, line), Err(FileError::Protected(_))), "{line}");
    }
    assert!(matches!(store(&files, "../other", ""), Err(FileError::Protected(_))));
    assert_eq!(load(&files, "a,../other").unwrap(), "a b");
    run(&files.with_confinement(Confinement::None), "rmf ../other").unwrap();
    assert_eq!(names(root.path()), ["work"]);
}

#[test]
fn a_mapped_path_may_be_deleted_unless_it_holds_the_working_folder() {
    let root = tree(&["work/a", "other/part-00000"]);
    let mappings = [("hdfs://nn/out".into(), "../other".into()), ("hdfs://nn/home".into(), ".".into())];
    let files = FileSystem::real(root.path().join("work")).with_mappings(mappings);
    let files = files.with_confinement(Confinement::Project(root.path().into()));
    assert!(matches!(run(&files, "rmf hdfs://nn/home"), Err(FileError::Protected(_))));
    assert_eq!(run(&files, "fs -rm -r hdfs://nn/out").unwrap(), "Deleted hdfs://nn/out\n");
    assert_eq!(names(root.path()), ["work"]);
}

#[cfg(unix)]
#[test]
fn a_link_is_deleted_but_not_what_lies_beyond_it() {
    let root = tree(&["work/a", "other/b"]);
    std::os::unix::fs::symlink("../other", root.path().join("work/link")).unwrap();
    let files = FileSystem::real(root.path().join("work"));
    assert!(matches!(run(&files, "rmf link/b"), Err(FileError::Protected(_))));
    run(&files, "rmf link/").unwrap();
    assert_eq!(load(&files, ".,../other").unwrap(), "a b");
}

#[test]
fn other_commands_are_refused_by_name() {
    let root = tree(&["a"]);
    let files = FileSystem::real(root.path());
    assert_eq!(run(&files, "fs -chmod 600 a").unwrap_err().to_string(), "snout cannot run `fs -chmod`");
    assert!(!run(&files, "fs -frobnicate").unwrap_err().is_unsupported());
    assert!(run(&files, "fs -cp a").is_err());
}
