//! Sends signed events, in the format of Standard Webhooks.

use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use hmac::{Hmac, KeyInit, Mac};
use reqwest::{Client, Url};
use sha2::Sha256;

use crate::clock::now;
use crate::http_client::{self, plain_cause};

const SECRET_PREFIX: &str = "whsec_";
const MIN_SECRET_BYTES: usize = 24;

/// One receiver. Its errors name neither its URL nor its secrets.
#[derive(Clone)]
pub struct Webhook {
    url: Url,
    secrets: Vec<Hmac<Sha256>>,
    client: Client,
    timeout: Duration,
}

impl Webhook {
    /// `secrets` has one, or several with spaces between while the receiver changes over. Each then signs.
    pub fn new(url: &str, secrets: &str, timeout: Duration) -> Result<Self, String> {
        let url = Url::parse(url).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        let url = url.ok_or("its URL must start with http:// or https://, and name a host")?;
        let secrets: Option<Vec<_>> = secrets.split_whitespace().map(secret).collect();
        let secrets = secrets.filter(|secrets| !secrets.is_empty()).ok_or_else(|| {
            format!("its secret must be {SECRET_PREFIX} and at least {MIN_SECRET_BYTES} random bytes in base64")
        })?;
        let client = http_client::build(url.as_str(), url.scheme() == "http")?;
        Ok(Self { url, secrets, client, timeout })
    }

    /// Makes one attempt. Only a status of 2xx is a success, and a redirect is not followed.
    pub async fn send(&self, id: &str, json: String) -> Result<(), String> {
        let timestamp = now() as u64;
        let request = (self.client.post(self.url.clone()).timeout(self.timeout))
            .header("content-type", "application/json")
            .header("webhook-id", id)
            .header("webhook-timestamp", timestamp)
            .header("webhook-signature", self.signatures(id, timestamp, &json));
        match request.body(json).send().await.map_err(plain_cause)?.status() {
            status if status.is_success() => Ok(()),
            status => Err(format!("it answered with status {}", status.as_u16())),
        }
    }

    fn signatures(&self, id: &str, timestamp: u64, body: &str) -> String {
        let signed = format!("{id}.{timestamp}.{body}");
        let tags = self.secrets.iter().map(|secret| secret.clone().chain_update(&signed).finalize().into_bytes());
        Vec::from_iter(tags.map(|tag| format!("v1,{}", BASE64_STANDARD.encode(tag)))).join(" ")
    }
}

fn secret(text: &str) -> Option<Hmac<Sha256>> {
    let bytes = BASE64_STANDARD.decode(text.strip_prefix(SECRET_PREFIX).unwrap_or(text)).ok()?;
    Hmac::new_from_slice(&bytes).ok().filter(|_| bytes.len() >= MIN_SECRET_BYTES)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_signature_is_that_of_the_standards_own_example() {
        let secret = format!("{SECRET_PREFIX}MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw");
        let webhook = Webhook::new("http://127.0.0.1/", &format!("{secret} {secret}\n"), Duration::ZERO).unwrap();
        let expected = "v1,g0hM9SsE+OTPJTGt/tmIKtSyZlE3uFJELVlNIOLJ1OE=";
        let signatures = webhook.signatures("msg_p5jXN8AQM9LWM0D4loKWxJek", 1614265330, r#"{"test": 2432232314}"#);
        assert_eq!(signatures, format!("{expected} {expected}"));
    }
}
