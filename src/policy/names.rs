//! Patterns for the names of tools and variables, for hosts, and for addresses.

use std::convert::Infallible;
use std::fmt;
use std::str::FromStr;

use super::List;
use super::values::written_as_text;
use crate::util::paths::wildcard;

/// A name with wildcards. `mcp__jira` stands for all of that server's tools.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NamePattern(String);

pub type Names = List<NamePattern>;

impl NamePattern {
    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn matches(&self, name: &str) -> bool {
        let is_its_server = || {
            let tool = name.strip_prefix(self.0.trim_end_matches('_'));
            name.starts_with("mcp__") && tool.is_some_and(|tool| tool.starts_with("__"))
        };
        wildcard(&self.0, name) || is_its_server()
    }
}

impl Names {
    pub fn matches(&self, name: &str) -> bool {
        self.iter().any(|pattern| pattern.matches(name))
    }
}

impl FromStr for NamePattern {
    type Err = Infallible;

    fn from_str(text: &str) -> Result<NamePattern, Infallible> {
        Ok(NamePattern(text.to_owned()))
    }
}

/// `github.com` alone, or with `*.github.com` everything below it. Ports play no part.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct HostPattern(String);

impl HostPattern {
    pub fn matches(&self, host: &str) -> bool {
        wildcard(&self.0, host.trim_end_matches('.').trim_matches(['[', ']']))
    }
}

impl FromStr for HostPattern {
    type Err = String;

    fn from_str(text: &str) -> Result<HostPattern, String> {
        match split_url(text) {
            (host, "" | "*" | "**") if host.starts_with('.') => Ok(HostPattern(format!("*{host}"))),
            (host, "" | "*" | "**") => Ok(HostPattern(host)),
            (host, _) => Err(format!(
                "this list takes hosts such as `{host}`; for a path use a [[rule]] with `url`"
            )),
        }
    }
}

/// A host and the first segments of a path. `*` stays within a segment, and `**` spans any number.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct UrlPattern(String);

impl UrlPattern {
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// The scheme, a port, `www.`, the query and the fragment play no part.
    pub fn matches(&self, url: &str) -> bool {
        let ((wanted_host, wanted_path), (host, path)) = (split_url(&self.0), split_url(url));
        let wanted: Vec<&str> = wanted_path
            .split('/')
            .filter(|part| !part.is_empty())
            .chain(["**"])
            .collect();
        let segments: Vec<&str> = path.split('/').filter(|part| !part.is_empty()).collect();
        let bare = wildcard(
            wanted_host.trim_start_matches("www."),
            host.trim_start_matches("www."),
        );
        (bare || wildcard(&wanted_host, &host)) && crate::util::glob::fits(&wanted, &segments)
    }
}

impl List<UrlPattern> {
    pub fn matches(&self, url: &str) -> bool {
        self.iter().any(|pattern| pattern.matches(url))
    }
}

impl FromStr for UrlPattern {
    type Err = Infallible;

    fn from_str(text: &str) -> Result<UrlPattern, Infallible> {
        Ok(UrlPattern(text.to_owned()))
    }
}

/// The host in lower case, and the path without its first slash.
fn split_url(url: &str) -> (String, &str) {
    let url = url.split(['?', '#']).next().unwrap_or_default();
    let rest = url
        .split_once("://")
        .filter(|(scheme, _)| !scheme.contains('/'))
        .map_or(url, |(_, rest)| rest);
    let (authority, path) = rest.split_once('/').unwrap_or((rest, ""));
    let address = authority.rsplit('@').next().unwrap_or_default();
    let host = match address.rsplit_once(':') {
        Some((host, _port)) if !host.contains(':') || host.ends_with(']') => host,
        _ => address,
    };
    (
        host.trim_matches(['[', ']'])
            .trim_end_matches('.')
            .to_lowercase(),
        path,
    )
}

macro_rules! shown_as_written {
    ($($type:ty: $expected:literal),+) => {$(
        impl fmt::Display for $type {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str(&self.0)
            }
        }

        written_as_text!($type, $expected);
    )+};
}

shown_as_written!(NamePattern: "a name", HostPattern: "a host", UrlPattern: "an address");

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_server_stands_for_its_tools() {
        let jira = NamePattern("mcp__jira".into());
        assert!(jira.matches("mcp__jira__create"));
        assert!(!jira.matches("mcp__jira2__create"));
    }

    #[test]
    fn hosts_match_whole() {
        let host = |pattern: &str, host| pattern.parse::<HostPattern>().unwrap().matches(host);
        assert!(host("https://GitHub.com:443/", "github.com"));
        assert!(
            host("*.example.org", "a.b.example.org") && host("[2001:db8::1]:80", "2001:db8::1")
        );
        assert!(
            !host("example.com", "example.com.example.net")
                && !host("*.example.org", "badexample.org")
        );
        assert!("github.com/org".parse::<HostPattern>().is_err());
    }

    #[test]
    fn addresses_match_by_leading_segments() {
        let issues = UrlPattern("github.com/*/*/issues/*".into());
        assert!(issues.matches("https://www.github.com/a/b/issues/1/events?page=2"));
        assert!(!issues.matches("https://github.com/a/b/issues"));
        assert!(!issues.matches("https://example.com/github.com/a/b/issues/1"));
        assert!(!UrlPattern("example.com/admin".into()).matches("example.com/administer"));
    }
}
