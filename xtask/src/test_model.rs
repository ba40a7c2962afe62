//! The small real model that tests and benchmarks talk to.

use std::env;
use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use safety_stack_guest_build::cache;

use crate::ollama::{self, Server};
use crate::process;

const NAME: &str = "smol";
const REPOSITORY: &str = "HuggingFaceTB/SmolLM2-135M-Instruct";
const FILES: [&str; 6] = [
    "config.json",
    "generation_config.json",
    "special_tokens_map.json",
    "tokenizer.json",
    "tokenizer_config.json",
    "model.safetensors",
];

/// One thread, because more are far slower when the tests keep the cores busy.
const MODELFILE: &str = "FROM .\nPARAMETER num_thread 1\n";

/// Starts an Ollama that has the model, installing both on first use.
pub fn serve() -> Result<Server> {
    let program = ollama::install().context("could not install Ollama")?;
    let home = cache::Entry::named("smollm2-135m")?
        .get_or_install(|home| import(&program, home))
        .with_context(|| format!("could not install {REPOSITORY}"))?;
    Server::start(&program, &home)
}

fn import(program: &Path, home: &Path) -> Result<()> {
    eprintln!("Installing {REPOSITORY} into {}", home.display());
    let weights = home.join("download");
    fs::create_dir_all(&weights)?;
    for file in FILES {
        download(file, &weights)?;
    }
    fs::write(weights.join("Modelfile"), MODELFILE)?;

    let server = Server::start(program, home)?;
    let created = (server.client()).args(["create", NAME, "--file", "Modelfile"]).current_dir(&weights).output()?;
    ensure!(created.status.success(), "`ollama create` failed: {}", String::from_utf8_lossy(&created.stderr));
    Ok(fs::remove_dir_all(weights)?)
}

fn download(file: &str, folder: &Path) -> Result<()> {
    let hub = env::var("HF_ENDPOINT").unwrap_or("https://huggingface.co".to_owned());
    let hub = hub.trim_end_matches('/');
    let patience = env::var("HF_HUB_DOWNLOAD_TIMEOUT").unwrap_or("60".to_owned());
    process::run(
        Command::new("curl")
            .args(["--fail", "--location", "--silent", "--show-error"])
            .args(["--retry", "3", "--connect-timeout", &patience])
            .args(["--speed-limit", "1", "--speed-time", &patience])
            .arg("--output")
            .arg(folder.join(file))
            .arg(format!("{hub}/{REPOSITORY}/resolve/main/{file}")),
    )
}
