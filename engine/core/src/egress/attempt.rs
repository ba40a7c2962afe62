//! Takes one fetch through its checks, in order.

use std::net::SocketAddr;
use std::pin::Pin;

use super::record::Record;
use super::{Origin, content, leaks, pins, resolvers, spelling};
use crate::capabilities::Calls;
use crate::destinations::{Checked, Stop, Url};
use crate::{Capabilities, Engine, FetchOutcome, FetchRequest, Fetched, Rejected, Verdict};

pub(super) struct Attempt<'a> {
    engine: &'a Engine,
    origin: Origin<'a>,
    request: &'a FetchRequest,
    record: Record<'a>,
}

impl<'a> Attempt<'a> {
    pub(super) fn new(engine: &'a Engine, origin: Origin<'a>, request: &'a FetchRequest) -> Self {
        Self { engine, origin, request, record: Record::new(engine, origin, request) }
    }

    pub(super) fn dry_run<C: Capabilities>(mut self) -> Fetched {
        let judged = if C::FETCHES { self.judge() } else { Err(off()) };
        judged.map_or_else(|stop| self.stopped(stop), |_| self.permitted(self.origin.id.into()))
    }

    pub(super) async fn run<C: Capabilities>(mut self, capabilities: &C) -> Result<Fetched, Rejected> {
        let ended = if C::FETCHES {
            // Awaited directly, its code would stay in the module of a host that cannot fetch.
            let sending: Pin<Box<dyn Future<Output = _> + '_>> = Box::pin(self.send(capabilities));
            sending.await?
        } else {
            Err(off())
        };
        let fetched = ended.unwrap_or_else(|stop| self.stopped(stop));
        self.record.append(capabilities, &fetched).await?;
        Ok(fetched)
    }

    async fn send(&mut self, capabilities: &impl Capabilities) -> Result<Result<Fetched, Stop>, Rejected> {
        Ok(match self.admit(capabilities).await {
            Ok(checked) => {
                // A lookup already tells someone the name, so the record comes first.
                self.record.append(capabilities, &self.permitted(format!("{}.start", self.origin.id))).await?;
                self.exchange(capabilities, checked).await
            }
            Err(stop) => Err(stop),
        })
    }

    /// The checks that need nothing from the host.
    fn judge(&mut self) -> Result<Checked<'a>, Stop> {
        let Engine { settings, destinations, .. } = self.engine;
        if !settings.egress.enabled {
            return Err(off());
        }
        let checked = Checked::new(self.request, &settings.egress)?;
        self.record.method = Some(checked.method);
        let entry = destinations.entry_for(&checked.url);
        self.record.destination = entry.map(String::from).or_else(|| self.unlisted(&checked.url));
        resolvers::refuse_tunnels(&checked)?;
        if entry.is_none() {
            return Err(Stop::refused("not_allowed", "This host and port are not on the list (`egress.allow`)."));
        }
        destinations.check_rules(&checked)?;
        leaks::check(self.engine, &checked)?;
        Ok(checked)
    }

    /// An auditor wants to know where a request was headed, unless the name itself gives something away.
    fn unlisted(&self, url: &Url) -> Option<String> {
        leaks::check_host(self.engine, url).ok().map(|()| url.authority())
    }

    async fn admit(&mut self, capabilities: &impl Capabilities) -> Result<Checked<'a>, Stop> {
        let checked = self.judge()?;
        let session = self.request.session_id.as_deref();
        spelling::watch(self.engine, capabilities, session, self.origin.time, checked.outline()).await?;
        Ok(checked)
    }

    async fn exchange(&mut self, capabilities: &impl Capabilities, checked: Checked<'_>) -> Result<Fetched, Stop> {
        let settings = &self.engine.settings.egress;
        let Url { host, port, .. } = &checked.url;
        let answers = capabilities.resolve(host.clone(), settings.timeout_ms).await.map_err(pins::unresolved)?;
        let address = pins::choose(&self.engine.content_key, capabilities, host, &answers).await?;
        self.record.address = Some(address.to_string());

        let outbound = checked.to(SocketAddr::new(address, *port), settings);
        let failed = |cause| Stop::failed("connection", format!("The request failed: {cause}."));
        let inbound = capabilities.send(outbound).await.map_err(failed)?;
        self.record.received(&inbound);
        content::filter(self.engine, self.origin.id, inbound)
    }

    fn permitted(&self, id: String) -> Fetched {
        Fetched {
            id,
            outcome: FetchOutcome::Permitted,
            decision: Verdict::Allow,
            rationale: "The request is permitted. Its host's addresses have not been checked.".into(),
            applied_rules: Vec::new(),
            response: None,
        }
    }

    fn stopped(&self, Stop { outcome, rules, reason }: Stop) -> Fetched {
        let id = self.origin.id.into();
        Fetched { id, outcome, decision: Verdict::Block, rationale: reason, applied_rules: rules, response: None }
    }
}

fn off() -> Stop {
    Stop::refused("off", "Networking is off (`egress.enabled`, or --allow HOST).")
}
