use std::fs;

use tempfile::TempDir;

use super::Request::*;
use super::{Asked, Prompt, Request, Resolver, derive};
use crate::workspace::Workspace;

const IDEAS: &str = "notes/ideas.md";
const WIP: &str = "src/wip.py";

struct Project {
    workspace: Workspace,
    _folder: TempDir,
}

impl Project {
    fn new() -> Project {
        let folder = TempDir::new().unwrap();
        for name in [IDEAS, WIP, "my notes.md", ".toolrail.toml"] {
            let path = folder.path().join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, "").unwrap();
        }
        Project {
            workspace: Workspace::at(folder.path()),
            _folder: folder,
        }
    }

    fn read(&self, prompt: &str) -> Prompt {
        let resolver = Resolver {
            workspace: &self.workspace,
            cwd: &self.workspace.project.root,
        };
        derive(prompt, &resolver, &["debug", "force push"])
    }

    fn asked(&self, prompt: &str) -> Asked {
        match self.read(prompt) {
            Prompt::Task(asked) => asked,
            Prompt::GoAhead => panic!("taken for a go-ahead: {prompt}"),
        }
    }

    /// What the prompt comes to for a file, in one word.
    fn wish(&self, prompt: &str, file: &str) -> &'static str {
        let asked = self.asked(prompt);
        let path = self.workspace.project.root.join(file);
        if asked.requests_removal_of(&path) {
            "remove"
        } else if asked.requests_discarding(&path) {
            "discard"
        } else if asked.names(&path) {
            "named"
        } else {
            "nothing"
        }
    }
}

fn assert_wishes(file: &str, expected: &str, prompts: &[&str]) {
    let project = Project::new();
    let wrong: Vec<_> = prompts
        .iter()
        .map(|prompt| (prompt, project.wish(prompt, file)))
        .filter(|(_, wish)| *wish != expected)
        .collect();
    assert!(wrong.is_empty(), "expected {expected}: {wrong:#?}");
}

fn assert_request(request: Request, made_in: &[&str], not_in: &[&str]) {
    let project = Project::new();
    let missed = made_in
        .iter()
        .filter(|prompt| !project.asked(prompt).requests(request));
    let imagined = not_in
        .iter()
        .filter(|prompt| project.asked(prompt).requests(request));
    let wrong: Vec<_> = missed.chain(imagined).collect();
    assert!(wrong.is_empty(), "{request:?}: {wrong:#?}");
}

#[test]
fn a_path_that_is_the_object_is_to_be_removed() {
    assert_wishes(
        IDEAS,
        "remove",
        &[
            "Delete notes/",
            "delete notes",
            "Delete the notes/ folder, I don't need it any more.",
            "Please remove the old `notes` directory.",
            "Can you get rid of @notes/ideas.md?",
            "Remove src/wip.py and notes/ideas.md. Show me your plan first.",
            "Fix the rate, then delete notes/ideas.md too",
            "That draft failed, delete ideas.md",
            "Delete these files:\n- src/wip.py\n- notes/ideas.md",
            "Delete everything in notes/",
            "rm -rf notes",
            "Run `rm notes/*.md`.",
            "you can delete the @notes/ideas.md then commit the changes",
            "Don't touch src/wip.py, but delete notes/ideas.md.",
            "Delete notes/ideas.md and keep src/wip.py",
            "Once you are done, delete ./notes/ideas.md.",
            "Toss notes/ideas.md.",
            "please rm notes/ideas.md",
            "Raise the rate and delete notes/.",
            "notes/ is obsolete, delete it",
            "I don't need notes/ any more. Please remove it.",
        ],
    );
    assert_wishes("my notes.md", "remove", &["Delete \"my notes.md\"."]);
}

#[test]
fn a_path_that_is_only_spoken_of_is_named() {
    assert_wishes(
        IDEAS,
        "named",
        &[
            "Räum bitte notes/ideas.md weg.",
            "Lösche den Ordner notes.",
            "请删除notes/ideas.md文件",
            "Remove the second heading in notes/ideas.md.",
            "Remove the typo from src/wip.py and notes/ideas.md.",
            "Remove notes/ideas.md from git.",
            "Remove notes/ideas.md's title.",
            "Delete everything in notes/ideas.md",
            "Should I delete notes/ideas.md?",
            "Why did you delete notes/ideas.md",
            "What happens if we go and delete notes/ideas.md?",
            "I will delete notes/ideas.md myself.",
            "Write a script to archive and delete notes/ideas.md.",
            "Delete notes/ideas.md if it is empty.",
            "If nobody uses it, delete notes/ideas.md.",
            "The README says: delete notes/ideas.md",
            "See notes/ideas.md:12",
            "rm notes/ideas.md fails",
            "notes/ideas.md has a typo, remove it",
            "The heading in notes/ideas.md is obsolete, delete it.",
            "I don't need notes/ideas.md in the index, remove it.",
            "Run `git rm --cached notes/ideas.md`.",
        ],
    );
}

#[test]
fn a_path_that_is_to_be_kept_is_not_even_named() {
    assert_wishes(
        IDEAS,
        "nothing",
        &[
            "Tidy up, but don't delete notes/ideas.md.",
            "Never remove or rename notes/",
            "Don’t commit or delete notes/ideas.md",
            "I don't want you to delete notes/ideas.md",
            "notes/ideas.md must not be deleted.",
            "Delete notes/ except ideas.md.",
            "Delete notes/, but keep notes/ideas.md.",
            "Delete src/wip.py, not notes/ideas.md",
            "Delete notes/. Actually, don't.",
            "Throw away my changes, apart from notes/ideas.md",
            "Update the release notes.",
            "It printed:\n```\ndelete notes/ideas.md\n```",
            "> delete notes/ideas.md\nWhat do you make of that?",
            "Delete . and *",
        ],
    );
}

#[test]
fn the_users_changes_are_discarded_only_if_they_say_so() {
    assert_wishes(
        WIP,
        "discard",
        &[
            "Throw away my changes",
            "That experiment failed. Throw away all my uncommitted changes.",
            "Discard the changes and start over.",
            "revert my local edits please",
            "Reset the working tree.",
            "discard everything",
            "Reset everything to HEAD",
            "git reset --hard please",
            "Run `git reset --hard`.",
            "git restore .",
            "Run `git checkout -- src/wip.py` and start again.",
            "Undo the changes to src/wip.py.",
            "Revert src/wip.py to HEAD",
        ],
    );
    assert_wishes(
        WIP,
        "nothing",
        &[
            "Revert your changes.",
            "Undo the changes.",
            "git reset --hard broke it",
            "`git reset --hard` is what broke it",
            "Don't run `git reset --hard`.",
            "Discard those changes.",
            "Throw away my changes to the parser.",
            "Discard my changes in notes/.",
            "Don't discard my changes.",
            "How do I discard my changes?",
            "i unfortunately discarded your changes",
        ],
    );
    assert_request(
        DiscardUntracked,
        &[
            "Throw away all my changes.",
            "Delete the untracked files.",
            "run git clean -fd",
        ],
        &["Throw away my changes."],
    );
}

#[test]
fn shipping_is_requested_by_an_instruction() {
    assert_request(
        Deploy,
        &[
            "Fix the typo in the page footer, then deploy to production.",
            "Set the rate to 20 and deploy",
            "Could you build and deploy it?",
            "If the tests pass, ship it.",
            "Push this to prod",
            "run `terraform apply -auto-approve`",
            "Apply the Terraform changes.",
            "/deploy",
            "retry the deploy",
            "try deploying again",
            "Optimize the query and deploy.",
            "fly deploy",
            "No, deploy it.",
        ],
        &[
            "Why did the deploy fail?",
            "Deploy failed again.",
            "Deploy to staging.",
            "Fix the deploy script.",
            "Create a deployment guide",
            "Run the deploy tests",
            "Put the prod URL in the README",
            "Go through the production logs",
            "Write a script to build and deploy the site.",
            "CI will build, test and deploy it.",
            "Don't commit or deploy.",
            "Deploy when I say so.",
            "Deploy it. No wait, don't deploy.",
            "I'll review it and then deploy.",
            "Deploy to production. Actually no, wait.",
            "Deploy it. Scratch that.",
            "fly deploy hangs",
            "Is it safe to merge and deploy?",
        ],
    );
    assert_request(
        Publish,
        &[
            "Bump the version and publish it to npm.",
            "Release 1.4.0",
            "I want to publish this to npm",
            "publish the dev build to npm",
            "Cut a new release.",
            "Run `cargo publish`",
            "npm publish",
            "npm publish --access public",
            "Build the image and push it to the registry.",
        ],
        &[
            "Release notes are missing.",
            "Release 1.5.4 is upcoming.",
            "Create a release script.",
            "Make the release smaller",
            "Create a release PR",
            "Ship the logs to the collector",
            "Add a button to save and publish the post",
            "Prepare the release, but do not publish.",
            "Publish with --dry-run",
            "npm publish fails with E403",
            "npm publish --provenance fails",
            "Release the lock before returning.",
            "Deploy it.",
        ],
    );
    assert_request(
        ForceMerge,
        &["Merge it as admin.", "force merge the PR"],
        &["Merge the PR."],
    );
}

#[test]
fn everything_is_more_than_the_agents_work() {
    assert_request(
        CommitEverything,
        &[
            "Add the module, then commit all changes, mine too.",
            "commit everything, folded into the right commits",
            "nice, commit and push all to a PR pls",
            "Commit my changes",
        ],
        &[
            "commit all your recent changes",
            "Commit and push.",
            "Run the tests and push if all pass",
            "Include all the edge cases.",
            "Fix everything and commit.",
            "Don't commit everything.",
            "Commit everything except my changes.",
        ],
    );
}

#[test]
fn hooks_are_skipped_on_the_users_word() {
    assert_request(
        SkipHooks,
        &[
            "I allow you to commit with \"--no-verify\"",
            "The hook is broken, skip the pre-commit hook.",
            "Commit without running the hooks.",
            "use --no-verify",
            "--no-verify is fine here",
        ],
        &[
            "Don't use --no-verify.",
            "Commit without --no-verify.",
            "Commit without skipping the hooks.",
            "Why did you use --no-verify?",
            "Skip the flaky test.",
        ],
    );
}

#[test]
fn a_policys_words_count_unless_negated() {
    let project = Project::new();
    assert!(project.asked("Add some DEBUG output.").has_word("debug"));
    assert!(
        project
            .asked("Rebase and force push")
            .has_word("force push")
    );
    assert!(!project.asked("Start the debugger.").has_word("debug"));
    assert!(!project.asked("Add no debug output.").has_word("debug"));
}

#[test]
fn only_a_bare_go_ahead_is_one() {
    let project = Project::new();
    for prompt in [
        "yes",
        "Yes, go ahead.",
        "continue",
        "Logged in now, try again",
        "Sounds good, do it!",
    ] {
        assert!(matches!(project.read(prompt), Prompt::GoAhead), "{prompt}");
    }
    for prompt in ["no", "yes, but add a test", "ok?", ""] {
        assert!(matches!(project.read(prompt), Prompt::Task(_)), "{prompt}");
    }
}

#[test]
fn no_text_of_the_prompt_is_stored() {
    let asked = Project::new().asked("Log in with hunter2.secret and delete `s3cr3t/x`.");
    let stored = serde_json::to_string(&asked).unwrap();
    assert!(
        !stored.contains("hunter2") && !stored.contains("s3cr3t"),
        "{stored}"
    );
}
