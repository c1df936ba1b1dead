//! The `mcpgen` command, run as users run it.

mod check;
mod compiled;
mod corpus;
mod diff;
mod editing;
mod import;
mod layering;
mod lints;
mod properties;
mod random;
mod regenerate;
mod repository;
mod review;
#[path = "../support/mod.rs"]
mod support;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;

const MCPGEN: &str = env!("CARGO_BIN_EXE_mcpgen");
const INCIDENTS: &str = include_str!("../../specs/incidents.yaml");
const SERVER: &str = "server: { name: test, version: 1.0.0 }\n";

fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

/// A folder outside the repository, with a space in its path.
struct Sandbox {
    path: PathBuf,
    _folder: tempfile::TempDir,
}

struct Run {
    code: i32,
    stdout: String,
    /// Both streams.
    text: String,
}

impl Sandbox {
    fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("my work/desk");
        std::fs::create_dir_all(&path).unwrap();
        // Crates of any release then have the same profile, and so share their compiled dependencies.
        let manifest = include_str!("../../benches/guarded/Cargo.toml");
        std::fs::create_dir(folder.path().join(".cargo")).unwrap();
        std::fs::write(folder.path().join(".cargo/config.toml"), &manifest[manifest.find("[profile.dev").unwrap()..])
            .unwrap();
        Self { path, _folder: folder }
    }

    /// A crate called `desk`, made from `spec`.
    fn with_crate(spec: &str) -> Self {
        let sandbox = Self::new();
        sandbox.write("../spec.yaml", spec);
        sandbox.mcpgen("new . --spec ../spec.yaml").passes();
        sandbox
    }

    fn write(&self, file: &str, content: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path.join(file).parent().unwrap()).unwrap();
        std::fs::write(self.path.join(file), content).unwrap();
    }

    fn read(&self, file: &str) -> String {
        std::fs::read_to_string(self.path.join(file)).unwrap()
    }

    fn has(&self, file: &str) -> bool {
        self.path.join(file).exists()
    }

    #[track_caller]
    fn edit(&self, file: &str, old: &str, new: &str) {
        self.write(file, replaced(&self.read(file), old, new));
    }

    fn files(&self) -> BTreeMap<PathBuf, Vec<u8>> {
        let files = walkdir::WalkDir::new(&self.path).into_iter().flatten().filter(|entry| entry.file_type().is_file());
        files
            .map(|entry| (entry.path().strip_prefix(&self.path).unwrap().into(), std::fs::read(entry.path()).unwrap()))
            .collect()
    }

    fn command(&self, program: impl AsRef<std::ffi::OsStr>, arguments: &str) -> Command {
        let mut command = Command::new(program);
        let search = std::env::var_os("PATH").unwrap();
        let search = std::iter::once(Path::new(MCPGEN).with_file_name("")).chain(std::env::split_paths(&search));
        command
            .args(arguments.split_whitespace())
            .current_dir(&self.path)
            .env("PATH", std::env::join_paths(search).unwrap());
        // Every generated crate shares its compiled dependencies with the others.
        command.env("CARGO_TARGET_DIR", build_folder()).env("NO_COLOR", "1").env("GIT_CONFIG_GLOBAL", "");
        command
    }

    fn mcpgen(&self, arguments: &str) -> Run {
        Run::of(&mut self.command(MCPGEN, arguments))
    }

    fn cargo(&self, arguments: &str) -> Run {
        Run::of(&mut self.command("cargo", arguments))
    }

    fn git(&self, arguments: &str) {
        Run::of(&mut self.command("git", arguments)).passes();
    }

    fn init_git(&self) {
        ["init -q -b main", "config user.name tester", "config user.email tester@example.com"]
            .into_iter()
            .for_each(|step| self.git(step));
        self.commit();
    }

    fn commit(&self) {
        self.git("add -A");
        self.git("commit -q -m step");
    }
}

fn build_folder() -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).with_file_name("generated")
}

#[track_caller]
fn replaced(text: &str, old: &str, new: &str) -> String {
    support::assert_has(text, old);
    text.replacen(old, new, 1)
}

impl Run {
    fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let stdout = String::from_utf8(output.stdout).unwrap();
        Self {
            code: output.status.code().unwrap(),
            text: format!("{stdout}{}", String::from_utf8_lossy(&output.stderr)),
            stdout,
        }
    }

    #[track_caller]
    fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, code, "{}", self.text);
        self
    }

    #[track_caller]
    fn passes(self) -> Self {
        self.exits(0)
    }

    #[track_caller]
    fn fails(self) -> Self {
        self.exits(1)
    }

    #[track_caller]
    fn says(self, part: &str) -> Self {
        support::assert_has(&self.text, part);
        self
    }

    fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|_| panic!("not JSON: {}", self.text))
    }
}

/// The model of a spec that needs no other file.
fn model(spec: &str) -> Result<mcpgen::model::Model, String> {
    let (folder, file) = mcpgen::spec::folder::Folder::of("spec.yaml".as_ref(), &[]);
    match mcpgen::model::Model::read(&folder, &file, spec.into()) {
        (Some(model), findings) if findings.0.is_empty() => Ok(model),
        (_, findings) => Err(findings.to_string()),
    }
}
