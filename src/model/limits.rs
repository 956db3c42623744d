//! The sizes that bound what is read and said.

const MIB: usize = 1 << 20;

pub const PAYLOAD_BYTES: usize = 64 * MIB;
pub const COMMAND_BYTES: usize = MIB;
pub const POLICY_BYTES: usize = MIB;
/// Levels of subshells, substitutions, compound commands and wrappers.
pub const NESTING: usize = 64;
/// Characters in one message to the model; Hermes cuts there.
pub const MESSAGE_CHARS: usize = 400;
/// A longer file is not taken for a list of names; what it names is unknown.
pub const LIST_BYTES: u64 = 64 << 10;
