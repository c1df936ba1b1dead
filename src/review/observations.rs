//! Holds what a handler visibly does against what its declaration claims.

use std::collections::{BTreeMap, HashMap, HashSet};

use mcpgen_runtime::catalog::Kind;
use serde::Serialize;

use super::code::Code;
use super::effects::{self, Effect, Function, Reading};
use crate::model::types::{self, Body, Types};
use crate::model::{Item, Model};

/// Methods so common that a helper of the same name says nothing about a call.
const COMMON: [&str; 8] = ["new", "default", "from", "clone", "fmt", "call", "start", "main"];

#[derive(Clone, Debug, Serialize)]
pub struct Observation {
    pub text: String,
    pub file: String,
    pub line: usize,
    /// Whether it contradicts the declaration or invites injection.
    pub flagged: bool,
}

pub struct Observer<'a> {
    code: &'a Code,
    types: Types,
    readings: HashMap<&'a str, Result<Reading, usize>>,
    /// Where shared functions are, by name: the file, and the place among its functions.
    helpers: HashMap<String, Vec<(&'a str, usize)>>,
}

impl<'a> Observer<'a> {
    pub fn new(code: &'a Code, model: &Model) -> Self {
        let files = code.sources.keys().filter(|path| path.ends_with(".rs"));
        let readings: HashMap<_, _> = files
            .map(|path| (path.as_str(), effects::read(&code.text(path)).map_err(|error| error.span().start().line)))
            .collect();
        let mut helpers = HashMap::<String, Vec<_>>::new();
        for path in &code.shared {
            let functions = readings
                .get(path.as_str())
                .and_then(|reading| reading.as_ref().ok())
                .into_iter()
                .flat_map(|reading| &reading.functions);
            for (index, function) in functions.enumerate().filter(|(_, function)| !COMMON.contains(&&*function.name)) {
                helpers.entry(function.name.clone()).or_default().push((path.as_str(), index));
            }
        }
        Self { code, types: types::map(model), readings, helpers }
    }

    /// Whether the handler of the model's item at `index` is a stub, and what there is to see in it.
    pub fn observe(&self, index: usize, item: &Item) -> (bool, Vec<Observation>) {
        let mut observations = Vec::new();
        let mut seen = BTreeMap::new();
        for file in self.code.handler_files(item) {
            match self.readings.get(file.as_str()) {
                Some(Ok(reading)) => {
                    reading.functions.iter().for_each(|function| self.effects(function, &file, &mut seen))
                }
                Some(Err(line)) => observations.push(Observation {
                    text: "is not valid Rust, so it was not read".into(),
                    file,
                    line: *line,
                    flagged: true,
                }),
                None => {}
            }
        }
        for ((effect, file, line), via) in seen {
            let contradiction = contradiction(effect, item);
            let flagged = contradiction.is_some() || matches!(effect, Effect::FormatsShell | Effect::FormatsSql);
            let text = format!(
                "{}{via}{}",
                in_words(effect),
                contradiction.map_or(String::new(), |claim| format!(", but {claim}"))
            );
            observations.push(Observation { text, file, line, flagged });
        }
        let main = item.handler_paths().into_iter().next().filter(|_| item.has_handler());
        let Some((file, Ok(reading))) = main.as_ref().and_then(|file| Some((file, self.readings.get(file.as_str())?)))
        else {
            return (main.is_some_and(|file| !self.code.sources.contains_key(&file)), observations);
        };
        let arguments = self.types.items[index]
            .iter()
            .filter(|definition| definition.name == "Args" && !reading.is_stub && !reading.passes_arguments);
        let fields = arguments
            .flat_map(|definition| if let Body::Struct(fields) = &definition.body { &fields.named[..] } else { &[] });
        for field in fields.filter(|field| !reading.fields.contains(&field.name)) {
            observations.push(Observation {
                text: format!("ignores the argument `{}`", field.key),
                file: file.clone(),
                line: 0,
                flagged: true,
            });
        }
        observations.sort_by_key(|observation| !observation.flagged);
        (reading.is_stub, observations)
    }

    /// A function's own effects, and those of the helpers that it calls, placed at the call.
    fn effects(&self, function: &Function, file: &str, seen: &mut BTreeMap<(Effect, String, usize), String>) {
        seen.extend(function.effects.iter().map(|(effect, line)| ((*effect, file.to_owned(), *line), String::new())));
        for (name, line) in &function.calls {
            let (mut pending, mut visited) = (vec![name], HashSet::new());
            while let Some(next) = pending.pop() {
                for (path, index) in self.helpers.get(next).filter(|_| visited.insert(next)).into_iter().flatten() {
                    let Ok(Reading { functions, .. }) = &self.readings[path] else { continue };
                    for (effect, there) in &functions[*index].effects {
                        seen.entry((*effect, file.to_owned(), *line))
                            .or_insert_with(|| format!(" (through `{name}`, at {path}:{there})"));
                    }
                    pending.extend(functions[*index].calls.iter().map(|(name, _)| name));
                }
            }
        }
    }
}

fn in_words(effect: Effect) -> &'static str {
    match effect {
        Effect::FormatsShell => "puts a value into a shell command",
        Effect::FormatsSql => "formats a value into SQL",
        Effect::Process => "starts a process",
        Effect::DeletesFiles => "deletes files",
        Effect::WritesFiles => "writes files",
        Effect::WritesSql => "holds SQL that writes",
        Effect::WritesRemotely => "sends a request that changes things",
        Effect::Network => "uses the network",
        Effect::Environment => "reads the environment",
        Effect::Unsafe => "uses `unsafe`",
    }
}

fn contradiction(effect: Effect, item: &Item) -> Option<&'static str> {
    let writes =
        matches!(effect, Effect::DeletesFiles | Effect::WritesFiles | Effect::WritesSql | Effect::WritesRemotely);
    match effect {
        _ if writes && item.kind() != Kind::Tool => Some("only tools should change anything"),
        _ if writes && item.declaration.is_read_only() => Some("the tool claims readOnlyHint: true"),
        Effect::DeletesFiles if item.annotations().destructive_hint == Some(false) => {
            Some("the tool claims destructiveHint: false")
        }
        Effect::Network | Effect::WritesRemotely if item.annotations().open_world_hint == Some(false) => {
            Some("the tool claims openWorldHint: false")
        }
        _ => None,
    }
}
