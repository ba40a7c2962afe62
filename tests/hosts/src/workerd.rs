//! The Workers template in workerd.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use safety_stack_guest_build::workspace_root;
use serde::Deserialize;
use serde_json::json;

use crate::{DECISIONS_PATH, Deployment, Host, Program, Running, artifact, client};

/// One isolate, with a copy of the template and a port for each deployment.
pub struct Workerd;

/// What workerd says of each socket.
#[derive(Deserialize)]
struct Listening {
    socket: String,
    port: u16,
}

/// The part of `wrangler.jsonc` that changes how the code runs.
#[derive(Deserialize)]
struct Compatibility {
    compatibility_date: String,
    compatibility_flags: Vec<String>,
}

impl Host for Workerd {
    fn name(&self) -> &'static str {
        "workerd"
    }

    fn start(&self, deployments: &[Deployment]) -> Result<Running> {
        let home = tempfile::tempdir()?;
        let template = artifact("worker")?;
        fs::write(home.path().join("config.capnp"), config(home.path(), &template, deployments)?)?;
        let mut workerd = Command::new(executable()?);
        workerd.args(["serve", "config.capnp", "--control-fd=1", "--import-path"]).arg(template);
        let mut program = Program::start(workerd.current_dir(&home))?;
        let ports: Vec<_> = program.wait_for(|output| {
            let sockets: Vec<Listening> = output.lines().filter_map(|line| serde_json::from_str(line).ok()).collect();
            let port = |number| Some(sockets.iter().find(|it| it.socket == format!("site{number}"))?.port);
            (0..deployments.len()).map(port).collect()
        })?;

        let (runtime, client) = (tokio::runtime::Runtime::new()?, client()?);
        // A Worker starts with its first request, and gives only its log the reason why it cannot.
        let started = |port| {
            let (url, printed) = (format!("http://127.0.0.1:{port}"), program.output().len());
            let scan = client.post(format!("{url}{DECISIONS_PATH}/scan")).body(r#"{"message": "Hello"}"#);
            if runtime.block_on(async { scan.send().await })?.status().is_success() {
                return Ok(Ok(url));
            }
            let cause = |output: &str| Some(output.get(printed..)?.split_once("cannot start: ")?.1.to_owned());
            program.wait_for(cause).map(Err)
        };
        let urls = ports.into_iter().map(started).collect::<Result<_>>()?;
        Ok(Running { urls, keep: Box::new((program, home)) })
    }
}

/// The package's own launcher would leave workerd running when it is killed.
fn executable() -> Result<String> {
    let mut node = Command::new("node");
    let output = node.args(["--print", "require('workerd').default"]).current_dir(workspace_root()).output()?;
    ensure!(output.status.success(), "workerd is missing; `cargo xtask dist` installs it");
    Ok(String::from_utf8(output.stdout)?.trim().into())
}

/// Writes the files that it names into `home`. A path that starts with a slash is one of the template's.
fn config(home: &Path, template: &Path, deployments: &[Deployment]) -> Result<String> {
    let module = |name: &str, kind: &str, file: &str| format!("(name = {name:?}, {kind} = embed {file:?})");
    let mut modules = vec![module("main.js", "esModule", "main.js")];
    for file in fs::read_dir(template.join("safety-stack"))? {
        let name = file?.file_name().display().to_string();
        let kind = [(".js", "esModule"), (".wasm", "wasm")].into_iter().find(|(end, _)| name.ends_with(end));
        modules.extend(kind.map(|(_, kind)| module(&name, kind, &format!("/safety-stack/{name}"))));
    }

    let (mut main, mut sockets) = (String::new(), Vec::new());
    for (number, Deployment { bundle, variables, upstream }) in deployments.iter().enumerate() {
        let (site, mut env) = (format!("site{number}"), variables.clone());
        env.extend(upstream.iter().map(|origin| ("SAFETY_STACK_UPSTREAM".into(), format!("{origin}/v1"))));
        main += &format!(
            "import {site}Worker from './{site}/index.js';\n\
             export const {site} = {{fetch: (request, _, context) => {site}Worker.fetch(request, {}, context)}};\n",
            json!(env)
        );
        fs::write(home.join(&site), bundle)?;
        // Wrangler parses the bundle, and would itself refuse one that is not JSON.
        let kind = if serde_json::from_slice::<serde_json::Value>(bundle).is_ok() { "json" } else { "data" };
        modules.push(module(&format!("{site}/bundle.json"), kind, &site));
        modules.push(module(&format!("{site}/index.js"), "esModule", "/index.js"));
        modules.push(format!(r#"(name = "{site}/safety-stack", esModule = "export * from '../workerd.js';")"#));
        sockets.push(format!(
            r#"(name = "{site}", address = "127.0.0.1:0", service = (name = "main", entrypoint = "{site}"))"#
        ));
    }
    fs::write(home.join("main.js"), main)?;

    let wrangler = fs::read_to_string(template.join("wrangler.jsonc"))?;
    let json: String = wrangler.lines().filter(|line| !line.trim_start().starts_with("//")).collect();
    let Compatibility { compatibility_date: date, compatibility_flags: flags } =
        serde_json::from_str(&json).context("cannot read wrangler.jsonc")?;
    let (modules, sockets) = (modules.join(",\n"), sockets.join(",\n"));
    Ok(format!(
        r#"using Workerd = import "/workerd/workerd.capnp";
        const config :Workerd.Config = (
            services = [
                (name = "main", worker = (modules = [{modules}], compatibilityDate = {date:?}, compatibilityFlags = {flags:?})),
                (name = "internet", network = (allow = ["127.0.0.1/32"])),
            ],
            sockets = [{sockets}],
        );"#
    ))
}
