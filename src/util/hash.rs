//! The hash behind stored keys and the names of stored files.

/// A hash of `bytes` that is the same in every release and on every machine, because state stores it.
pub fn stable(bytes: impl AsRef<[u8]>) -> u64 {
    xxhash_rust::xxh3::xxh3_64(bytes.as_ref())
}
