//! Reads files from a spec's folder, on disk or in a git revision, and from nowhere else.

use std::io::Read;
use std::path::{Component, Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, anyhow, bail, ensure};

use super::limits;

#[derive(Clone)]
pub struct Folder {
    pub path: PathBuf,
    /// Folders beside its own that the user lets the spec reach.
    pub allowed: Vec<PathBuf>,
    pub revision: Option<String>,
}

impl Folder {
    /// The folder of the file at `path`, and the file's name.
    pub fn of(path: &Path, allowed: &[PathBuf]) -> (Self, String) {
        let folder = path.parent().unwrap_or(Path::new("")).to_owned();
        let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        (Self { path: folder, allowed: allowed.to_vec(), revision: None }, name)
    }

    pub fn at(&self, revision: &str) -> Self {
        Self { revision: Some(revision.to_owned()), ..self.clone() }
    }

    /// How a file in the folder is named in messages.
    pub fn label(&self, file: &str) -> String {
        let path = self.path.join(file).display().to_string();
        self.revision.as_ref().map_or(path.clone(), |revision| format!("{revision}:{path}"))
    }

    /// Reads a file that the spec names, which must not lead out of the folder, even through a link.
    pub fn read_confined(&self, file: &str) -> Result<Vec<u8>> {
        let own = self.path.join(".").canonicalize()?;
        let path = own.join(file);
        let real = path.canonicalize().unwrap_or_else(|_| without_dots(&path));
        let mut permitted = self.allowed.iter().filter_map(|folder| folder.canonicalize().ok()).chain([own]);
        ensure!(
            permitted.any(|folder| real.starts_with(folder)),
            "{file} is outside the spec's folder; move it inside, or name its folder with --allow-path"
        );
        ensure!(!real.exists() || real.is_file(), "{file} is not a regular file");
        self.read(file)
    }

    pub fn read(&self, file: &str) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        let read = match &self.revision {
            Some(revision) => self
                .git(&["cat-file", "blob", "--end-of-options", &format!("{revision}:./{file}")])
                .map(|blob| bytes = blob),
            None => std::fs::File::open(self.path.join(file))
                .and_then(|opened| opened.take(limits::FILE_BYTES + 1).read_to_end(&mut bytes))
                .map(drop)
                .map_err(Into::into),
        };
        read.with_context(|| format!("cannot read {}", self.label(file)))?;
        ensure!(
            bytes.len() as u64 <= limits::FILE_BYTES,
            "{} is larger than the limit of {} MiB",
            self.label(file),
            limits::FILE_BYTES >> 20
        );
        Ok(bytes)
    }

    pub fn read_text(&self, file: &str) -> Result<String> {
        decode(&self.read(file)?).with_context(|| format!("cannot read {}", self.label(file)))
    }

    /// What git prints when it runs in the folder.
    pub fn git(&self, arguments: &[&str]) -> Result<Vec<u8>> {
        let output =
            Command::new("git").current_dir(self.path.join(".")).args(arguments).output().context("cannot run git")?;
        if !output.status.success() {
            bail!("{}", String::from_utf8_lossy(&output.stderr).trim().trim_start_matches("fatal: "));
        }
        Ok(output.stdout)
    }

    pub fn git_text(&self, arguments: &[&str]) -> Result<String> {
        Ok(String::from_utf8_lossy(&self.git(arguments)?).trim().to_owned())
    }
}

/// Text from UTF-8, or from UTF-16 with a byte order mark, with every line ending in `\n`.
pub fn decode(bytes: &[u8]) -> Result<String> {
    let (text, _, malformed) = encoding_rs::UTF_8.decode(bytes);
    match text.find(['\u{fffd}', '\0']).filter(|_| malformed || text.contains('\0')) {
        Some(at) => {
            Err(anyhow!("line {} is not UTF-8 text; save the file as UTF-8", text[..at].matches('\n').count() + 1))
        }
        None => Ok(text.replace("\r\n", "\n").replace('\r', "\n")),
    }
}

/// `relative` as seen from the folder of `file`, with `/` between its parts.
pub fn beside(file: &str, relative: &str) -> String {
    let joined = Path::new(file).with_file_name(relative.replace('\\', "/"));
    without_dots(&joined).to_string_lossy().replace('\\', "/")
}

/// `path` with `.` and `..` worked out by its text alone.
pub fn without_dots(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir if plain.file_name().is_some() => drop(plain.pop()),
            other => plain.push(other),
        }
    }
    plain
}
