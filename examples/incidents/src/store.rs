//! Incidents, kept in memory.

use jiff::Timestamp;
use tokio::sync::RwLock;

use crate::generated::schemas::{Incident, Severity};

/// Ids have five digits.
const LAST_NUMBER: u32 = 99_999;

#[derive(Clone)]
pub struct Record {
    pub number: u32,
    pub title: String,
    pub severity: Severity,
    pub open: bool,
    pub opened: Timestamp,
    pub tags: Vec<String>,
    pub resolution: Option<String>,
}

impl Record {
    fn new(number: u32, title: &str, severity: Severity, opened: Timestamp, tags: &[&str]) -> Self {
        let tags = tags.iter().map(ToString::to_string).collect();
        Self { number, title: title.into(), severity, open: true, opened, tags, resolution: None }
    }

    pub fn id(&self) -> String {
        format!("INC-{:05}", self.number)
    }

    pub fn summary(&self) -> Incident {
        Incident { id: self.id(), title: self.title.clone(), severity: self.severity, open: self.open }
    }
}

/// Oldest first.
pub struct Store(RwLock<Vec<Record>>);

impl Store {
    pub fn with_samples() -> Result<Self, jiff::Error> {
        Ok(Self(RwLock::new(vec![
            Record::new(40, "Slow database backups", Severity::Sev3, "2026-02-11T03:00:00Z".parse()?, &["backup"]),
            Record::new(
                41,
                "Search returns stale results",
                Severity::Sev3,
                "2026-03-02T09:30:00Z".parse()?,
                &["search"],
            ),
            Record::new(42, "Database failover", Severity::Sev2, "2026-03-04T22:15:00Z".parse()?, &["eu", "storage"]),
        ])))
    }

    /// The newest records that `wanted` accepts.
    pub async fn newest(&self, limit: usize, wanted: impl Fn(&Record) -> bool) -> Vec<Record> {
        self.0.read().await.iter().rev().filter(|record| wanted(record)).take(limit).cloned().collect()
    }

    /// `None` once the ids have run out.
    pub async fn add(&self, title: &str, severity: Severity) -> Option<Incident> {
        let mut records = self.0.write().await;
        let number = Some(records.last().map_or(1, |last| last.number + 1)).filter(|next| *next <= LAST_NUMBER)?;
        Some(records.push_mut(Record::new(number, title, severity, Timestamp::now(), &[])).summary())
    }

    /// Returns whether there is such an incident.
    pub async fn change(&self, id: &str, change: impl FnOnce(&mut Record)) -> bool {
        self.0.write().await.iter_mut().find(|record| record.id() == id).map(change).is_some()
    }
}
