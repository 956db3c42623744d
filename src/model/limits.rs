//! The sizes that bound what is read and said.

const MIB: usize = 1 << 20;

pub const PAYLOAD_BYTES: usize = 64 * MIB;
/// JSON values in a call, each of which takes some hundred bytes once parsed.
pub const PAYLOAD_VALUES: usize = 250_000;
pub const COMMAND_BYTES: usize = MIB;
pub const POLICY_BYTES: usize = MIB;
/// Levels of subshells, substitutions, compound commands and wrappers.
pub const NESTING: usize = 64;
/// Characters in one message to the model; Hermes cuts there.
pub const MESSAGE_CHARS: usize = 400;
/// A longer file is not taken for a list of names; what it names is unknown.
pub const LIST_BYTES: u64 = 64 << 10;
/// When a hook answers with what it knows. `install` gives every hook 30 seconds.
pub const DEADLINE_SECONDS: u32 = 20;

/// What draws on a call's work budget.
#[derive(Clone, Copy)]
pub enum Work {
    /// Directory entries that are visited.
    Entries(usize),
    /// Files that a pattern or a search hands to the rules.
    Files(usize),
    /// Bytes of text that are held against a pattern.
    Comparisons(usize),
}
