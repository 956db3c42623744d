//! The targets of a Makefile.

use super::project::{judge, project};

const MAKEFILE: &str = "\
-include .env
BUILD ?= dist
JUNK = $(BUILD) \\
\t$(SCRATCH) # not src
SCRATCH := no
SCRATCH := $(SCRATCH)tes
.PHONY: all src
all: ; @echo nothing
nuke: clean ## Removes everything
\t@echo done
clean:
\t@# A comment
\t-$(RM) -r ${JUNK}
tidy:
\trm -rf $(BUILD)
nested:
\t$(MAKE) -s tidy
own: BUILD = notes
own: tidy
lines:
\tcd dist
\trm -rf notes
joined:
\tcd dist && \\
\t  rm -rf notes
loop:
\tfor d in dist notes; do rm -rf $$d; done
docs:
\tgit clean -fd
src:
\tgit clean -fd
README.md: docs/guide.md
\tgit clean -fd
tests: all
\tgit clean -fd
asks:
\t@read -p 'Sure? ' a && [ \"$$a\" = y ]
\tgit clean -fd
guarded:
\t@test -n '$(SURE)' || (echo 'Set SURE'; exit 1)
\tgit clean -fd
chosen:
ifeq ($(HARD),1)
\tgit clean -fd
else
\trm -rf dist
endif
computed:
\trm -rf $(shell cat list) $(UNSET)/*
define SWEEP
@echo sweeping
git clean -fd
endef
canned:
\t$(SWEEP)
.gitignore: | all
\tgit clean -fd
$(shell name):
\tgit clean -fd
one: two
two: one
include common.mk
";

#[test]
fn a_target_runs_its_prerequisites_and_its_recipe() {
    let lab = project(&[
        ("Makefile", MAKEFILE),
        ("common.mk", "shared:\n\tgit reset --hard\n"),
    ]);
    judge(
        &lab,
        &[
            "make nuke",
            "make -j 4 all clean",
            "make tidy BUILD=notes",
            "BUILD=notes make tidy",
            "make nested BUILD=notes",
            "make own",
            "make lines",
            "make loop",
            "make shared",
            "make canned",
            "make guarded SURE=1",
            "make chosen HARD=1",
            "cd src && make -C .. clean",
            "make -f common.mk",
        ],
        &[
            "make",
            "make tidy",
            "make nested",
            "make joined",
            "make clean SCRATCH=",
            "make -n nuke",
            "make nuke --dry-run",
            "make -C src clean",
            "make asks",
            "make guarded",
            "make chosen",
            "make chosen HARD=0",
            "make computed",
            "make one",
            "make missing",
        ],
    );
}

#[test]
fn a_file_that_exists_is_remade_only_for_a_reason() {
    judge(
        &project(&[("Makefile", &MAKEFILE.replace('\n', "\r\n"))]),
        &["make src", "make tests", "make -B docs"],
        &[
            "make docs",
            "make README.md",
            "make .gitignore",
            "make $GOAL",
        ],
    );
}

#[test]
fn one_shell_keeps_its_directory() {
    let makefile = format!(".ONESHELL:\n{MAKEFILE}");
    judge(
        &project(&[("Makefile", &makefile)]),
        &["make clean"],
        &["make lines"],
    );
}
