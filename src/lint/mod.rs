//! Advice on a spec that can be served. A finding here is a warning, and never blocks generation.

mod rules;
mod subject;

use serde::Serialize;

pub use self::rules::RULES;
use self::subject::Subject;
use crate::diagnostic::{Diagnostic, Diagnostics, Place, Severity};
use crate::model::{Item, Model};

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Group {
    Design,
    Safety,
    Portability,
    /// Matters of taste, and limits that hosts are only reported to have. Off by default.
    Pedantic,
}

#[derive(Serialize)]
pub struct Rule {
    pub name: &'static str,
    pub group: Group,
    pub reason: &'static str,
    pub fix: &'static str,
    #[serde(skip)]
    check: fn(&Subject, &mut Report),
}

/// Takes one rule's findings.
struct Report(Vec<(Place, String)>);

impl Report {
    fn add(&mut self, place: Place, message: impl Into<String>) {
        self.0.push((place, message.into()));
    }
}

pub fn rule(name: &str) -> Option<&'static Rule> {
    RULES.iter().find(|rule| rule.name == name)
}

/// The findings on every declaration, less those that are waived.
pub fn run(model: &Model, pedantic: bool) -> Diagnostics {
    let mut findings = Diagnostics(model.items.iter().flat_map(|item| on(model, item, pedantic)).collect());
    findings.tidy();
    findings
}

/// The findings on one declaration. Those on the server as a whole come with the first.
pub fn on(model: &Model, item: &Item, pedantic: bool) -> Vec<Diagnostic> {
    let subject = Subject::new(model, item);
    let mut findings = Vec::new();
    let server = model.root.child("server").node().span.clone();
    for rule in RULES.iter().filter(|rule| {
        (pedantic || rule.group != Group::Pedantic) && model.root.value()["allow"].get(rule.name).is_none()
    }) {
        let mut report = Report(Vec::new());
        (rule.check)(&subject, &mut report);
        // A declaration's waiver does not reach the server's own text.
        report.0.retain(|(place, _)| {
            !item.allow.contains_key(rule.name)
                || (server.contains(&place.span.start) && place.source.name == model.root.tree.source.name)
        });
        findings.extend(report.0.into_iter().map(|(place, message)| Diagnostic {
            severity: Severity::Warning,
            code: rule.name,
            message,
            place,
            help: Some(rule.fix.into()),
        }));
    }
    findings
}
