//! `document` and `large-output`.

use std::fmt::Write;
use std::fs;

use serde_json::json;

use crate::lab::{Answer, Lab, feed};

/// A PDF with a page for each content stream.
pub fn pdf(pages: &[&str], trailer: &str) -> String {
    let kids: Vec<String> = (0..pages.len())
        .map(|page| format!("{} 0 R", 5 + 2 * page))
        .collect();
    let key = "ab".repeat(32);
    let mut objects = vec![
        "<< /Type /Catalog /Pages 2 0 R >>".to_owned(),
        format!(
            "<< /Type /Pages /Kids [{}] /Count {} >>",
            kids.join(" "),
            pages.len()
        ),
        "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>".to_owned(),
        format!("<< /Filter /Standard /V 1 /R 2 /P -4 /O <{key}> /U <{key}> >>"),
    ];
    for content in pages {
        objects.push(format!(
            "<< /Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] /Resources << /Font << /F1 3 0 R >> >> \
             /Contents {} 0 R >>",
            objects.len() + 2
        ));
        objects.push(format!(
            "<< /Length {} >>\nstream\n{content}\nendstream",
            content.len()
        ));
    }
    let size = objects.len() + 1;
    let (mut file, mut table) = (
        "%PDF-1.4\n".to_owned(),
        format!("xref\n0 {size}\n0000000000 65535 f \n"),
    );
    for (object, number) in objects.iter().zip(1..) {
        writeln!(table, "{:010} 00000 n ", file.len()).unwrap();
        writeln!(file, "{number} 0 obj\n{object}\nendobj").unwrap();
    }
    format!(
        "{file}{table}trailer\n<< /Size {size} /Root 1 0 R {trailer} >>\nstartxref\n{}\n%%EOF\n",
        file.len()
    )
}

pub const PAGES: [&str; 2] = [
    "BT /F1 12 Tf 72 720 Td (Tides follow the moon) Tj ET",
    "BT /F1 12 Tf 72 720 Td (Twice a day) Tj ET",
];

fn with_paper(policy: &str) -> Lab {
    let lab = Lab::with_policy(policy);
    lab.put("paper.pdf", pdf(&PAGES, ""));
    lab
}

/// This machine's programs, and none at all.
fn search_paths() -> [String; 2] {
    [std::env::var("PATH").unwrap(), "/nonexistent".to_owned()]
}

fn kept_file(answer: &Answer) -> &str {
    let word = answer
        .text
        .split(' ')
        .find(|word| word.starts_with(".toolrail/"))
        .unwrap();
    word.trim_end_matches([',', '.'])
}

#[test]
fn a_pdf_becomes_markdown_that_can_be_read() {
    for path in search_paths() {
        let lab = with_paper("");
        let status = lab.git("status --porcelain");
        let answer = lab
            .bash("cat paper.pdf")
            .env("PATH", &path)
            .run()
            .denies("document");
        assert_eq!(
            lab.text(kept_file(&answer)),
            "## Page 1\n\nTides follow the moon\n\n## Page 2\n\nTwice a day\n"
        );
        assert_eq!(lab.git("status --porcelain"), status);
        lab.bash(answer.suggestion()).run().silent();
        lab.read(kept_file(&answer)).run().silent();
    }
}

#[test]
fn the_converted_text_passes_the_other_rules() {
    let lab = with_paper("[files]\nread = ['*.pdf']\n[output]\nmax_bytes = 40");
    let answer = lab.bash("head paper.pdf").run().denies("document");
    lab.bash(answer.suggestion()).run().silent();
}

#[test]
fn every_way_of_reading_a_pdf_as_text_converts_it() {
    let lab = with_paper("");
    lab.put("download", pdf(&PAGES, ""));
    for command in [
        "head -c 2000 paper.pdf",
        "strings paper.pdf | grep -i moon",
        "cd src && cat ../paper.pdf | head -50",
        "cat download",
        "python3 -c \"print(open('paper.pdf', 'rb').read())\"",
        "python3 -c \"with open('paper.pdf') as f: print(f.read())\"",
        "node -e \"console.log(require('fs').readFileSync('paper.pdf', 'utf8'))\"",
    ] {
        lab.bash(command).run().denies("document").says(".md");
    }
    assert_eq!(
        fs::read_dir(lab.path(".toolrail/documents"))
            .unwrap()
            .count(),
        1
    );
    let view =
        json!({"tool_name": "read_file", "tool_input": {"path": "paper.pdf"}, "cwd": lab.project});
    let hermes = feed(
        lab.toolrail().args(["pre-tool-use", "--host", "hermes"]),
        view.to_string().as_bytes(),
    );
    hermes.exits(2).says(".toolrail/documents/");
}

#[test]
fn other_uses_of_a_pdf_pass() {
    let lab = with_paper("");
    lab.put("fake.pdf", "just text\n");
    for command in [
        "cat paper.pdf > copy.pdf",
        "cat paper.pdf | sha256sum",
        "head -c 8 paper.pdf",
        "pdftotext paper.pdf - | head",
        "cat fake.pdf",
        "python3 -c \"import sys, pypdf; print(pypdf.PdfReader(open('paper.pdf', 'rb')).pages)\"",
    ] {
        lab.bash(command).run().silent();
    }
    lab.read("paper.pdf").run().silent();
    lab.cli(&["check", "cat paper.pdf"]).says("document");
    assert!(!lab.path(".toolrail").exists());
}

#[test]
fn a_pdf_without_text_says_why() {
    let image = "100 0 0 100 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /DeviceGray ID x EI";
    for path in search_paths() {
        let lab = Lab::new();
        for (content, cause) in [
            (pdf(&PAGES, "")[..120].to_owned(), "damaged"),
            (
                pdf(&PAGES, "/Encrypt 4 0 R /ID [<00ff> <00ff>]"),
                "encrypted",
            ),
            (pdf(&[image], ""), "OCR"),
        ] {
            lab.put("paper.pdf", content);
            lab.bash("cat paper.pdf")
                .env("PATH", &path)
                .run()
                .denies("document")
                .says(cause);
        }
    }
}

#[cfg(unix)]
#[test]
fn pdftotext_is_preferred_and_its_work_is_cached_by_content() {
    use std::os::unix::fs::PermissionsExt;
    let lab = with_paper("");
    lab.put("../bin/pdftotext", "#!/bin/sh\nprintf 'from poppler\\f'\n");
    fs::set_permissions(
        lab.path("../bin/pdftotext"),
        fs::Permissions::from_mode(0o755),
    )
    .unwrap();
    let read = |path: &str| {
        lab.text(kept_file(
            &lab.bash("cat paper.pdf").env("PATH", path).run(),
        ))
    };
    assert!(read(lab.home.join("bin").to_str().unwrap()).contains("from poppler"));
    assert!(read("/nonexistent").contains("from poppler"));
    lab.put("paper.pdf", pdf(&PAGES[1..], ""));
    assert!(read("/nonexistent").contains("Twice a day"));
}

#[cfg(unix)]
#[test]
fn nothing_is_written_through_a_link() {
    let lab = with_paper("[output]\nmax_bytes = 1000");
    std::os::unix::fs::symlink(lab.home.join("other"), lab.path(".toolrail")).unwrap();
    lab.bash("cat paper.pdf")
        .run()
        .denies("document")
        .says("symbolic link");
    let long = lab
        .bash("make")
        .output(&"line\n".repeat(500))
        .run()
        .silent();
    assert!(long.new_output.is_null() && long.warning.contains("not cut"));
    assert_eq!(fs::read_dir(lab.home.join("other")).unwrap().count(), 1);
}

#[test]
fn a_forbidden_pdf_is_not_converted() {
    let lab = with_paper("[files]\nsecret = ['paper.pdf']");
    lab.bash("cat paper.pdf").run().denies("secret-file");
    assert!(!lab.path(".toolrail").exists());
}

#[test]
fn old_documents_are_pruned_and_the_users_files_are_not() {
    let lab = with_paper("");
    let names = [
        ".toolrail/documents/0123456789abcdef.md",
        ".toolrail/documents/mine.md",
    ];
    for name in names {
        lab.put(name, "old");
        fs::File::open(lab.path(name))
            .unwrap()
            .set_modified(std::time::UNIX_EPOCH)
            .unwrap();
    }
    lab.bash("cat paper.pdf").run().denies("document");
    assert_eq!(names.map(|name| lab.path(name).exists()), [false, true]);
}

#[test]
fn binary_files_are_refused_with_type_and_size() {
    let lab = Lab::new();
    lab.put("logo.png", b"\x89PNG\r\n\x1a\n\0\0");
    lab.put("data.bin", b"\0\x01\x02\0");
    lab.put("wide.txt", b"\xFF\xFEa\0b\0");
    lab.bash("cat logo.png")
        .run()
        .denies("document")
        .says("a PNG image of 10 bytes");
    let answer = lab
        .read("data.bin")
        .run()
        .denies("document")
        .says("4 bytes");
    for command in [
        answer.suggestion(),
        "strings data.bin",
        "cat data.bin | xxd",
        "grep a data.bin",
        "cat wide.txt",
    ] {
        lab.bash(command).run().silent();
    }
    lab.read("logo.png").run().silent();
}

#[test]
fn a_large_file_is_read_in_parts() {
    let lab = Lab::with_policy("[output]\nmax_bytes = 1000");
    lab.put("one-line.json", "[1]".repeat(500));
    for (command, size) in [
        ("cat src/long.py", "4284 bytes in 300 lines"),
        ("head -n 9999 src/long.py", "300 lines"),
        ("cat one-line.json", "in 1 line,"),
    ] {
        let answer = lab.bash(command).run().denies("large-output").says(size);
        lab.bash(answer.suggestion()).run().silent();
    }
    for command in [
        "cat src/long.py | grep 7",
        "tail src/long.py",
        "jq . one-line.json | head",
    ] {
        lab.bash(command).run().silent();
    }
    lab.read("src/long.py").run().silent();
}

#[test]
fn long_output_is_cut_and_kept_with_its_secrets_masked() {
    let lab = Lab::with_policy("[output]\nmax_bytes = 1000");
    let output = format!(
        "postgres://app:s3cr3t-pa55word@db/app\n{}middle\n{0}the end",
        "é filler\n".repeat(200)
    );
    let answer = lab
        .bash("make")
        .output(&output)
        .run()
        .notes("large-output")
        .notes("secret-output");
    let shown = answer.new_output["stdout"].as_str().unwrap();
    assert!(
        shown.starts_with("postgres://app:[masked]@")
            && shown.ends_with("the end")
            && shown.len() <= 1000
    );
    assert!(!shown.contains("middle") && shown.contains(kept_file(&answer)));
    assert_eq!(
        lab.text(kept_file(&answer)),
        output.replace("s3cr3t-pa55word", "[masked]")
    );

    let response = json!({"stdout": "x\n".repeat(900), "persistedOutputPath": "/tmp/out.txt"});
    let paged = json!({"tool_name": "Bash", "tool_input": {"command": "make all"}, "tool_response": response});
    lab.hook("post-tool-use", "PostToolUse", &paged, &[])
        .silent();
}

#[test]
fn a_file_whose_output_was_cut_is_not_seen_whole() {
    let lab = Lab::with_policy("[output]\nmax_bytes = 5000");
    let text = lab.text("src/long.py");
    lab.bash("cat src/long.py; make")
        .output(&text.repeat(2))
        .run()
        .notes("large-output");
    lab.write("src/long.py", "x = 1\n")
        .run()
        .denies("unread-edit");
}
