//! The addresses that a call reads, whatever the tool.
//!
//! A fetch tool, `curl`, `gh issue view` and an MCP tool that is given a repository all become a
//! [`Fetch`]. Its *target* is the thing that is read, which may have several addresses: an issue on
//! GitHub has a page and a place in the API. `retry` and `route` use this to tell what has been
//! tried for a target, and to name another way to it.

use std::net::Ipv4Addr;

use super::advice;
use super::context::Context;
use crate::model::github::{Item, Part};
use crate::model::{Action, Call, Effect, EffectKind, Nature, Role, Run};
use crate::policy::Route;
use crate::shell::transfers;
use crate::util::{hash, secrets, url};

pub use crate::shell::transfers::USUAL_HTTP_CLIENT;

/// Further fetches of one call are ignored.
const MAX_FETCHES: usize = 20;
/// The most characters of an address that a message shows.
const MAX_SHOWN: usize = 70;

/// One address that a call reads.
pub struct Fetch<'a> {
    /// The name of the tool, or of the program.
    pub tool: &'a str,
    pub address: String,
    /// What is at the address, if it is on GitHub.
    pub item: Option<Item>,
}

/// What the call reads from other machines.
pub fn fetches<'a>(cx: &Context<'a>) -> Vec<Fetch<'a>> {
    let Some(call) = cx.call() else {
        return Vec::new();
    };
    let effects = cx.effects();
    let reached = effects
        .list
        .iter()
        .filter_map(|effect| fetch_in_effect(cx, call, effect));
    let given = effects
        .runs()
        .filter_map(|run| Some(Fetch::new(&run.program, address_given_to(cx, run)?)));
    let fetches: Vec<Fetch> = reached.chain(given).take(MAX_FETCHES).collect();

    let has_own_address = !fetches.is_empty() && call.input.contains_key("url");
    if matches!(call.action, Action::Mcp { .. } | Action::Other)
        && !has_own_address
        && let Some(item) = Item::named_by(call)
    {
        return vec![Fetch {
            tool: &call.tool,
            address: item.page(),
            item: Some(item),
        }];
    }
    fetches
}

/// The fetch of a tool or an HTTP client, if that is what the effect is.
fn fetch_in_effect<'a>(cx: &Context<'a>, call: &'a Call, effect: &Effect) -> Option<Fetch<'a>> {
    let EffectKind::Reach {
        host: Some(_),
        url: Some(address),
    } = &effect.kind
    else {
        return None;
    };
    let Some(run) = cx.effects().cause_of(effect) else {
        return Some(Fetch::new(&call.tool, address.clone()));
    };
    // A client that sends something is opaque.
    if !run.has_role(Role::HttpClient) || run.nature == Nature::Opaque {
        return None;
    }
    Some(Fetch::new(&run.program, address.clone()))
}

/// What GitHub's client, or any other program that a route lists, is asked to read.
fn address_given_to(cx: &Context, run: &Run) -> Option<String> {
    if run.has_role(Role::GitHubClient) {
        return transfers::github_address(run);
    }
    let mut routes = cx.policy().routes.iter();
    if run.has_role(Role::HttpClient) || !routes.any(|route| route.tools.matches(&run.program)) {
        return None;
    }
    let address = run.operands().find(|operand| url::is_url(operand))?;
    Some(address.to_owned())
}

/// Whether `host` is this machine, a container beside it or on a private network. A server there
/// may still be starting, so asking it again and again is no fault.
pub fn is_local(host: &str) -> bool {
    url::is_loopback(host)
        || !host.contains(['.', ':'])
        || host.ends_with(".local")
        || host == "host.docker.internal"
        || host
            .parse::<Ipv4Addr>()
            .is_ok_and(|address| address.is_private())
}

impl<'a> Fetch<'a> {
    fn new(tool: &'a str, address: String) -> Fetch<'a> {
        Fetch {
            tool,
            item: Item::at(&address),
            address,
        }
    }

    /// A text that is equal for all addresses of the target, and safe to store.
    pub fn key(&self) -> String {
        if let Some(item) = &self.item {
            return item.key();
        }
        let host = url::host(&self.address).unwrap_or_default();
        let host = host.trim_start_matches("www.");
        let (path, query) = url::path_and_query(&self.address);
        let path = path.trim_end_matches('/');
        hash::stable(format!("{host}/{path}?{query}")).to_string()
    }

    /// The target as a message names it.
    pub fn shown(&self) -> String {
        secrets::excerpt(self.page().trim_start_matches("https://"), MAX_SHOWN)
    }

    /// Whether the address is on this machine or near it: see [`is_local`].
    pub fn is_local(&self) -> bool {
        url::host(&self.address).is_some_and(|host| is_local(&host))
    }

    /// Whether it is made by a plain HTTP client.
    pub fn is_by_http_client(&self) -> bool {
        transfers::is_http_client(self.tool)
    }

    /// The first route that covers any of the target's addresses.
    pub fn route<'p>(&self, cx: &Context<'p>) -> Option<&'p Route> {
        let mut addresses = vec![self.address.clone()];
        if let Some(item) = &self.item {
            // A search of a whole repository has no address that another tool could read.
            if item.part == Part::Any {
                return None;
            }
            addresses.extend([item.page(), item.plain_address()]);
        }
        cx.policy()
            .routes
            .iter()
            .find(|route| addresses.iter().any(|address| route.url.matches(address)))
    }

    /// Advice on how to get the target with a tool or a program, unless the policy would refuse it.
    pub fn how_to_get_with(&self, cx: &Context, tool: &str) -> Option<String> {
        let address = self.plain_address();
        let Some(command) = transfers::fetch_command(tool, &address, cx.dialect()) else {
            if cx.policy().tools.deny.matches(tool) {
                return None;
            }
            return Some(format!("call {tool} for {}", self.page()));
        };
        let host = url::host(&address)?;
        if !advice::may_advise(cx, &command) || !may_reach(cx, &host) {
            return None;
        }
        Some(format!("run `{command}`"))
    }

    /// The address at which a person would read the target.
    fn page(&self) -> String {
        match &self.item {
            Some(item) => item.page(),
            None => self.address.clone(),
        }
    }

    /// The address that gives the target without a web page around it.
    fn plain_address(&self) -> String {
        match &self.item {
            Some(item) => item.plain_address(),
            None => self.address.clone(),
        }
    }
}

fn may_reach(cx: &Context, host: &str) -> bool {
    let network = &cx.policy().network;
    if network.deny.iter().any(|denied| denied.matches(host)) {
        return false;
    }
    let Some(allowed) = &network.allow else {
        return true;
    };
    allowed.iter().any(|pattern| pattern.matches(host))
}
