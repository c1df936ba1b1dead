//! Writes that either happen whole or not at all.

use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

const UNFINISHED: &str = ".mcpgen-tmp";

/// Whether a lost write could be made again from the spec.
#[derive(Clone, Copy, PartialEq)]
pub enum Worth {
    Reproducible,
    /// Flushed to the device before it replaces anything.
    Irreplaceable,
}

/// Waits until no other mcpgen is changing `folder`, and keeps others out until the result is dropped.
pub fn lock(folder: &Path) -> Result<File> {
    // Windows cannot lock a folder, and its locks on files stop readers too.
    let lock = if cfg!(windows) { File::create(folder.join(".mcpgen-lock")) } else { File::open(folder.join(".")) };
    lock.and_then(|lock| lock.lock().map(|()| lock)).with_context(|| format!("cannot lock {}", folder.display()))
}

pub fn write(path: &Path, bytes: &[u8], worth: Worth) -> Result<()> {
    let unfinished = unfinished(path);
    let attempt = || {
        fs::create_dir_all(path.with_file_name(""))?;
        let _ = fs::remove_file(&unfinished);
        let mut file = File::create_new(&unfinished)?;
        file.write_all(bytes)?;
        if worth == Worth::Irreplaceable {
            file.sync_all()?;
        }
        if let Ok(old) = fs::metadata(path) {
            file.set_permissions(old.permissions())?;
        }
        drop(file);
        fs::rename(&unfinished, path)
    };
    attempt()
        .inspect_err(|_| drop(fs::remove_file(&unfinished)))
        .with_context(|| format!("cannot write {}", path.display()))
}

/// Replaces the text of a user's file, in the line endings that it had, and through a link if it is one.
pub fn rewrite(path: &Path, text: &str) -> Result<()> {
    let had_crlf = fs::read(path).is_ok_and(|old| old.contains(&b'\r'));
    let text = if had_crlf { text.replace("\r\n", "\n").replace('\n', "\r\n") } else { text.to_owned() };
    write(&path.canonicalize().unwrap_or_else(|_| path.to_owned()), text.as_bytes(), Worth::Irreplaceable)
}

fn unfinished(path: &Path) -> PathBuf {
    path.with_file_name(format!(".{}{UNFINISHED}", path.file_name().unwrap_or_default().to_string_lossy()))
}

/// The file's bytes, or `None` if there is no such file.
pub fn read(path: &Path) -> Result<Option<Vec<u8>>> {
    match fs::read(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        read => read.map(Some).with_context(|| format!("cannot read {}", path.display())),
    }
}

/// The files below `root/folder`, sorted, by their path from `root`. Build output and hidden files are left out.
pub fn files_below(root: &Path, folder: &str, follow_links: bool) -> Vec<String> {
    let root = root.join(".");
    let is_source = |entry: &walkdir::DirEntry| {
        let is_build_output = || {
            entry.file_name() == "node_modules"
                || (entry.depth() == 1
                    && !folder.starts_with("src")
                    && entry.file_name() != "src"
                    && entry.path().join("CACHEDIR.TAG").exists())
        };
        let is_left_out =
            entry.file_name().to_string_lossy().starts_with('.') || (entry.file_type().is_dir() && is_build_output());
        entry.depth() == 0 || !is_left_out
    };
    let walk = walkdir::WalkDir::new(root.join(folder)).follow_links(follow_links).sort_by_file_name();
    let files = walk.into_iter().filter_entry(is_source).flatten().filter(|entry| entry.file_type().is_file());
    files
        .filter_map(|entry| Some(entry.path().strip_prefix(&root).ok()?.to_string_lossy().replace('\\', "/")))
        .collect()
}

/// Fails if writing `file` would go through a symbolic link, and so perhaps out of the crate.
pub fn refuse_links(root: &Path, file: &str) -> Result<()> {
    match Path::new(file).ancestors().find(|part| !part.as_os_str().is_empty() && root.join(part).is_symlink()) {
        Some(link) => bail!(
            "{} is a symbolic link, and mcpgen does not write through links; nothing was changed",
            root.join(link).display()
        ),
        None => Ok(()),
    }
}
