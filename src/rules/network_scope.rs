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
    let (allowed, denied) = (
        cx.policy().network.allow.as_ref(),
        &cx.policy().network.deny,
    );
    let lists =
        |patterns: &[HostPattern], host: &str| patterns.iter().any(|pattern| pattern.matches(host));
    let is_allowed =
        |host: &str| url::is_loopback(host) || allowed.is_none_or(|allowed| lists(allowed, host));
    let refused = cx.effects().kinds().find_map(|kind| match kind {
        EffectKind::Reach {
            host: Some(host), ..
        } if lists(denied, host) || !is_allowed(host) => Some(Some(host)),
        EffectKind::Reach { host: None, .. } if !is_allowed("") => Some(None),
        _ => None,
    });
    let what = refused.map(|host| match host {
        Some(host) => format!(
            "This would reach {}, which the policy does not allow.",
            text::excerpt(host, 80)
        ),
        None => {
            "The host that this would reach cannot be determined; it must be spelled out.".into()
        }
    });
    let is_offline = allowed.is_some_and(|allowed| allowed.is_empty());
    let what = what.or_else(|| {
        (is_offline && call.action == Action::WebSearch)
            .then(|| "A web search uses the network.".into())
    })?;
    let next = match allowed {
        None => "use another source, or ask the user.".into(),
        Some(_) if is_offline => "work from local files and localhost, or ask the user.".into(),
        Some(hosts) => {
            format!(
                "use only {} (or localhost), or ask the user.",
                text::list(&hosts.written(), 160)
            )
        }
    };
    let finding = Finding::deny(what, next);
    Some(match refused.flatten() {
        Some(host) => finding.caused_by(CauseKind::Host, host),
        None => finding,
    })
}
