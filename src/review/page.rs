//! The review as one HTML page that needs nothing else.

use anyhow::Result;
use base64::Engine;
use mcpgen_runtime::catalog::Kind;
use serde::Serialize;
use sha2::{Digest, Sha256};

use super::history::{Difference, History};
use super::{Entry, Observation, Review, highlight};
use crate::emit::templates;
use crate::lint::{self, Group};
use crate::model::describe::{Description, Pair, describe};

/// A larger shared file is named but not shown.
const MAX_SHOWN_BYTES: usize = 200_000;

#[derive(Serialize)]
struct Page<'a> {
    name: &'a str,
    version: &'a str,
    instructions: &'a str,
    tokens: usize,
    approved: usize,
    flagged: usize,
    cards: Vec<Card<'a>>,
    shared: Vec<Listing>,
    shared_changes: Vec<Difference>,
    style: String,
    script: String,
    script_hash: String,
}

#[derive(Serialize)]
struct Card<'a> {
    about: Description,
    status: &'static str,
    reviewer: &'a str,
    changed: String,
    changes: Vec<Difference>,
    code: &'static str,
    observations: &'a [Observation],
    lints: Vec<Pair>,
    findings: usize,
    listings: Vec<Listing>,
    #[serde(skip)]
    risk: usize,
}

#[derive(Serialize)]
struct Listing {
    path: String,
    html: String,
}

pub fn render(review: &Review) -> Result<String> {
    let mut history = History::new(review);
    let mut shared_changes = Vec::new();
    let mut cards: Vec<Card> =
        review.entries.iter().map(|entry| card(review, entry, &mut history, &mut shared_changes)).collect();
    cards.sort_by_key(|card| std::cmp::Reverse(card.risk));
    let script = templates::text("review/page.js");
    let page = Page {
        name: review.model.identity.server_info.name.as_str(),
        version: review.model.identity.server_info.version.as_str(),
        instructions: review.model.identity.instructions.as_deref().unwrap_or_default(),
        tokens: cards.iter().filter(|card| card.about.kind == Kind::Tool.name()).map(|card| card.about.tokens).sum(),
        approved: review.entries.iter().filter(|entry| entry.is_approved()).count(),
        flagged: cards.iter().filter(|card| card.findings > 0).count(),
        shared: review.code.shared.iter().map(|path| listing(review, path, &[])).collect(),
        style: templates::text("review/page.css"),
        script_hash: base64::engine::general_purpose::STANDARD.encode(Sha256::digest(&script)),
        script,
        cards,
        shared_changes,
    };
    templates::render("review/page.html", &page)
}

fn card<'a>(
    review: &Review,
    entry: &'a Entry,
    history: &mut History,
    shared_changes: &mut Vec<Difference>,
) -> Card<'a> {
    let item = entry.item;
    let lints = lint::on(review.model, item, false);
    let unsafe_lints =
        lints.iter().filter(|finding| lint::rule(finding.code).is_some_and(|rule| rule.group == Group::Safety)).count();
    let flagged = entry.observations.iter().filter(|observation| observation.flagged).count();
    let policy = &item.declaration.policy;
    let writes = item.kind() == Kind::Tool && !item.declaration.is_read_only();
    // Each weight outranks all that follow it.
    let risks = [
        flagged + unsafe_lints > 0,
        item.may_destroy(),
        writes,
        writes && policy.scopes.is_empty() && !policy.confirm,
        !entry.observations.is_empty(),
        !policy.sanitize || !item.allow.is_empty(),
        !entry.is_approved(),
        item.has_handler(),
    ];
    let since = (entry.status() == "changed").then(|| history.since(entry)).flatten();
    for difference in since.iter().flat_map(|since| &since.shared) {
        if !shared_changes.contains(difference) {
            shared_changes.push(difference.clone());
        }
    }
    Card {
        about: describe(item),
        status: entry.status(),
        reviewer: entry.signed.as_ref().map_or("", |signed| &signed.reviewer),
        changed: entry.changed().join(", "),
        changes: since.map(|since| since.own).unwrap_or_default(),
        code: if !item.has_handler() {
            "fixed"
        } else if entry.is_stub {
            "stub"
        } else {
            "written"
        },
        observations: &entry.observations,
        findings: flagged + lints.len(),
        lints: lints.into_iter().map(|finding| Pair { name: finding.code.into(), value: finding.message }).collect(),
        listings: review
            .code
            .handler_files(item)
            .iter()
            .map(|path| listing(review, path, &entry.observations))
            .collect(),
        risk: risks.into_iter().fold(0, |risk, present| risk * 2 + usize::from(present)),
    }
}

fn listing(review: &Review, path: &str, observations: &[Observation]) -> Listing {
    let text = review.code.text(path);
    let is_shown = !text.contains('\0') && (text.len() <= MAX_SHOWN_BYTES || path.ends_with(".rs"));
    let lines = highlight::lines(path, if is_shown { &text } else { "(binary or too large to show)" });
    let line = |(html, number): (String, usize)| {
        let here = observations.iter().find(|observation| observation.line == number && observation.file == path);
        let class = here.map_or("", |observation| if observation.flagged { " flagged" } else { " noted" });
        format!("<span class=\"line{class}\">{html}\n</span>")
    };
    Listing { path: path.into(), html: lines.into_iter().zip(1..).map(line).collect() }
}
