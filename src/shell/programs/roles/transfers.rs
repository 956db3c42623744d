//! Programs that talk to other machines: how they are asked for an address, and how they fail.

use super::table::RoleTable;
use crate::model::{Dialect, Nature, Role, Run};
use crate::shell::pattern::{Pattern, Syntax};
use crate::util::url;

/// The client that messages advise when the policy names none.
pub const USUAL_HTTP_CLIENT: &str = "curl";

const HTTP_CLIENTS: &[&str] = &[
    "curl",
    "wget",
    "http",
    "https",
    "xh",
    "Invoke-WebRequest",
    "Invoke-RestMethod",
];
const GITHUB_API: &str = "https://api.github.com/";

#[rustfmt::skip]
pub const TABLES: &[RoleTable] = &[
    RoleTable::new(Role::HttpClient, &[
        Pattern::of(HTTP_CLIENTS).example("wget https://example.com"),
    ]),
    RoleTable::new(Role::SkipsVerification, &[
        Pattern::of(&["curl"]).with(&["-k", "--insecure"]).example("curl -fsSLk https://example.com"),
        Pattern::of(&["wget"]).with(&["--no-check-certificate"]).example("wget --no-check-certificate example.com"),
    ]).syntax(Syntax { longest_cluster: 8, ..Syntax::PLAIN }),
    RoleTable::new(Role::GitHubClient, &[
        Pattern::of(&["gh"]).example("gh issue view 7"),
    ]),
    RoleTable::new(Role::NetworkClient, &[
        Pattern::of(HTTP_CLIENTS).example("curl https://example.com"),
        Pattern::of(&["git", "gh", "ssh", "scp", "sftp", "rsync"]).example("rsync -a site box:"),
    ]),
    RoleTable::new(Role::LogsIn, &[
        Pattern::of(&["ssh", "scp"]).example("ssh box uptime"),
    ]),
    RoleTable::new(Role::SyncsRepository, &[
        Pattern::of(&["git"]).operands(&[&["fetch", "pull", "push"]]).example("git pull"),
    ]),
];

/// Whether a program, or a tool, of this name prints or saves what is at an address.
pub fn is_http_client(name: &str) -> bool {
    HTTP_CLIENTS.contains(&name)
}

/// The command with which `program` prints what is at `address`, if we know one.
pub fn fetch_command(program: &str, address: &str, dialect: Dialect) -> Option<String> {
    let (lead, target) = match program {
        // In Windows PowerShell, `curl` is an alias of a cmdlet with other options.
        "curl" if dialect == Dialect::PowerShell && cfg!(windows) => ("curl.exe -fsSL", address),
        "curl" => ("curl -fsSL", address),
        "wget" => ("wget -qO-", address),
        "gh" => ("gh api", address.strip_prefix(GITHUB_API)?),
        client if is_http_client(client) => (client, address),
        _ => return None,
    };
    Some(format!("{lead} {}", dialect.quote(target)))
}

/// The address of what a run of GitHub's client reads, if it only reads.
pub fn github_address(run: &Run) -> Option<String> {
    if run.nature != Nature::Transparent {
        return None;
    }
    if let Some(address) = run.operands().find(|word| url::is_url(word)) {
        return Some(address.to_owned());
    }
    let section = match run.operands().next()? {
        "api" => {
            let path = run.operands().find(|word| word.contains("repos/"))?;
            return Some(format!("{GITHUB_API}{path}"));
        }
        "issue" => "issues",
        "pr" => "pull",
        _ => return None,
    };
    let repository = run.operands().find(|word| word.contains('/'))?;
    let number = run.operands().find(|word| word.parse::<u64>().is_ok())?;
    Some(format!(
        "https://github.com/{repository}/{section}/{number}"
    ))
}

const CURL_ERROR_START: &str = "curl: (";

/// How the programs with [`Role::NetworkClient`] start a line that reports an error.
const ERROR_STARTS: &[&str] = &[
    CURL_ERROR_START,
    "wget: ",
    "Invoke-WebRequest",
    "Invoke-RestMethod",
    "http: error",
    "fatal: ",
    "error: RPC",
    "ssh: ",
    "gh: ",
    "HTTP 4",
    "HTTP 5",
    "GraphQL: ",
    "remote: Repository",
    "git@",
];

/// An installer's line is about the network if it has one of these, in lower case.
const INSTALLER_NETWORK_SIGNS: &[&str] = &[
    "http",
    "conn",
    "network",
    "npm err",
    "timeout was",
    "from daemon",
    "no matching",
];

/// Whether a line has the form of a network client's error.
pub fn is_client_error(line: &str) -> bool {
    ERROR_STARTS.iter().any(|start| line.starts_with(start))
}

/// Whether a line is so plainly a client's error that no exit status is needed to confirm it.
pub fn is_unmistakable_error(line: &str) -> bool {
    line.starts_with(CURL_ERROR_START)
}

/// Whether a line that an installer printed is about its downloads, and not about a build.
pub fn is_about_download(line: &str) -> bool {
    let line = line.to_ascii_lowercase();
    INSTALLER_NETWORK_SIGNS
        .iter()
        .any(|sign| line.contains(sign))
}

/// The error that an exit code stands for, if it is a fault of the connection.
///
/// `curl -s` prints nothing at all, so the code is all that there is to go by.
pub fn connection_fault(run: &Run, exit_code: i32) -> Option<String> {
    let cause = match (run.program.as_str(), exit_code) {
        ("curl", 28) => "timed out",
        ("curl", 7 | 52 | 55 | 56) => "connection failed",
        _ => return None,
    };
    Some(format!("{CURL_ERROR_START}{exit_code}) {cause}"))
}
