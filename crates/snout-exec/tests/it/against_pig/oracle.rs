//! A real Pig in one warm JVM, whose answers are kept on disk.

use std::hash::BuildHasher;
use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::{env, fs};

use rustc_hash::FxBuildHasher;
use snout_data::Release;
use tempfile::TempDir;

use super::answer::Answer;
use crate::random::Pipeline;

const SOURCES: [(&str, &str); 2] =
    [("Oracle.java", include_str!("Oracle.java")), ("Rows.java", include_str!("Rows.java"))];

/// Pig and Hadoop keep something of every job, so an old JVM is slow.
const REQUESTS_PER_JVM: usize = 400;

pub(super) struct Oracle {
    cache: PathBuf,
    jvm: Option<Jvm>,
}

struct Jvm {
    home: TempDir,
    child: Child,
    replies: BufReader<ChildStdout>,
    requests: usize,
}

impl Oracle {
    pub(super) fn new(release: Release) -> Oracle {
        let cache = env::var_os("PIG_ANSWERS").map_or(env::temp_dir().join("snout-pig-answers"), PathBuf::from);
        let cache = cache.join(release.name());
        fs::create_dir_all(&cache).unwrap();
        Oracle { cache, jvm: None }
    }

    pub(super) fn ask(&mut self, pipeline: &Pipeline) -> Answer {
        let described: Vec<&str> = pipeline.relations.iter().map(|relation| relation.alias.as_str()).collect();
        let request = format!("{}\t{}\t\n", described.join(" "), pipeline.outputs().join(" "));
        let file =
            self.cache.join(format!("{:016x}", FxBuildHasher.hash_one((&pipeline.script, &pipeline.files, &request))));
        if !file.exists() {
            self.jvm.take_if(|jvm| jvm.requests == REQUESTS_PER_JVM);
            fs::write(&file, self.jvm.get_or_insert_with(|| Jvm::start(pipeline.release)).ask(pipeline, &request))
                .unwrap();
        }
        Answer::parse(&fs::read_to_string(file).unwrap())
    }
}

fn tool(name: &str) -> PathBuf {
    env::var_os("JAVA_HOME").map_or(name.into(), |home| Path::new(&home).join("bin").join(name))
}

impl Jvm {
    fn start(release: Release) -> Jvm {
        let home = TempDir::new().unwrap();
        let [classes, work, scratch] = ["classes", "work", "scratch"].map(|name| home.path().join(name));
        for folder in [&classes, &work, &scratch] {
            fs::create_dir(folder).unwrap();
        }
        for (name, text) in SOURCES {
            fs::write(classes.join(name), text).unwrap();
        }
        let jars = snout_udf::pig_class_path(release, &[]).unwrap_or_else(|error| panic!("{}", error.message));
        let class_path = env::join_paths([classes.clone()].into_iter().chain(jars)).unwrap();
        let mut compiler = Command::new(tool("javac"));
        compiler.args(["-nowarn", "-proc:none"]).args(SOURCES.map(|(name, _)| name));
        assert!(compiler.env("CLASSPATH", &class_path).current_dir(&classes).status().unwrap().success());
        let mut child = Command::new(tool("java"))
            .args([
                "-Xms600m",
                "-Xmx1500m",
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-XX:-OmitStackTraceInFastThrow",
            ])
            .args(["-Dfile.encoding=UTF-8", "-Duser.timezone=UTC"])
            .arg(format!("-Djava.io.tmpdir={}", scratch.display()))
            .arg("Oracle")
            .arg(classes)
            .env("CLASSPATH", class_path)
            .current_dir(work)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        Jvm { home, replies: BufReader::new(child.stdout.take().unwrap()), child, requests: 0 }
    }

    fn ask(&mut self, pipeline: &Pipeline, request: &str) -> String {
        let work = self.home.path().join("work");
        _ = fs::remove_dir_all(work.join("out"));
        fs::write(work.join("script.pig"), &pipeline.script).unwrap();
        for (name, text) in &pipeline.files {
            fs::write(work.join(name), text).unwrap();
        }
        self.requests += 1;
        self.child.stdin.as_ref().unwrap().write_all(request.as_bytes()).unwrap();
        let mut reply = String::new();
        while !(reply == "end\n" || reply.ends_with("\nend\n")) {
            assert!(self.replies.read_line(&mut reply).unwrap() > 0, "Pig's JVM ended on\n{}", pipeline.script);
        }
        reply
    }
}

impl Drop for Jvm {
    fn drop(&mut self) {
        drop(self.child.stdin.take());
        _ = self.child.wait();
    }
}
