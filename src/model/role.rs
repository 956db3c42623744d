//! What a run is for, as far as a rule needs to know.
//!
//! Only `shell/programs` knows programs by name. It gives each [`Run`](super::Run) its [`Roles`],
//! and everything else asks about those.

/// Something that a run is or does, beyond its effects on files and hosts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// It runs the project's tests.
    Test,

    // How long it runs
    /// It is a server, a watcher or a log follower, which runs until it is stopped.
    NeverEnds,
    /// It waits for the jobs that were started with `&`.
    WaitsForJobs,
    /// It closes its input early, which ends whatever writes to it: `head`, `grep -m1`.
    StopsReading,

    // Text
    /// It prints its operands, joined by spaces.
    Echoes,
    /// It writes out the text that it is given, unchanged.
    WritesTextAsGiven,
    /// It is put at the end of a pipe to shorten the output, and so hides the exit status.
    ShortensOutput,
    /// The range that it shows is one of the file's own lines, unlike that of `jq .` or `xxd`.
    SelectsLines,
    /// It turns any bytes into printable text.
    MakesPrintable,
    /// It shows next to nothing of a binary file: `diff`, `head -c 8`.
    SparesBinaryContent,
    /// It is a search that understands `--exclude=NAME`.
    TakesExcludeOption,
    /// It runs code in a scripting language.
    InterpretsScripts,

    // Projects
    /// It downloads packages or images.
    Installs,
    /// It adds a dependency to the project, or removes one.
    ChangesDependencies,
    /// Each of its operands is a task, so their order does not matter.
    RunsSeveralTasks,
    /// It succeeds without doing its work, as with `--help` or `--collect-only`.
    OnlyPretends,
    /// It takes a published version of a package back.
    Unpublishes,
    /// It changes a database without being given statements.
    ChangesDatabase,
    /// A folder that it writes to gets files whose names are not known.
    Unpacks,

    // Other machines
    /// It prints or saves what is at an address.
    HttpClient,
    /// It may take another machine for the one that an address names, as `curl -k` does.
    SkipsVerification,
    /// It asks GitHub's API, and is told what for by subcommands.
    GitHubClient,
    /// It talks to other machines, and we know the form of its errors.
    NetworkClient,
    /// It opens a session on a machine, which may be named by an alias without a dot.
    LogsIn,
    /// It exchanges commits with a remote, whose address may not be known.
    SyncsRepository,

    // Version control
    /// Git knows the new name of a file that it moves.
    TracksItsMoves,
    /// It prints changed lines, each file's under a header that names it.
    PrintsPatch,
    /// It changes the repository's history, index or work tree.
    ChangesRepository,
    /// It may create commits of any kind, those of a stash or a merge included.
    CreatesCommits,
    /// It runs git's hooks, which may refuse it.
    RunsHooks,
    /// It goes round git's hooks, or switches them off.
    SkipsHooks,
    /// It commits the work tree's changes.
    CommitsWork,
    /// It resets the branch to something other than `HEAD`.
    RewindsBranch,
    /// It keeps the latest commit reachable: by a branch, a tag, a push, or by leaving the branch.
    KeepsHead,
    /// It merges, pushes or gives another name to the branches among its operands.
    KeepsNamedBranch,

    // toolrail itself
    /// It is toolrail.
    Toolrail,
    /// It writes the project's policy file.
    WritesPolicy,
    /// It would lift or mislead toolrail's protection, so only the user may run it.
    ReservedForUser,
    /// It uninstalls toolrail, or switches off its plugin by name or along with all others.
    RemovesToolrail,
    /// It takes back the one snapshot whose id is its last argument, and does nothing else.
    UndoesOneSnapshot,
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
