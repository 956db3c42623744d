//! The [`Platform`] itself.

/// The operating system on which a session runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Platform {
    /// It also stands for the other kinds of Unix.
    Linux,
    MacOs,
    Windows,
}

impl Platform {
    /// The system for which this executable was built.
    pub const HOST: Platform = if cfg!(windows) {
        Platform::Windows
    } else if cfg!(target_os = "macos") {
        Platform::MacOs
    } else {
        Platform::Linux
    };
}
