//! What is remembered of a session, as the rules see it.

use crate::state::{AgentProgress, Memory, SessionProgress};

/// A read-only view of the session before the present event is counted.
#[derive(Clone, Copy)]
pub struct Session<'a> {
    /// The stored records. It is `None` when state is unavailable, and `progress` and `agent` are
    /// then those of a session that has just begun.
    pub memory: Option<&'a Memory<'a>>,
    /// The counts that all of the session's agents share.
    pub progress: &'a SessionProgress,
    /// The counts and recent calls of the agent that the event is about.
    pub agent: &'a AgentProgress,
    /// False when state is unavailable or cannot be written. A repeat then looks like a first try.
    pub can_remember: bool,
    /// False when no post hook is wired. A call that passed is then assumed to have succeeded.
    pub host_sends_results: bool,
    /// True when the event is the result of a call that never reached the pre hook.
    pub missed_pre_hook: bool,
}
