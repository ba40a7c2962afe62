//! `audit verify`.

use std::io::{BufRead, BufReader, Read};
use std::path::Path;

use anyhow::{Context, bail, ensure};
use safety_stack_host::{AuditError, Log, Verified};
use safety_stack_transparency::{Frontier, Invalid, KeyHistory, Proof, PublicKey, StandIn, leaf_hash};

use super::arguments::VerifyArguments;
use super::open::{Logs, label};
use super::{Unverified, files};
use crate::input;
use crate::output::{print, report};
use crate::render::{GOOD, counted, harmless_lines};
use crate::settings::NoDataDirectory;

pub fn run(arguments: &VerifyArguments) -> anyhow::Result<()> {
    let note = arguments.proof.as_deref().or(arguments.checkpoint.as_deref());
    let given_keys = given_keys(arguments, note)?;
    let keys = |note: &Path| match given_keys.first() {
        Some(keys) => Ok(keys.clone()),
        None => {
            anyhow::Ok(Logs::open(&arguments.location).context("no --key was given")?.named_in(note)?.public_keys()?)
        }
    };
    let shown = match (&arguments.proof, &arguments.export, &arguments.checkpoint) {
        (Some(path), ..) => proof(path, arguments, &keys(path)?),
        (None, Some(path), Some(checkpoint)) => export(path, checkpoint, &keys(checkpoint)?),
        _ => logs(arguments, &given_keys),
    };
    if shown.as_ref().is_err_and(anyhow::Error::is::<NoDataDirectory>) {
        report("note", "away from the log, give --key with a --proof, or with an --export and its --checkpoint");
    }
    let is_other_key =
        |error: &anyhow::Error| matches!(error.downcast_ref(), Some(Invalid::OtherKey | Invalid::StandIn));
    if !given_keys.is_empty() && shown.as_ref().is_err_and(is_other_key) {
        report(
            "note",
            "if the log's key was rotated, give --rotations what `safety-stack audit key --rotations` prints",
        );
    }
    print(&format!("{GOOD}Verified{GOOD:#}: {}\n", harmless_lines(&shown?)))
}

/// The key of the log that `note` names comes first, and the rotations are its own.
fn given_keys(arguments: &VerifyArguments, note: Option<&Path>) -> anyhow::Result<Vec<KeyHistory>> {
    let mut keys = arguments.key.as_deref().map(files::public_keys).transpose()?.unwrap_or_default();
    if let Some(note) = note.or(arguments.rotations.as_deref()).filter(|_| keys.len() > 1) {
        let note = files::text(note)?;
        keys.sort_by_key(|key| !note.contains(key.name()));
    }
    let history = |(place, key): (usize, PublicKey)| match &arguments.rotations {
        Some(rotations) if place == 0 => files::key_history(key, rotations),
        _ => Ok(KeyHistory::from(key)),
    };
    keys.into_iter().enumerate().map(history).collect()
}

/// Every log is checked, also after one has failed.
fn logs(arguments: &VerifyArguments, given_keys: &[KeyHistory]) -> anyhow::Result<String> {
    let logs = Logs::open(&arguments.location)?;
    let mut faults = Vec::from_iter(logs.storage.verify_list_of_logs().err().map(|error| error.to_string()));
    if logs.chosen.is_empty() {
        faults.push(format!("there is no audit log in {}", logs.storage));
    }
    let checkpointed = arguments.checkpoint.as_deref().map(|path| logs.named_in(path)).transpose()?;
    let (mut lines, mut unmatched) = (Vec::new(), Vec::from_iter(given_keys.iter().map(KeyHistory::current)));
    for each in &logs.chosen {
        let is_checkpointed = checkpointed.as_ref().is_some_and(|log| log.replica() == each.replica());
        let checkpoint = arguments.checkpoint.as_deref().filter(|_| is_checkpointed);
        match log(each, checkpoint, &mut unmatched) {
            Ok(line) => lines.push(format!("{}{line}", label(each))),
            Err(error) if error.is::<Unverified>() => faults.push(format!("{}{error}", label(each))),
            Err(error) => return Err(error),
        }
    }
    if faults.is_empty() && (arguments.location.replica.is_none() || unmatched.len() == given_keys.len()) {
        match (logs.chosen.as_slice(), unmatched.as_slice()) {
            ([log], [_]) if given_keys.len() == 1 => {
                faults.push(format!("this log has another key: {}", log.public_keys()?.current()));
            }
            (_, keys) => faults.extend(keys.iter().map(|key| format!("no log here has the key {key}"))),
        }
    }
    ensure!(faults.is_empty(), Unverified(faults.join("; ")));
    Ok(lines.join("\n"))
}

/// It takes this log's keys out of `unmatched`.
fn log(log: &Log, checkpoint: Option<&Path>, unmatched: &mut Vec<&PublicKey>) -> anyhow::Result<String> {
    // A log too damaged to read has failed too.
    let unverified = |error: AuditError| Unverified(error.to_string());
    let ledger = log.ledger().map_err(unverified)?;
    let keys = ledger.public_keys().map_err(unverified)?;
    unmatched.retain(|given| !keys.has(given));
    let earlier = checkpoint.map(|path| files::checkpoint(path, &keys)).transpose()?;
    let Verified { size, dropped, erased, is_rotating } = ledger.verify(earlier.as_ref()).map_err(unverified)?;
    if is_rotating {
        report("warning", "the key's rotation is not finished, so the old secret still seals. Run `audit rotate-key`");
    }
    let (size, gone) = (records(size), gone(dropped, erased));
    Ok(match earlier {
        Some(earlier) => {
            format!("the log holds {size}, and begins with the checkpoint's {}.{gone}", earlier.head().size)
        }
        None => format!("the log holds {size}, as written.{gone}"),
    })
}

fn gone(dropped: u64, erased: u64) -> String {
    let dropped = (dropped > 0).then(|| format!(" Retention dropped the first {dropped}."));
    let erased = (erased > 0).then(|| format!(" Erasure left only the hash of {erased}."));
    dropped.into_iter().chain(erased).collect()
}

fn proof(path: &Path, arguments: &VerifyArguments, keys: &KeyHistory) -> anyhow::Result<String> {
    let proof = keys.proof(&files::text(path)?).with_context(|| path.display().to_string())?;
    match (proof, &arguments.checkpoint, &arguments.record) {
        (Proof::Inclusion(proof), None, given) => {
            let given = given.as_deref().map(files::bytes).transpose()?;
            let record = given.as_deref().map(files::record).or(proof.record.as_deref());
            let record = record.context("the proof carries no record: name one with --record")?;
            proof.verify(record)?;
            let (index, size) = (proof.index, records(proof.checkpoint.head().size));
            Ok(format!("this is record {index} in a log of {size}.\n{}", String::from_utf8_lossy(record)))
        }
        (Proof::Consistency(proof), Some(earlier), _) => {
            proof.verify(&files::checkpoint(earlier, keys)?)?;
            Ok(format!("the log only grew, from {} to {}.", proof.old_size, records(proof.checkpoint.head().size)))
        }
        (Proof::Inclusion(_), Some(_), _) => bail!("an inclusion proof has its own checkpoint: leave out --checkpoint"),
        (Proof::Consistency(_), None, _) => bail!("a consistency proof needs the earlier checkpoint: add --checkpoint"),
    }
}

fn export(path: &Path, checkpoint: &Path, keys: &KeyHistory) -> anyhow::Result<String> {
    let (signed, unreadable) = (files::checkpoint(checkpoint, keys)?.head(), || input::unreadable(path));
    let mut input = BufReader::with_capacity(64 << 10, input::open_text(path)?);
    let (mut frontier, mut line, mut uncovered) = (Frontier::default(), Vec::new(), 0u64);
    let (mut dropped, mut erased) = (0, 0);
    while input.by_ref().take(files::MAX_BYTES).read_until(b'\n', &mut line).with_context(unreadable)? > 0 {
        match files::record(&line) {
            [] => {}
            record if frontier.size() < signed.size => match StandIn::open(record, keys)? {
                // Anywhere else, it would leave the lines before it unchecked.
                Some(StandIn::Dropped(start)) if frontier.size() == 0 => (dropped, frontier) = (start.size(), start),
                Some(StandIn::Dropped(_)) => bail!(Unverified("retention overtook the export: export again".into())),
                Some(StandIn::Erased { hash, .. }) => {
                    erased += 1;
                    frontier.push(hash, |_| {});
                }
                None => frontier.push(leaf_hash(record), |_| {}),
            },
            _ => uncovered += 1,
        }
        line.clear();
    }
    let (found, size) = (records(frontier.size()), signed.size);
    bail!(Unverified(if frontier.size() < size {
        format!("the export has {found} and the checkpoint {size}: some were removed or cut off")
    } else if dropped > size {
        "retention had dropped every record that the checkpoint covers: use a later one".into()
    } else if frontier.head() != signed {
        "the export is not what the checkpoint signed: a record was edited, added, removed or reordered".into()
    } else if uncovered > 0 {
        format!(
            "the export's first {size} match, but nothing vouches for the {} after them. \
             `audit export --checkpoint FILE` prints just those that a checkpoint covers",
            records(uncovered)
        )
    } else {
        return Ok(format!("the export holds the checkpoint's {found}.{}", gone(dropped, erased)));
    }))
}

fn records(count: u64) -> String {
    counted(count, "record")
}
