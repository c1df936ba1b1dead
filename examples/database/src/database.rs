//! Queries that cannot write.

use std::path::PathBuf;

use mcpgen_runtime::HandlerError;
use rusqlite::hooks::{AuthAction, AuthContext, Authorization};
use rusqlite::limits::Limit;
use rusqlite::types::{Value, ValueRef};
use rusqlite::{Connection, OpenFlags, params_from_iter};

use crate::Context;
use crate::generated::schemas::{Cell, Rows};

/// Also the most text that one query may gather.
const MAX_VALUE_BYTES: i32 = 1 << 20;

pub struct Database {
    pub path: Option<PathBuf>,
}

impl Database {
    pub fn check(&self) -> rusqlite::Result<()> {
        self.connect()?.query_row("SELECT count(*) FROM sqlite_schema", [], |_| Ok(()))
    }

    /// `readOnlyHint` is only a claim. This is the enforcement: a read-only file, and an authorizer
    /// that also stops ATTACH and VACUUM INTO, which would write other files.
    fn connect(&self) -> rusqlite::Result<Connection> {
        let mut connection = match &self.path {
            Some(path) => Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_ONLY)?,
            None => Connection::open_in_memory()
                .and_then(|sample| sample.execute_batch(include_str!("sample.sql")).map(|()| sample))?,
        };
        connection.set_limit(Limit::SQLITE_LIMIT_LENGTH, MAX_VALUE_BYTES)?;
        connection.authorizer(Some(|request: AuthContext| match request.action {
            AuthAction::Select | AuthAction::Read { .. } | AuthAction::Function { .. } | AuthAction::Recursive => {
                Authorization::Allow
            }
            _ => Authorization::Deny,
        }))?;
        Ok(connection)
    }
}

/// Runs one statement. SQLite's complaints go to the model, which can mend its SQL.
pub fn select(cx: &Context, sql: &str, parameters: &[Option<Cell>], limit: u64) -> Result<Rows, HandlerError> {
    let mut connection = cx.state.database.connect()?;
    let call = cx.clone();
    connection.progress_handler(1000, Some(move || call.is_cancelled()))?;
    let complaint = |error: rusqlite::Error| HandlerError::message(format!("SQLite refused the query: {error}"));
    let mut statement = connection.prepare(sql).map_err(complaint)?;
    let columns: Vec<String> = statement.column_names().map(str::to_owned).collect();
    let mut found = statement.query(params_from_iter(parameters.iter().map(parameter))).map_err(complaint)?;
    let (mut rows, mut bytes) = (Vec::new(), 0);
    while let Some(row) = found.next().map_err(complaint)? {
        if rows.len() as u64 == limit {
            return Ok(Rows { columns, rows, truncated: true });
        }
        let values = (0..columns.len()).map(|index| row.get_ref(index)).collect::<Result<Vec<_>, _>>()?;
        bytes += values.iter().map(|value| value.as_str().map_or(0, str::len)).sum::<usize>();
        if bytes > MAX_VALUE_BYTES as usize {
            return Err(HandlerError::message("The rows hold too much text. Select fewer rows or columns."));
        }
        rows.push(values.into_iter().map(cell).collect());
    }
    Ok(Rows { columns, rows, truncated: false })
}

/// The first column of a query that gives text.
pub fn texts(cx: &Context, sql: &str) -> Result<Vec<String>, HandlerError> {
    let rows = select(cx, sql, &[], u64::MAX)?.rows.into_iter().flatten();
    Ok(rows.filter_map(|cell| if let Some(Cell::Text(text)) = cell { Some(text) } else { None }).collect())
}

pub fn tables(cx: &Context) -> Result<Vec<String>, HandlerError> {
    texts(cx, "SELECT name FROM sqlite_schema WHERE type IN ('table', 'view') ORDER BY name")
}

fn parameter(cell: &Option<Cell>) -> Value {
    match cell {
        None => Value::Null,
        Some(Cell::Text(text)) => Value::Text(text.clone()),
        Some(Cell::Integer(integer)) => Value::Integer(*integer),
        Some(Cell::Number(number)) => Value::Real(*number),
    }
}

fn cell(value: ValueRef) -> Option<Cell> {
    Some(match value {
        ValueRef::Null => return None,
        ValueRef::Integer(integer) => Cell::Integer(integer),
        ValueRef::Real(real) if real.is_finite() => Cell::Number(real),
        ValueRef::Real(real) => Cell::Text(real.to_string()),
        ValueRef::Text(text) => Cell::Text(String::from_utf8_lossy(text).into_owned()),
        ValueRef::Blob(bytes) => Cell::Text(format!("(a blob of {} bytes)", bytes.len())),
    })
}
