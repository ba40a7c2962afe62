//! Finds the records that lead to a user or a session, and those that lead to them.

use std::collections::HashSet;
use std::ops::ControlFlow;

use serde::Deserialize;
use serde_json::value::RawValue;

use super::labels::stem;
use super::store::{Row, tip};
use super::{AuditError, Ledger, RUN_PREFIX};

/// Whom to look for, with ids as the records have them, and what has been found.
#[derive(Default)]
pub(crate) struct Traces {
    /// Other callers' users and sessions are other people's, whatever their ids.
    pub only_caller: Option<String>,
    pub users: HashSet<String>,
    pub named_sessions: HashSet<String>,
    /// The sessions that they took part in, each after its caller.
    pub sessions: HashSet<(String, String)>,
    /// Of their evaluations, exchanges and reviews.
    pub ids: HashSet<String>,
}

/// How a record leads to them, from the loosest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Bond {
    Reference,
    Session,
    Named,
}

/// Members are read one by one, so that an odd one in another host's record does not hide the others.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Members<'a> {
    #[serde(borrow)]
    context: Option<&'a RawValue>,
    #[serde(borrow)]
    exchange: Option<&'a RawValue>,
    #[serde(borrow)]
    id: Option<&'a RawValue>,
    #[serde(borrow)]
    user_hmac: Option<&'a RawValue>,
    #[serde(borrow)]
    review_id: Option<&'a RawValue>,
    #[serde(borrow)]
    decision_id: Option<&'a RawValue>,
}

impl<'a> Members<'a> {
    fn of(object: Option<&'a RawValue>) -> Self {
        object.and_then(|object| serde_json::from_str(object.get()).ok()).unwrap_or_default()
    }
}

fn text(member: Option<&RawValue>) -> Option<&str> {
    serde_json::from_str(member?.get()).ok().filter(|text: &&str| !text.is_empty())
}

impl Traces {
    /// It grows whenever something is found that could lead further.
    pub fn found(&self) -> usize {
        self.ids.len() + self.sessions.len()
    }

    fn follow(&mut self, row: Row<'_>) -> Option<Bond> {
        let [id, caller, session] = [row.labels.id, row.labels.caller, row.labels.session]
            .map(|label| str::from_utf8(label).unwrap_or_default());
        let record: Members<'_> = serde_json::from_slice(row.leaf).unwrap_or_default();
        let user = text(Members::of(record.context).user_hmac);
        let exchange = text(Members::of(record.exchange).id);
        let ids = [Some(stem(id)), exchange, text(record.review_id), text(record.decision_id)];
        let ids = ids.into_iter().flatten().filter(|id| !id.is_empty());

        let is_named = user.is_some_and(|user| self.users.contains(user))
            || self.named_sessions.contains(session)
            || self.named_sessions.contains(&format!("{RUN_PREFIX}{id}"));
        let seat = (caller.to_owned(), session.to_owned());
        let bond = match () {
            () if is_named && self.only_caller.as_ref().is_none_or(|only| only == caller) => Bond::Named,
            // Someone else's part in a shared session or review stays.
            () if user.is_some() => return None,
            () if self.sessions.contains(&seat) => Bond::Session,
            () if session.strip_prefix(RUN_PREFIX).is_some_and(|opener| self.ids.contains(opener)) => Bond::Session,
            () if ids.clone().any(|id| self.ids.contains(id)) => Bond::Reference,
            () => return None,
        };
        self.ids.extend(ids.map(String::from));
        if bond > Bond::Reference && !session.is_empty() {
            self.sessions.insert(seat);
        }
        Some(bond)
    }
}

impl Ledger {
    /// Reads the whole log once, adds to the traces, and gives the records that they lead to.
    pub(crate) fn trace(&self, traces: &mut Traces) -> Result<Vec<(Bond, u64)>, AuditError> {
        let mut records = Vec::new();
        self.store.read(0..tip(&*self.store)?.end, &mut |row| {
            records.extend(traces.follow(row).map(|bond| (bond, row.index)));
            ControlFlow::Continue(())
        })?;
        Ok(records)
    }
}
