//! Commands that destroy a machine's volumes, backups, keys or accounts.
//!
//! Those that format a whole disk are refused outright, and are in `programs/machine.rs`.

use crate::model::Run;
use crate::shell::pattern::{Pattern, Syntax};

#[rustfmt::skip]
pub const VOLUMES: &[Pattern] = &[
    Pattern::of(&["lvremove", "vgremove", "pvremove", "lvreduce"]).operands(&[&["*"]])
        .unless(&["-t", "--test"])
        .example("lvremove -y vg0/data"),
    Pattern::of(&["lvm"]).operands(&[&["lvremove", "vgremove", "pvremove", "lvreduce"]])
        .unless(&["-t", "--test"])
        .example("lvm vgremove vg0"),
    Pattern::of(&["zfs"]).operands(&[&["destroy", "rollback"]]).when(lacks_option_n)
        .example("zfs destroy -r tank/projects"),
    Pattern::of(&["zfs"]).operands(&[&["receive", "recv"]]).with(&["-F"]).when(lacks_option_n)
        .example("zfs receive -F tank/projects"),
    Pattern::of(&["zpool"]).operands(&[&["destroy", "labelclear"]]).example("zpool destroy tank"),
    Pattern::of(&["zpool"]).operands(&[&["create"]]).with(&["-f"]).when(lacks_option_n)
        .example("zpool create -f tank /dev/sdb"),
    Pattern::of(&["btrfs"]).operands(&[&["su", "sub*"], &["d", "del*"]])
        .example("btrfs subvolume delete /data/projects"),
    Pattern::of(&["mdadm"]).with(&["--zero-superblock", "--create", "-C"])
        .example("mdadm --zero-superblock /dev/sdb1"),
    Pattern::of(&["cryptsetup"]).operands(&[&["lukskillslot", "luksremovekey"]])
        .example("cryptsetup luksKillSlot /dev/sda2 0"),
    Pattern::of(&["stratis"]).operands(&[&["pool", "filesystem", "fs"], &["destroy"]])
        .example("stratis pool destroy tank"),
    Pattern::of(&["ceph"]).operands(&[&["osd"], &["pool"], &["delete", "rm"]])
        .example("ceph osd pool delete data data"),
    Pattern::of(&["ceph"]).operands(&[&["fs"], &["volume"], &["rm"]])
        .example("ceph fs volume rm data"),
    Pattern::of(&["rbd"]).operands(&[&["rm", "remove"]]).example("rbd rm data/web"),
    Pattern::of(&["gluster"]).operands(&[&["volume"], &["delete"]])
        .example("gluster volume delete data"),
];

#[rustfmt::skip]
pub const BACKUPS: &[Pattern] = &[
    Pattern::of(&["tmutil"])
        .operands(&[&["delete", "deletelocalsnapshots", "thinlocalsnapshots", "removedestination"]])
        .example("tmutil deletelocalsnapshots /"),
    Pattern::of(&["diskutil"]).operands(&[&["apfs", "ap"], &["deletesnapshot"]])
        .example("diskutil apfs deleteSnapshot disk1s1 -name daily"),
    Pattern::of(&["restic", "rustic"]).operands(&[&["forget"]]).unless(&["-n"])
        .example("restic -r /backups forget --keep-last 1 --prune"),
    Pattern::of(&["borg", "borgmatic"]).operands(&[&["delete", "prune", "repo-delete", "rdelete"]])
        .unless(&["-n"])
        .example("borg delete /backups::monday"),
    Pattern::of(&["kopia"]).operands(&[&["snapshot"], &["delete", "expire"]]).with(&["--delete"])
        .example("kopia snapshot delete k7 --delete"),
    Pattern::of(&["duplicity"]).operands(&[&["remove-*"]]).with(&["--force"])
        .example("duplicity remove-older-than 1M --force file:///backups"),
    Pattern::of(&["tarsnap"]).with(&["-d", "--nuke"]).example("tarsnap -d -f monday"),
    Pattern::of(&["timeshift"]).with(&["--delete", "--delete-all"])
        .example("timeshift --delete-all"),
    Pattern::of(&["snapper"]).operands(&[&["delete", "remove", "rm", "delete-config"]])
        .example("snapper delete 1-40"),
    Pattern::of(&["velero"]).operands(&[&["backup"], &["delete"]])
        .example("velero backup delete nightly"),
    Pattern::of(&["pgbackrest"]).operands(&[&["stanza-delete", "expire"]])
        .example("pgbackrest --stanza=main stanza-delete"),
    Pattern::of(&["wal-g"]).operands(&[&["delete"]]).with(&["--confirm"])
        .example("wal-g delete everything --confirm"),
    Pattern::of(&["barman"]).operands(&[&["delete"]]).example("barman delete main oldest"),
];

#[rustfmt::skip]
pub const KEYS: &[Pattern] = &[
    Pattern::of(&["security"])
        .operands(&[&["delete-keychain", "delete-*-password", "delete-identity"]])
        .example("security delete-keychain login.keychain"),
    Pattern::of(&["gpg", "gpg2"])
        .with(&["--delete-secret-keys", "--delete-secret-key", "--delete-secret-and-public-key",
            "--delete-secret-and-public-keys"])
        .example("gpg --delete-secret-keys dev@example.com"),
    Pattern::of(&["secret-tool"]).operands(&[&["clear"]]).example("secret-tool clear service shop"),
    Pattern::of(&["pass", "gopass"]).operands(&[&["rm", "remove", "delete"]])
        .example("pass rm -rf work"),
    Pattern::of(&["op"]).operands(&[&["vault", "item", "document"], &["delete", "remove", "rm"]])
        .unless(&["--archive"])
        .example("op vault delete Work"),
    Pattern::of(&["bw"]).operands(&[&["delete"]]).with(&["-p", "--permanent"])
        .example("bw delete item 7 --permanent"),
    Pattern::of(&["vault", "bao"]).operands(&[&["kv"], &["destroy"]])
        .example("vault kv destroy -versions=1 secret/shop"),
    Pattern::of(&["vault", "bao"]).operands(&[&["kv"], &["metadata"], &["delete"]])
        .example("vault kv metadata delete secret/shop"),
    Pattern::of(&["vault", "bao"]).operands(&[&["secrets"], &["disable"]])
        .example("vault secrets disable secret/"),
    Pattern::of(&["doppler"]).operands(&[&["projects", "configs", "environments"], &["delete"]])
        .example("doppler projects delete shop"),
    Pattern::of(&["ykman"]).operands(&[&["*"], &["reset"]]).example("ykman piv reset"),
];

#[rustfmt::skip]
pub const ACCOUNTS: &[Pattern] = &[
    Pattern::of(&["userdel", "deluser"])
        .with(&["-r", "--remove", "--remove-home", "--remove-all-files"])
        .example("userdel -r web"),
    Pattern::of(&["sysadminctl"]).with(&["-deleteUser"]).example("sysadminctl -deleteUser web"),
    Pattern::of(&["dscl"]).operands(&[&["*"], &["/users/*"]]).with(&["-delete"])
        .example("dscl . -delete /Users/web"),
    Pattern::of(&["crontab"]).with(&["-r"]).example("crontab -r"),
];

#[rustfmt::skip]
pub const LOGINS: &[Pattern] = &[
    Pattern::of(&["loginctl"])
        .operands(&[&["terminate-user", "kill-user", "terminate-session", "kill-session",
            "terminate-seat"]])
        .example("loginctl terminate-user dev"),
    Pattern::of(&["systemctl"]).operands(&[&["exit"]]).with(&["--user"])
        .example("systemctl --user exit"),
    Pattern::of(&["launchctl"]).operands(&[&["bootout"], &["gui/*", "user/*"]])
        .when(names_whole_domain)
        .example("launchctl bootout gui/501"),
];

/// `gui/501` is all of a user's login, and `gui/501/NAME` or a further operand is one service.
fn names_whole_domain(run: &Run) -> bool {
    matches!(run.args.as_slice(), [_, domain] if domain.text.matches('/').count() == 1)
}

/// To ZFS, `-n` means a dry run.
fn lacks_option_n(run: &Run) -> bool {
    const CLUSTERS_OF_ANY_LENGTH: Syntax = Syntax {
        longest_cluster: usize::MAX,
        ..Syntax::PLAIN
    };
    !CLUSTERS_OF_ANY_LENGTH.gives(&run.args, &["-n"])
}
