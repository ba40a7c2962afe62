//! One replica's records. An append is three round trips, however many records it has.

use std::ops::Range;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use safety_stack_transparency::TreeHead;
use tokio_postgres::types::{FromSql, ToSql};

use super::Replica;
use super::custody::KeptKeys;
use crate::storage::audit::labels::Labels;
use crate::storage::audit::store::{Access, AuditStore, Place, Row, Stored, Tip, Visit};
use crate::storage::postgres::Session;
use crate::storage::sql;

const COLUMNS: &str = "position, id, caller, session, is_remote, nodes, seal, leaf";
/// Rows from the arrays of [`PostgresStore::write`].
const GIVEN: &str = "unnest($2::int8[], $3::bytea[], $4::bytea[], $5::bytea[], $6::bool[], $7::bytea[], $8::bytea[], \
    $9::bytea[]) AS given (position, id, caller, session, is_remote, nodes, seal, leaf)";
const VACUUM_TIMEOUT: Duration = Duration::from_secs(3600);

type Values<'a> = &'a [&'a (dyn ToSql + Sync)];

/// Clones share one transaction.
#[derive(Clone)]
pub struct PostgresStore {
    pub(super) replica: Replica,
    pub(super) log: i32,
    pub(super) keys: Arc<KeptKeys>,
    transaction: Arc<Mutex<Option<Session>>>,
}

impl PostgresStore {
    pub fn open(replica: &Replica) -> Stored<Option<Self>> {
        let mut store = Self { replica: replica.clone(), log: 0, keys: Arc::default(), transaction: Arc::default() };
        let Some(log) = store.first("SELECT log FROM logs WHERE replica = $1", &[&replica.name])? else {
            return Ok(None);
        };
        store.log = log;
        Ok(Some(store))
    }

    pub(super) fn is_in_transaction(&self) -> bool {
        self.transaction().is_some()
    }

    pub(super) fn query(&self, statement: &str, values: Values<'_>) -> Stored<Vec<tokio_postgres::Row>> {
        let rows = match &*self.transaction() {
            Some(session) => session.query(statement, values),
            None => self.replica.postgres.session()?.query(statement, values),
        };
        self.worded(rows)
    }

    /// The first column of the first row.
    pub(super) fn first<T: for<'a> FromSql<'a>>(&self, statement: &str, values: Values<'_>) -> Stored<Option<T>> {
        self.query(statement, values)?.first().map(|row| self.column(row, 0)).transpose()
    }

    pub(super) fn worded<T>(&self, outcome: sql::Result<T>) -> Stored<T> {
        outcome.map_err(|cause| self.replica.postgres.failure(cause))
    }

    fn transaction(&self) -> MutexGuard<'_, Option<Session>> {
        self.transaction.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn column<'a, T: FromSql<'a>>(&self, row: &'a tokio_postgres::Row, column: usize) -> Stored<T> {
        row.try_get(column).map_err(|_| self.replica.postgres.failure("a stored value is damaged"))
    }

    fn index(&self, row: &tokio_postgres::Row, column: usize) -> Stored<u64> {
        let index: i64 = self.column(row, column)?;
        index.try_into().map_err(|_| self.replica.postgres.failure("a record was added or moved before the first"))
    }

    fn row<'a>(&self, row: &'a tokio_postgres::Row) -> Stored<Row<'a>> {
        let bytes = |column| self.column::<&[u8]>(row, column);
        let labels = Labels { id: bytes(1)?, caller: bytes(2)?, session: bytes(3)?, is_remote: self.column(row, 4)? };
        Ok(Row { index: self.index(row, 0)?, labels, nodes: bytes(5)?, seal: bytes(6)?, leaf: bytes(7)? })
    }

    /// `select` gives a position and a replica's name.
    fn places(&self, select: &str, values: Values<'_>) -> Stored<Vec<Place>> {
        let place = |row: &tokio_postgres::Row| -> Stored<Place> {
            let replica = Some(self.column::<String>(row, 1)?).filter(|name| *name != self.replica.name);
            Ok(Place { replica, index: self.index(row, 0)? })
        };
        self.query(select, values)?.iter().map(place).collect()
    }

    fn write(&self, statement: &str, rows: &[Row<'_>], more: Values<'_>) -> Stored<()> {
        let positions = Vec::from_iter(rows.iter().map(|row| signed(row.index)));
        let are_remote = Vec::from_iter(rows.iter().map(|row| row.labels.is_remote));
        let mut columns: [Vec<&[u8]>; 6] = Default::default();
        for Row { labels, nodes, seal, leaf, .. } in rows {
            let cells = [labels.id, labels.caller, labels.session, nodes, seal, leaf];
            columns.iter_mut().zip(cells).for_each(|(column, cell)| column.push(cell));
        }
        let [ids, callers, sessions, nodes, seals, leaves] = &columns;
        let values: Values<'_> = &[&self.log, &positions, ids, callers, sessions, &are_remote, nodes, seals, leaves];
        self.query(statement, &[values, more].concat()).map(drop)
    }
}

impl AuditStore for PostgresStore {
    fn begin(&self, access: Access) -> Stored<Tip> {
        let (begin, head) = match access {
            Access::Read => ("BEGIN ISOLATION LEVEL REPEATABLE READ", "SELECT head, keys FROM logs WHERE log = $1"),
            Access::Write => ("BEGIN", "SELECT head, keys FROM logs WHERE log = $1 FOR UPDATE"),
        };
        // A statement of its own sees what the lock's last holder wrote. A row before the first makes the end negative.
        let end = "SELECT coalesce((SELECT min(position) FROM records WHERE log = $1 AND position < 0),
            (SELECT max(position) + 1 FROM records WHERE log = $1), 0)";
        let session = self.replica.postgres.session()?;
        let (head, end) = self.worded(session.begin_with(begin, [head, end], &[&self.log]))?;
        let (head, end) =
            head.first().zip(end.first()).ok_or_else(|| self.replica.postgres.failure("a log is gone"))?;
        let tip = Tip { head: self.column(head, 0)?, end: self.index(end, 0)? };
        self.keys.note(self.column(head, 1)?);
        *self.transaction() = Some(session);
        Ok(tip)
    }

    fn commit(&self) -> Stored<()> {
        let session = self.transaction().take();
        self.worded(session.ok_or_else(|| "no transaction is open".into()).and_then(|session| session.commit()))
    }

    fn roll_back(&self) {
        if let Some(session) = self.transaction().take() {
            session.roll_back();
        }
    }

    fn append(&self, rows: &[Row<'_>], head: &[u8]) -> Stored<()> {
        let append = format!(
            "WITH added AS (INSERT INTO records (log, {COLUMNS}) SELECT $1::int4, * FROM {GIVEN})
            UPDATE logs SET head = $10 WHERE log = $1"
        );
        self.write(&append, rows, &[&head])
    }

    fn replace(&self, rows: &[Row<'_>]) -> Stored<()> {
        // An `UPDATE` that joined the arrays would compare every row with every other.
        let replace = format!(
            "INSERT INTO records (log, {COLUMNS}) SELECT $1::int4, * FROM {GIVEN} ON CONFLICT (log, position) DO UPDATE
            SET id = excluded.id, caller = excluded.caller, session = excluded.session, is_remote = excluded.is_remote,
                nodes = excluded.nodes, seal = excluded.seal, leaf = excluded.leaf"
        );
        self.write(&replace, rows, &[])
    }

    fn remove(&self, indexes: Range<u64>, keep_nodes: &[u64]) -> Stored<()> {
        let remove = "WITH gone AS (
                DELETE FROM records WHERE log = $1 AND position >= $2 AND position < $3 RETURNING log, position, nodes)
            INSERT INTO kept_nodes SELECT * FROM gone WHERE position = ANY($4) ON CONFLICT DO NOTHING";
        let kept = Vec::from_iter(keep_nodes.iter().copied().map(signed));
        self.query(remove, &[&self.log, &signed(indexes.start), &signed(indexes.end), &kept]).map(drop)
    }

    /// Autovacuum does this.
    fn reclaim(&self) -> Stored<()> {
        Ok(())
    }

    fn scrub(&self) -> Stored<()> {
        let session = self.replica.postgres.session()?;
        let patient = session.script(&format!("SET statement_timeout = {}", VACUUM_TIMEOUT.as_millis()));
        let vacuumed =
            patient.and_then(|()| session.script_within(VACUUM_TIMEOUT, "VACUUM records, state, reviews, views"));
        session.retire();
        self.worded(vacuumed)
    }

    fn read(&self, mut indexes: Range<u64>, visit: Visit<'_>) -> Stored<()> {
        // A page ends at 1,024 rows, or with the one that passes 1 MiB.
        let select = format!(
            "SELECT {COLUMNS} FROM (
                SELECT *, sum(octet_length(leaf)) OVER (ORDER BY position ROWS UNBOUNDED PRECEDING) AS bytes FROM records
                WHERE log = $1 AND position >= $2 AND position < $3 ORDER BY position LIMIT 1024) AS page
            WHERE bytes - octet_length(leaf) < 1048576 ORDER BY position"
        );
        while !indexes.is_empty() {
            let page = self.query(&select, &[&self.log, &signed(indexes.start), &signed(indexes.end)])?;
            indexes.start = indexes.end;
            for row in &page {
                let row = self.row(row)?;
                indexes.start = row.index + 1;
                if visit(row).is_break() {
                    return Ok(());
                }
            }
        }
        Ok(())
    }

    fn read_stems(&self, stems: &[&str], visit: Visit<'_>) -> Stored<()> {
        // A slash sorts right after the dot that starts a suffix.
        let select = format!(
            "SELECT {COLUMNS} FROM unnest($1::bytea[]) AS stem,
                LATERAL (SELECT * FROM records WHERE id >= stem AND id < stem || '/'::bytea OFFSET 0) AS found"
        );
        for row in &self.query(&select, &[&Vec::from_iter(stems.iter().map(|stem| stem.as_bytes()))])? {
            if visit(self.row(row)?).is_break() {
                break;
            }
        }
        Ok(())
    }

    fn index_of(&self, id: &str) -> Stored<Option<u64>> {
        // `OFFSET 0` keeps the planner from walking the whole log in order.
        let select =
            "SELECT position FROM (SELECT log, position FROM records WHERE id = $2 AND $2 <> '' OFFSET 0) AS found
            WHERE log = $1 ORDER BY position LIMIT 1";
        self.query(select, &[&self.log, &id.as_bytes()])?.first().map(|row| self.index(row, 0)).transpose()
    }

    fn place_of(&self, id: &str) -> Stored<Option<Place>> {
        let select = "SELECT position, replica
            FROM (SELECT log, position FROM records WHERE id = $1 AND $1 <> '' OFFSET 0) AS found JOIN logs USING (log)
            ORDER BY log, position LIMIT 1";
        Ok(self.places(select, &[&id.as_bytes()])?.pop())
    }

    /// Ids sort by time, which is the only order that replicas have in common.
    fn places_in_session(&self, caller: &str, session: &str, skip: u32, limit: u32) -> Stored<Vec<Place>> {
        let select = "SELECT position, (SELECT replica FROM logs WHERE logs.log = records.log) FROM records
            WHERE sha256(sha256(caller) || session) = sha256(sha256($1) || $2::bytea) AND session <> ''
            ORDER BY id, log, position OFFSET $3 LIMIT $4";
        self.places(select, &[&caller.as_bytes(), &session.as_bytes(), &i64::from(skip), &i64::from(limit)])
    }

    fn nodes(&self, index: u64) -> Stored<Vec<u8>> {
        let select = "SELECT nodes FROM records WHERE log = $1 AND position = $2
            UNION ALL SELECT nodes FROM kept_nodes WHERE log = $1 AND position = $2 LIMIT 1";
        Ok(self.first(select, &[&self.log, &signed(index)])?.unwrap_or_default())
    }

    fn add_checkpoint(&self, head: TreeHead) -> Stored<()> {
        let insert = "INSERT INTO checkpoints VALUES ($1, $2, $3) ON CONFLICT (log, size) DO UPDATE SET root = $3";
        self.query(insert, &[&self.log, &signed(head.size), &head.root.as_slice()]).map(drop)
    }

    fn checkpoint_from(&self, size: u64) -> Stored<Option<TreeHead>> {
        let select = "SELECT size, root FROM checkpoints WHERE log = $1 AND size >= $2 ORDER BY size LIMIT 1";
        let rows = self.query(select, &[&self.log, &signed(size)])?;
        let Some(row) = rows.first() else { return Ok(None) };
        // A root of another length then fails to match, as any changed one does.
        let root = self.column::<&[u8]>(row, 1)?.try_into().unwrap_or_default();
        Ok(Some(TreeHead { size: self.index(row, 0)?, root }))
    }

    fn value(&self, name: &str) -> Stored<Vec<u8>> {
        let select = "SELECT value FROM log_values WHERE log = $1 AND name = $2";
        Ok(self.first(select, &[&self.log, &name])?.unwrap_or_default())
    }

    fn set_value(&self, name: &str, value: &[u8]) -> Stored<()> {
        let set = "INSERT INTO log_values VALUES ($1, $2, $3) ON CONFLICT (log, name) DO UPDATE SET value = $3";
        self.query(set, &[&self.log, &name, &value]).map(drop)
    }
}

fn signed(number: u64) -> i64 {
    i64::try_from(number).unwrap_or(i64::MAX)
}
