//! Findings as text, JSON and SARIF.

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use mcpgen_runtime::text::sanitize::escape_hidden;
use mcpgen_runtime::text::shorten;
use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use serde_json::{Value, json};

use super::{Diagnostic, Diagnostics, Severity};

/// A longer line, such as a whole minified file, is not worth an excerpt.
const MAX_EXCERPT_BYTES: usize = 4000;
const IN_URI: &AsciiSet = &CONTROLS.add(b' ').add(b'%').add(b'#').add(b'?');

pub fn text(findings: &Diagnostics, colour: bool) -> String {
    let renderer = if colour { Renderer::styled() } else { Renderer::plain() };
    findings.0.iter().map(|finding| one(&renderer, finding) + "\n\n").collect()
}

fn one(renderer: &Renderer, finding: &Diagnostic) -> String {
    let Diagnostic { place, severity, .. } = finding;
    let shown = |text: &str| escape_hidden(&shorten(text, 600)).into_owned();
    let level = if *severity == Severity::Error { Level::ERROR } else { Level::WARNING };
    let group = Group::with_title(level.primary_title(shown(&finding.message)).id(finding.code));
    let line = place.line_range();
    let mut group = if line.len() > MAX_EXCERPT_BYTES {
        group.element(Origin::path(&*place.source.name).line(place.line()).char_column(place.column()))
    } else {
        let span = place.span.start - line.start..place.span.end.clamp(place.span.start, line.end) - line.start;
        // One character for one, so that the marker stays under its text.
        let safe = |text: &str| text.replace(|c: char| c.is_control() && c != '\t' || c >= '\u{e0000}', "\u{fffd}");
        let text = &place.source.text[line];
        let span = safe(&text[..span.start]).len()..safe(&text[..span.end]).len();
        let snippet = Snippet::source(safe(text)).line_start(place.line()).path(&*place.source.name);
        group.element(snippet.annotation(AnnotationKind::Primary.span(span)))
    };
    if let Some(help) = &finding.help {
        group = group.element(Level::HELP.message(shown(help)));
    }
    renderer.render(&[group])
}

pub fn json(findings: &Diagnostics) -> Value {
    let one = |finding: &Diagnostic| {
        json!({
            "severity": level(finding),
            "code": finding.code,
            "message": finding.message,
            "file": finding.place.source.name,
            "line": finding.place.line(),
            "column": finding.place.column(),
            "help": finding.help,
        })
    };
    findings.0.iter().map(one).collect()
}

/// SARIF 2.1.0. `explain` gives the reason for a rule, where there is one.
pub fn sarif(findings: &Diagnostics, explain: impl Fn(&str) -> Option<&'static str>) -> Value {
    let codes: std::collections::BTreeSet<_> = findings.0.iter().map(|finding| finding.code).collect();
    let rule = |code: &&str| json!({ "id": code, "shortDescription": { "text": explain(code).unwrap_or("The spec cannot be served.") } });
    let result = |finding: &Diagnostic| {
        let Diagnostic { place, message, help, .. } = finding;
        let uri = utf8_percent_encode(&place.source.name.replace('\\', "/"), IN_URI).to_string();
        let region = json!({ "startLine": place.line(), "startColumn": place.column() });
        json!({
            "ruleId": finding.code,
            "level": level(finding),
            "message": { "text": help.as_ref().map_or(message.clone(), |help| format!("{message}; {help}")) },
            "locations": [{ "physicalLocation": { "artifactLocation": { "uri": uri }, "region": region } }],
        })
    };
    let driver = json!({ "name": "mcpgen", "version": env!("CARGO_PKG_VERSION"), "rules": codes.iter().map(rule).collect::<Value>() });
    json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{ "tool": { "driver": driver }, "columnKind": "unicodeCodePoints", "results": findings.0.iter().map(result).collect::<Value>() }],
    })
}

fn level(finding: &Diagnostic) -> &'static str {
    if finding.severity == Severity::Error { "error" } else { "warning" }
}
