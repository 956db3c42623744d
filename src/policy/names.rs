//! The patterns with which a policy names tools, variables, hosts and addresses.
//!
//! Each is a string with shell wildcards, and is matched without being compiled. They differ in what
//! they overlook: a [`HostPattern`] ignores ports and case, and a [`UrlPattern`] ignores the query.

use std::convert::Infallible;
use std::fmt;
use std::str::FromStr;

use super::list::List;
use super::values::written_as_text;
use crate::util::glob::{self, ANY_DEPTH};
use crate::util::paths::wildcard;

/// A name with wildcards. `mcp__jira` stands for all of that server's tools.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NamePattern(String);

/// A list of name patterns, which matches whatever one of them does.
pub type Names = List<NamePattern>;

impl NamePattern {
    /// The pattern as it was written.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// Whether it matches the whole of `name`, or is the MCP server of that tool.
    pub fn matches(&self, name: &str) -> bool {
        wildcard(&self.0, name) || self.is_server_of(name)
    }

    fn is_server_of(&self, tool: &str) -> bool {
        let server = self.0.trim_end_matches('_');
        tool.starts_with("mcp__")
            && tool
                .strip_prefix(server)
                .is_some_and(|rest| rest.starts_with("__"))
    }
}

impl Names {
    /// Whether any of the patterns matches `name`.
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

impl fmt::Display for NamePattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

written_as_text!(NamePattern, "a name");

/// A host: `github.com` is that one alone, and `*.github.com` is everything below it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct HostPattern(String);

impl HostPattern {
    /// Whether it matches `host`, which is in lower case and has no port.
    pub fn matches(&self, host: &str) -> bool {
        wildcard(&self.0, host.trim_end_matches('.').trim_matches(['[', ']']))
    }
}

impl FromStr for HostPattern {
    type Err = String;

    /// Also takes a URL whose path rules nothing out, and `.example.org` for `*.example.org`.
    fn from_str(text: &str) -> Result<HostPattern, String> {
        let Address { host, path } = Address::parse(text);
        if !matches!(path, "" | "*" | "**") {
            return Err(format!(
                "this list takes hosts such as `{host}`; for a path use a [[rule]] with `url`"
            ));
        }
        if host.starts_with('.') {
            return Ok(HostPattern(format!("*{host}")));
        }
        Ok(HostPattern(host))
    }
}

impl fmt::Display for HostPattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

written_as_text!(HostPattern, "a host");

/// A host and the first segments of a path. `*` stays within a segment, and `**` spans any number.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct UrlPattern(String);

impl UrlPattern {
    /// The pattern as it was written.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// Whether `url` starts like the pattern. The scheme, a port, `www.`, the query and the
    /// fragment play no part.
    pub fn matches(&self, url: &str) -> bool {
        let pattern = Address::parse(&self.0);
        let address = Address::parse(url);
        let host_matches = wildcard(&pattern.host, &address.host)
            || wildcard(pattern.host_without_www(), address.host_without_www());
        if !host_matches {
            return false;
        }
        let wanted: Vec<&str> = pattern.segments().chain([ANY_DEPTH]).collect();
        let found: Vec<&str> = address.segments().collect();
        glob::fits(&wanted, &found)
    }
}

impl List<UrlPattern> {
    /// Whether any of the patterns matches `url`.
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

impl fmt::Display for UrlPattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

written_as_text!(UrlPattern, "an address");

/// The parts of a URL, or of a pattern for one, that are compared.
///
/// The helpers in `util::url` do not serve here, because they reject a host with a wildcard.
struct Address<'a> {
    /// In lower case, and without a port.
    host: String,
    /// Without its first slash.
    path: &'a str,
}

impl<'a> Address<'a> {
    fn parse(url: &'a str) -> Address<'a> {
        let before_query = url.split(['?', '#']).next().unwrap_or_default();
        let after_scheme = match before_query.split_once("://") {
            Some((scheme, rest)) if !scheme.contains('/') => rest,
            _ => before_query,
        };
        let (authority, path) = after_scheme.split_once('/').unwrap_or((after_scheme, ""));
        let host_and_port = authority.rsplit('@').next().unwrap_or_default();
        // An IPv6 address has colons of its own, and has a port only after its closing bracket.
        let host = match host_and_port.rsplit_once(':') {
            Some((host, _port)) if !host.contains(':') || host.ends_with(']') => host,
            _ => host_and_port,
        };
        let host = host.trim_matches(['[', ']']).trim_end_matches('.');
        Address {
            host: host.to_lowercase(),
            path,
        }
    }

    fn host_without_www(&self) -> &str {
        self.host.trim_start_matches("www.")
    }

    fn segments(&self) -> impl Iterator<Item = &str> {
        self.path.split('/').filter(|segment| !segment.is_empty())
    }
}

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
