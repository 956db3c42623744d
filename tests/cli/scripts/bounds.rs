//! A repository's scripts are somebody else's data: they neither hold us up nor make us reveal a file.

use super::project::{judge, project};
use crate::lab::Lab;

#[test]
fn cycles_and_explosions_end() {
    let mut makefile = "V0 = aaaaaaaaaaaaaaaa\n".to_owned();
    let mut justfile = "v0 := 'aaaaaaaaaaaaaaaa'\n".to_owned();
    let mut scripts = Vec::new();
    for n in 1..60 {
        let before = n - 1;
        makefile += &format!("V{n} = $(V{before})$(V{before})\n");
        justfile += &format!("v{n} := v{before} + v{before}\n");
        scripts.push(format!(
            r#""s{n}": "npm run s{before}; npm run s{before}; npm run s{before}""#
        ));
    }
    makefile +=
        "include Makefile Makefile\nSELF = $(SELF)\nall:\n\techo $(V59) $(SELF)\n\t$(MAKE) all\n";
    justfile += "import 'justfile'\nall: all\n  echo {{v59}}\n  just all\n";
    let manifest = format!(r#"{{"scripts": {{{}}}}}"#, scripts.join(","));
    let lab = project(&[
        ("Makefile", &makefile),
        ("justfile", &justfile),
        ("package.json", &manifest),
        ("self.sh", "./self.sh\n. ./self.sh\n"),
        ("late.sh", "./late.sh\ngit clean -fd\n"),
        (
            "long.sh",
            &format!("{}git clean -fd\n", "# a comment\n".repeat(10_000)),
        ),
    ]);
    judge(
        &lab,
        &["./late.sh", "npm run s59; git clean -fd"],
        &[
            "make all",
            "just all",
            "npm run s59",
            "./self.sh",
            "./long.sh",
        ],
    );
}

#[test]
fn a_broken_file_is_passed_over() {
    let lab = project(&[
        ("package.json", "{\"scripts\": {\"a\": "),
        (
            "Makefile",
            "\tx\nendif\nelse\n$(\n:\n=\na: $(é\n\t$\n\t$é ${\ndefine X\n",
        ),
        ("justfile", "[\n:\n\"é\nset\na (:\nb: (\n  {{\n é\n"),
    ]);
    judge(
        &lab,
        &[],
        &["npm run a", "make a", "make", "just b", "just"],
    );
}

#[cfg(unix)]
#[test]
fn a_planted_link_and_a_fifo_are_not_read() {
    let lab = Lab::new();
    lab.put_old("../private.sh", "dropdb secret-plan\n");
    std::os::unix::fs::symlink("../private.sh", lab.path("planted.sh")).unwrap();
    std::os::unix::fs::symlink("..", lab.path("up")).unwrap();
    lab.git("add planted.sh up");
    lab.put_old(".env", "dropdb secret-plan\n");
    let made = lab.program("mkfifo").args(["Makefile", "pipe.sh"]).status();
    assert!(made.unwrap().success());
    judge(
        &lab,
        &["sh ../private.sh"],
        &[
            "sh planted.sh",
            "sh up/private.sh",
            "sh .env",
            "make",
            "sh pipe.sh",
        ],
    );
}
