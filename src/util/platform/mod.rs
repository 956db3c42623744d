//! What a path means on Linux, on macOS and on Windows.
//!
//! The [`Platform`] is a value rather than a `cfg`, because a replay judges sessions that ran on other
//! systems, and so that the tests of one system cover all three. Nothing here looks at the disk.
//!
//! `spelling` turns text into paths and back, and `folders` knows the folders that each system gives a
//! meaning to. Whether names ignore case is not decided here: that depends on the disk.

mod folders;
mod spelling;
mod system;

pub use system::Platform;
