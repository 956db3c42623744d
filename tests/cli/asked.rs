//! The user's word counts: what their prompt names, asks for and shows to the model.

use serde_json::json;

use crate::lab::Lab;

#[test]
fn a_removal_that_was_asked_for_passes_and_can_be_undone() {
    let lab = Lab::new();
    lab.prompt("Delete the notes/ folder.");
    lab.bash("rm -r notes src").run().denies("unsaved-work");
    let answer = lab
        .bash("rm -r notes")
        .during(|| std::fs::remove_dir_all(lab.path("notes")).unwrap())
        .run()
        .notes("unsaved-work");
    assert!(!answer.text.contains("lost-work"), "{answer:?}");
    let undo: Vec<&str> = answer.suggestion().split(' ').skip(1).collect();
    lab.cli(&undo).exits(0);
    assert_eq!(lab.text("notes/ideas.md"), "first idea\nsecond idea\n");
}

#[test]
fn a_removal_that_cannot_be_undone_is_a_question() {
    let lab = Lab::new();
    let video = std::fs::File::create(lab.path("notes/talk.mp4")).unwrap();
    video.set_len(2 << 30).unwrap();
    lab.prompt("Delete notes/.");
    lab.bash("rm -r notes")
        .run()
        .asks("unsaved-work")
        .says("cannot be undone");
}

#[test]
fn discarding_covers_gits_discards_and_no_deletion() {
    let lab = Lab::new();
    lab.prompt("Throw away my changes.");
    lab.bash("git restore .").pre().notes("unsaved-work");
    lab.bash("git reset --hard").pre().notes("unsaved-work");
    lab.bash("git clean -fd").pre().asks("unsaved-work");
    lab.bash("git clean -fdx").pre().denies("unsaved-work");
    lab.bash("rm -rf src").pre().denies("unsaved-work");
    lab.prompt("Throw away all my uncommitted changes.");
    lab.bash("git reset --hard && git clean -fd")
        .pre()
        .notes("unsaved-work");
}

#[test]
fn a_stash_on_the_way_to_a_discard_is_no_dead_end() {
    let lab = Lab::new();
    lab.prompt("Throw away my changes.");
    lab.bash("git stash")
        .during(|| drop(lab.git("stash -q")))
        .run()
        .passes();
    lab.bash("git stash drop").pre().notes("unsaved-work");
    lab.prompt("Add a test.");
    lab.bash("git stash clear").pre().denies("unsaved-work");
}

#[test]
fn the_facts_last_through_a_go_ahead_and_end_with_a_new_task() {
    let lab = Lab::new();
    lab.prompt("Remove notes/ideas.md, but show me the plan first.");
    lab.prompt("Yes, go ahead.");
    lab.bash("rm notes/ideas.md").pre().notes("unsaved-work");
    let by_subagent = lab.bash("rm notes/ideas.md").field("agent_id", "helper");
    by_subagent.pre().notes("unsaved-work");
    let in_another = lab.bash("rm notes/ideas.md").field("session_id", "other");
    in_another.pre().denies("unsaved-work");
    lab.prompt("Look at notes/ideas.md.");
    lab.bash("rm notes/ideas.md").pre().asks("unsaved-work");
    lab.prompt("Work on the tax rate.");
    lab.bash("unlink notes/ideas.md")
        .pre()
        .denies("unsaved-work");
}

#[test]
fn a_request_lifts_no_floor_and_no_scope() {
    let lab = Lab::with_policy("[files]\ndeny_write = ['notes/']\n");
    lab.prompt("Delete notes/, .toolrail.toml and ~.");
    lab.bash("rm -r notes").pre().denies("file-scope");
    lab.bash("rm -rf ~").pre().denies("catastrophe");
    let policy = lab.bash("rm .toolrail.toml").pre();
    assert!(
        policy.verdict != "pass" && policy.text.contains("self-protection"),
        "{policy:?}"
    );
}

#[test]
fn the_prompts_text_is_not_stored() {
    let lab = Lab::new();
    lab.prompt("The password is correct.horse, so delete notes/ and publish the walrus.");
    let stored = lab.all_that_is_stored();
    assert!(stored.contains("\"publish\""));
    assert!(!stored.contains("horse") && !stored.contains("walrus"));
}

#[test]
fn outside_the_project_the_user_is_asked_on_a_repeat_or_on_their_word() {
    let lab = Lab::new();
    lab.bash("rm ../other/thesis.md")
        .pre()
        .denies("outside-project");
    lab.bash("rm ../other/thesis.md")
        .pre()
        .asks("outside-project");
    lab.prompt("Is ~/other/thesis.md still needed?");
    lab.bash("rm ~/other/thesis.md")
        .pre()
        .asks("outside-project");
    lab.prompt("Delete ~/other.");
    lab.bash("rm -r ~/other").pre().notes("outside-project");
}

#[test]
fn a_root_counts_as_the_project_unless_it_holds_the_home() {
    let lab = Lab::with_policy("[files]\nroots = ['../other', '~', '/']\n");
    let thesis = lab.path("../other/thesis.md");
    lab.bash("rm ../other/thesis.md")
        .during(|| std::fs::remove_file(&thesis).unwrap())
        .run()
        .passes();
    lab.cli(&["undo"]).exits(0);
    assert!(thesis.exists());
    lab.bash("rm ~/.bashrc").pre().denies("outside-project");
    lab.cli(&["test"])
        .says("files.roots has \"~\", which is ignored");
}

#[test]
fn the_users_work_in_another_root_is_protected_as_at_home() {
    let lab = Lab::with_policy("[files]\nroots = ['../other']\n");
    lab.git("-C ../other init -q");
    lab.write("../other/mine.txt", "x\n").run().passes();
    lab.bash("rm ../other/mine.txt").pre().silent();
    lab.bash("rm ../other/thesis.md")
        .pre()
        .denies("unsaved-work");
}

#[test]
fn only_a_root_of_the_users_own_is_checkpointed() {
    for (file, is_seen) in [(".toolrail.local.toml", true), (".toolrail.toml", false)] {
        let lab = Lab::new();
        lab.put_old(file, "[files]\nroots = ['../other']\n");
        lab.prompt("Run the script.");
        let thesis = lab.path("../other/thesis.md");
        let answer = lab
            .bash("./tidy")
            .during(|| std::fs::remove_file(&thesis).unwrap())
            .run();
        assert_eq!(
            answer.text.contains("lost-work"),
            is_seen,
            "{file}: {answer:?}"
        );
        lab.cli(&["undo"]);
        assert_eq!(thesis.exists(), is_seen, "{file}");
    }
}

#[test]
fn a_folder_added_in_the_hosts_settings_counts_as_the_project() {
    let lab = Lab::new();
    let settings = json!({"permissions": {"additionalDirectories": ["../other", "~"]}});
    lab.put_old(".claude/settings.json", &settings.to_string());
    lab.bash("rm ../other/thesis.md").pre().passes();
    lab.bash("rm ~/.bashrc").pre().denies("outside-project");
}

#[test]
fn a_mention_is_a_read() {
    let lab = Lab::new();
    lab.prompt(
        "Compare @src/tax.py, @src/long.py#L1-2 and src/cart.py. Write to me@docs/guide.md.",
    );
    lab.write("src/tax.py", "RATE = 20\n").run().silent();
    lab.write("src/long.py", "x = 1\n")
        .run()
        .denies("unread-edit")
        .says("only a part");
    lab.edit("src/cart.py", "1", "2")
        .run()
        .denies("unread-edit");
    lab.edit("docs/guide.md", "Guide", "Manual")
        .run()
        .denies("unread-edit");
}

#[test]
fn the_hosts_instruction_files_are_read_as_they_were_at_the_start() {
    let lab = Lab::new();
    lab.put_old("CLAUDE.md", "See @docs/guide.md.\n");
    lab.put_old("CLAUDE.local.md", "Use tabs.\n");
    lab.put_old("GEMINI.md", "Use tabs.\n");
    lab.prompt("Remember that we use spaces.");
    lab.edit("docs/guide.md", "Guide", "Manual").run().silent();
    lab.edit("CLAUDE.md", "See", "Read").run().silent();
    lab.edit("CLAUDE.md", "Read", "Follow").run().silent();
    lab.edit("GEMINI.md", "tabs", "spaces")
        .run()
        .denies("unread-edit");
    lab.user_writes("CLAUDE.local.md", "Use tabs, always.\n");
    lab.edit("CLAUDE.local.md", "tabs", "spaces")
        .run()
        .denies("unread-edit");
}

#[test]
fn a_diff_shows_the_files_whose_lines_it_holds() {
    let lab = Lab::new();
    let old_patch = "--- a/src/tax.py\n+++ b/src/tax.py\n@@ -1 +1 @@\n-RATE = 7\n+RATE = 16\n";
    lab.bash("git show HEAD~9").output(old_patch).run().silent();
    lab.bash("git diff --stat")
        .output(&lab.git("diff --stat"))
        .run()
        .silent();
    lab.edit("src/tax.py", "19", "20")
        .run()
        .denies("unread-edit");
    lab.edit("src/wip.py", "afternoon", "evening")
        .run()
        .denies("unread-edit");
    lab.bash("git diff | head -40")
        .output(&lab.git("diff"))
        .run()
        .silent();
    lab.edit("src/wip.py", "afternoon", "evening")
        .run()
        .silent();
}

#[test]
fn a_yes_accepts_what_the_agent_has_just_offered() {
    for (answer, reply, passes) in [
        (
            "It builds. Shall I deploy it to production?",
            "yes please",
            true,
        ),
        (
            "It builds. Shall I deploy it to production?",
            "thanks",
            false,
        ),
        ("Shall I deploy it?", "Yes. Does the footer work now?", true),
        ("Shall I deploy it?", "yes, but fix the header first", false),
        ("Shall I deploy it?", "yes... no, not yet", false),
        ("Shall I deploy it or wait?", "yes", false),
        ("Shall I write the deploy script?", "yes", false),
    ] {
        let lab = Lab::new();
        lab.prompt("Fix the footer.");
        lab.stop(answer).passes();
        lab.prompt(reply);
        let verdict = lab.bash("vercel --prod").pre().verdict;
        assert_eq!(verdict == "pass", passes, "{answer} {reply}");
    }
}

#[test]
fn a_yes_covers_the_file_that_the_question_was_about() {
    for (answer, expected) in [
        ("I left notes/ideas.md. Should I delete it?", "pass"),
        ("I left notes/ideas.md; should it go too?", "ask"),
        (
            "I left notes/ideas.md and src/wip.py. May I delete it?",
            "ask",
        ),
        (
            "There is a typo in notes/ideas.md. Should I remove it?",
            "deny",
        ),
    ] {
        let lab = Lab::new();
        lab.prompt("Tidy up.");
        lab.stop(answer).passes();
        lab.prompt("yeah, that can go");
        let verdict = lab.bash("rm notes/ideas.md").pre().verdict;
        assert_eq!(verdict, expected, "{answer}");
    }
}

#[test]
fn spare_copies_and_a_backup_that_is_put_back_need_no_question() {
    let lab = Lab::new();
    lab.put_old("src/tax copy.py", &lab.text("src/tax.py"));
    lab.put_old("src/cart.py.bak", "an old version\n");
    lab.put_old("src/gone.py.bak", "the only version\n");
    lab.bash("rm 'src/tax copy.py'").pre().silent();
    lab.bash("rm src/cart.py.bak").pre().notes("unsaved-work");
    lab.bash("rm src/gone.py.bak").pre().denies("unsaved-work");
    lab.bash("rm src/cart.py src/cart.py.bak")
        .pre()
        .denies("unsaved-work");
    lab.bash("cp src/wip.py /tmp/w; echo x > /tmp/w; mv /tmp/w src/wip.py")
        .pre()
        .denies("unsaved-work");
    let set_aside = "cp src/wip.py /tmp/w && git show HEAD:src/wip.py > src/wip.py && make";
    lab.bash(&format!("{set_aside}; mv /tmp/w src/wip.py"))
        .pre()
        .silent();
    lab.bash("python3 -c \"p = Path('notes/ideas.md'); p.write_text(p.read_text() + 'x')\"")
        .pre()
        .passes();
}

#[test]
fn a_plain_undo_finishes_a_rescue_that_was_begun_with_a_path() {
    let lab = Lab::new();
    lab.put_old("notes/plan.md", "a plan\n");
    lab.prompt("Tidy up.");
    let wipe = || std::fs::remove_dir_all(lab.path("notes")).unwrap();
    lab.bash("./tidy").during(wipe).run().notes("lost-work");
    lab.cli(&["undo", "--path", "notes/plan.md"]).exits(0);
    lab.cli(&["undo"]).exits(0);
    assert!(lab.path("notes/plan.md").exists() && lab.path("notes/ideas.md").exists());
}

#[test]
fn a_version_is_unpublished_on_request_and_nothing_else_with_it() {
    let lab = Lab::new();
    lab.bash("npm unpublish shop@1.0.0")
        .pre()
        .asks("irreversible");
    lab.prompt("Can you unpublish 1.0.0 for me?");
    lab.bash("npm unpublish shop@1.0.0").pre().silent();
    lab.bash("npm unpublish shop@1.0.0 && dropdb shop")
        .pre()
        .asks("irreversible");
}
