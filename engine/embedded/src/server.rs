//! The client of the `safety-stack serve` that keeps a host's records, state and reviews.

use safety_stack_engine::{Address, Held, ReviewCall, SetupError, StateCall, StateValue};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::evaluation::Mailbox;
use crate::{HttpOutcome, HttpRequest, Service};

pub(crate) const URL_VARIABLE: &str = "SAFETY_STACK_SERVER_URL";
const TRUSTED_VARIABLE: &str = "SAFETY_STACK_TRUSTED_SERVER";
const KEY_VARIABLE: &str = "SAFETY_STACK_API_KEY";
const TIMEOUT_MS: u32 = 5000;
const MAX_RESPONSE_BYTES: usize = 16 << 20;

pub(crate) struct Server {
    pub url: String,
    key: String,
}

/// Any other server's 200 must not pass for a record that was kept.
#[derive(Deserialize)]
struct Appended {
    #[serde(rename = "appended")]
    _count: u64,
}

impl Server {
    pub fn from_variables(variable: &dyn Fn(&str) -> Option<String>) -> Result<Option<Self>, SetupError> {
        let Some(url) = variable(URL_VARIABLE) else { return Ok(None) };
        let address = Address::parse(&url).map_err(|problem| SetupError(format!("{URL_VARIABLE} {problem}")))?;
        if !address.may_get_a_key(variable(TRUSTED_VARIABLE).as_deref()) {
            return Err(SetupError(format!(
                "{URL_VARIABLE} must start with https://, or name a private address, since the key and the records go \
                 there. If the network is your own, set {TRUSTED_VARIABLE} to that host's name"
            )));
        }
        let key = variable(KEY_VARIABLE).filter(|key| key.bytes().all(|byte| byte.is_ascii_graphic()));
        let missing = || SetupError(format!("{KEY_VARIABLE} must hold a key with the scope audit:append"));
        Ok(Some(Self { url: address.url, key: key.ok_or_else(missing)? }))
    }

    /// The same for every instance that has this API key, and unknown to the log.
    pub fn content_key(&self) -> Vec<u8> {
        Sha256::new().chain_update("safety-stack content key\0").chain_update(&self.key).finalize().to_vec()
    }

    pub async fn append(&self, mailbox: &Mailbox, leaf: Vec<u8>) -> Result<(), String> {
        let request = self.request("/api/v1/audit/append", "application/x-ndjson", leaf);
        let outcome = match mailbox.send(request.clone()).await {
            // An idle connection may just have closed, and the same bytes are never recorded twice.
            HttpOutcome::Failed(_) => mailbox.send(request).await,
            outcome => outcome,
        };
        read::<Appended>(outcome).map(drop)
    }

    pub async fn state(&self, mailbox: &Mailbox, call: &StateCall) -> Result<Vec<Vec<u8>>, String> {
        let values: Vec<StateValue> = self.post(mailbox, "/api/v1/hosts/state", call).await?;
        Ok(values.into_iter().map(|value| value.0).collect())
    }

    pub async fn review(&self, mailbox: &Mailbox, call: &ReviewCall) -> Result<Held, String> {
        self.post(mailbox, "/api/v1/hosts/reviews", call).await
    }

    async fn post<T: DeserializeOwned>(
        &self,
        mailbox: &Mailbox,
        path: &str,
        call: &impl Serialize,
    ) -> Result<T, String> {
        let body = serde_json::to_vec(call).map_err(|error| error.to_string())?;
        read(mailbox.send(self.request(path, "application/json", body)).await)
    }

    fn request(&self, path: &str, content_type: &str, body: Vec<u8>) -> HttpRequest {
        let headers = [("authorization", format!("Bearer {}", self.key)), ("content-type", content_type.into())];
        HttpRequest {
            service: Service::Server,
            url: format!("{}{path}", self.url),
            headers: headers.map(|(name, value)| (name.into(), value)).into(),
            body,
            delay_ms: 0,
            timeout_ms: TIMEOUT_MS,
            max_response_bytes: MAX_RESPONSE_BYTES,
        }
    }
}

fn read<T: DeserializeOwned>(outcome: HttpOutcome) -> Result<T, String> {
    let cause = match outcome {
        HttpOutcome::Response { status: 200, body, .. } => match serde_json::from_slice(&body) {
            Ok(value) => return Ok(value),
            Err(_) => "did not answer as `safety-stack serve` does".into(),
        },
        HttpOutcome::Response { status: 300..=399, .. } => "answered with a redirect".into(),
        HttpOutcome::Response { status: 401 | 403, .. } => format!("refused {KEY_VARIABLE}, which needs audit:append"),
        HttpOutcome::Response { status, .. } => format!("answered with status {status}"),
        HttpOutcome::TimedOut => format!("did not answer within {TIMEOUT_MS} ms"),
        HttpOutcome::Failed(cause) => format!("cannot be reached ({cause})"),
    };
    Err(format!("the server at {URL_VARIABLE} {cause}"))
}
