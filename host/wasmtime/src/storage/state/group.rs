//! Applies a group of calls in memory, between one read and one write. So its round trips do not grow with its size.

use std::collections::{BTreeMap, BTreeSet};
use std::iter;

use safety_stack_engine::StateCall;
use sha2::{Digest as _, Sha256};

use super::StateBounds;
use crate::clock::now;
use crate::storage::sql::{Result, Row, Sql, values};

const SECOND_US: i64 = 1_000_000;
const SWEPT_AT_ONCE: u32 = 1024;

pub type Values = Vec<Vec<u8>>;
type Digest = [u8; 32];

/// Rows are found by digests, since an index cannot take names of any length.
#[derive(Clone)]
pub struct Key {
    pub id: Digest,
    owner: Digest,
    pub caller: String,
    pub name: String,
}

impl Key {
    pub fn new(caller: String, name: String) -> Self {
        let owner: Digest = Sha256::digest(&caller).into();
        Self { id: Sha256::new().chain_update(owner).chain_update(&name).finalize().into(), owner, caller, name }
    }

    pub fn read(mut row: Row) -> Result<Self> {
        Ok(Self::new(row.take()?, row.take()?))
    }
}

/// Finds expired keys, once a second or while there are many.
#[derive(Default)]
pub struct Sweeper {
    next_us: i64,
}

impl Sweeper {
    fn due(&mut self, sql: &dyn Sql, now_us: i64) -> Result<Vec<Key>> {
        if now_us < self.next_us {
            return Ok(Vec::new());
        }
        let select = "SELECT caller, name FROM state WHERE expires_us <= $1 ORDER BY expires_us LIMIT $2";
        let rows = sql.rows(select, values![now_us, SWEPT_AT_ONCE])?;
        if rows.len() < SWEPT_AT_ONCE as usize {
            self.next_us = now_us + SECOND_US;
        }
        rows.into_iter().map(Key::read).collect()
    }
}

/// Gives the values from before each call.
pub fn apply(
    sql: &dyn Sql,
    calls: &[(&Key, &StateCall)],
    bounds: StateBounds,
    sweeper: &mut Sweeper,
) -> Result<Vec<Values>> {
    let now_us = (now() * SECOND_US as f64) as i64;
    // The commit of a decision's record syncs its session too. But nothing follows the use of a token.
    if !calls.iter().any(|(_, call)| matches!(call, StateCall::Take(_))) {
        sql.skip_sync();
    }
    let expired = sweeper.due(sql, now_us)?;
    let written = calls.iter().filter(|(_, call)| !matches!(call, StateCall::Get(_))).map(|(key, _)| *key);
    let mut group = Group { sql, totals: lock(sql, written.chain(&expired))?, entries: BTreeMap::new() };
    group.load(calls.iter().map(|(key, _)| *key).chain(&expired), now_us)?;

    // Another replica may have renewed one before the lock was taken.
    expired.iter().for_each(|key| group.update(key, |entry| entry.is_changed |= entry.values.is_empty()));
    let mut outputs = Vec::with_capacity(calls.len());
    // Each call has its own instant, so that of two keys with one lifetime the older goes first.
    for ((key, call), now_us) in calls.iter().zip(now_us..) {
        group.update(key, |entry| outputs.push(entry.apply(call, now_us, bounds)));
    }
    for owner in Vec::from_iter(group.totals.keys().copied()) {
        group.make_room(owner, bounds)?;
    }
    group.save().map(|()| outputs)
}

/// What one caller keeps, expired or not.
#[derive(Clone, Copy, Default)]
struct Total {
    keys: i64,
    bytes: i64,
}

/// Keeps other writers from these keys' callers, and gives their totals. All take locks in one order.
fn lock<'k>(sql: &dyn Sql, keys: impl Iterator<Item = &'k Key>) -> Result<BTreeMap<Digest, Total>> {
    let owners = BTreeSet::from_iter(keys.map(|key| key.owner));
    let lock = "INSERT INTO state_totals VALUES ($1, 0, 0)
        ON CONFLICT (owner) DO UPDATE SET keys = state_totals.keys RETURNING owner, keys, bytes";
    let rows = sql.each(lock, &Vec::from_iter(owners.iter().map(|owner| values![owner.as_slice()])))?;
    rows.into_iter()
        .flatten()
        .map(|mut row| Ok((row.take()?, Total { keys: row.take()?, bytes: row.take()? })))
        .collect()
}

struct Entry {
    key: Key,
    /// Oldest first. A key with none is absent or has expired.
    values: Values,
    expires_us: i64,
    /// What it adds to its caller's total, if anything.
    counted_bytes: Option<i64>,
    is_changed: bool,
}

impl Entry {
    fn new(key: Key, counted_bytes: Option<i64>) -> Self {
        Self { key, values: Values::new(), expires_us: 0, counted_bytes, is_changed: false }
    }

    fn apply(&mut self, call: &StateCall, now_us: i64, bounds: StateBounds) -> Values {
        let (value, keep, lifetime_seconds) = match call {
            StateCall::Get(_) => return self.values.clone(),
            StateCall::Take(_) | StateCall::Push { lifetime_seconds: 0, .. } => return self.clear(),
            StateCall::Push { value, keep, lifetime_seconds, .. } => (value, *keep, *lifetime_seconds),
        };
        let (before, mut bytes) = (self.clear(), self.key.name.len());
        let fits = |value: &&Vec<u8>| {
            bytes += value.len();
            bytes <= bounds.bytes as usize
        };
        self.values.extend(before.iter().chain([value]).rev().take(keep as usize).take_while(fits).cloned());
        self.values.reverse();
        self.expires_us = now_us + i64::from(lifetime_seconds) * SECOND_US;
        before
    }

    fn clear(&mut self) -> Values {
        self.is_changed = true;
        std::mem::take(&mut self.values)
    }

    fn bytes(&self) -> Option<i64> {
        let bytes = self.key.name.len() + self.values.iter().map(Vec::len).sum::<usize>();
        (!self.values.is_empty()).then_some(bytes as i64)
    }
}

struct Group<'a> {
    sql: &'a dyn Sql,
    totals: BTreeMap<Digest, Total>,
    entries: BTreeMap<Digest, Entry>,
}

impl Group<'_> {
    fn load<'k>(&mut self, keys: impl Iterator<Item = &'k Key>, now_us: i64) -> Result<()> {
        self.entries.extend(keys.map(|key| (key.id, Entry::new(key.clone(), None))));
        let ids = Vec::from_iter(self.entries.keys().map(|id| values![id.as_slice()]));
        let rows = self.sql.each("SELECT expires_us, bytes, items FROM state WHERE id = $1", &ids)?;
        for (entry, mut rows) in iter::zip(self.entries.values_mut(), rows) {
            let Some(mut row) = rows.pop() else { continue };
            (entry.expires_us, entry.counted_bytes) = (row.take()?, row.take()?);
            if entry.expires_us > now_us {
                entry.values = unpack(&row.take::<Vec<u8>>()?).ok_or("a stored value is damaged")?;
            }
        }
        Ok(())
    }

    /// Keeps the caller's total in step with what `change` does.
    fn update(&mut self, key: &Key, change: impl FnOnce(&mut Entry)) {
        let entry = self.entries.entry(key.id).or_insert_with(|| Entry::new(key.clone(), None));
        change(entry);
        if let Some(total) = self.totals.get_mut(&key.owner).filter(|_| entry.is_changed) {
            let (before, after) = (entry.counted_bytes, entry.bytes());
            total.keys += i64::from(after.is_some()) - i64::from(before.is_some());
            total.bytes += after.unwrap_or_default() - before.unwrap_or_default();
            entry.counted_bytes = after;
        }
    }

    fn is_over(&self, owner: Digest, bounds: StateBounds) -> bool {
        self.totals
            .get(&owner)
            .is_some_and(|total| total.keys > bounds.keys.into() || total.bytes > bounds.bytes.into())
    }

    /// What this group wrote goes last.
    fn make_room(&mut self, owner: Digest, bounds: StateBounds) -> Result<()> {
        while self.is_over(owner, bounds) {
            let mut candidates = self.soonest_untouched(owner)?;
            let is_last_round = candidates.is_empty();
            if is_last_round {
                let mut own = Vec::from_iter(self.entries.values().filter(|entry| entry.key.owner == owner));
                own.sort_by_key(|entry| entry.expires_us);
                candidates.extend(own.into_iter().map(|entry| (entry.key.clone(), entry.counted_bytes)));
            }
            for (key, counted_bytes) in candidates {
                if self.is_over(owner, bounds) {
                    self.update(&key, |entry| {
                        entry.counted_bytes = counted_bytes;
                        entry.clear();
                    });
                }
            }
            if is_last_round {
                break;
            }
        }
        Ok(())
    }

    /// Some stored keys that this group has not changed, with their sizes, nearest to expiry first.
    fn soonest_untouched(&self, owner: Digest) -> Result<Vec<(Key, Option<i64>)>> {
        let select = "SELECT bytes, caller, name FROM state WHERE owner = $1 ORDER BY expires_us LIMIT $2";
        let rows = self.sql.rows(select, values![owner.as_slice(), 2 * self.entries.len() as i64 + 1])?;
        let read = |mut row: Row| row.take().and_then(|bytes| Ok((Key::read(row)?, bytes)));
        let mut keys = rows.into_iter().map(read).collect::<Result<Vec<_>>>()?;
        keys.retain(|(key, _)| !self.entries.get(&key.id).is_some_and(|entry| entry.is_changed));
        Ok(keys)
    }

    fn save(self) -> Result<()> {
        let (mut kept, mut gone) = (Vec::new(), Vec::new());
        for entry in self.entries.values().filter(|entry| entry.is_changed) {
            let Key { id, owner, caller, name } = &entry.key;
            let (id, owner) = (id.as_slice(), owner.as_slice());
            match entry.bytes() {
                Some(bytes) => {
                    kept.push(values![id, owner, caller, name, entry.expires_us, bytes, pack(&entry.values)])
                }
                None => gone.push(values![id]),
            }
        }
        let put = "INSERT INTO state VALUES ($1, $2, $3, $4, $5, $6, $7)
            ON CONFLICT (id) DO UPDATE SET expires_us = $5, bytes = $6, items = $7";
        self.sql.each(put, &kept)?;
        self.sql.each("DELETE FROM state WHERE id = $1", &gone)?;

        let (mut kept, mut gone) = (Vec::new(), Vec::new());
        for (owner, total) in &self.totals {
            match total.keys {
                1.. => kept.push(values![owner.as_slice(), total.keys, total.bytes]),
                _ => gone.push(values![owner.as_slice()]),
            }
        }
        self.sql.each("UPDATE state_totals SET keys = $2, bytes = $3 WHERE owner = $1", &kept)?;
        self.sql.each("DELETE FROM state_totals WHERE owner = $1", &gone).map(drop)
    }
}

/// Each value after its length.
fn pack(values: &Values) -> Vec<u8> {
    let mut packed = Vec::new();
    for value in values {
        packed.extend((value.len() as u32).to_be_bytes());
        packed.extend(value);
    }
    packed
}

fn unpack(mut packed: &[u8]) -> Option<Values> {
    let mut values = Values::new();
    while !packed.is_empty() {
        let (length, rest) = packed.split_first_chunk()?;
        let (value, rest) = rest.split_at_checked(u32::from_be_bytes(*length) as usize)?;
        values.push(value.into());
        packed = rest;
    }
    Some(values)
}
