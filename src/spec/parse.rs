//! YAML 1.2, and so JSON, into a [`Tree`].
//!
//! This reads the parser's events rather than going through serde, which would stop at the first
//! repeated key and could not tell `1.10` from `1.1`.

use std::collections::HashMap;
use std::ops::Range;
use std::rc::Rc;

use indexmap::IndexMap;
use serde_json::Value;
use serde_saphyr::granit_parser::{Event, Options, Parser, ScalarStyle, StrInput, Tag};

use super::limits;
use super::tree::{Content, Node, Tree};
use crate::diagnostic::{Diagnostic, Diagnostics, Place, Source};

/// `None` when the text is too broken to go on with; `findings` then says why.
pub fn parse(file: &str, source: Rc<Source>, findings: &mut Diagnostics) -> Option<Tree> {
    let mut options = Options::default();
    // People close a long `[…]` or `{…}` at the margin, as JSON has taught them.
    options.strict_indentation = false;
    options.set_emit_comments(false);
    let parser = Parser::new_from_str_with_options(&source.text, options);
    let mut reader =
        Reader { parser, source: &source, anchors: HashMap::new(), weight: 0, copied: 0, deepest: 0, findings };
    match reader.document() {
        Ok(root) => Some(Tree { file: file.to_owned(), source: source.clone(), value: root.to_value(), root }),
        Err(fatal) => {
            findings.0.push(*fatal);
            None
        }
    }
}

type Read<T> = Result<T, Box<Diagnostic>>;

struct Anchored {
    node: Node,
    weight: usize,
    height: usize,
}

struct Reader<'a> {
    parser: Parser<'a, StrInput<'a>>,
    source: &'a Rc<Source>,
    anchors: HashMap<usize, Anchored>,
    /// The size of all that was read, and of the part that was copied for aliases.
    weight: usize,
    copied: usize,
    deepest: usize,
    findings: &'a mut Diagnostics,
}

impl<'a> Reader<'a> {
    fn place(&self, span: Range<usize>) -> Place {
        let end = self.source.text.len();
        Place { source: self.source.clone(), span: span.start.min(end)..span.end.min(end) }
    }

    fn fatal(&self, code: &'static str, span: Range<usize>, message: impl Into<String>) -> Box<Diagnostic> {
        Box::new(Diagnostic::error(code, self.place(span), message))
    }

    fn next(&mut self) -> Read<(Event<'a>, Range<usize>)> {
        match self.parser.next_event() {
            Some(Ok((event, span))) => Ok((event, span.byte_range().unwrap_or_default())),
            Some(Err(error)) => {
                let at = error.marker().byte_offset().unwrap_or_default();
                let mut fatal = self.fatal("syntax", at..at, error.info());
                fatal.help("indent with spaces, and quote text that holds `: ` or ` #`, or starts with a symbol");
                Err(fatal)
            }
            None => Err(self.fatal("syntax", 0..0, "the file ends too soon")),
        }
    }

    fn document(&mut self) -> Read<Node> {
        let mut root = None;
        loop {
            match self.next()? {
                (Event::StreamEnd { .. }, _) => {
                    return root.ok_or_else(|| self.fatal("syntax", 0..0, "the file is empty"));
                }
                (Event::StreamStart { .. } | Event::DocumentStart { .. } | Event::DocumentEnd { .. }, _) => {}
                (event, span) => match self.node(event, span, 1)? {
                    Node { content: Content::Scalar(Value::Null), .. } => {}
                    second if root.is_some() => {
                        return Err(self.fatal(
                            "syntax",
                            second.span,
                            "a second YAML document starts here; remove the `---`",
                        ));
                    }
                    first => root = Some(first),
                },
            }
        }
    }

    fn node(&mut self, event: Event<'a>, mut span: Range<usize>, depth: usize) -> Read<Node> {
        let (weight_before, deepest_before) = (self.weight, std::mem::take(&mut self.deepest));
        let anchor = event.anchor_id();
        self.reach(depth, &span)?;
        self.weight += limits::VALUE_BYTES;
        let is_text = self.is_tagged_as_text(event.tag(), &span);
        let content = match event {
            Event::Scalar { value, style, .. } => {
                self.weight += value.len();
                Content::Scalar(if matches!(style, ScalarStyle::Plain { .. }) && !is_text {
                    plain(&value)
                } else {
                    value.into()
                })
            }
            Event::SequenceStart { .. } => self.list(&mut span, depth)?,
            Event::MappingStart { .. } => self.map(&mut span, depth)?,
            other => {
                let known = other.alias_id().filter(|id| self.anchors.contains_key(id));
                let id = known
                    .ok_or_else(|| self.fatal("syntax", span.clone(), "an alias cannot stand inside its own anchor"))?;
                let Anchored { weight, height, .. } = self.anchors[&id];
                self.reach(depth + height, &span)?;
                self.copy(weight, &span)?;
                self.weight += weight;
                span = if height == 0 { self.anchors[&id].node.span.clone() } else { span };
                self.anchors[&id].node.content.clone()
            }
        };
        let node = Node { span, key: None, content };
        if let Some(id) = anchor {
            let weight = self.weight - weight_before;
            self.copy(weight, &node.span)?;
            self.anchors.insert(id, Anchored { node: node.clone(), weight, height: self.deepest - depth });
        }
        self.deepest = self.deepest.max(deepest_before);
        Ok(node)
    }

    fn reach(&mut self, depth: usize, span: &Range<usize>) -> Read<()> {
        self.deepest = self.deepest.max(depth);
        if depth > limits::DEPTH {
            return Err(self.fatal(
                "limit",
                span.clone(),
                format!("nested deeper than the limit of {} levels", limits::DEPTH),
            ));
        }
        Ok(())
    }

    fn copy(&mut self, weight: usize, span: &Range<usize>) -> Read<()> {
        self.copied += weight;
        if self.copied > limits::COPIED_BYTES {
            let message = format!("aliases expand to more than the limit of {} MiB", limits::COPIED_BYTES >> 20);
            return Err(self.fatal("limit", span.clone(), message));
        }
        Ok(())
    }

    fn is_tagged_as_text(&mut self, tag: Option<&Tag>, span: &Range<usize>) -> bool {
        let Some(tag) = tag else { return false };
        if !matches!(tag.core_suffix(), Some("str" | "int" | "float" | "bool" | "null" | "map" | "seq")) {
            let place = self.place(span.clone());
            let finding =
                self.findings.error("syntax", place, format!("the YAML tag `{}` is not supported", tag.original()));
            finding.help("quote text that starts with `!`; to use another file, write `$ref` or `file`");
        }
        tag.core_suffix() == Some("str")
    }

    fn list(&mut self, span: &mut Range<usize>, depth: usize) -> Read<Content> {
        let mut items: Vec<Node> = Vec::new();
        loop {
            match self.next()? {
                (Event::SequenceEnd { .. }, end) => {
                    span.end = self.end_of(span, &end, items.last());
                    return Ok(Content::List(items));
                }
                (event, item) => items.push(self.node(event, item, depth + 1)?),
            }
        }
    }

    fn map(&mut self, span: &mut Range<usize>, depth: usize) -> Read<Content> {
        let mut entries = IndexMap::<String, Node>::new();
        let mut merged = Vec::new();
        loop {
            let (key, key_span, is_merge) = match self.next()? {
                (Event::MappingEnd { .. }, end) => {
                    span.end =
                        self.end_of(span, &end, entries.values().chain(&merged).max_by_key(|node| node.span.end));
                    break;
                }
                (Event::Scalar { value, style, .. }, at) => {
                    (value.to_string(), at, matches!(style, ScalarStyle::Plain { .. }) && value == "<<")
                }
                (_, at) => {
                    return Err(self.fatal("syntax", at, "a key must be text; quote text that starts with `{{`"));
                }
            };
            self.weight += key.len();
            let (event, value_span) = self.next()?;
            let value = Node { key: Some(key_span.clone()), ..self.node(event, value_span, depth + 1)? };
            if is_merge {
                merged.push(value);
            } else if let Some(first) = entries.get(&key) {
                let line = self.place(first.key.clone().unwrap_or_default()).line();
                let place = self.place(key_span);
                self.findings
                    .error("duplicate-key", place, format!("the key `{key}` is repeated"))
                    .help(format!("it first stands on line {line}; keep one"));
            } else {
                entries.insert(key, value);
            }
        }
        for source in
            merged.into_iter().flat_map(|node| if let Content::List(each) = node.content { each } else { vec![node] })
        {
            let Content::Map(defaults) = source.content else {
                return Err(self.fatal("syntax", source.span, "`<<` merges only maps"));
            };
            for (key, value) in defaults {
                entries.entry(key).or_insert(value);
            }
        }
        Ok(Content::Map(entries))
    }

    /// A block collection ends with its last value; the parser's end lies past the comments that follow.
    fn end_of(&self, start: &Range<usize>, end: &Range<usize>, last: Option<&Node>) -> usize {
        let rest = |at: usize| self.source.text.get(at..).unwrap_or_default();
        let in_brackets = rest(start.start).starts_with(['[', '{']) && rest(end.start).starts_with([']', '}']);
        if in_brackets { end.start + 1 } else { last.map_or(start.end, |last| last.span.end.max(start.start)) }
    }
}

/// An unquoted scalar. `yes`, `no`, `007`, `+1`, `1_000` and `.inf` stay text.
fn plain(text: &str) -> Value {
    match text {
        "" | "~" | "null" | "Null" | "NULL" => Value::Null,
        "true" | "True" | "TRUE" => true.into(),
        "false" | "False" | "FALSE" => false.into(),
        _ if text.starts_with("0x") => u64::from_str_radix(&text[2..], 16).map_or_else(|_| text.into(), Value::from),
        _ if text.starts_with(|first: char| first.is_ascii_digit() || "-.".contains(first)) => {
            let escape_invisible = if text.starts_with('.') { format!("0{text}") } else { text.to_owned() };
            escape_invisible.parse().map_or_else(|_| text.into(), Value::Number)
        }
        _ => text.into(),
    }
}
