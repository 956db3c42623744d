//! The ways of calling a well-understood program in which it does more than its row lists.
//!
//! The change journal looks only at the files that a call's effects name, so effects that seem
//! complete must be so. These options are too rare to work out what they do. It is enough to say that
//! there is more, and the journal then scans the tree.

use super::invocation::Invocation;
use crate::model::{Nature, Run};
use crate::shell::pattern::{Pattern, Syntax};

/// A word that is wrongly taken for one of these options costs little, so any cluster counts.
const SYNTAX: Syntax = Syntax {
    longest_cluster: usize::MAX,
    clusters_hold_values: true,
    ignores_values: true,
    ..Syntax::PLAIN
};

/// These start another program, or change files although the program is known for not doing so.
const OPAQUE: &[Pattern] = &[
    Pattern::of(&["sort"])
        .with(&["--compress-program"])
        .example("sort --compress-program=./pack a.txt"),
    Pattern::of(&["rg"])
        .with(&["--pre", "--hostname-bin"])
        .example("rg --pre ./convert x"),
    Pattern::of(&["tree", "base64", "sdiff"])
        .with(&["-o", "--output"])
        .example("tree -o a.txt"),
    Pattern::of(&["less"])
        .with(&["-o", "-O", "--log-file", "--LOG-FILE"])
        .example("less -O a.txt"),
    Pattern::of(&["file"])
        .with(&["-C", "--compile"])
        .example("file -C -m magic"),
    Pattern::of(&["yq"])
        .with(&["--split-exp", "--split-exp-file"])
        .example("yq --split-exp .name a.txt"),
    Pattern::of(&["tar"])
        .with(&["--remove-files", "--checkpoint-action", "--index-file"])
        .example("tar cf a.tar --remove-files src"),
    Pattern::of(&["zip"])
        .with(&["-m", "--move", "-O", "--out", "--output-file"])
        .example("zip -rm a.zip src"),
    Pattern::of(&["gzip", "bzip2", "xz"])
        .with(&["--recursive", "--uncompress", "--files", "--files0"])
        .unless(&["-c", "--stdout", "-l", "-t"])
        .example("gzip --recursive src"),
    Pattern::of(&["dotenv"])
        .operands(&[&["set", "unset"]])
        .example("dotenv unset TOKEN"),
    Pattern::of(&["git"])
        .operands(&[&["grep"]])
        .with(&["--open-files-in-pager", "-O"])
        .example("git grep -Orm x"),
];

/// These do what they are known for, but also to files that we do not name: backups, logs and the
/// like. That is no reason for a rule to treat them as unknown programs.
const CHANGES_MORE_FILES: &[Pattern] = &[
    Pattern::of(&["cp", "mv", "ln", "install"])
        .with(&[
            "-b",
            "--backup",
            "-S",
            "--suffix",
            "--parents",
            "--exchange",
        ])
        .example("mv -b a.txt b.txt"),
    // We follow its filters, its deletions and its hundred other options only roughly.
    Pattern::of(&["rsync"])
        .unless(&["-n", "--dry-run", "--list-only"])
        .example("rsync --remove-source-files a.txt /tmp/"),
    Pattern::of(&["rimraf", "del-cli", "shx"])
        .when(is_given_a_pattern)
        .example("rimraf 'src/*.py'"),
    Pattern::of(&["gzip", "bzip2", "xz"])
        .with(&["-S", "--suffix", "-F", "--format"])
        .example("gzip -S.z a.txt"),
    Pattern::of(&["tar"])
        .with(&["-g", "--listed-incremental", "-I", "--use-compress-program"])
        .example("tar -cf a.tar --listed-incremental=b.txt src"),
    Pattern::of(&["yq"])
        .with(&["-s"])
        .example("yq -s .name a.txt"),
    Pattern::of(&["curl"])
        .with(&[
            "-K",
            "--config",
            "-J",
            "--remote-header-name",
            "--trace",
            "--trace-ascii",
            "--stderr",
            "--etag-save",
            "--libcurl",
            "--hsts",
            "--alt-svc",
        ])
        .example("curl -OJ example.com/a"),
    Pattern::of(&["wget"])
        .with(&[
            "-o",
            "--output-file",
            "-a",
            "--append-output",
            "-b",
            "--background",
            "--save-cookies",
        ])
        .example("wget -O - -o a.txt example.com"),
    Pattern::of(&["http", "https", "xh"])
        .with(&["-d", "--download", "--session"])
        .example("http -d example.com/a.txt"),
    Pattern::of(&["ssh"])
        .with(&["-E"])
        .example("ssh -E a.txt web ls"),
    Pattern::of(&["time", "strace"])
        .with(&["-o", "--output"])
        .example("strace -o a.txt ls"),
    Pattern::of(&["xvfb-run"])
        .with(&["-e", "-f", "--error-file", "--auth-file"])
        .example("xvfb-run -e a.txt ls"),
    // It records the session in a file.
    Pattern::of(&["script"]).example("script -c ls a.txt"),
    // We follow only the commonest of its placeholders.
    Pattern::of(&["parallel"]).example("parallel rm ::: a.txt"),
    Pattern::of(&["docker", "podman", "docker-compose", "podman-compose"])
        .with(&["-o", "--output"])
        .example("docker compose config -o a.txt"),
    Pattern::of(&["nvidia-smi"])
        .with(&["-f", "--filename"])
        .example("nvidia-smi -f a.txt"),
    // `undo` is left out, since it keeps the journal itself.
    Pattern::of(&["toolrail"])
        .operands(&[&["init", "install", "uninstall", "report"]])
        .example("toolrail init"),
];

pub fn recognize(call: &mut Invocation) {
    let run = call.run();
    if matches!(run.nature, Nature::Opaque | Nature::Builtin) {
        return;
    }
    if is_in(OPAQUE, run) {
        call.is_opaque();
    } else if is_in(CHANGES_MORE_FILES, run) {
        call.may_change_more();
    }
}

fn is_in(table: &[Pattern], run: &Run) -> bool {
    let fits = |run| table.iter().any(|pattern| pattern.matches(run, &SYNTAX));
    run.spellings().any(fits)
}

/// These programs expand wildcards themselves, even quoted ones.
fn is_given_a_pattern(run: &Run) -> bool {
    run.operands().any(|name| name.contains(['*', '?', '{']))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::shell::tests::read;

    #[test]
    fn each_example_is_taken_for_what_its_table_says() {
        for Pattern { example, .. } in OPAQUE {
            let nature = read(example).runs().next().map(|run| run.nature);
            assert_eq!(nature, Some(Nature::Opaque), "{example}");
        }
        for Pattern { example, .. } in CHANGES_MORE_FILES {
            assert!(read(example).may_change_more, "{example}");
        }
    }
}
