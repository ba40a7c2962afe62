//! `audit export`.

use std::collections::BTreeMap;
use std::io::{self, BufWriter, Write};

use anyhow::ensure;
use safety_stack_host::{AuditReader, Entry, Log};

use super::arguments::ExportArguments;
use super::files;
use super::follow::wait_for_more;
use super::open::{Logs, label, name};
use crate::output::{report, write_line, written};

pub fn run(arguments: &ExportArguments) -> anyhow::Result<()> {
    let (mut logs, mut end) = (Logs::open(&arguments.location)?, u64::MAX);
    if let Some(path) = &arguments.checkpoint {
        let log = logs.named_in(path)?;
        end = files::checkpoint(path, &log.public_keys()?)?.head().size;
        logs.chosen = vec![log];
    }
    if logs.are_unused() && !(arguments.follow && wait_for_log(&mut logs)?) {
        return Ok(());
    }
    // An index belongs to one log.
    let is_of_one = arguments.from > 0 || arguments.checkpoint.is_some();
    if is_of_one {
        logs.only()?;
    }
    let (mut stdout, mut readers) = (BufWriter::with_capacity(64 << 10, io::stdout().lock()), BTreeMap::new());
    loop {
        for log in &logs.chosen {
            let mut reader = match readers.remove(&name(log)) {
                Some(mut reader) => AuditReader::catch_up(&mut reader).map(|()| reader)?,
                None => open(log, arguments.from, end)?,
            };
            while let Some(entry) = reader.next_entry()?.filter(|entry| entry.end() <= end) {
                if let Entry::Dropped(missed, _) = &entry
                    && missed.start > 0
                {
                    let (label, from, to) = (label(log), missed.start, missed.end - 1);
                    report(
                        "warning",
                        &format!("{label}retention dropped records {from} to {to} before they were exported"),
                    );
                }
                let printed = write_line(&mut stdout, &line(log, entry, arguments.with_index));
                if let Err(error) = printed.and_then(|()| if arguments.follow { stdout.flush() } else { Ok(()) }) {
                    return written(Err(error));
                }
            }
            readers.insert(name(log), reader);
        }
        if !arguments.follow || !wait_for_more() {
            return written(stdout.flush());
        }
        if !is_of_one && logs.first()?.replica().is_some() {
            logs.look_again()?;
        }
    }
}

fn open(log: &Log, from: u64, end: u64) -> anyhow::Result<AuditReader> {
    let reader = log.reader()?.starting_at(from);
    let size = reader.end();
    // Waiting for that index would skip the records up to it, of what is probably another log.
    ensure!(from <= size, "--from is past the end of the log, whose next index is {size}");
    ensure!(
        reader.first() <= end,
        "retention has dropped every record that this checkpoint covers. \
         `audit prove --checkpoint FILE` still shows that the log began with them"
    );
    Ok(reader)
}

/// One more than a line's index is always where to resume its log.
fn line(log: &Log, entry: Entry, with_index: bool) -> Vec<u8> {
    let index = entry.end() - 1;
    let (Entry::Record(_, leaf) | Entry::Dropped(_, leaf)) = entry;
    if !with_index {
        return leaf;
    }
    let replica =
        log.replica().map(|name| format!(r#""replica":{},"#, serde_json::Value::from(name))).unwrap_or_default();
    [format!(r#"{{{replica}"index":{index},"record":"#).as_bytes(), &leaf, b"}"].concat()
}

/// False if the output was closed first.
fn wait_for_log(logs: &mut Logs) -> anyhow::Result<bool> {
    while !logs.chosen.iter().any(|log| log.public_keys().is_ok()) {
        if !wait_for_more() {
            return Ok(false);
        }
        logs.look_again()?;
    }
    Ok(true)
}
