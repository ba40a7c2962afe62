//! Refuses DNS over HTTPS and TLS, through which a request could reach any name server.

use std::net::IpAddr;

use crate::destinations::{Checked, Stop, decoded, is_below};

const DNS_PORTS: [u16; 3] = [53, 853, 8853];

/// With their subdomains.
const PROVIDERS: &str = "adguard-dns.com adguard-dns.io alidns.com cleanbrowsing.org cloudflare-dns.com \
    cloudflare-gateway.com dns.adguard.com dns-family.adguard.com dns-unfiltered.adguard.com dns.apple.com \
    dns.cloudflare.com dns.controld.com freedns.controld.com dns.digitale-gesellschaft.ch dns.google dns.google.com \
    dns.mullvad.net dns.nextdns.io dns.sb dns.switch.ch dns.twnic.tw dns.umbrella.com dns.yandex.net dns0.eu \
    dnsforge.de dot.pub dot.sb joindns4.eu libredns.gr one.one.one opendns.com ordns.he.net quad9.net \
    rethinkdns.com canadianshield.cira.ca wikimedia-dns.org";

const PROVIDER_ADDRESSES: &str = "1.1.1.1 1.0.0.1 1.1.1.2 1.0.0.2 1.1.1.3 1.0.0.3 8.8.8.8 8.8.4.4 9.9.9.9 9.9.9.10 \
    9.9.9.11 149.112.112.112 94.140.14.14 94.140.15.15 208.67.222.222 208.67.220.220 2001:4860:4860::8888 \
    2001:4860:4860::8844 2606:4700:4700::1111 2606:4700:4700::1001 2620:fe::fe 2620:fe::9";

const MEDIA_TYPES: [&str; 5] =
    ["application/dns-message", "application/dns-json", "application/dns+json", "dns-udpwireformat", "oblivious-dns"];

pub(super) fn refuse_tunnels(Checked { url, headers, .. }: &Checked<'_>) -> Result<(), Stop> {
    let is_provider = PROVIDERS.split(' ').any(|provider| url.host == provider || is_below(&url.host, provider))
        || url.host.starts_with("doh.");
    let path = decoded(&url.path).to_ascii_lowercase();
    let is_query = path.split(['/', ';']).any(|segment| segment == "dns-query")
        || (path == "/resolve" && url.parameters().any(|(name, _)| name == "name"))
        || url.parameters().any(|(name, value)| (name == "dns" && value.len() >= 16) || names_dns(&value));
    if is_provider || is_query || DNS_PORTS.contains(&url.port) || headers.iter().any(|(_, value)| names_dns(value)) {
        return Err(tunnel());
    }
    Ok(())
}

pub(super) fn is_provider(address: IpAddr) -> bool {
    PROVIDER_ADDRESSES.split(' ').any(|known| known.parse() == Ok(address))
}

pub(super) fn names_dns(media_type: &str) -> bool {
    let media_type = media_type.to_ascii_lowercase();
    MEDIA_TYPES.iter().any(|known| media_type.contains(known))
}

pub(super) fn tunnel() -> Stop {
    Stop::refused("dns_tunnel", "DNS over HTTPS or TLS is refused, whatever the list says.")
}
