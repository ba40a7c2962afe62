//! A real Ollama on loopback, serving SmolLM2 as `smol`. Both are installed once, into the user's cache.

use std::fs;
use std::net::{Ipv4Addr, SocketAddr, TcpListener, TcpStream};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use anyhow::{Result, bail};
use safety_stack_guest_build::{cache, conda};

use crate::run;

const VERSION: &str = "0.24.0";
const MODEL: &str = "HuggingFaceTB/SmolLM2-135M-Instruct";
const MODEL_FILES: [&str; 6] = [
    "config.json",
    "generation_config.json",
    "model.safetensors",
    "special_tokens_map.json",
    "tokenizer.json",
    "tokenizer_config.json",
];

/// Stops when dropped.
pub struct Ollama {
    server: Child,
    address: SocketAddr,
}

impl Ollama {
    pub fn start() -> Result<Self> {
        let package = format!("ollama={VERSION}=cpu*");
        let install = |prefix: &Path| conda::create_environment(prefix, &[&package]);
        let program = cache::Entry::named(&format!("ollama-{VERSION}"))?.get_or_install(install)?.join("bin/ollama");
        let home = cache::Entry::named("smollm2-135m")?.get_or_install(|home| create_model(&program, home))?;
        Self::serve(&program, &home)
    }

    /// Runs `command` with the server's URL in `SAFETY_STACK_TEST_OLLAMA`.
    pub fn run(&self, command: &mut Command) -> Result<()> {
        run(command.env("SAFETY_STACK_TEST_OLLAMA", format!("http://{}", self.address)))
    }

    fn serve(program: &Path, home: &Path) -> Result<Self> {
        let address = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?.local_addr()?;
        let log = home.join("server.log");
        let server = ollama(program, home, address)
            .arg("serve")
            .stdout(Stdio::null())
            .stderr(fs::File::create(&log)?)
            .spawn()?;
        let mut started = Self { server, address };
        for _ in 0..600 {
            if TcpStream::connect(address).is_ok() {
                return Ok(started);
            }
            if started.server.try_wait()?.is_some() {
                break;
            }
            std::thread::sleep(Duration::from_millis(100));
        }
        bail!("Ollama did not start; see {}", log.display())
    }
}

impl Drop for Ollama {
    fn drop(&mut self) {
        // Asked politely, it stops its model runner too.
        if run(Command::new("sh").args(["-c", &format!("kill {}", self.server.id())])).is_err() {
            let _ = self.server.kill();
        }
        let _ = self.server.wait();
    }
}

fn ollama(program: &Path, home: &Path, address: SocketAddr) -> Command {
    let mut ollama = Command::new(program);
    ollama.env("HOME", home).env("OLLAMA_MODELS", home.join("models"));
    ollama.env("OLLAMA_HOST", address.to_string()).env("OLLAMA_NO_CLOUD", "1");
    ollama
}

fn create_model(program: &Path, home: &Path) -> Result<()> {
    let weights = home.join("weights");
    fs::create_dir_all(&weights)?;
    eprintln!("Downloading {MODEL}");
    for file in MODEL_FILES {
        let url = format!("https://huggingface.co/{MODEL}/resolve/main/{file}");
        run(Command::new("curl").args(["-fsSL", "--retry", "3", &url, "--output"]).arg(weights.join(file)))?;
    }
    // On busy cores, a second thread makes decoding many times slower.
    fs::write(home.join("Modelfile"), "FROM ./weights\nPARAMETER num_thread 1\n")?;
    let server = Ollama::serve(program, home)?;
    run(ollama(program, home, server.address).args(["create", "smol"]).current_dir(home).stderr(Stdio::null()))?;
    Ok(fs::remove_dir_all(weights)?)
}
