//! The wasi:http component under wasmtime-wasi-http, linked as `wasmtime serve -Scli` links it.

use std::fs;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use anyhow::{Result, anyhow};
use axum::body::Body;
use futures_util::TryFutureExt;
use hyper::body::Incoming;
use hyper::{Request, Response};
use tempfile::TempDir;
use tokio::sync::{Mutex, oneshot};
use wasmtime::component::{Component, Linker, ResourceTable};
use wasmtime::{Engine, Store};
use wasmtime_wasi::p2::pipe::MemoryOutputPipe;
use wasmtime_wasi::{FsPerms, WasiCtx, WasiCtxView, WasiView};
use wasmtime_wasi_http::p2::bindings::http::types::Scheme;
use wasmtime_wasi_http::p2::bindings::{Proxy, ProxyPre};
use wasmtime_wasi_http::{WasiHttpCtx, WasiHttpCtxView, WasiHttpView};

use crate::loopback::Loopback;
use crate::{DECISIONS_PATH, Deployment, Host, Running, artifact, client};

const LOG_BYTES: usize = 1 << 20;

/// The instances that requests get.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum WasiHttp {
    /// A new one for each, as runtimes do by default.
    Fresh,
    /// Any that is idle.
    Reused,
}

impl Host for WasiHttp {
    fn name(&self) -> &'static str {
        "wasi-http"
    }

    fn start(&self, deployments: &[Deployment]) -> Result<Running> {
        // Compiling it takes far longer than any test.
        static LINKED: OnceLock<wasmtime::Result<ProxyPre<State>>> = OnceLock::new();
        let component = artifact("safety-stack-wasi-http.wasm")?;
        let proxy = LINKED.get_or_init(|| link(&component)).as_ref().map_err(reported)?;
        let (threads, client) = (Loopback::new()?, client()?);
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let start = |deployment: &Deployment| {
            let site = Site::new(proxy.clone(), *self, deployment)?;
            let log = site.log.clone();
            let url = threads.serve(move |request| site.clone().respond(request).map_err(|error| reported(&error)))?;
            // A component has no start of its own. A scan shows whether it can start, and calls nobody.
            let probe = client.post(format!("{url}{DECISIONS_PATH}/scan")).body("{}");
            let has_started = runtime.block_on(async { probe.send().await })?.status().is_success();
            Ok(if has_started { Ok(url) } else { Err(String::from_utf8_lossy(&log.contents()).into()) })
        };
        Ok(Running { urls: deployments.iter().map(start).collect::<Result<_>>()?, keep: Box::new(threads) })
    }
}

fn link(component: &Path) -> wasmtime::Result<ProxyPre<State>> {
    let engine = Engine::default();
    let mut linker = Linker::new(&engine);
    wasmtime_wasi::p2::add_to_linker_async(&mut linker)?;
    wasmtime_wasi_http::p2::add_only_http_to_linker_async(&mut linker)?;
    ProxyPre::new(linker.instantiate_pre(&Component::from_file(&engine, component)?)?)
}

fn reported(error: &wasmtime::Error) -> anyhow::Error {
    anyhow!("{error:?}")
}

/// One deployment.
struct Site {
    proxy: ProxyPre<State>,
    instances: WasiHttp,
    idle: Mutex<Vec<(Store<State>, Proxy)>>,
    variables: Vec<(String, String)>,
    folder: TempDir,
    log: MemoryOutputPipe,
}

impl Site {
    fn new(proxy: ProxyPre<State>, instances: WasiHttp, deployment: &Deployment) -> Result<Arc<Self>> {
        let folder = tempfile::tempdir()?;
        fs::write(folder.path().join("bundle.json"), deployment.bundle_with_upstream()?)?;
        let variables = deployment.variables.clone().into_iter().collect();
        Ok(Arc::new(Self {
            proxy,
            instances,
            idle: Mutex::default(),
            variables,
            folder,
            log: MemoryOutputPipe::new(LOG_BYTES),
        }))
    }

    async fn instantiate(&self) -> wasmtime::Result<(Store<State>, Proxy)> {
        let mut wasi = WasiCtx::builder();
        wasi.envs(&self.variables).stderr(self.log.clone());
        wasi.preopened_dir(self.folder.path(), "/", FsPerms::ReadOnly)?;
        let state = State { wasi: wasi.build(), http: WasiHttpCtx::new(), table: ResourceTable::new() };
        let mut store = Store::new(self.proxy.engine(), state);
        let instance = self.proxy.instantiate_async(&mut store).await?;
        Ok((store, instance))
    }

    async fn respond(self: Arc<Self>, request: Request<Incoming>) -> wasmtime::Result<Response<Body>> {
        let idle = self.idle.lock().await.pop();
        let (mut store, instance) = match idle {
            Some(idle) => idle,
            None => self.instantiate().await?,
        };
        let (sender, receiver) = oneshot::channel();
        let request = store.data_mut().http().new_incoming_request(Scheme::Http, request)?;
        let outparam = store.data_mut().http().new_response_outparam(sender)?;
        // The instance goes on after the response's head, to send its body.
        tokio::spawn(async move {
            match instance.wasi_http_incoming_handler().call_handle(&mut store, request, outparam).await {
                Ok(()) if self.instances == WasiHttp::Reused => self.idle.lock().await.push((store, instance)),
                Ok(()) => {}
                Err(trap) => eprintln!("the component trapped: {trap:?}"),
            }
        });
        Ok(receiver.await??.map(Body::new))
    }
}

struct State {
    wasi: WasiCtx,
    http: WasiHttpCtx,
    table: ResourceTable,
}

impl WasiView for State {
    fn ctx(&mut self) -> WasiCtxView<'_> {
        WasiCtxView { ctx: &mut self.wasi, table: &mut self.table }
    }
}

impl WasiHttpView for State {
    fn http(&mut self) -> WasiHttpCtxView<'_> {
        WasiHttpCtxView { ctx: &mut self.http, table: &mut self.table, hooks: Default::default() }
    }
}
