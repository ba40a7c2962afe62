//! Someone who types a page's commands into one shell, in their own folder, with mocks for all other servers.

use std::fs::{self, OpenOptions};
use std::io::{BufRead, BufReader, Write};
use std::os::unix::fs::symlink;
use std::path::PathBuf;
use std::process::{self, Child};
use std::{env, thread};

use safety_stack_guest_build::TARGET;
use serde_json::json;

use super::page::{Command, Step};
use super::rules::{GIVEN, NOT_RUN, ONLY_PARSED, RUN};
use crate::doctor::discerning;
use crate::mock_server::{ClosedPort, MockServer, response};
use crate::plugin_authoring::scaffold_module;
use crate::support::{BINARY, Run, User};

/// Where the manual's server listens. The test's takes a free port.
const USUAL_ADDRESSES: [&str; 2] = ["127.0.0.1:8080", "0.0.0.0:8080"];
const PROVIDER: &str = "https://api.openai.com";
const DATABASE_HOST: &str = "db.example.com";
/// Each stands for the last id that a command printed.
const IDS: [&str; 2] = ["RECORD_ID", "REVIEW_ID"];
const ABSENT: &str = "absent.toml";

pub struct Reader {
    user: User,
    ollama: MockServer,
    upstream: MockServer,
    nowhere: ClosedPort,
    server: Option<(Child, String)>,
    last_id: String,
}

impl Reader {
    pub fn new(page: &str) -> Self {
        let message = json!({"role": "assistant", "content": "I will write to [EMAIL_1]."});
        let answer = json!({"choices": [{"index": 0, "message": message, "finish_reason": "stop"}]}).to_string();
        let mut reader = Self {
            user: User::new(),
            ollama: MockServer::ollama(discerning),
            upstream: MockServer::start(move |_| response(200, &answer)),
            nowhere: ClosedPort::reserve(),
            server: None,
            last_id: String::new(),
        };
        fs::create_dir(reader.own("bin")).unwrap();
        symlink(BINARY, reader.own("bin/safety-stack")).unwrap();
        RUN.iter().for_each(|name| symlink(installed(name), reader.own("bin").join(name)).unwrap());
        reader.user.write("variables", "");
        for line in GIVEN.iter().filter(|(name, _)| *name == page).flat_map(|(_, lines)| *lines) {
            reader.run(&Command { line: (*line).into(), shown: String::new() });
        }
        reader
    }

    pub fn follow(mut self, steps: Vec<Step>) {
        for step in steps {
            match step {
                Step::Run(command) => self.run(&command),
                Step::Write { file, text, appends } => {
                    let (text, mut options) = (self.with_mocks(&text), OpenOptions::new());
                    assert_stays_on_loopback(&text);
                    options.create(true).write(true).append(appends).truncate(!appends);
                    options.open(self.folder().join(file)).unwrap().write_all(text.as_bytes()).unwrap();
                }
            }
        }
    }

    fn run(&mut self, command: &Command) {
        let line = self.localised(&command.line);
        let is_only_parsed = ONLY_PARSED.iter().any(|(part, _)| line.contains(part));
        if !is_only_parsed && !line.contains("--dry-run") {
            assert_stays_on_loopback(&line);
        }
        let output = if is_only_parsed {
            let stopped = format!("safety-stack() {{ command safety-stack \"$@\" --config {ABSENT}; }}\n{line}");
            self.shell(&stopped).exits(2).complains(&format!("cannot read the configuration {ABSENT}"));
            return;
        } else if line.starts_with("safety-stack serve") {
            self.serve(&line)
        } else if line == format!("cargo build --release --target {TARGET}") {
            return self.build_plugin();
        } else if line.contains("--follow") {
            self.first_line_of(&line)
        } else {
            let failing = if command.shown.is_empty() { "--fail" } else { "" };
            let script = format!("curl() {{ command curl --no-progress-meter {failing} \"$@\"; }}\n{line}");
            let output = self.shell(&script).exits(command.status());
            // The status of a command inside `$(…)` is lost.
            let has_failed = ["command not found", "error: "].iter().any(|sign| output.stderr.contains(sign));
            assert!(!has_failed, "{line}\n{}", output.stderr);
            output.stdout
        };
        let mut words = output.split(|it: char| !it.is_ascii_hexdigit() && it != '-');
        if let Some(id) = words.rfind(|word| word.len() == 36) {
            self.last_id = id.into();
        }
        let output = output.replace(self.address(), USUAL_ADDRESSES[0]);
        assert!(command.is_shown_as(&output), "{line}\nis shown to print:\n{}\nbut prints:\n{output}", command.shown);
    }

    /// Puts this reader's own servers and ids in place of the page's.
    fn localised(&self, line: &str) -> String {
        let address = if line.starts_with("safety-stack serve") { "127.0.0.1:0" } else { self.address() };
        let line = USUAL_ADDRESSES.iter().fold(line.to_owned(), |line, usual| line.replace(usual, address));
        let line = IDS.iter().fold(line, |line, id| line.replace(id, &self.last_id));
        let line = self.with_mocks(&line);
        let is_own = |word: &str| word.contains(&format!("http://{address}/"));
        assert!(!line.starts_with("curl") || line.split_whitespace().nth(1).is_some_and(is_own), "{line}");
        line.replace("cargo run --release -- ", "safety-stack ")
    }

    fn with_mocks(&self, text: &str) -> String {
        text.replace(PROVIDER, &self.upstream.url).replace(DATABASE_HOST, host(&self.nowhere.url))
    }

    /// It takes the place of any earlier one, and runs to the end of the page.
    fn serve(&mut self, line: &str) -> String {
        self.stop_server();
        let line = line.split(" #").next().unwrap().trim_end_matches([' ', '&']);
        let listen = if line.contains("--listen") { "" } else { "--listen 127.0.0.1:0" };
        let (child, listening) = self.start(&format!("{line} {listen}"));
        let address = host(listening.trim().trim_start_matches("Listening on ")).to_owned();
        self.server = Some((child, address));
        listening
    }

    fn first_line_of(&self, endless: &str) -> String {
        let (mut child, line) = self.start(endless);
        child.kill().and_then(|()| child.wait()).unwrap();
        line
    }

    /// Starts a command that does not end, and waits for its first line.
    fn start(&self, line: &str) -> (Child, String) {
        let (mut child, mut first) = (self.shell(&format!("exec {line}")).spawn().unwrap(), String::new());
        BufReader::new(child.stdout.as_mut().unwrap()).read_line(&mut first).unwrap();
        if first.is_empty() {
            panic!("{line}\n{}", String::from_utf8_lossy(&child.wait_with_output().unwrap().stderr));
        }
        let mut log = child.stderr.take().unwrap();
        thread::spawn(move || std::io::copy(&mut log, &mut std::io::sink()));
        (child, first)
    }

    /// The page's source is the scaffold's, as `plugin_authoring` checks, so that test's build serves both.
    fn build_plugin(&self) {
        let (release, name) = (self.folder().join(format!("target/{TARGET}/release")), self.folder());
        fs::create_dir_all(&release).unwrap();
        fs::write(release.join(name.file_name().unwrap()).with_extension("wasm"), scaffold_module()).unwrap();
    }

    /// Variables and the working folder last from one command to the next.
    fn shell(&self, script: &str) -> process::Command {
        let stand_ins = NOT_RUN.iter().map(|(start, _)| start.split(' ').next().unwrap());
        let allowed = Vec::from_iter(NOT_RUN.iter().map(|(start, _)| format!("'{start}'*"))).join("|");
        let stand_in = |name| format!("{name}() {{ case \"{name} $*\" in {allowed}) ;; *) return 127;; esac; }}\n");
        let stand_ins: String = stand_ins.map(stand_in).collect();
        let (variables, mut shell) = (self.own("variables"), self.user.program(installed("bash")));
        let keep = format!("trap 'export -p > {0}; pwd > {0}.folder' EXIT", variables.display());
        let script = format!("set -aeo pipefail\n{stand_ins}. {}\n{keep}\n{script}", variables.display());
        shell.args(["--norc", "-c", &script]).current_dir(self.folder()).env("PATH", self.own("bin"));
        shell.env("SAFETY_STACK_DATA_DIR", self.own("data")).env("GUARDIAN_OLLAMA_URL", &self.ollama.url);
        shell
    }

    fn folder(&self) -> PathBuf {
        fs::read_to_string(self.own("variables.folder")).map_or_else(|_| self.own(""), |path| path.trim_end().into())
    }

    fn own(&self, name: &str) -> PathBuf {
        self.user.home.path().join(name)
    }

    /// Until a page starts its server, nothing answers.
    fn address(&self) -> &str {
        self.server.as_ref().map_or(host(&self.nowhere.url), |(_, address)| address)
    }

    fn stop_server(&mut self) {
        if let Some((mut child, _)) = self.server.take() {
            child.kill().and_then(|()| child.wait()).unwrap();
        }
    }
}

impl Drop for Reader {
    fn drop(&mut self) {
        self.stop_server();
    }
}

fn assert_stays_on_loopback(text: &str) {
    for url in text.split("://").skip(1) {
        let authority = url.split(['/', ' ', '"', '\'', '\n']).next().unwrap();
        assert!(authority.rsplit('@').next().unwrap().starts_with("127.0.0.1:"), "there is no mock for {authority}");
    }
}

fn host(url: &str) -> &str {
    url.trim_start_matches("http://")
}

fn installed(program: &str) -> PathBuf {
    let folders = Vec::from_iter(env::split_paths(&env::var_os("PATH").unwrap()));
    folders.iter().map(|folder| folder.join(program)).find(|path| path.is_file()).expect(program)
}
