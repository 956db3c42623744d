//! The folders to which each system gives a meaning: its own trees, people's homes, temporary files.
//!
//! The paths that are asked about are absolute, and come from [`Platform::parse`].

use std::path::{Path, PathBuf};

use super::spelling::{Root, split_root};
use super::system::Platform;

/// The root, and the folders without which Linux or macOS does not work.
#[rustfmt::skip]
const UNIX_SYSTEM_TREES: &[&str] = &[
    "/", "/Applications", "/Library", "/System", "/Users", "/bin", "/boot", "/dev", "/etc", "/home",
    "/lib", "/lib32", "/lib64", "/opt", "/private", "/private/etc", "/private/var", "/proc",
    "/root", "/run", "/sbin", "/srv", "/sys", "/usr", "/usr/bin", "/usr/include", "/usr/lib",
    "/usr/lib64", "/usr/local", "/usr/sbin", "/usr/share", "/var", "/var/lib",
];
#[rustfmt::skip]
const MACOS_SYSTEM_TREES: &[&str] = &[
    "/Library/Application Support", "/Library/Keychains", "/Library/LaunchDaemons",
    "/System/Applications", "/System/Library", "/System/Volumes", "/System/Volumes/Data",
    "/Volumes", "/Volumes/Macintosh HD", "/opt/homebrew", "/private/var/db",
];
/// On any drive. The empty name is the drive itself.
#[rustfmt::skip]
const WINDOWS_SYSTEM_TREES: &[&str] = &[
    "", "Boot", "Program Files", "Program Files (x86)", "ProgramData", "Recovery", "Users",
    "Windows", "Windows/SysWOW64", "Windows/System32", "Windows/System32/config",
    "Windows/System32/drivers", "Windows/WinSxS",
];
/// Where Linux finds Windows' own drive when it runs in WSL.
const WSL_SYSTEM_DRIVE: &str = "/mnt/c";

/// Where, in a home directory, all programs keep their settings and data.
const MACOS_APP_DATA: &[&str] = &[
    "Library",
    "Library/Application Support",
    "Library/Keychains",
];
const WINDOWS_APP_DATA: &[&str] = &["AppData", "AppData/Local", "AppData/Roaming"];

const UNIX_TEMP_DIRS: &[&str] = &[
    "/tmp",
    "/var/tmp",
    "/dev/shm",
    "/private/tmp",
    "/private/var/tmp",
    "/private/var/folders",
];
/// On any drive. Outside Git Bash, `/tmp` means a folder of that name on the current one.
const WINDOWS_TEMP_DIRS: &[&str] = &["Temp", "tmp", "Windows/Temp"];
/// In a home directory.
const WINDOWS_USER_TEMP_DIR: &str = "AppData/Local/Temp";

impl Platform {
    /// Whether `path` is the root, a drive, or a folder without which the machine does not work.
    pub fn is_system_tree(self, path: &Path) -> bool {
        if self
            .on_windows_drive(path)
            .is_some_and(|inside| is_among(&inside, WINDOWS_SYSTEM_TREES))
        {
            return true;
        }
        match self {
            Platform::Linux => UNIX_SYSTEM_TREES.iter().any(|tree| path == *tree),
            Platform::MacOs => {
                let text = path.to_string_lossy().replace('\\', "/");
                is_among(&text, UNIX_SYSTEM_TREES) || is_among(&text, MACOS_SYSTEM_TREES)
            }
            Platform::Windows => {
                matches!(
                    split_root(&self.with_slashes(path)),
                    (Root::Share { .. }, "")
                )
            }
        }
    }

    /// Whether `path` is Windows' name for a whole disk, `\\.\PhysicalDrive0`.
    pub fn is_raw_disk(self, path: &Path) -> bool {
        if self != Platform::Windows {
            return false;
        }
        match split_root(&self.with_slashes(path)).0 {
            Root::Share { server, share } => {
                matches!(server, "." | "?") && share.to_lowercase().starts_with("physicaldrive")
            }
            _ => false,
        }
    }

    /// Whether `path` lies where the system keeps someone's home directory.
    pub fn is_usual_home(self, path: &Path) -> bool {
        let Some(parent) = path.parent() else {
            return false;
        };
        if let Some(inside) = self.on_windows_drive(parent) {
            return inside.eq_ignore_ascii_case("Users");
        }
        parent == "/home" || parent == "/Users"
    }

    /// Whether `path` is where all of the user's programs keep their settings and data.
    pub fn is_app_data(self, path: &Path, home: &Path) -> bool {
        let folders = match self {
            Platform::Linux => return false,
            Platform::MacOs => MACOS_APP_DATA,
            Platform::Windows => WINDOWS_APP_DATA,
        };
        let inside = path.strip_prefix(home);
        inside.is_ok_and(|inside| is_among(&inside.to_string_lossy().replace('\\', "/"), folders))
    }

    /// Whether `dir` is one of the usual folders for temporary files.
    pub fn is_temp_dir(self, dir: &Path) -> bool {
        if self != Platform::Windows {
            return UNIX_TEMP_DIRS.iter().any(|known| dir == *known);
        }
        let Some(inside) = self.on_windows_drive(dir) else {
            return false;
        };
        match inside.splitn(3, '/').collect::<Vec<_>>().as_slice() {
            [users, _name, rest] if users.eq_ignore_ascii_case("Users") => {
                rest.eq_ignore_ascii_case(WINDOWS_USER_TEMP_DIR)
            }
            _ => is_among(&inside, WINDOWS_TEMP_DIRS),
        }
    }

    /// What `%TEMP%` usually is for the user at `home`. Other systems have no such custom.
    pub fn usual_temp_dir(self, home: &Path) -> Option<PathBuf> {
        if self != Platform::Windows {
            return None;
        }
        let mut dir = home.to_owned();
        dir.extend(WINDOWS_USER_TEMP_DIR.split('/'));
        Some(dir)
    }

    /// What follows the drive in `path`, with forward slashes, if it lies on one of Windows' drives.
    fn on_windows_drive(self, path: &Path) -> Option<String> {
        match self {
            Platform::Linux => {
                let inside = path.strip_prefix(WSL_SYSTEM_DRIVE).ok()?;
                Some(inside.to_string_lossy().replace('\\', "/"))
            }
            Platform::MacOs => None,
            Platform::Windows => match split_root(&self.with_slashes(path)) {
                (Root::Drive(_), inside) => Some(inside.trim_end_matches('/').to_owned()),
                _ => None,
            },
        }
    }
}

/// Case is ignored, as on the disks that macOS and Windows are installed on.
fn is_among(name: &str, names: &[&str]) -> bool {
    names.iter().any(|known| known.eq_ignore_ascii_case(name))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::util::paths;

    fn assert_folders(
        platform: Platform,
        test: fn(Platform, &Path) -> bool,
        cases: &[(&str, bool)],
    ) {
        for (text, expected) in cases {
            let path = paths::normalize(&platform.parse(Path::new(text), Path::new("")));
            assert_eq!(test(platform, &path), *expected, "{platform:?} {text}");
        }
    }

    #[test]
    fn each_system_has_its_own_trees() {
        let windows = [
            (r"E:\", true),
            (r"c:\windows\system32\", true),
            ("/c/Program Files", true),
            (r"\\nas\team", true),
            (r"\\nas\team\old", false),
            (r"C:\Program Files\Acme", false),
            (r"D:\dev", false),
            (r"D:\app\Windows", false),
        ];
        assert_folders(Platform::Windows, Platform::is_system_tree, &windows);
        let macos = [
            ("/etc/", true),
            ("/applications", true),
            ("/opt/homebrew", true),
            ("/Volumes/USB", false),
            ("/mnt/c", false),
        ];
        assert_folders(Platform::MacOs, Platform::is_system_tree, &macos);
        let linux = [
            ("/usr", true),
            ("/USR", false),
            ("/mnt/c", true),
            ("/mnt/c/Windows", true),
            ("/mnt/cache", false),
        ];
        assert_folders(Platform::Linux, Platform::is_system_tree, &linux);
    }

    #[test]
    fn each_system_has_its_own_temporary_folders() {
        let windows = [
            (r"C:\Users\me\AppData\Local\Temp", true),
            (r"C:\Windows\Temp", true),
            (r"C:\Users\me\Temp", false),
            (r"D:\app\tmp", false),
        ];
        assert_folders(Platform::Windows, Platform::is_temp_dir, &windows);
        let macos = [("/var/folders", true), ("/tmp/", true), ("/var", false)];
        assert_folders(Platform::MacOs, Platform::is_temp_dir, &macos);
    }
}
