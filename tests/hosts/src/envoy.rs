//! Real Envoy, configured from the `envoy.yaml` that is shipped.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::process::Command;

use anyhow::{Context, Result, anyhow};
use safety_stack_engine::{Bundle, Settings};
use safety_stack_guest_build::python;
use serde_json::value::RawValue;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::{Deployment, Host, Program, Running, artifact, client, variables};

/// In the shipped configuration, the listener.
pub const LISTENER: &str = "/static_resources/listeners/0";
/// In a listener, the HTTP connection manager.
pub const MANAGER: &str = "/filter_chains/0/filters/0/typed_config";

/// In that, the filter.
pub const PLUGIN: &str = "/http_filters/0/typed_config/config";
const MODULE: &str = "safety-stack-envoy.wasm";
const SOCKET: &str = "/address/socket_address/port_value";
const LAYERS: [&str; 4] = ["guardian", "tier1", "tier2", "embeddings"];

/// Carries each deployment on a listener of its own, all in one VM.
pub struct Envoy;

impl Host for Envoy {
    fn name(&self) -> &'static str {
        "envoy"
    }

    fn start(&self, deployments: &[Deployment]) -> Result<Running> {
        let envoy = EnvoyProcess::with_listeners(deployments, |_, _| {})?;
        let urls = envoy.outcomes(deployments.len())?;
        Ok(Running { urls, keep: Box::new(envoy) })
    }
}

/// One Envoy with one worker, until this is dropped.
pub struct EnvoyProcess {
    /// With its log.
    pub program: Program,
    admin: String,
    folder: TempDir,
}

impl EnvoyProcess {
    /// Runs the shipped configuration, with the deployment's ports and whatever `adjust` changes.
    pub fn as_shipped(deployment: &Deployment, adjust: impl FnOnce(&mut Value) -> Result<()>) -> Result<Self> {
        let (mut config, Ports { upstream, server, models }) = (shipped()?, Ports::of(deployment)?);
        let clusters = at(&mut config, "/static_resources/clusters")?.as_array_mut().into_iter().flatten();
        for cluster in clusters {
            let port = match at(cluster, "/name")?.as_str() {
                Some("upstream") => upstream,
                Some("safety_stack") => server,
                _ => models,
            };
            set_port(cluster, port)?;
        }
        adjust(&mut config)?;
        let bundle = ("SAFETY_STACK_BUNDLE".into(), String::from_utf8(deployment.bundle.clone())?);
        Self::start(tempfile::tempdir()?, &config, deployment.variables.clone().into_iter().chain([bundle]))
    }

    /// Loads the listeners from a file, so that one which is refused does not stop the rest.
    ///
    /// `adjust` gets each filter's number and `configuration`.
    pub fn with_listeners(deployments: &[Deployment], adjust: impl Fn(usize, &mut Value)) -> Result<Self> {
        let (mut config, folder) = (shipped()?, tempfile::tempdir()?);
        // Until one filter has started, Envoy compiles the module anew for each. So a sound one goes first.
        let anchor = anchor(deployments)?;
        let numbered = || [(deployments.len(), &anchor)].into_iter().chain(deployments.iter().enumerate());
        let variables = BTreeMap::from_iter(numbered().flat_map(|(number, deployment)| {
            deployment
                .variables
                .iter()
                .map(move |(name, value)| (format!("{}{name}", prefix_of(number)), value.clone()))
        }));
        let (template, mut listeners, mut ports) = (at(&mut config, LISTENER)?.take(), Vec::new(), BTreeSet::new());
        for (number, deployment) in numbered() {
            let Ports { upstream, server, models } = Ports::of(deployment)?;
            ports.extend([upstream, server, models]);
            let clusters = LAYERS.map(|layer| (layer, models)).into_iter().chain([("server", server)]);
            let mut configuration = json!({
                "clusters": BTreeMap::from_iter(clusters.map(|(service, port)| (service, port.to_string()))),
                "variable_prefix": prefix_of(number),
            });
            adjust(number, &mut configuration);
            // The bundle goes in byte for byte. What is no JSON is given as a string, which is no bundle either.
            let bundle = serde_json::from_slice(&deployment.bundle).map_or(r#""unreadable""#, RawValue::get);
            let configuration = configuration.to_string().replacen('{', &format!(r#"{{"bundle":{bundle},"#), 1);

            let mut listener = template.clone();
            put(&mut listener, "@type", "type.googleapis.com/envoy.config.listener.v3.Listener")?;
            put(&mut listener, "name", name_of(number))?;
            let manager = at(&mut listener, MANAGER)?;
            put(at(manager, "/route_config/virtual_hosts/0/routes/0/route")?, "cluster", upstream.to_string())?;
            let plugin = at(manager, PLUGIN)?;
            put(plugin, "root_id", name_of(number))?;
            put(at(plugin, "/configuration")?, "value", configuration)?;
            put(
                at(plugin, "/vm_config/environment_variables")?,
                "host_env_keys",
                json!(Vec::from_iter(variables.keys())),
            )?;
            listeners.push(listener);
        }
        let path = folder.path().join("listeners.json");
        fs::write(&path, json!({"resources": listeners}).to_string())?;

        let template = at(&mut config, "/static_resources/clusters/0")?.take();
        let cluster = |port: u16| {
            let mut cluster = template.clone();
            put(&mut cluster, "name", port.to_string())?;
            set_port(&mut cluster, port).map(|()| cluster)
        };
        let clusters = ports.into_iter().map(cluster).collect::<Result<Vec<_>>>()?;
        put(&mut config, "static_resources", json!({"clusters": clusters}))?;
        put(&mut config, "dynamic_resources", json!({"lds_config": {"path_config_source": {"path": path}}}))?;
        put(&mut config, "node", json!({"id": "test", "cluster": "test"}))?;
        Self::start(folder, &config, variables)
    }

    fn start(folder: TempDir, config: &Value, variables: impl IntoIterator<Item = (String, String)>) -> Result<Self> {
        fs::write(folder.path().join("envoy.json"), config.to_string())?;
        fs::copy(artifact(MODULE)?, folder.path().join(MODULE))?;
        let mut command = Command::new(python::programs(&["tests/hosts/envoy-requirements.txt"])?.join("envoy"));
        command.args(["--config-path", "envoy.json", "--concurrency", "1", "--disable-hot-restart"]);
        command.args(["--admin-address-path", "admin", "--drain-time-s", "0", "--component-log-level", "main:warn"]);
        let mut program = Program::start(command.current_dir(&folder).env_clear().envs(variables))?;
        program.wait_for(|output| output.contains("starting workers").then_some(()))?;
        let admin = format!("http://{}", fs::read_to_string(folder.path().join("admin"))?.trim());
        Ok(Self { program, admin, folder })
    }

    /// For each of so many deployments, its base URL or its refusal.
    pub fn outcomes(&self, count: usize) -> Result<Vec<Result<String, String>>> {
        let (listeners, output) = (self.listeners()?, self.program.output());
        let url = |name: String| match listeners.get(&name) {
            Some(url) => Ok(Ok(url.clone())),
            None => {
                let refusal = output.split_once(&format!(" {name}: safety-stack cannot start: "));
                let (_, rest) = refusal.with_context(|| format!("{name} neither started nor refused:\n{output}"))?;
                // Each of Envoy's own lines starts with the time, in brackets.
                Ok(Err(rest.split("\n[").next().unwrap_or_default().into()))
            }
        };
        (0..count).map(|number| url(name_of(number))).collect()
    }

    /// Takes away all that [`with_listeners`](Self::with_listeners) set up, but for one that keeps the VM.
    pub fn remove_listeners(&self) -> Result<()> {
        let [draft, path] = ["draft.json", "listeners.json"].map(|name| self.folder.path().join(name));
        let mut listeners: Value = serde_json::from_slice(&fs::read(&path)?)?;
        fs::write(&draft, json!({"resources": [at(&mut listeners, "/resources/0")?.take()]}).to_string())?;
        Ok(fs::rename(draft, path)?)
    }

    /// A page of the admin interface. Not for asynchronous code.
    pub fn admin(&self, path: &str) -> Result<String> {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        runtime.block_on(async { Ok(client()?.get(format!("{}{path}", self.admin)).send().await?.text().await?) })
    }

    /// Each listener's base URL, by its name.
    pub fn listeners(&self) -> Result<BTreeMap<String, String>> {
        let page = self.admin("/listeners")?;
        let pairs = page.lines().filter_map(|line| line.split_once("::"));
        Ok(pairs.map(|(name, address)| (name.into(), format!("http://{address}"))).collect())
    }
}

/// A cluster with no port of its own gets the server's, so that none keeps a default.
struct Ports {
    upstream: u16,
    server: u16,
    models: u16,
}

impl Ports {
    fn of(deployment: &Deployment) -> Result<Self> {
        let port = |url: &String| url.parse::<hyper::Uri>().ok()?.port_u16();
        let server =
            deployment.variables.get("SAFETY_STACK_SERVER_URL").and_then(port).context("there is no server")?;
        let models = deployment.service_ports().into_iter().find(|port| *port != server).unwrap_or(server);
        Ok(Self { upstream: deployment.upstream.as_ref().and_then(port).unwrap_or(server), server, models })
    }
}

/// A deployment that starts, and is never used.
fn anchor(deployments: &[Deployment]) -> Result<Deployment> {
    let server = Ports::of(deployments.first().context("there is no deployment")?)?.server;
    let bundle = Bundle { settings: Settings { offline: true, ..Settings::default() }, documents: Vec::new() };
    let variables = variables(&format!("http://127.0.0.1:{server}"), "unused");
    Ok(Deployment { bundle: bundle.to_bytes()?, variables, upstream: None })
}

/// It listens on any free ports.
fn shipped() -> Result<Value> {
    let mut config: Value = serde_saphyr::from_str(&fs::read_to_string(artifact("envoy.yaml")?)?)?;
    for owner in ["/admin", LISTENER] {
        *at(&mut config, &format!("{owner}{SOCKET}"))? = 0.into();
    }
    Ok(config)
}

/// Moves a cluster's one endpoint.
pub fn set_port(cluster: &mut Value, port: u16) -> Result<()> {
    *at(cluster, &format!("/load_assignment/endpoints/0/lb_endpoints/0/endpoint{SOCKET}"))? = port.into();
    Ok(())
}

fn name_of(number: usize) -> String {
    format!("deployment{number}")
}

fn prefix_of(number: usize) -> String {
    format!("D{number}_")
}

/// The part of a configuration at a JSON Pointer.
pub fn at<'v>(config: &'v mut Value, pointer: &str) -> Result<&'v mut Value> {
    config.pointer_mut(pointer).ok_or_else(|| anyhow!("envoy.yaml has no {pointer}"))
}

/// Sets or adds a member.
pub fn put(object: &mut Value, name: &str, value: impl Into<Value>) -> Result<()> {
    object.as_object_mut().with_context(|| format!("there is no place for {name}"))?.insert(name.into(), value.into());
    Ok(())
}

/// Adds one of the `listeners` or `clusters`.
pub fn add(config: &mut Value, kind: &str, name: &str, mut resource: Value) -> Result<()> {
    put(&mut resource, "name", name)?;
    at(config, &format!("/static_resources/{kind}"))?.as_array_mut().context("it is no list")?.push(resource);
    Ok(())
}
