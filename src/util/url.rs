//! The little that we need to know about network addresses.
//!
//! Addresses come from commands and from tools' arguments, where they often lack a scheme or have
//! the form `user@host:path`. A strict URL parser would reject those, so they are split by hand.

use std::net::IpAddr;

/// The schemes that reach the network. Package managers may put `git+` before any of them.
const NETWORK_SCHEMES: &[&str] = &[
    "http", "https", "ftp", "ftps", "sftp", "ssh", "git", "ws", "wss",
];

/// The host, in lower case, of a URL with or without a scheme, or of `user@host:path`.
///
/// Returns `None` for a `file:` URL, and where the host is no plain name, as in `https://$HOST/`.
pub fn host(address: &str) -> Option<String> {
    let after_scheme = match address.split_once("://") {
        Some(("file", _)) => return None,
        // A `://` in the path or the query belongs to another address.
        Some((scheme, rest)) if !scheme.contains(['/', '?', '#']) => rest,
        _ => address,
    };
    let authority = after_scheme.split(['/', '\\', '?', '#']).next()?;
    let host_and_port = authority.rsplit('@').next()?;
    let host = match host_and_port.strip_prefix('[') {
        Some(ipv6) => ipv6.split(']').next()?,
        None => host_and_port.split(':').next()?,
    };
    if host.is_empty() || !host.chars().all(is_host_character) {
        return None;
    }
    Some(host.trim_end_matches('.').to_lowercase())
}

fn is_host_character(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, '-' | '.' | '_' | ':')
}

/// Splits off the path, without its first slash, and the query. Either may be empty.
pub fn path_and_query(address: &str) -> (&str, &str) {
    let before_fragment = address.split('#').next().unwrap_or_default();
    let (before_query, query) = before_fragment
        .split_once('?')
        .unwrap_or((before_fragment, ""));
    let (_scheme, after_scheme) = before_query.split_once("://").unwrap_or(("", before_query));
    let (_authority, path) = after_scheme.split_once('/').unwrap_or_default();
    (path, query)
}

/// Whether a connection to `host` stays on this machine.
pub fn is_loopback(host: &str) -> bool {
    if host == "localhost" || host.ends_with(".localhost") {
        return true;
    }
    host.parse::<IpAddr>()
        .is_ok_and(|address| address.is_loopback() || address.is_unspecified())
}

/// Whether the whole of `text` is a network URL.
pub fn is_url(text: &str) -> bool {
    let Some((scheme, rest)) = text.split_once("://") else {
        return false;
    };
    let scheme = scheme.trim_start_matches("git+");
    NETWORK_SCHEMES
        .iter()
        .any(|known| known.eq_ignore_ascii_case(scheme))
        && !rest.contains(char::is_whitespace)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_host_is_what_a_client_would_reach() {
        for (address, expected) in [
            ("https://Example.com./a?b=c@d", "example.com"),
            ("https://example.com:pw@example.net:8443/", "example.net"),
            ("git@example.org:a/b.git", "example.org"),
            ("example.com/go?to=https://example.net", "example.com"),
            ("http://[::1]:80/", "::1"),
        ] {
            assert_eq!(host(address).as_deref(), Some(expected));
        }
        assert_eq!(host("https://$HOST/a"), None);
        assert!(is_loopback("127.0.0.2") && !is_loopback("127.0.0.1.example.com"));
    }
}
