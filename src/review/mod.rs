//! Each declaration together with its handler: what the code visibly does, and who has signed both.

mod code;
mod effects;
mod highlight;
pub mod history;
mod ledger;
mod mentions;
mod observations;
pub mod page;
mod signed_form;
mod syntax;

use std::collections::HashMap;

use anyhow::Result;

use self::code::Code;
pub use self::ledger::{Fingerprints, LEDGER_FILE, SignOff};
pub use self::observations::Observation;
use crate::model::{Item, Model};
use crate::project::Project;

pub struct Review<'a> {
    project: &'a Project,
    pub model: &'a Model,
    code: Code,
    /// One for each of the model's items.
    pub entries: Vec<Entry<'a>>,
}

pub struct Entry<'a> {
    pub item: &'a Item,
    pub now: Fingerprints,
    pub signed: Option<SignOff>,
    pub is_stub: bool,
    pub observations: Vec<Observation>,
}

impl Entry<'_> {
    /// The parts that differ from what was signed.
    pub fn changed(&self) -> Vec<&'static str> {
        let Some(SignOff { fingerprints: then, .. }) = &self.signed else { return Vec::new() };
        let parts = [
            ("declaration", then.declaration != self.now.declaration),
            ("handler", then.handler != self.now.handler),
            ("shared code", then.shared != self.now.shared),
        ];
        parts.into_iter().filter_map(|(part, differs)| differs.then_some(part)).collect()
    }

    pub fn status(&self) -> &'static str {
        match &self.signed {
            None => "unreviewed",
            Some(signed) if signed.fingerprints == self.now => "approved",
            Some(_) => "changed",
        }
    }

    pub fn is_approved(&self) -> bool {
        self.status() == "approved"
    }
}

impl<'a> Review<'a> {
    pub fn new(project: &'a Project, model: &'a Model) -> Result<Self> {
        let code = Code::read(project, model)?;
        let mut signed = ledger::read(&project.folder)?;
        let observer = observations::Observer::new(&code, model);
        let entries = model.items.iter().enumerate().map(|(index, item)| {
            let (is_stub, observations) = observer.observe(index, item);
            Entry {
                item,
                now: fingerprints(model, item, &code),
                signed: signed.remove(&item.id()),
                is_stub,
                observations,
            }
        });
        let entries = entries.collect();
        drop(observer);
        Ok(Self { project, model, code, entries })
    }

    /// Signs `items` as they are now. Those that are signed already keep their sign-off.
    pub fn approve(&self, items: &[&Item], reviewer: &str) -> Result<Vec<String>> {
        let commit = self.project.folder.git_text(&["rev-parse", "--verify", "--quiet", "HEAD"]).ok();
        let chosen: std::collections::HashSet<String> = items.iter().map(|item| item.id()).collect();
        let due = self.entries.iter().filter(|entry| !entry.is_approved() && chosen.contains(&entry.item.id()));
        let sign = |entry: &Entry| {
            (
                entry.item.id(),
                SignOff { reviewer: reviewer.into(), commit: commit.clone(), fingerprints: entry.now.clone() },
            )
        };
        let signed: HashMap<String, SignOff> = due.map(sign).collect();
        ledger::write(&self.project.folder, self.model.items.iter().map(Item::id).collect(), &signed)?;
        Ok(self.model.items.iter().map(Item::id).filter(|id| signed.contains_key(id)).collect())
    }
}

fn fingerprints(model: &Model, item: &Item, code: &Code) -> Fingerprints {
    let mut declaration = signed_form::format_1(model, item);
    declaration.sort_all_objects();
    Fingerprints {
        declaration: code::fingerprint([declaration.to_string().as_bytes()]),
        handler: code.handler_fingerprint(item),
        shared: code.shared_fingerprint.clone(),
    }
}
