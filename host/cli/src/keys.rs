//! `keys create`, `list` and `revoke`.

use std::collections::BTreeSet;
use std::num::NonZeroU32;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, anyhow, ensure};
use clap::{Args, Subcommand};
use safety_stack_host::{ApiKey, Scope, Started, rfc3339};
use serde::Serialize;

use crate::output;
use crate::render::{Align, table};
use crate::runtime::block_on;
use crate::settings::{Location, file_and_variables};

#[derive(Subcommand)]
pub enum KeysCommand {
    /// Make a key, and print it this once. From then on the service asks everyone for a key
    Create(NewKey),
    /// List the keys, without their secrets
    List {
        /// Print a line of JSON for each key
        #[arg(long)]
        json: bool,
        #[command(flatten)]
        location: Location,
    },
    /// Stop a key from working, also on a running service
    Revoke {
        /// The key's id, or the key itself
        id: String,
        #[command(flatten)]
        location: Location,
    },
}

#[derive(Args)]
pub struct NewKey {
    /// A label, for `keys list`
    #[arg(long, value_name = "TEXT")]
    name: Option<String>,
    /// What it may do (repeatable)
    #[arg(long, value_name = "SCOPE", value_delimiter = ',', default_values_t = Scope::DEFAULT)]
    scope: Vec<Scope>,
    /// Judge its requests under this profile [default: the service's own]
    #[arg(long, value_name = "NAME")]
    profile: Option<String>,
    /// The most requests a minute, or 0 for no limit
    #[arg(long, value_name = "N", default_value_t = 6000, value_parser = clap::value_parser!(u32).range(..=1_000_000_000))]
    rate_limit: u32,
    /// How long it works, such as 90d or 12h [default: until it is revoked]
    #[arg(long, value_name = "TIME", value_parser = humantime::parse_duration)]
    expires_in: Option<Duration>,
    /// Print the key and its details as one line of JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    location: Location,
}

#[derive(Serialize)]
struct Created<'a> {
    key: &'a str,
    #[serde(flatten)]
    details: &'a ApiKey,
}

pub fn run(command: KeysCommand) -> anyhow::Result<ExitCode> {
    match command {
        KeysCommand::Create(wanted) => create(wanted),
        KeysCommand::List { json: true, location } => list(&location)?.iter().try_for_each(output::print_json),
        KeysCommand::List { json: false, location } => output::print(&page(&list(&location)?)),
        KeysCommand::Revoke { id, location } => revoke(id.trim(), &location),
    }?;
    Ok(ExitCode::SUCCESS)
}

fn create(NewKey { name, scope, profile, rate_limit, expires_in, json, location }: NewKey) -> anyhow::Result<()> {
    let mut settings = file_and_variables(location.config.as_deref())?;
    if let Some(profile) = &profile {
        settings.use_profile(profile).context("--profile must name a preset, or a profile of the file in --config")?;
    }
    let (blank, secret) = ApiKey::generate(expires_in).map_err(|error| anyhow!("no random bytes: {error}"))?;
    let key = ApiKey {
        name: name.unwrap_or_default(),
        scopes: BTreeSet::from_iter(scope).into_iter().collect(),
        profile: profile.map(|profile| profile.to_ascii_lowercase()),
        rate_limit: NonZeroU32::new(rate_limit),
        ..blank
    };
    wait(location.storage()?.keys().add(key.clone()))?;
    if json {
        return output::print_json(&Created { key: &secret, details: &key });
    }
    output::report("note", &format!("this is the key with the id {}. It is not shown again", key.id));
    output::print(&format!("{secret}\n"))
}

fn list(location: &Location) -> anyhow::Result<Vec<ApiKey>> {
    wait(location.existing_storage()?.keys().list())
}

fn revoke(given: &str, location: &Location) -> anyhow::Result<()> {
    let store = location.existing_storage()?.keys();
    let is_meant =
        |key: &ApiKey| key.id.eq_ignore_ascii_case(given) || key.digest == ApiKey::digest_of(given.as_bytes());
    // What was given is not repeated, since it may be a secret.
    let unknown = "there is no such key here; `keys list` shows the ids";
    let key = wait(store.list())?.into_iter().find(is_meant).context(unknown)?;
    ensure!(wait(store.revoke(&key.id))?, unknown);
    output::print(&format!("Revoked {}.\n", key.id))
}

fn wait<T>(operation: Started<Result<T, String>>) -> anyhow::Result<T> {
    block_on(operation)?.map_err(anyhow::Error::msg)
}

fn page(keys: &[ApiKey]) -> String {
    if keys.is_empty() {
        return "There are no keys.\n".into();
    }
    let time = |seconds: u32| rfc3339(seconds.into());
    let columns = ["Id", "Name", "Status", "Profile", "A minute", "Created", "Expires", "Scopes"];
    let rows = keys.iter().map(|key| {
        let status = match key.revoked {
            Some(_) => "revoked",
            None if key.has_expired() => "expired",
            None => "active",
        };
        [
            key.id.clone(),
            key.name.clone(),
            status.into(),
            key.profile.clone().unwrap_or_default(),
            key.rate_limit.map(|limit| limit.to_string()).unwrap_or_default(),
            time(key.created),
            key.expires.map(time).unwrap_or_default(),
            key.scopes.iter().map(|scope| scope.as_str()).collect::<Vec<_>>().join(","),
        ]
    });
    table(columns.map(|title| (title, Align::Left)), rows)
}
