//! Starting to watch a call that may go ahead.

use std::path::PathBuf;

use super::access::{site, warning_about, with_journal};
use crate::analysis::{Case, Context, whose_loss};
use crate::changes::{self, Caller, Ending, Journal, NewCall, News, Precious, Reach, Watch};
use crate::engine::inputs::Engine;
use crate::engine::session_state::id_of;
use crate::engine::{logging, record};
use crate::model::{Action, Call, EffectKind, Effects, GitAction};
use crate::workspace::{Keep, Workspace};

/// What the rules have asked for before a call.
#[derive(Default)]
pub struct Requests {
    /// What the call is predicted to destroy.
    pub copies: Vec<Keep>,
    /// Files whose loss a note announces.
    pub announced: Vec<PathBuf>,
    /// The user is asked, so the call may never run.
    pub asked: bool,
}

pub struct Begun {
    pub news: News,
    /// False if the journal could not look before the call. It must then not judge the call afterwards,
    /// since it would take the user's latest changes for the call's.
    pub is_watched: bool,
}

/// Keeps all that the call may change, and starts to watch it. `None` if it can change nothing.
pub fn begin(engine: &Engine, case: &Case, cx: &Context, requests: Requests) -> Option<Begun> {
    let (store, call) = (engine.mode.store()?, cx.before()?);
    let mut reach = reach_of(call, case, engine.workspace);
    for item in &requests.copies {
        if let Keep::Path(path) = item {
            reach.add_predicted_loss(path);
        }
    }
    if reach.is_empty() && requests.copies.is_empty() {
        return None;
    }
    let new_call = NewCall {
        copies: requests.copies,
        announced: requests.announced,
        asked: requests.asked,
        host_sends_results: cx.session().host_sends_results,
        excused: whose_loss::knowingly_discarded(cx),
        applied_stashes: applied_stashes(cx.effects(), cx.workspace()),
        ..new_call(engine, case, call, reach)
    };
    let ownership = cx.ownership();
    let precious = Precious::new(
        engine.workspace,
        engine.policy(),
        engine.guarded.settings_files,
    );
    let site = site(engine, store, &precious);
    let begun = engine
        .state
        .map(|state| Journal::open(site, state)?.begin(&new_call, &ownership));
    if let Some(Ok(news)) = begun {
        return Some(Begun {
            news,
            is_watched: true,
        });
    }
    let mut news = News::default();
    match changes::copy_without_state(site, &new_call, ownership.caller()) {
        Ok(snapshot) => news.snapshot = snapshot,
        Err(error) => news.copy_error = Some(error),
    }
    if news.snapshot.is_some() {
        store.hold_cap(engine.now, engine.workspace);
    }
    if let (Some(Err(error)), Some(state), None) = (begun, engine.state, &news.copy_error) {
        news.warnings.extend(warning_about(&error, state));
    }
    Some(Begun {
        news,
        is_watched: false,
    })
}

/// Closes the watch of a call that was denied after all.
pub fn cancel(engine: &Engine, call: &Call, caller: &Caller) {
    let is_this_call =
        |watch: &Watch| watch.at == engine.now && watch.is_call(caller, id_of(call), engine.now);
    with_journal(engine, |journal| {
        journal.end(caller, is_this_call, &Ending::Unconfirmed)
    });
}

pub fn new_call(engine: &Engine, case: &Case, call: &Call, reach: Reach) -> NewCall {
    let summary = logging::summary(call, &case.effects, engine.workspace);
    NewCall {
        id: id_of(call),
        reason: format!("{} {summary}", logging::tool_name(call)),
        reach,
        is_edit: matches!(call.action, Action::Edit(_)),
        ..NewCall::default()
    }
}

pub fn reach_of(call: &Call, case: &Case, workspace: &Workspace) -> Reach {
    let mut reach = Reach::of(&case.effects, workspace);
    match &call.action {
        Action::Shell(shell) => reach.goes_on |= shell.background,
        Action::Mcp { .. } | Action::Other
            if !record::tool_may_only_read(call) && reach.is_empty() =>
        {
            reach.make_opaque();
        }
        Action::Delegate if case.event.host.hides_subagent_calls => reach.make_opaque(),
        _ => {}
    }
    if reach.is_opaque {
        reach.folders.push(case.cwd.clone());
        reach
            .folders
            .extend_from_slice(workspace.project.added_trees());
    }
    reach
}

fn applied_stashes(effects: &Effects, workspace: &Workspace) -> Vec<String> {
    let applied = effects.kinds().filter_map(|kind| match kind {
        EffectKind::Git(git) => match &git.action {
            GitAction::Unstash { entry, keep: true } => {
                workspace.repository(&git.dir)?.commit(entry)
            }
            _ => None,
        },
        _ => None,
    });
    applied.collect()
}
