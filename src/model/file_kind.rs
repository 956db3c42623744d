//! The kinds of thing that can be at a path.

/// What is at a path, if a link there is not followed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileKind {
    File,
    Directory,
    Link,
    BlockDevice,
    /// A FIFO, a socket or a character device.
    Special,
}
