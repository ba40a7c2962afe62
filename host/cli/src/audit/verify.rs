//! `audit verify`.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use anyhow::{Context, bail, ensure};
use safety_stack_host::{AuditError, Ledger};
use safety_stack_transparency::{Checkpoint, Frontier, Proof, PublicKey, leaf_hash};

use super::arguments::VerifyArguments;
use super::{Unverified, data_dir, files};
use crate::output::print;
use crate::render::{GOOD, harmless_lines};

pub fn run(arguments: &VerifyArguments) -> anyhow::Result<()> {
    let given_key = arguments.key.as_deref().map(files::public_key).transpose()?;
    let key = || match &given_key {
        Some(key) => Ok(key.clone()),
        None => anyhow::Ok(data_dir(&arguments.location).context("no --key was given")?.audit_public_key()?),
    };
    let shown = match (&arguments.proof, &arguments.export, &arguments.checkpoint) {
        (Some(path), ..) => proof(path, arguments, &key()?)?,
        (None, Some(path), Some(checkpoint)) => export(path, &files::checkpoint(checkpoint, &key()?)?)?,
        _ => log(arguments, given_key.as_ref())?,
    };
    print(&format!("{GOOD}Verified{GOOD:#}: {}\n", harmless_lines(&shown)))
}

fn log(arguments: &VerifyArguments, given_key: Option<&PublicKey>) -> anyhow::Result<String> {
    let data_dir = data_dir(&arguments.location)?;
    ensure!(data_dir.has_audit_log(), Unverified(format!("there is no audit log in {}", data_dir.path().display())));
    // A log too damaged to read has failed too.
    let unverified = |error: AuditError| Unverified(error.to_string());
    let ledger = Ledger::open(&data_dir).map_err(unverified)?;
    let key = ledger.public_key();
    ensure!(given_key.is_none_or(|given| given == key), Unverified(format!("this log has another key: {key}")));
    let earlier = arguments.checkpoint.as_deref().map(|path| files::checkpoint(path, key)).transpose()?;
    let size = records(ledger.verify(earlier.as_ref()).map_err(unverified)?.size);
    Ok(match earlier {
        Some(earlier) => format!("the log holds {size}, and begins with the checkpoint's {}.", earlier.head().size),
        None => format!("the log holds {size}, as written."),
    })
}

fn proof(path: &Path, arguments: &VerifyArguments, key: &PublicKey) -> anyhow::Result<String> {
    let proof = Proof::open(&files::text(path)?, key).with_context(|| path.display().to_string())?;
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
            proof.verify(&files::checkpoint(earlier, key)?)?;
            Ok(format!("the log only grew, from {} to {}.", proof.old_size, records(proof.checkpoint.head().size)))
        }
        (Proof::Inclusion(_), Some(_), _) => bail!("an inclusion proof has its own checkpoint: leave out --checkpoint"),
        (Proof::Consistency(_), None, _) => bail!("a consistency proof needs the earlier checkpoint: add --checkpoint"),
    }
}

fn export(path: &Path, checkpoint: &Checkpoint) -> anyhow::Result<String> {
    let (signed, unreadable) = (checkpoint.head(), || format!("cannot read {}", path.display()));
    let input: Box<dyn Read> = match path.to_str() {
        Some("-") => Box::new(io::stdin()),
        _ => Box::new(File::open(path).with_context(unreadable)?),
    };
    let mut input = BufReader::with_capacity(64 << 10, input);
    let (mut frontier, mut line, mut uncovered) = (Frontier::default(), Vec::new(), 0u64);
    while input.by_ref().take(files::MAX_BYTES).read_until(b'\n', &mut line).with_context(unreadable)? > 0 {
        match files::record(&line) {
            [] => {}
            record if frontier.size() < signed.size => frontier.push(leaf_hash(record), |_| {}),
            _ => uncovered += 1,
        }
        line.clear();
    }
    let (found, size) = (records(frontier.size()), signed.size);
    bail!(Unverified(if frontier.size() < size {
        format!("the export has {found} and the checkpoint {size}: some were removed or cut off")
    } else if frontier.head() != signed {
        "the export is not what the checkpoint signed: a record was edited, added, removed or reordered".into()
    } else if uncovered > 0 {
        format!(
            "the export's first {size} match, but nothing vouches for the {} after them. \
             `audit export --checkpoint FILE` prints just those that a checkpoint covers",
            records(uncovered)
        )
    } else {
        return Ok(format!("the export holds the checkpoint's {found}."));
    }))
}

fn records(count: u64) -> String {
    format!("{count} record{}", if count == 1 { "" } else { "s" })
}
