//! The little that we need to know about addresses.

/// The host, in lower case, of a URL with or without a scheme, or of `user@host:path`.
pub fn host(address: &str) -> Option<String> {
    let rest = match address.split_once("://") {
        Some(("file", _)) => return None,
        Some((scheme, rest)) if !scheme.contains(['/', '?', '#']) => rest,
        _ => address,
    };
    let authority = rest.split(['/', '\\', '?', '#']).next()?;
    let place = authority.rsplit('@').next()?;
    let name = match place.strip_prefix('[') {
        Some(bracketed) => bracketed.split(']').next()?,
        None => place.split(':').next()?,
    };
    let plausible = |c: char| c.is_alphanumeric() || "-._:".contains(c);
    (!name.is_empty() && name.chars().all(plausible))
        .then(|| name.trim_end_matches('.').to_lowercase())
}

/// The path without its first slash, and the query.
pub fn path_and_query(address: &str) -> (&str, &str) {
    let address = address.split('#').next().unwrap_or_default();
    let (place, query) = address.split_once('?').unwrap_or((address, ""));
    let place = place.split_once("://").map_or(place, |(_, rest)| rest);
    (place.split_once('/').map_or("", |(_, path)| path), query)
}

pub fn is_loopback(host: &str) -> bool {
    host == "localhost"
        || host.ends_with(".localhost")
        || host
            .parse::<std::net::IpAddr>()
            .is_ok_and(|address| address.is_loopback() || address.is_unspecified())
}

/// Whether the whole of `text` is a network URL.
pub fn is_url(text: &str) -> bool {
    let is_scheme = |scheme: &str| {
        let scheme = scheme.trim_start_matches("git+").to_ascii_lowercase();
        super::text::among(&scheme, "http https ftp ftps sftp ssh git ws wss")
    };
    text.split_once("://")
        .is_some_and(|(scheme, rest)| is_scheme(scheme) && !rest.contains(char::is_whitespace))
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
