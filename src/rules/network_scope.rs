//! The `network-scope` rule: a call may reach only the hosts that `[network]` allows.
//!
//! Fetch tools, MCP arguments and shell commands all arrive here as [`EffectKind::Reach`].

use super::finding::Finding;
use super::rule::Rule;
use crate::analysis::Context;
use crate::model::{Action, CauseKind, EffectKind};
use crate::policy::HostPattern;
use crate::util::{text, url};

pub static RULE: Rule = Rule {
    id: "network-scope",
    summary: "Keeps calls to the hosts in `network.allow`.",
    explanation: "It covers fetch tools, URLs among an MCP tool's arguments, and `curl`, `wget`, `git`, `ssh`, `scp` \
        and the like. Loopback needs no entry. Under an allow-list, a host that cannot be determined is denied; with \
        an empty one, so is a web search. Redirects, and the hosts that a build or a package manager reaches by itself, \
        are not seen.",
    policy: "[network]\nallow = ['example.com', '*.example.org']",
    fires: &[
        "wget https://example.com.example.net/a",
        "git clone git@example.net:a/b.git",
        "curl $URL",
    ],
    passes: &[
        "curl -s https://docs.example.org/a",
        "curl -s localhost:3000",
        "echo https://example.net",
    ],
    check,
    ..Rule::DEFAULTS
};

fn check(cx: &Context) -> Option<Finding> {
    let call = cx.before()?;
    for kind in cx.effects().kinds() {
        if let EffectKind::Reach { host, .. } = kind
            && let Some(refusal) = check_host(cx, host.as_deref())
        {
            return Some(refusal);
        }
    }
    let allowed = cx.policy().network.allow.as_ref()?;
    if allowed.is_empty() && call.action == Action::WebSearch {
        return Some(Finding::deny(
            "A web search uses the network.",
            next_step(cx),
        ));
    }
    None
}

/// `host` is `None` if it cannot be determined.
fn check_host(cx: &Context, host: Option<&str>) -> Option<Finding> {
    let Some(host) = host else {
        // Only a policy that allows any host allows the empty name.
        if is_allowed(cx, "") {
            return None;
        }
        let what = "The host that this would reach cannot be determined; it must be spelled out.";
        return Some(Finding::deny(what, next_step(cx)));
    };
    if is_allowed(cx, host) && !is_listed(&cx.policy().network.deny, host) {
        return None;
    }
    let what = format!(
        "This would reach {}, which the policy does not allow.",
        text::excerpt(host, 80)
    );
    Some(Finding::deny(what, next_step(cx)).caused_by(CauseKind::Host, host))
}

fn is_allowed(cx: &Context, host: &str) -> bool {
    match &cx.policy().network.allow {
        Some(allowed) => url::is_loopback(host) || is_listed(allowed, host),
        None => true,
    }
}

fn is_listed(patterns: &[HostPattern], host: &str) -> bool {
    patterns.iter().any(|pattern| pattern.matches(host))
}

fn next_step(cx: &Context) -> String {
    let Some(allowed) = &cx.policy().network.allow else {
        return "use another source, or ask the user.".into();
    };
    if allowed.is_empty() {
        return "work from local files and localhost, or ask the user.".into();
    }
    let hosts = text::list(&allowed.written(), 160);
    format!("use only {hosts} (or localhost), or ask the user.")
}
