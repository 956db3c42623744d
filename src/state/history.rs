//! An agent's latest calls. Every hook reads and writes dozens, so they are packed as bytes.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde::{Deserialize, Deserializer, Serializer, de};

/// A call, or a stop, in an agent's history.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct CallRecord {
    /// Its line in the log.
    pub line: i64,
    /// Equal for the same call in the same directory.
    pub call: u32,
    /// The hash of the host's id for it, or 0.
    pub id: u32,
    /// Equal for the same result, or 0 if none came.
    pub result: u32,
    pub traits: Traits,
    pub ending: Ending,
}

impl CallRecord {
    /// Half of a hash is plenty among a few dozen calls. It is never 0, which means none.
    pub fn key(hash: u64) -> u32 {
        u32::try_from(hash >> 32).unwrap_or_default().max(1)
    }
}

/// A set of facts about a call. The bits are stored, so they keep their values.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Traits(u8);

impl Traits {
    pub const ONLY_READS: Traits = Traits(1);
    pub const SLEEPS: Traits = Traits(2);
    /// The record stands for a stop, not a call.
    pub const STOP: Traits = Traits(4);
    pub const EDITS: Traits = Traits(16);
    /// It reached us twice, and was counted once.
    pub const ECHOED: Traits = Traits(8);

    pub fn has(self, wanted: Traits) -> bool {
        self.0 & wanted.0 != 0
    }

    /// Adds a trait, if the call has it.
    #[must_use]
    pub fn with(self, added: Traits, applies: bool) -> Traits {
        if applies {
            Traits(self.0 | added.0)
        } else {
            self
        }
    }
}

/// What became of a call.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Ending {
    #[default]
    Unreported,
    Succeeded,
    Failed,
    /// By any rule but `repeat`, or by the user.
    Refused,
    RefusedAsRepeat,
}

impl Ending {
    pub fn is_refusal(self) -> bool {
        matches!(self, Ending::Refused | Ending::RefusedAsRepeat)
    }
}

/// Each ending stands at the place of its stored number.
const ENDINGS: [Ending; 5] = [
    Ending::Unreported,
    Ending::Succeeded,
    Ending::Failed,
    Ending::Refused,
    Ending::RefusedAsRepeat,
];
/// A line of eight bytes, three hashes of four, the traits and the ending.
const PACKED_BYTES: usize = 22;

pub(super) fn serialize<S: Serializer>(
    history: &[CallRecord],
    serializer: S,
) -> Result<S::Ok, S::Error> {
    let mut bytes = Vec::with_capacity(history.len() * PACKED_BYTES);
    for record in history {
        bytes.extend(record.line.to_le_bytes());
        for hash in [record.call, record.id, record.result] {
            bytes.extend(hash.to_le_bytes());
        }
        bytes.extend([record.traits.0, record.ending as u8]);
    }
    serializer.serialize_str(&STANDARD.encode(bytes))
}

pub(super) fn deserialize<'de, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<Vec<CallRecord>, D::Error> {
    let bytes = STANDARD
        .decode(<&str>::deserialize(deserializer)?)
        .map_err(de::Error::custom)?;
    Ok(bytes.as_chunks().0.iter().filter_map(unpack).collect())
}

fn unpack(bytes: &[u8; PACKED_BYTES]) -> Option<CallRecord> {
    let (line, rest) = bytes.split_first_chunk()?;
    let (&[call, id, result], &[traits, ending]) = rest.as_chunks() else {
        return None;
    };
    let [call, id, result] = [call, id, result].map(u32::from_le_bytes);
    let ending = *ENDINGS.get(usize::from(ending))?;
    Some(CallRecord {
        line: i64::from_le_bytes(*line),
        call,
        id,
        result,
        traits: Traits(traits),
        ending,
    })
}
