//! An agent's latest calls. Every hook reads and writes dozens, so they are packed as bytes.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde::{Deserialize, Deserializer, Serializer, de};

/// A call, or a stop, in an agent's history.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct CallRecord {
    /// Its line in the journal.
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

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Traits(u8);

impl Traits {
    pub const ONLY_READS: Traits = Traits(1);
    pub const SLEEPS: Traits = Traits(2);
    pub const STOP: Traits = Traits(4);
    pub const EDITS: Traits = Traits(16);
    /// It reached us twice, and was counted once.
    pub const ECHOED: Traits = Traits(8);

    pub fn has(self, wanted: Traits) -> bool {
        self.0 & wanted.0 != 0
    }

    #[must_use]
    pub fn with(self, added: Traits, if_so: bool) -> Traits {
        Traits(self.0 | if if_so { added.0 } else { 0 })
    }
}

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

/// By their stored number.
const ENDINGS: [Ending; 5] = [
    Ending::Unreported,
    Ending::Succeeded,
    Ending::Failed,
    Ending::Refused,
    Ending::RefusedAsRepeat,
];
const PACKED_BYTES: usize = 22;

pub(super) fn serialize<S: Serializer>(
    history: &[CallRecord],
    serializer: S,
) -> Result<S::Ok, S::Error> {
    let mut bytes = Vec::with_capacity(history.len() * PACKED_BYTES);
    for past in history {
        bytes.extend(past.line.to_le_bytes());
        [past.call, past.id, past.result]
            .iter()
            .for_each(|hash| bytes.extend(hash.to_le_bytes()));
        bytes.extend([past.traits.0, past.ending as u8]);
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
