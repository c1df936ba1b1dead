//! reviews.toml.
//!
//! Every declaration has a table, signed or not, in sorted order. So two branches that sign
//! different declarations change lines that lie apart, and git merges them by itself.

use std::collections::{BTreeSet, HashMap};

use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};
use toml_edit::{DocumentMut, Item, Table};

use crate::project::disk;
use crate::spec::folder::Folder;

pub const LEDGER_FILE: &str = "reviews.toml";
const FORMAT: i64 = 1;
const NEW_LEDGER: &str =
    "# Sign-offs, written by `mcpgen review approve`. An empty table is not signed yet.\nformat = 1\n";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Fingerprints {
    pub declaration: String,
    pub handler: String,
    pub shared: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SignOff {
    pub reviewer: String,
    /// What was checked out, if the crate is in git.
    pub commit: Option<String>,
    #[serde(flatten)]
    pub fingerprints: Fingerprints,
}

fn document(folder: &Folder) -> Result<DocumentMut> {
    let label = folder.label(LEDGER_FILE);
    let text = if folder.path.join(LEDGER_FILE).exists() { folder.read_text(LEDGER_FILE)? } else { NEW_LEDGER.into() };
    ensure!(
        !text.contains("\n<<<<<<< "),
        "{label} has a merge conflict; keep either side, and `mcpgen review` shows what still needs a sign-off"
    );
    let document: DocumentMut = text.parse().with_context(|| format!("cannot read {label}"))?;
    match document.get("format").map(Item::as_integer) {
        None | Some(Some(FORMAT)) => Ok(document),
        Some(Some(newer @ 2..)) => {
            bail!("{label} is in format {newer}, and this mcpgen reads formats up to {FORMAT}; install a newer mcpgen")
        }
        Some(_) => bail!("`format` in {label} must be {FORMAT}"),
    }
}

/// The sign-offs by `KIND:NAME`.
pub fn read(folder: &Folder) -> Result<HashMap<String, SignOff>> {
    let document = document(folder)?;
    let tables =
        document.iter().filter_map(|(id, item)| Some((id, item.as_table().filter(|table| !table.is_empty())?)));
    let sign_off = |(id, table): (&str, &Table)| {
        let read = toml_edit::de::from_document(DocumentMut::from(table.clone()));
        Ok((
            id.to_owned(),
            read.with_context(|| format!("cannot read the sign-off of {id} in {}", folder.label(LEDGER_FILE)))?,
        ))
    };
    tables.map(sign_off).collect()
}

/// Records `signed`, keeps the other sign-offs of `declared` with their comments, and drops the rest.
pub fn write(folder: &Folder, declared: BTreeSet<String>, signed: &HashMap<String, SignOff>) -> Result<()> {
    let mut document = document(folder)?;
    document.retain(|id, item| !item.is_table() || declared.contains(id));
    for (position, id) in (1..).zip(&declared) {
        let table = document
            .entry(id)
            .or_insert(toml_edit::table())
            .as_table_mut()
            .with_context(|| format!("`{id}` in {LEDGER_FILE} is not a table"))?;
        table.set_position(Some(position));
        if let Some(sign_off) = signed.get(id) {
            table.remove("commit");
            toml_edit::ser::to_document(sign_off)?.iter().for_each(|(key, value)| table[key] = value.clone());
        }
    }
    disk::rewrite(&folder.path.join(LEDGER_FILE), &document.to_string())
}
