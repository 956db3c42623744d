//! Opening the journal for one step, and what happens when that fails.

use anyhow::Result;

use crate::changes::{Journal, News, Precious, Site, Store};
use crate::engine::inputs::Engine;
use crate::state::State;

/// What the journal needs from the engine.
pub fn site<'a>(engine: &'a Engine, store: &'a Store, precious: &'a Precious) -> Site<'a> {
    Site {
        workspace: engine.workspace,
        store,
        precious,
        now: engine.now,
    }
}

/// Runs one step of the journal. If it fails, the user is warned and the event is judged without it.
pub fn with_journal(engine: &Engine, step: impl FnOnce(Journal) -> Result<News>) -> News {
    let (Some(store), Some(state)) = (engine.mode.store(), engine.state) else {
        return News::default();
    };
    let precious = Precious::new(
        engine.workspace,
        engine.policy(),
        engine.guarded.settings_files,
    );
    let result = Journal::open(site(engine, store, &precious), state).and_then(step);
    result.unwrap_or_else(|error| News {
        warnings: Vec::from_iter(warning_about(&error, state)),
        ..News::default()
    })
}

/// A state that has failed gets a warning of its own.
pub fn warning_about(error: &anyhow::Error, state: &State) -> Option<String> {
    state.check().ok()?;
    Some(format!(
        "changes are not being recorded, so this may not be undoable: {error:#}"
    ))
}
