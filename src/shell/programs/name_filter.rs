//! Tells at once that a table says nothing about a program.
//!
//! Most commands are in none of the catalog's tables. Each table therefore has a [`NameFilter`], a
//! Bloom filter that the compiler builds from its names. A table that cannot hold a name is never
//! read, so the tables can grow without slowing `ls` down.

/// With 2,048 bits, a table of 100 names is read in vain for one name in twenty.
const WORDS: usize = 32;

/// A set of names that may also seem to hold a few others.
#[derive(Clone, Copy)]
pub struct NameFilter([u64; WORDS]);

/// A name's place in any filter.
#[derive(Clone, Copy)]
pub struct NameKey {
    word: usize,
    bit: u64,
}

impl NameKey {
    pub const fn of(name: &str) -> NameKey {
        // This is FNV-1a, which is short enough to run in the compiler.
        let bytes = name.as_bytes();
        let mut hash: u32 = 0x811c_9dc5;
        let mut at = 0;
        while at < bytes.len() {
            hash = (hash ^ bytes[at] as u32).wrapping_mul(0x0100_0193);
            at += 1;
        }
        NameKey {
            word: (hash / u64::BITS) as usize % WORDS,
            bit: 1 << (hash % u64::BITS),
        }
    }
}

impl NameFilter {
    pub const EMPTY: NameFilter = NameFilter([0; WORDS]);

    pub const fn add(&mut self, mut names: &[&str]) {
        while let [name, rest @ ..] = names {
            let key = NameKey::of(name);
            self.0[key.word] |= key.bit;
            names = rest;
        }
    }

    /// False only if the name was never added.
    pub fn may_hold(&self, name: NameKey) -> bool {
        self.0[name.word] & name.bit != 0
    }
}
