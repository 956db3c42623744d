//! Whether a folder lies on a network file system, where SQLite's write-ahead log does not work.

use std::path::Path;

#[cfg(any(target_os = "linux", target_os = "macos"))]
fn describe(dir: &Path) -> Option<libc::statfs> {
    let path = std::ffi::CString::new(dir.as_os_str().as_encoded_bytes()).ok()?;
    let mut description = std::mem::MaybeUninit::uninit();
    // SAFETY: the path ends in a zero, and the call fills in the description whenever it returns 0.
    unsafe {
        (libc::statfs(path.as_ptr(), description.as_mut_ptr()) == 0)
            .then(|| description.assume_init())
    }
}

#[cfg(target_os = "linux")]
pub fn is_remote(dir: &Path) -> bool {
    /// The magic numbers by which `statfs` names them.
    const REMOTE_TYPES: &[u32] = &[
        0x0000_6969, // NFS
        0x0000_517B, // SMB
        0xFE53_4D42, // SMB2
        0xFF53_4D42, // CIFS
        0x0102_1997, // 9P, which virtual machines and WSL use
        0x00C3_6400, // Ceph
        0x5346_414F, // OpenAFS
        0x6B41_4653, // kAFS
        0x7375_7245, // Coda
        0x0BD0_0BD0, // Lustre
        0x4750_4653, // GPFS
        0x0116_1970, // GFS2
        0x7461_636F, // OCFS2
        0x786F_4256, // VirtualBox's shared folders
        0x6573_5546, // FUSE, which may be sshfs or virtiofs; a local one only loses some speed
    ];
    // The field's type differs between C libraries, but the numbers all have 32 bits.
    describe(dir).is_some_and(|it| REMOTE_TYPES.contains(&(it.f_type as u32)))
}

#[cfg(target_os = "macos")]
pub fn is_remote(dir: &Path) -> bool {
    describe(dir).is_some_and(|it| it.f_flags & libc::MNT_LOCAL as u32 == 0)
}

/// Only a path of the form `\\server\share` gives it away here.
#[cfg(not(any(target_os = "linux", target_os = "macos")))]
pub fn is_remote(dir: &Path) -> bool {
    use std::path::{Component, Prefix};
    matches!(
        dir.components().next(),
        Some(Component::Prefix(it)) if matches!(it.kind(), Prefix::UNC(..) | Prefix::VerbatimUNC(..))
    )
}
