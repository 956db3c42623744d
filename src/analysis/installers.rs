//! Whether all that a call downloads are the official installers of well-known tools.

use super::context::Context;
use crate::model::{Effect, EffectKind, Role};
use crate::shell::tool_installed_from;
use crate::util::url;

/// The tools whose installers `effects` download. `None` if they download anything else, or nothing.
pub fn installed_tools(cx: &Context, effects: &[Effect]) -> Option<Vec<&'static str>> {
    let mut tools = Vec::new();
    for effect in effects {
        let EffectKind::Reach { host, url } = &effect.kind else {
            continue;
        };
        if host.as_deref().is_some_and(url::is_loopback) || prints_no_download(cx, effect) {
            continue;
        }
        let client = cx.effects().cause_of(effect);
        if client.is_some_and(|run| run.has_role(Role::SkipsVerification)) {
            return None;
        }
        tools.push(tool_installed_from(url.as_deref()?)?);
    }
    tools.dedup();
    (!tools.is_empty()).then_some(tools)
}

/// Whether the connection is that of git, ssh or a package manager, whose output is no script.
fn prints_no_download(cx: &Context, reach: &Effect) -> bool {
    let Some(run) = cx.effects().cause_of(reach) else {
        return false;
    };
    let fetches = run.has_role(Role::HttpClient) || run.has_role(Role::GitHubClient);
    !fetches && (run.has_role(Role::NetworkClient) || run.has_role(Role::Installs))
}
