//! An engine, with the servers that it calls.

use std::rc::Rc;

use safety_stack_engine::settings::ReviewSettings;
use safety_stack_engine::{Bundle, ClientRequest, Decided, Engine, Input, Job, Mode, Rejected};
use safety_stack_engine::{Settings, Setup, SetupError};

use crate::decisions_route::{self, DecisionsRoute};
use crate::evaluation::Mailbox;
use crate::models::Endpoint;
use crate::needs::Needs;
use crate::server::{Server, URL_VARIABLE};
use crate::shared::{Keeps, Shared};
use crate::stamps::{Stamp, Stamps};
use crate::{Evaluation, LinkedPlugin, Service, check_support, plugins, unsupported};

const CONTENT_KEY_VARIABLE: &str = "SAFETY_STACK_CONTENT_KEY";

/// What a host brings.
pub struct Host<'a> {
    /// With the release, it stands for the engine's digest in records, since a module cannot hash itself.
    pub name: &'a str,
    /// Looks up an environment variable, or whatever stands for one on this host.
    pub variable: &'a dyn Fn(&str) -> Option<String>,
    /// Seconds since the Unix epoch.
    pub now: fn() -> f64,
    /// Random, and different in each instance.
    pub seed: [u8; 32],
    /// [`SHIPPED_PLUGINS`](crate::SHIPPED_PLUGINS), others, or none.
    pub plugins: &'a [LinkedPlugin],
    /// The stores that are not the server's.
    pub keeps: Keeps,
}

/// Any number of evaluations may be pending on it. Clones share everything.
#[derive(Clone)]
pub struct Runtime(Rc<Shared>);

impl Runtime {
    /// Lays the variables over the bundle and checks it all, the production locks included.
    ///
    /// Its documents must be compiled, as those of a bundle that was read are.
    pub fn new(Bundle { mut settings, documents }: Bundle, host: Host<'_>) -> Result<Self, SetupError> {
        settings.apply_variables(host.variable)?;
        settings.gather_plugins()?;
        check_support(&settings)?;
        let variable = |name: &str| Some((host.variable)(name)?.trim().to_owned()).filter(|value| !value.is_empty());
        let server = Server::from_variables(&variable)?;
        if server.is_none() {
            do_without_server(&mut settings, host.keeps)?;
        }
        let stamps = Stamps::new(host.now, host.seed);
        let content_key = match (variable(CONTENT_KEY_VARIABLE), &server) {
            (Some(digits), _) => (hex::decode(digits).ok().filter(|key| key.len() == 32))
                .ok_or_else(|| SetupError(format!("{CONTENT_KEY_VARIABLE} must be 64 hex digits")))?,
            (None, Some(server)) => server.content_key(),
            (None, None) => stamps.random().into(),
        };

        let build = format!("{}/{}", host.name, env!("CARGO_PKG_VERSION"));
        let plugins = plugins::Active::prepare(&settings, host.plugins)?;
        let request_bytes = settings.limits.request_bytes as usize;
        let engine = Engine::from_compiled(Setup {
            plugins: settings.plugins.keys().map(|name| (name.clone(), build.clone())).collect(),
            settings,
            documents,
            content_key,
            engine_digest: build,
            public_suffixes: String::new(),
        })?;
        Ok(Self(Rc::new(Shared {
            endpoints: engine.backends().map(|backend| Endpoint::new(backend, &variable)).collect::<Result<_, _>>()?,
            decisions_route: DecisionsRoute::from_variables(&variable)?,
            engine,
            request_bytes,
            server,
            keeps: host.keeps,
            plugins,
            stamps,
        })))
    }

    /// Everyone whom an evaluation may call, with the start of their URLs.
    pub fn services(&self) -> impl Iterator<Item = (Service, &str)> {
        let models = self.0.endpoints.iter().map(|endpoint| (Service::Model(endpoint.layer), endpoint.url.as_str()));
        models.chain(self.0.server.iter().map(|server| (Service::Server, server.url.as_str())))
    }

    /// The size of the largest input that is read.
    pub fn request_bytes(&self) -> usize {
        self.0.request_bytes
    }

    /// Judges one input.
    pub fn evaluate(&self, mode: Mode, input: Input) -> Evaluation {
        self.start(async move |needs, stamp| judge(needs, stamp, mode, input).await)
    }

    /// Answers a client of a proxying host. Every response goes through the relay, refusals too.
    pub fn serve(&self, request: ClientRequest) -> Evaluation {
        match self.0.decisions_route.as_ref().and_then(|route| route.mode_of(&request)) {
            None => self.evaluate(Mode::Check, Input::Exchange(request)),
            Some(mode) => self.start(async move |needs, stamp| {
                let outcome = judge(needs, stamp, mode, decisions_route::input(request)).await;
                decisions_route::deliver(needs, &outcome).await;
                outcome
            }),
        }
    }

    fn start(&self, work: impl AsyncFnOnce(&Needs, Stamp) -> Result<Decided, Rejected> + 'static) -> Evaluation {
        let needs = Needs { shared: Rc::clone(&self.0), mailbox: Mailbox::default() };
        let stamp = self.0.stamps.next();
        Evaluation::new(stamp.0.clone(), needs.mailbox.clone(), Box::pin(async move { work(&needs, stamp).await }))
    }
}

async fn judge(needs: &Needs, (id, time): Stamp, mode: Mode, input: Input) -> Result<Decided, Rejected> {
    let input = input.within(needs.shared.request_bytes);
    needs.shared.engine.evaluate(needs, Job { id, time, mode, input }).await
}

fn do_without_server(settings: &mut Settings, keeps: Keeps) -> Result<(), SetupError> {
    if !(keeps.audit && keeps.state) {
        return Err(SetupError(format!("{URL_VARIABLE} must name the `safety-stack serve` that keeps the records")));
    }
    if !keeps.reviews {
        if settings.reviews.lifetime_seconds > 0 && settings.reviews != ReviewSettings::default() {
            return Err(unsupported("reviews", "it has no server to keep the queue"));
        }
        settings.reviews.lifetime_seconds = 0;
    }
    Ok(())
}
