//! One thing on GitHub, whichever of its addresses names it.

use serde_json::Value;

use super::Call;
use crate::util::url;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Item {
    /// `owner/name`.
    pub repository: String,
    pub part: Part,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Part {
    /// `section` is `issues`, `pull` or `discussions`, which share their numbers.
    Thread {
        section: &'static str,
        number: u64,
    },
    File {
        revision: String,
        path: String,
    },
    Tree {
        revision: String,
        path: String,
    },
    /// Anything in the repository, as for a search.
    Any,
}

const HEAD: &str = "HEAD";

impl Item {
    /// From a page's address, or its API or raw address. A repository's front page is its README.
    pub fn at(address: &str) -> Option<Item> {
        let host = url::host(address)?;
        let (path, query) = url::path_and_query(address);
        let segments: Vec<&str> = path
            .split('/')
            .filter(|segment| !segment.is_empty())
            .collect();
        let asked = query
            .split('&')
            .find_map(|pair| pair.strip_prefix("ref="))
            .unwrap_or(HEAD);
        let (owner, name, part) = match (host.trim_start_matches("www."), segments.as_slice()) {
            ("github.com", [owner, name, rest @ ..]) => (owner, name, Part::of_page(rest)?),
            ("api.github.com", ["repos", owner, name, rest @ ..]) => {
                (owner, name, Part::of_api(rest, asked)?)
            }
            ("raw.githubusercontent.com", [owner, name, rest @ ..]) => {
                (owner, name, Part::of_raw(rest)?)
            }
            _ => return None,
        };
        Some(Item {
            repository: format!("{owner}/{}", name.trim_end_matches(".git")),
            part,
        })
    }

    /// From a tool's arguments, by their customary names.
    pub fn named_by(call: &Call) -> Option<Item> {
        let argument = |keys: &str| keys.split(' ').find_map(|key| call.input.get(key));
        let text = |keys| argument(keys).and_then(Value::as_str);
        let repository = match (text("owner"), text("repo_name repoName repo repository")?) {
            (Some(owner), name) if !name.contains('/') => format!("{owner}/{name}"),
            (_, both) => Some(
                both.trim_start_matches("https://")
                    .trim_start_matches("github.com/"),
            )
            .filter(|it| it.split('/').count() == 2)?
            .to_owned(),
        };
        let number =
            |keys| argument(keys).and_then(|it| it.as_u64().or_else(|| it.as_str()?.parse().ok()));
        let thread = |section, number| Part::Thread { section, number };
        let numbered = (number("pull_number pullNumber").map(|it| thread("pull", it)))
            .or_else(|| {
                number("issue_number issueNumber issue number").map(|it| thread("issues", it))
            })
            .or_else(|| mentioned_number(text("query question")?).map(|it| thread("issues", it)));
        let revision = text("ref branch").unwrap_or(HEAD).to_owned();
        let path =
            text("file_path filePath dir_path path").map(|path| path.trim_matches('/').to_owned());
        let lists = ["structure", "tree"]
            .iter()
            .any(|word| call.tool.contains(word));
        let part = match (numbered, path) {
            (Some(thread), _) => thread,
            (_, path) if lists => Part::Tree {
                revision,
                path: path.unwrap_or_default(),
            },
            (_, Some(path)) => Part::File { revision, path },
            _ => Part::Any,
        };
        Some(Item { repository, part })
    }

    /// Equal for all its addresses. Tools often name no revision, so that plays no part.
    pub fn key(&self) -> String {
        let repository = self.repository.to_lowercase();
        match &self.part {
            Part::Thread { number, .. } => format!("{repository}#{number}"),
            Part::File { path, .. } => format!("{repository}:{path}"),
            Part::Tree { path, .. } => format!("{repository}/{path}"),
            Part::Any => repository,
        }
    }

    pub fn page(&self) -> String {
        let rest = match &self.part {
            Part::Thread { section, number } => format!("{section}/{number}"),
            Part::File { revision, path } => format!("blob/{revision}/{path}"),
            Part::Tree { revision, path } => format!("tree/{revision}/{path}"),
            Part::Any => String::new(),
        };
        format!("https://github.com/{}/{rest}", self.repository)
            .trim_end_matches('/')
            .to_owned()
    }

    /// The address that gives it with no page around it.
    pub fn plain_address(&self) -> String {
        let (repository, api) = (&self.repository, "https://api.github.com/repos");
        match &self.part {
            Part::Thread {
                section: "pull",
                number,
            } => format!("{api}/{repository}/pulls/{number}"),
            Part::Thread { section, number } => format!("{api}/{repository}/{section}/{number}"),
            Part::File { revision, path } => {
                format!("https://raw.githubusercontent.com/{repository}/{revision}/{path}")
            }
            Part::Tree { revision, path } if revision == HEAD => {
                format!("{api}/{repository}/contents/{path}")
            }
            Part::Tree { revision, path } => {
                format!("{api}/{repository}/contents/{path}?ref={revision}")
            }
            Part::Any => format!("{api}/{repository}"),
        }
    }
}

impl Part {
    fn of_page(segments: &[&str]) -> Option<Part> {
        match segments {
            [] => Part::of_raw(&[HEAD, "README.md"]),
            ["blob" | "raw", rest @ ..] => Part::of_raw(rest),
            ["tree", revision, path @ ..] => Some(Part::Tree {
                revision: (*revision).into(),
                path: path.join("/"),
            }),
            _ => Part::of_thread(segments),
        }
    }

    fn of_api(segments: &[&str], revision: &str) -> Option<Part> {
        match segments {
            ["readme"] => Part::of_raw(&[revision, "README.md"]),
            ["contents", path @ ..] => {
                let view = if path.last().is_some_and(|name| name.contains('.')) {
                    "blob"
                } else {
                    "tree"
                };
                Part::of_page(&[&[view, revision], path].concat())
            }
            ["git", "trees", revision] => Part::of_page(&["tree", revision]),
            _ => Part::of_thread(segments),
        }
    }

    fn of_raw(segments: &[&str]) -> Option<Part> {
        let (["refs", "heads" | "tags", rest @ ..] | rest) = segments;
        let (revision, path) = rest.split_first().filter(|(_, path)| !path.is_empty())?;
        Some(Part::File {
            revision: (*revision).into(),
            path: path.join("/"),
        })
    }

    fn of_thread(segments: &[&str]) -> Option<Part> {
        let section = match *segments.first()? {
            "issues" => "issues",
            "pull" | "pulls" => "pull",
            "discussions" => "discussions",
            _ => return None,
        };
        Some(Part::Thread {
            section,
            number: segments.get(1)?.split('.').next()?.parse().ok()?,
        })
    }
}

/// `#7`, `issue 7`
fn mentioned_number(query: &str) -> Option<u64> {
    let query = query.to_ascii_lowercase();
    let digits_after = |mark| {
        query
            .split_once(mark)?
            .1
            .split(|c: char| !c.is_ascii_digit())
            .next()?
            .parse()
            .ok()
    };
    ["#", "issue ", "pull request ", "discussion "]
        .into_iter()
        .find_map(digits_after)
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
