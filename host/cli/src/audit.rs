//! `audit export`.

use std::io::{self, BufWriter, Write};
use std::process::ExitCode;

use safety_stack_host::{AuditReader, DataDir, load_settings};

use crate::arguments::Location;
use crate::output::{report, write_line, written};

pub fn export(location: Location) -> anyhow::Result<ExitCode> {
    // No setting bears on an export, but a broken file is reported by every command alike.
    location.config.as_deref().map(load_settings).transpose()?;
    let data_dir = DataDir::locate(location.data_dir)?;
    // A folder that does not exist is more likely a mistyped name, and stays an error.
    if data_dir.path().is_dir() && data_dir.audit_log_path().try_exists().is_ok_and(|exists| !exists) {
        report("note", &format!("nothing has been recorded in {}", data_dir.path().display()));
        return Ok(ExitCode::SUCCESS);
    }
    let mut stdout = BufWriter::with_capacity(64 << 10, io::stdout().lock());
    for leaf in AuditReader::open(&data_dir)? {
        if let Err(error) = write_line(&mut stdout, &leaf?) {
            return written(Err(error)).map(|()| ExitCode::SUCCESS);
        }
    }
    written(stdout.flush()).map(|()| ExitCode::SUCCESS)
}
