//! The sizes that bound what toolrail reads and says.
//!
//! A hook must answer quickly whatever it is given. The limits here are shared by several modules; one that
//! concerns a single file is a constant in that file.

const MIB: usize = 1 << 20;

/// The size of what a host sends to a hook.
pub const PAYLOAD_BYTES: usize = 64 * MIB;
/// The number of JSON values in a call. Each takes some hundred bytes once it is parsed.
pub const PAYLOAD_VALUES: usize = 250_000;
/// The length of a shell command.
pub const COMMAND_BYTES: usize = MIB;
/// The size of a policy file.
pub const POLICY_BYTES: usize = MIB;
/// The levels of subshells, substitutions, compound commands and wrappers in a command.
pub const NESTING: usize = 64;
/// The length of one message to the model. Hermes cuts off a longer one.
pub const MESSAGE_CHARS: usize = 400;
/// A longer file is not taken for a list of names; what it names is unknown.
pub const LIST_BYTES: u64 = 64 << 10;
/// Of a longer text that a file tool writes, only this much is compared with the file and searched.
pub const WRITTEN_TEXT_BYTES: usize = 4 * MIB;
/// After this long a hook answers with what it knows. `install` gives every hook 30 seconds.
pub const DEADLINE_SECONDS: u32 = 20;

/// What draws on a call's work budget.
#[derive(Clone, Copy)]
pub enum Work {
    /// Directory entries that are visited.
    Entries(usize),
    /// A folder is opened, which costs as much as several of its entries.
    Folder,
    /// Files that a pattern or a search hands to the rules.
    Files(usize),
    /// Bytes of text that are held against a pattern.
    Comparisons(usize),
}
