//! Frees and wipes space in the log's SQLite file, in short transactions. `VACUUM` would keep out appends throughout.

use rusqlite::{Connection, Result, Transaction, TransactionBehavior};
use uuid::Uuid;

use super::sqlite::RECORDS_TABLE;
use super::store::giving_way;

const ROWS_A_COMMIT: usize = 256;
const PAGES_A_COMMIT: usize = 256;

/// Copies the records to a new table, which then takes the old one's name.
///
/// `secure_delete` zeroes a deleted row, but not the copies that earlier moves left in the unused middle of other pages,
/// of the table or of its indexes. Those go only when their pages are freed.
pub fn rebuild_records(database: &Connection) -> Result<()> {
    let fresh = format!("records_{}", Uuid::now_v7().simple());
    in_turn(database, || database.execute_batch(&RECORDS_TABLE.replace("records", &fresh)))?;
    let copy = format!(
        "INSERT INTO {fresh} SELECT * FROM records WHERE position > (SELECT coalesce(max(position), -1) FROM {fresh})
            ORDER BY position LIMIT {ROWS_A_COMMIT}"
    );
    let swap = format!("ALTER TABLE records RENAME TO {fresh}_old; ALTER TABLE {fresh} RENAME TO records");
    let step = || match database.execute(&copy, [])? {
        ROWS_A_COMMIT => Ok(true),
        _ => database.execute_batch(&swap).map(|()| false),
    };
    while in_turn(database, step)? {}
    Ok(())
}

/// Drops the table that a rebuild replaced or a crash left half made, and gives free pages back to the file system.
pub fn free_pages(database: &Connection) -> Result<()> {
    let mut select =
        database.prepare("SELECT name FROM sqlite_schema WHERE type = 'table' AND name GLOB 'records_*'")?;
    let tables: Vec<String> = select.query_map([], |row| row.get(0))?.collect::<Result<_>>()?;
    for table in tables.iter().map(|name| format!("\"{}\"", name.replace('"', "\"\""))) {
        let delete = format!(
            "DELETE FROM {table} WHERE position IN (SELECT position FROM {table} ORDER BY position LIMIT {ROWS_A_COMMIT})"
        );
        while in_turn(database, || database.execute(&delete, []))? > 0 {}
        in_turn(database, || database.execute_batch(&format!("DROP TABLE {table}")))?;
    }
    let free = || database.pragma_query_value(None, "freelist_count", |row| row.get::<_, i64>(0));
    let vacuum = || {
        let before = free()?;
        database
            .prepare(&format!("PRAGMA incremental_vacuum({PAGES_A_COMMIT})"))?
            .query_map([], |_| Ok(()))?
            .collect::<Result<()>>()?;
        Ok(free()? < before)
    };
    while free()? > 0 && in_turn(database, vacuum)? {}
    Ok(())
}

fn in_turn<T>(database: &Connection, work: impl Fn() -> Result<T>) -> Result<T> {
    giving_way(|| {
        let transaction = Transaction::new_unchecked(database, TransactionBehavior::Immediate)?;
        let output = work()?;
        transaction.commit().map(|()| output)
    })
}
