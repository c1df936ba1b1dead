//! What has changed since a sign-off, on both sides. The signed text comes from git.

use std::collections::{BTreeSet, HashMap};

use serde::Serialize;
use similar::TextDiff;

use super::code::{self, Code};
use super::{Entry, LEDGER_FILE, Review, fingerprints, signed_form};
use crate::emit::SPEC_FILE;
use crate::model::{Item, Model};

/// One changed file, or the declaration, as a unified diff.
#[derive(Clone, PartialEq, Serialize)]
pub struct Difference {
    pub what: String,
    pub lines: String,
}

pub struct Since {
    /// The declaration and its handler.
    pub own: Vec<Difference>,
    pub shared: Vec<Difference>,
}

struct Past {
    model: Model,
    code: Code,
}

pub struct History<'a> {
    review: &'a Review<'a>,
    /// By commit; `None` where the crate cannot be read there.
    known: HashMap<String, Option<Past>>,
    /// The commits that changed reviews.toml, the newest first.
    signings: std::cell::OnceCell<Vec<String>>,
}

/// How far back to look for the commit that holds work which was signed before it was committed.
const MAX_SIGNINGS: &str = "20";

impl<'a> History<'a> {
    pub fn new(review: &'a Review<'a>) -> Self {
        Self { review, known: HashMap::new(), signings: Default::default() }
    }

    /// `None` if no commit holds exactly what was signed.
    pub fn since(&mut self, entry: &Entry) -> Option<Since> {
        let (review, signed) = (self.review, entry.signed.as_ref()?);
        let signings = self.signings.get_or_init(|| {
            let log = review.project.folder.git_text(&["log", "--format=%H", "-n", MAX_SIGNINGS, "--", LEDGER_FILE]);
            log.unwrap_or_default().lines().map(str::to_owned).collect()
        });
        signed.commit.iter().chain(signings).find_map(|commit| {
            let past = self.known.entry(commit.clone()).or_insert_with(|| past(review, commit)).as_ref()?;
            let item = past.model.find(&entry.item.id()).ok()?;
            (fingerprints(&past.model, item, &past.code) == signed.fingerprints)
                .then(|| compare(review, entry.item, past, item))
        })
    }
}

fn past(review: &Review, commit: &str) -> Option<Past> {
    // The commit comes from a file that anyone can edit, and must not become an option of git.
    commit.bytes().all(|byte| byte.is_ascii_hexdigit()).then_some(())?;
    let folder = review.project.folder.at(commit);
    let model = Model::load(&folder, SPEC_FILE).ok()?;
    let mut sources = review.code.sources.clone();
    let handlers = model.items.iter().flat_map(Item::handler_paths).collect();
    let differing = folder.git_text(&["diff", "--name-only", "--no-renames", "--relative", "-z", commit, "--"]).ok()?;
    let untracked = folder.git_text(&["ls-files", "--others", "--exclude-standard", "-z"]).ok()?;
    let outside = review.code.sources.keys().filter(|path| path.starts_with("..")).map(String::as_str);
    for path in differing.split('\0').chain(untracked.split('\0')).chain(outside) {
        if code::is_code(path, &handlers) || review.code.sources.contains_key(path) {
            sources.remove(path);
            sources.extend(
                folder
                    .read(path)
                    .ok()
                    .filter(|bytes| !code::is_generated(path, bytes))
                    .map(|bytes| (path.to_owned(), code::unix_lines(bytes))),
            );
        }
    }
    Some(Past { code: Code::sort(sources, &model), model })
}

fn compare(review: &Review, now: &Item, past: &Past, then: &Item) -> Since {
    let difference = |what: &str, old: &str, new: &str| {
        let lines = || {
            TextDiff::configure()
                .timeout(std::time::Duration::from_secs(1))
                .diff_lines(old, new)
                .unified_diff()
                .context_radius(2)
                .to_string()
        };
        (old != new).then(|| Difference { what: what.into(), lines: lines() })
    };
    let files = |old: &BTreeSet<String>, new: &BTreeSet<String>| -> Vec<Difference> {
        old.union(new).filter_map(|path| difference(path, &past.code.text(path), &review.code.text(path))).collect()
    };
    let yaml = |model, item| crate::spec::print::yaml(&signed_form::format_1(model, item)).unwrap_or_default();
    let declaration = difference("declaration", &yaml(&past.model, then), &yaml(review.model, now));
    let handler = files(&past.code.handler_files(then), &review.code.handler_files(now));
    Since {
        own: declaration.into_iter().chain(handler).collect(),
        shared: files(&past.code.shared, &review.code.shared),
    }
}
