//! What a run is for, as far as a rule needs to know.
//!
//! Only `shell/programs` knows programs by name. It gives each [`Run`](super::Run) its [`Roles`],
//! and everything else asks about those.

/// Something that a run is or does, beyond its effects on files and hosts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// It runs the project's tests.
    Test,
    /// It releases or deploys something.
    Publish,
}

/// A set of roles.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Roles(u64);

impl Roles {
    pub fn insert(&mut self, role: Role) {
        self.0 |= 1 << role as u32;
    }

    pub fn contains(self, role: Role) -> bool {
        self.0 & (1 << role as u32) != 0
    }
}
