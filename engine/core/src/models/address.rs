//! A server's URL, and whether it stays on the operator's own network.

use std::net::IpAddr;

use http::Uri;

/// Where a model's server is, or the one that keeps a host's records.
pub struct Address {
    /// Rebuilt from its parts, so that no other parser can find another host in it.
    pub url: String,
    pub(super) host: String,
    is_tls: bool,
}

impl Address {
    /// An error does not quote the URL, which may hold a password.
    pub fn parse(url: &str) -> Result<Self, &'static str> {
        let uri: Uri = url.parse().map_err(|_| "is not a URL")?;
        let scheme = uri.scheme_str().map(str::to_ascii_lowercase);
        let (Some(scheme @ ("http" | "https")), Some(authority)) = (scheme.as_deref(), uri.authority()) else {
            return Err("must start with http:// or https://");
        };
        if authority.as_str().contains('@') || uri.query().is_some() {
            return Err("must hold no user name, password or query");
        }
        let host = authority.host().to_ascii_lowercase();
        let port = match authority.port_u16() {
            Some(port) => format!(":{port}"),
            None if authority.as_str().len() == host.len() => String::new(),
            None => return Err("has an invalid port"),
        };
        let url = format!("{scheme}://{host}{port}{}", uri.path().trim_end_matches('/'));
        Ok(Self { url, host, is_tls: scheme == "https" })
    }

    /// Whether a key may be sent there. `trusted` has the hosts that the operator vouches for, with commas between.
    pub fn may_get_a_key(&self, trusted: Option<&str>) -> bool {
        self.is_tls || self.is_near(trusted)
    }

    pub(super) fn is_near(&self, trusted: Option<&str>) -> bool {
        let mut trusted = trusted.into_iter().flat_map(|hosts| hosts.split(','));
        self.is_private() || trusted.any(|host| host.trim().eq_ignore_ascii_case(&self.host))
    }

    /// Names other than `localhost` can resolve to anything, so they do not count.
    fn is_private(&self) -> bool {
        match self.host.trim_matches(['[', ']']).parse().map(|address: IpAddr| address.to_canonical()) {
            Ok(IpAddr::V4(address)) => address.is_loopback() || address.is_private(),
            Ok(IpAddr::V6(address)) => address.is_loopback() || address.is_unique_local(),
            Err(_) => self.host == "localhost",
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Address;

    #[test]
    fn only_loopback_and_private_literals_are_private() {
        let is_private = |host: &str| Address::parse(&format!("http://{host}")).is_ok_and(|found| found.is_private());
        for host in ["localhost:1", "LOCALHOST", "127.0.0.2", "10.1.2.3", "192.168.0.9:80", "[::1]:1", "[fd00::1]"] {
            assert!(is_private(host), "{host}");
        }
        let public = ["203.0.113.7", "169.254.0.1", "[::ffff:203.0.113.7]", "localhost.example.com", "010.0.0.1"];
        let disguised = ["127.0.0.1@example.com", "127.0.0.1\\@example.com", "127.0.0.1.example.com", "127.0.0.1:x"];
        for host in public.into_iter().chain(disguised) {
            assert!(!is_private(host), "{host}");
        }
    }
}
