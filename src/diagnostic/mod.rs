//! Findings, each with its place and a way to mend it.

pub mod render;

use std::collections::HashSet;
use std::ops::Range;
use std::rc::Rc;

use mcpgen_runtime::text::closest;

/// A file's text.
pub struct Source {
    /// The path as it is shown.
    pub name: String,
    pub text: String,
    line_starts: Vec<usize>,
}

impl Source {
    pub fn new(name: String, text: String) -> Rc<Self> {
        let line_starts = std::iter::once(0).chain(text.match_indices('\n').map(|(at, _)| at + 1)).collect();
        Rc::new(Self { name, text, line_starts })
    }
}

#[derive(Clone)]
pub struct Place {
    pub source: Rc<Source>,
    /// In bytes.
    pub span: Range<usize>,
}

impl Place {
    /// The line on which the place starts, from 1.
    pub fn line(&self) -> usize {
        self.source.line_starts.partition_point(|start| *start <= self.span.start)
    }

    /// In characters, from 1.
    pub fn column(&self) -> usize {
        self.source.text[self.line_range().start..self.span.start].chars().count() + 1
    }

    fn line_range(&self) -> Range<usize> {
        let starts = &self.source.line_starts;
        starts[self.line() - 1]..starts.get(self.line()).map_or(self.source.text.len(), |next| next - 1)
    }
}

impl std::fmt::Display for Place {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "{}:{}:{}", self.source.name, self.line(), self.column())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    /// The spec cannot be served right.
    Error,
    Warning,
}

#[derive(Clone)]
pub struct Diagnostic {
    pub severity: Severity,
    pub code: &'static str,
    pub message: String,
    pub place: Place,
    pub help: Option<String>,
}

impl Diagnostic {
    pub fn error(code: &'static str, place: Place, message: impl Into<String>) -> Self {
        Self { severity: Severity::Error, code, message: message.into(), place, help: None }
    }

    pub fn help(&mut self, help: impl Into<String>) -> &mut Self {
        self.help = Some(help.into());
        self
    }

    /// Helps with the likeliest of `known`, or else by naming them.
    pub fn suggest<'a>(&mut self, word: &str, known: impl IntoIterator<Item = &'a str>) -> &mut Self {
        let known: Vec<&str> = known.into_iter().collect();
        match closest(word, known.iter().copied()) {
            Some(likely) => self.help(format!("did you mean `{likely}`?")),
            None if known.is_empty() || known.len() > 20 => self,
            None => self.help(format!("expected one of `{}`", known.join("`, `"))),
        }
    }
}

/// Every finding of one run.
#[derive(Default)]
pub struct Diagnostics(pub Vec<Diagnostic>);

impl Diagnostics {
    pub fn error(&mut self, code: &'static str, place: Place, message: impl Into<String>) -> &mut Diagnostic {
        self.0.push_mut(Diagnostic::error(code, place, message))
    }

    pub fn count(&self, severity: Severity) -> usize {
        self.0.iter().filter(|finding| finding.severity == severity).count()
    }

    /// In file order, and once each although a shared schema is checked at every use.
    pub fn tidy(&mut self) {
        let mut seen = HashSet::new();
        self.0
            .retain(|each| seen.insert((each.place.source.name.clone(), each.place.span.start, each.message.clone())));
        self.0.sort_by(|a, b| {
            (&a.place.source.name, a.place.span.start).cmp(&(&b.place.source.name, b.place.span.start))
        });
    }
}

impl std::fmt::Display for Diagnostics {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str(&render::text(self, false))
    }
}

impl std::fmt::Debug for Diagnostics {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        std::fmt::Display::fmt(self, out)
    }
}

/// `count` with its noun, as in "1 error" and "2 errors".
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
