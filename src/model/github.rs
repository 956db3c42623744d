//! Recognises one thing on GitHub, whichever way it is asked for.
//!
//! An issue or a file has a web page, an API address and perhaps a raw address, and MCP tools name
//! it by their arguments. All of these become an [`Item`], so that rules can tell when an agent
//! fetches the same thing again, and can suggest another way to get it.

use serde_json::Value;

use super::call::{Call, Input};
use crate::util::url;

/// The revision that is meant when none is named.
const HEAD: &str = "HEAD";
const README: &str = "README.md";

// The names that tools customarily give their arguments. The first one that is present counts.
const REPOSITORY_KEYS: &[&str] = &["repo_name", "repoName", "repo", "repository"];
const PULL_KEYS: &[&str] = &["pull_number", "pullNumber"];
const ISSUE_KEYS: &[&str] = &["issue_number", "issueNumber", "issue", "number"];
const QUERY_KEYS: &[&str] = &["query", "question"];
const REVISION_KEYS: &[&str] = &["ref", "branch"];
const PATH_KEYS: &[&str] = &["file_path", "filePath", "dir_path", "path"];

/// What comes before a thread's number in prose.
const NUMBER_PREFIXES: &[&str] = &["#", "issue ", "pull request ", "discussion "];

/// A part of a repository on GitHub.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Item {
    /// The repository, as `owner/name`.
    pub repository: String,
    pub part: Part,
}

/// Which part of its repository an [`Item`] is.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Part {
    /// An issue, a pull request or a discussion. The three share one series of numbers.
    Thread {
        /// `issues`, `pull` or `discussions`, as in the address of its page.
        section: &'static str,
        number: u64,
    },
    /// The content of a file.
    File { revision: String, path: String },
    /// The listing of a folder.
    Tree { revision: String, path: String },
    /// Anything in the repository, as for a search.
    Any,
}

impl Item {
    /// The item at a page's address, an API address or a raw address.
    ///
    /// A repository's front page stands for its README.
    pub fn at(address: &str) -> Option<Item> {
        let host = url::host(address)?;
        let (path, query) = url::path_and_query(address);
        let segments: Vec<&str> = path
            .split('/')
            .filter(|segment| !segment.is_empty())
            .collect();
        match (host.trim_start_matches("www."), segments.as_slice()) {
            ("github.com", [owner, name, rest @ ..]) => {
                Some(Item::new(owner, name, Part::from_page_path(rest)?))
            }
            ("api.github.com", ["repos", owner, name, rest @ ..]) => {
                Some(Item::new(owner, name, Part::from_api_path(rest, query)?))
            }
            ("raw.githubusercontent.com", [owner, name, rest @ ..]) => {
                Some(Item::new(owner, name, Part::from_raw_path(rest)?))
            }
            _ => None,
        }
    }

    fn new(owner: &str, name: &str, part: Part) -> Item {
        let repository = format!("{owner}/{}", name.trim_end_matches(".git"));
        Item { repository, part }
    }

    /// The item that a tool's arguments name, if they name a repository.
    pub fn named_by(call: &Call) -> Option<Item> {
        Some(Item {
            repository: repository_argument(&call.input)?,
            part: Part::named_by(call),
        })
    }

    /// A text that is equal for all addresses of one item.
    ///
    /// Tools often name no revision, so the revision plays no part.
    pub fn key(&self) -> String {
        let repository = self.repository.to_lowercase();
        match &self.part {
            Part::Thread { number, .. } => format!("{repository}#{number}"),
            Part::File { path, .. } => format!("{repository}:{path}"),
            Part::Tree { path, .. } => format!("{repository}/{path}"),
            Part::Any => repository,
        }
    }

    /// The address of its web page.
    pub fn page(&self) -> String {
        let home = format!("https://github.com/{}", self.repository);
        let address = match &self.part {
            Part::Thread { section, number } => format!("{home}/{section}/{number}"),
            Part::File { revision, path } => format!("{home}/blob/{revision}/{path}"),
            Part::Tree { revision, path } => format!("{home}/tree/{revision}/{path}"),
            Part::Any => home,
        };
        address.trim_end_matches('/').to_owned()
    }

    /// The address that gives its content with no web page around it.
    pub fn plain_address(&self) -> String {
        let repository = &self.repository;
        let api = format!("https://api.github.com/repos/{repository}");
        match &self.part {
            Part::Thread { section, number } if *section == "pull" => {
                format!("{api}/pulls/{number}")
            }
            Part::Thread { section, number } => format!("{api}/{section}/{number}"),
            Part::File { revision, path } => {
                format!("https://raw.githubusercontent.com/{repository}/{revision}/{path}")
            }
            Part::Tree { revision, path } if revision == HEAD => format!("{api}/contents/{path}"),
            Part::Tree { revision, path } => format!("{api}/contents/{path}?ref={revision}"),
            Part::Any => api,
        }
    }
}

// The functions that take `segments` are given the path that follows `owner/name`.
impl Part {
    fn from_page_path(segments: &[&str]) -> Option<Part> {
        match segments {
            [] => Part::file(HEAD, &[README]),
            ["blob" | "raw", rest @ ..] => Part::from_raw_path(rest),
            ["tree", revision, path @ ..] => Some(Part::tree(revision, path)),
            _ => Part::from_thread_path(segments),
        }
    }

    fn from_api_path(segments: &[&str], query: &str) -> Option<Part> {
        let revision = query
            .split('&')
            .find_map(|pair| pair.strip_prefix("ref="))
            .unwrap_or(HEAD);
        match segments {
            ["readme"] => Part::file(revision, &[README]),
            // The API has one address for files and folders, so only the name can tell them apart.
            ["contents", path @ ..] if path.last().is_some_and(|name| name.contains('.')) => {
                Part::from_raw_path(&[&[revision], path].concat())
            }
            ["contents", path @ ..] => Some(Part::tree(revision, path)),
            ["git", "trees", revision] => Some(Part::tree(revision, &[])),
            _ => Part::from_thread_path(segments),
        }
    }

    fn from_raw_path(segments: &[&str]) -> Option<Part> {
        let segments = match segments {
            ["refs", "heads" | "tags", rest @ ..] => rest,
            _ => segments,
        };
        let (revision, path) = segments.split_first()?;
        Part::file(revision, path)
    }

    fn from_thread_path(segments: &[&str]) -> Option<Part> {
        let [section, name, ..] = segments else {
            return None;
        };
        let section = match *section {
            "issues" => "issues",
            "pull" | "pulls" => "pull",
            "discussions" => "discussions",
            _ => return None,
        };
        // The number may have an extension, as in `7.diff`.
        let number = name.split('.').next()?.parse().ok()?;
        Some(Part::Thread { section, number })
    }

    fn file(revision: &str, path: &[&str]) -> Option<Part> {
        if path.is_empty() {
            return None;
        }
        Some(Part::File {
            revision: revision.to_owned(),
            path: path.join("/"),
        })
    }

    fn tree(revision: &str, path: &[&str]) -> Part {
        Part::Tree {
            revision: revision.to_owned(),
            path: path.join("/"),
        }
    }

    fn named_by(call: &Call) -> Part {
        if let Some(thread) = thread_argument(&call.input) {
            return thread;
        }
        let revision = text_argument(&call.input, REVISION_KEYS)
            .unwrap_or(HEAD)
            .to_owned();
        let path =
            text_argument(&call.input, PATH_KEYS).map(|path| path.trim_matches('/').to_owned());
        let lists_folder = call.tool.contains("structure") || call.tool.contains("tree");
        if lists_folder {
            return Part::Tree {
                revision,
                path: path.unwrap_or_default(),
            };
        }
        match path {
            Some(path) => Part::File { revision, path },
            None => Part::Any,
        }
    }
}

/// Tools take the owner and the name apart, together as `owner/name`, or as an address.
fn repository_argument(input: &Input) -> Option<String> {
    let name = text_argument(input, REPOSITORY_KEYS)?;
    if let Some(owner) = text_argument(input, &["owner"])
        && !name.contains('/')
    {
        return Some(format!("{owner}/{name}"));
    }
    let repository = name
        .trim_start_matches("https://")
        .trim_start_matches("github.com/");
    if repository.split('/').count() != 2 {
        return None;
    }
    Some(repository.to_owned())
}

fn thread_argument(input: &Input) -> Option<Part> {
    if let Some(number) = number_argument(input, PULL_KEYS) {
        return Some(Part::Thread {
            section: "pull",
            number,
        });
    }
    let number = number_argument(input, ISSUE_KEYS)
        .or_else(|| mentioned_number(text_argument(input, QUERY_KEYS)?))?;
    Some(Part::Thread {
        section: "issues",
        number,
    })
}

fn argument<'a>(input: &'a Input, keys: &[&str]) -> Option<&'a Value> {
    keys.iter().find_map(|key| input.get(*key))
}

fn text_argument<'a>(input: &'a Input, keys: &[&str]) -> Option<&'a str> {
    argument(input, keys)?.as_str()
}

fn number_argument(input: &Input, keys: &[&str]) -> Option<u64> {
    match argument(input, keys)? {
        Value::String(digits) => digits.parse().ok(),
        other => other.as_u64(),
    }
}

/// The number of a thread that a question mentions, as in `#7` or `issue 7`.
fn mentioned_number(question: &str) -> Option<u64> {
    let question = question.to_ascii_lowercase();
    NUMBER_PREFIXES
        .iter()
        .find_map(|prefix| number_after(&question, prefix))
}

fn number_after(text: &str, prefix: &str) -> Option<u64> {
    let (_, rest) = text.split_once(prefix)?;
    let digits = rest.split(|c: char| !c.is_ascii_digit()).next()?;
    digits.parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_addresses_of_one_item_share_a_key() {
        for (key, addresses) in [
            (
                "a/b#7",
                &[
                    "www.github.com/A/b/pull/7/files#top",
                    "https://api.github.com/repos/a/b/issues/7",
                ][..],
            ),
            (
                "a/b:src/x.rs",
                &[
                    "https://github.com/a/b/blob/main/src/x.rs?plain=1",
                    "https://raw.githubusercontent.com/a/b/refs/heads/main/src/x.rs",
                    "https://api.github.com/repos/a/b/contents/src/x.rs?ref=v1",
                ],
            ),
            (
                "a/b:README.md",
                &[
                    "https://github.com/a/b/",
                    "https://api.github.com/repos/a/b/readme",
                ],
            ),
            ("a/b/src", &["https://github.com/a/b/tree/v1/src"]),
        ] {
            for item in addresses.iter().map(|address| Item::at(address).unwrap()) {
                for same in [item.page(), item.plain_address()] {
                    assert_eq!(Item::at(&same).unwrap().key(), key);
                }
            }
        }
        assert_eq!(Item::at("https://github.com/a/b/issues/new"), None);
        assert_eq!(Item::at("https://example.com/a/b/issues/7"), None);
    }
}
