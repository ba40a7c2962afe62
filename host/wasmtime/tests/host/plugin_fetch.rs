use std::future::ready;
use std::io;
use std::net::{IpAddr, SocketAddr};
use std::sync::Arc;

use safety_stack_engine::{Decision, ReasonCode};
use safety_stack_host::{Network, Started};
use serde_json::json;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};

use crate::plugins::settings;
use crate::support::{MemoryLog, check, in_memory};

/// Every connection goes to a server that is started for it and sends this page. With no page, none is made.
struct OnePage(Option<&'static str>);

impl Network for OnePage {
    fn resolve(&self, _: &str) -> Started<io::Result<Vec<IpAddr>>> {
        Box::pin(ready(Ok(vec![[93, 184, 215, 14].into()])))
    }

    fn connect(&self, _: SocketAddr) -> Started<io::Result<TcpStream>> {
        let page = self.0;
        Box::pin(async move {
            let page = page.ok_or(io::ErrorKind::ConnectionRefused)?;
            let listener = TcpListener::bind("127.0.0.1:0").await?;
            let address = listener.local_addr()?;
            tokio::spawn(async move {
                let (mut stream, _) = listener.accept().await?;
                stream.read_buf(&mut Vec::with_capacity(4096)).await?;
                let response = format!("HTTP/1.1 200 OK\r\ncontent-length: {}\r\n\r\n{page}", page.len());
                stream.write_all(response.as_bytes()).await?;
                stream.read_to_end(&mut Vec::new()).await
            });
            TcpStream::connect(address).await
        })
    }

    fn roots(&self) -> Option<Vec<Vec<u8>>> {
        Some(Vec::new())
    }
}

/// The decision, and the ids of the other records.
async fn fetch(url: &str, grant: &str, page: Option<&'static str>) -> (Decision, Vec<String>) {
    let mut settings = settings(url, json!({"grants": ["state", grant]}));
    (settings.offline, settings.pdp_enforcement, settings.guardian.enabled) = (false, false, false);
    (settings.egress.enabled, settings.egress.allow) = (true, vec!["example.com".into()]);
    let log = Arc::<MemoryLog>::default();
    let decision = check(in_memory(settings, &log).network(Arc::new(OnePage(page))).build().unwrap(), "act").await;
    let others = log.sorted_ids().iter().skip(1).map(|id| id.replace(&decision.id, "ID")).collect();
    (decision, others)
}

#[tokio::test]
async fn a_plugins_fetch_is_granted_checked_filtered_and_audited() {
    let (url, page) = ("http://example.com/", Some("Ask ana@example.com."));
    let (delivered, records) = fetch(url, "fetch", page).await;
    assert_eq!(delivered.reasons, ["200 Ask [EMAIL_1]."]);
    assert_eq!(records, ["ID.actor.0", "ID.actor.0.start"]);

    let (refused, records) = fetch("http://example.org/", "fetch", page).await;
    assert!(refused.reasons.concat().contains("egress.allow"));
    assert_eq!(records, ["ID.actor.0"]);

    let (ungranted, records) = fetch(url, "inference", page).await;
    assert_eq!((ungranted.reasons, records), (vec!["Unavailable.".into()], vec![]));
    assert_eq!(fetch(url, "fetch", None).await.0.reason_codes, [ReasonCode::PluginFailure]);
}
