//! What `retry`, `route` and `page-shell` share: the addresses that a call reads, whatever the tool.

use super::advice;
use super::context::Context;
use crate::model::github::{Item, Part};
use crate::model::{Action, EffectKind, Nature, Run};
use crate::policy::{HostPattern, Route};
use crate::util::secrets;
use crate::util::text::{self, among};
use crate::util::url;

/// Programs that print or save what is at an address.
pub const CLIENTS: &str = "curl wget http https xh";
const MAX_FETCHES: usize = 20;

pub struct Fetch<'a> {
    /// A tool's name, or a program's.
    pub tool: &'a str,
    pub address: String,
    pub item: Option<Item>,
}

pub fn fetches<'a>(cx: &Context<'a>) -> Vec<Fetch<'a>> {
    let Some(call) = cx.call() else {
        return Vec::new();
    };
    let at = |tool: &'a str, address: &str| Fetch {
        tool,
        address: address.into(),
        item: Item::at(address),
    };
    let reached = cx.effects().list.iter().filter_map(|effect| {
        let EffectKind::Reach {
            host: Some(_),
            url: Some(address),
        } = &effect.kind
        else {
            return None;
        };
        match effect.by.and_then(|by| cx.effects().run_at(by)) {
            // A client that sends something is opaque.
            Some(run) if !among(&run.program, CLIENTS) || run.nature == Nature::Opaque => None,
            run => Some(at(run.map_or(&call.tool, |run| &run.program), address)),
        }
    });
    let by_other_programs = cx
        .effects()
        .runs()
        .filter_map(|run| Some(at(&run.program, &address_given_to(cx, run)?)));
    let mut fetches: Vec<Fetch> = reached.chain(by_other_programs).take(MAX_FETCHES).collect();
    if matches!(call.action, Action::Mcp { .. } | Action::Other)
        && let Some(item) = Item::named_by(call)
        && (fetches.is_empty() || !call.input.contains_key("url"))
    {
        fetches = vec![Fetch {
            tool: &call.tool,
            address: item.page(),
            item: Some(item),
        }];
    }
    fetches
}

/// What `gh`, or any other program that a route lists, is asked to read.
fn address_given_to(cx: &Context, run: &Run) -> Option<String> {
    let is_reader = match run.program.as_str() {
        "gh" => run.nature == Nature::Transparent,
        program => {
            !among(program, CLIENTS)
                && cx
                    .policy()
                    .routes
                    .iter()
                    .any(|route| route.tools.matches(program))
        }
    };
    let operands: Vec<&str> = is_reader.then(|| run.operands().collect())?;
    let find = |wanted: fn(&str) -> bool| operands.iter().find(|operand| wanted(operand));
    if let Some(address) = find(url::is_url) {
        return Some((*address).to_owned());
    }
    match (run.program.as_str(), operands.as_slice()) {
        ("gh", ["api", ..]) => Some(format!(
            "https://api.github.com/{}",
            find(|it| it.contains("repos/"))?
        )),
        ("gh", [kind @ ("issue" | "pr"), ..]) => {
            let (repository, number) = (
                find(|it| it.contains('/'))?,
                find(|it| it.parse::<u64>().is_ok())?,
            );
            Some(format!(
                "https://github.com/{repository}/{}/{number}",
                if *kind == "pr" { "pull" } else { "issues" }
            ))
        }
        _ => None,
    }
}

/// This machine, a container beside it or a private network, where a server may still be starting.
pub fn is_local(host: &str) -> bool {
    url::is_loopback(host)
        || !host.contains(['.', ':'])
        || host.ends_with(".local")
        || host == "host.docker.internal"
        || host
            .parse::<std::net::Ipv4Addr>()
            .is_ok_and(|address| address.is_private())
}

impl Fetch<'_> {
    /// Equal for all addresses of one target, and safe to store.
    pub fn key(&self) -> String {
        self.item.as_ref().map_or_else(
            || {
                let (host, (path, query)) =
                    (url::host(&self.address), url::path_and_query(&self.address));
                let host = host
                    .as_deref()
                    .unwrap_or_default()
                    .trim_start_matches("www.");
                text::hash(format!("{host}/{}?{query}", path.trim_end_matches('/'))).to_string()
            },
            Item::key,
        )
    }

    pub fn shown(&self) -> String {
        let address = self
            .item
            .as_ref()
            .map_or_else(|| self.address.clone(), Item::page);
        secrets::excerpt(address.trim_start_matches("https://"), 70)
    }

    /// The first route that covers any of the target's addresses.
    pub fn route<'p>(&self, cx: &Context<'p>) -> Option<&'p Route> {
        if self
            .item
            .as_ref()
            .is_some_and(|item| item.part == Part::Any)
        {
            return None;
        }
        let others = self
            .item
            .iter()
            .flat_map(|item| [item.page(), item.plain_address()]);
        let addresses: Vec<String> = others.chain([self.address.clone()]).collect();
        cx.policy()
            .routes
            .iter()
            .find(|route| addresses.iter().any(|address| route.url.matches(address)))
    }

    /// How to get the target with a route's entry, unless the policy would refuse that.
    pub fn call_with(&self, cx: &Context, entry: &str) -> Option<String> {
        let plain = self
            .item
            .as_ref()
            .map_or_else(|| self.address.clone(), Item::plain_address);
        let page = self
            .item
            .as_ref()
            .map_or_else(|| self.address.clone(), Item::page);
        let words = match (entry, plain.strip_prefix("https://api.github.com/")) {
            ("curl", _) => vec!["-fsSL", &plain],
            ("wget", _) => vec!["-qO-", &plain],
            ("gh", Some(path)) => vec!["api", path],
            _ if among(entry, CLIENTS) => vec![plain.as_str()],
            _ if cx.policy().tools.deny.matches(entry) => return None,
            _ => return Some(format!("call {entry} for {page}")),
        };
        let quoted: Vec<_> = words.into_iter().map(text::shell_word).collect();
        let (command, network, host) = (
            format!("{entry} {}", quoted.join(" ")),
            &cx.policy().network,
            url::host(&plain)?,
        );
        let lists_host = |hosts: &[HostPattern]| hosts.iter().any(|pattern| pattern.matches(&host));
        let is_allowed = advice::may_advise(cx, &command)
            && network.allow.as_ref().is_none_or(|hosts| lists_host(hosts))
            && !lists_host(&network.deny);
        is_allowed.then(|| format!("run `{command}`"))
    }
}
