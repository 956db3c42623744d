//! Holds PowerShell and cmd against their effects, on the imaginary disk of `shell/tests.rs`.

use crate::model::Dialect;
use crate::shell::tests::check_in;

fn check(table: &[(&str, &str)]) {
    check_in(Dialect::PowerShell, table);
}

#[test]
#[rustfmt::skip]
fn words_are_cut_as_powershell_cuts_them() {
    check(&[
        (r#"ri a` b, 'c''d', "e""f`$", g"h i"j"#, r#"Delete a b; Delete c'd; Delete e"f$; Delete gh ij"#),
        (r"$d = 'src'; ri $d\x.py, ${d}2, x$d", "Delete src/x.py; Delete src2; Delete xsrc"),
        (r#"$d = 'a'; ri "$d.txt", '$d'"#, "Delete a.txt; Delete $d"),
        ("ri 2024-notes.md, 7z, 1..3", "Delete 2024-notes.md; Delete 7z; Delete 1..3"),
        ("ri a#b # c", "Delete a#b"),
        ("ri *.TXT; ri * -Force", "Delete a.txt+b.txt; Delete .env+a.txt+b.txt+src"),
        ("ri [a].txt; ri -LiteralPath [b].txt", "Delete a.txt; Delete [b].txt"),
        ("echo a>b; echo a >c 2>$null; echo a 2>&1 *>>d", "Replace c; Append d"),
        ("ri z\r\nri y\r\n", "Delete z; Delete y"),
        ("\u{feff}ri z; 'unclosed", "Delete z"),
    ]);
}

#[test]
#[rustfmt::skip]
fn expressions_build_paths() {
    check(&[
        ("1..2 | % { ri \"a$_\" }", "Delete a1; Delete a2"),
        ("ri ('x.py' -replace '\\.py$', '.pyc')", "Delete x.pyc"),
        ("ri ('a,b' -split ',')[-1]", "Delete b"),
        ("ri (Split-Path src/x.py -Leaf), (Split-Path src/x.py)", "Delete x.py; Delete src"),
        ("ri ([IO.Path]::Combine('a', 'b', 'c'))", "Delete a/b/c"),
        ("$l = @('a'); $l += 'b'; $t = 'a'; $t += 'b'; ri $l; ri $t", "Delete a; Delete b; Delete ab"),
        ("ri ($env:OUT ?? 'dist'), (1 -lt 2 ? 'a' : 'b')", "Delete dist; Delete a"),
        ("$t = @{ a = @{ b = 'z' } }; ri $t.a['B']", "Delete z"),
        ("$p = 'a'; function f { $p = 'b' }; f; ri $p", "Delete a"),
        ("filter drop { ri $_ }; 'a', 'b' | drop", "Delete a; Delete b"),
        ("function f { ri $args[0]; f z }; f y", "Delete y"),
        ("ri z; exit; ri y", "Delete z"),
    ]);
}

#[test]
#[rustfmt::skip]
fn reads_keep_their_lines_and_edits_are_told_from_overwrites() {
    check(&[
        ("gc a.txt -Tail 3", "Shown a.txt Last(3)"),
        ("gc a.txt | select -Skip 4 -First 2", "Shown a.txt Range { first: 5, last: Some(6) }"),
        ("$l = gc a.txt; $l[9..19]", "Shown a.txt Range { first: 10, last: Some(20) }"),
        ("$l = gc a.txt; $l.Count; gc b.txt | Out-Null", ""),
        ("(gc a.txt) -replace 'a', 'b' > a.txt", "Change a.txt"),
        ("$j = gc a.txt | ConvertFrom-Json; $j.v = 2; $j | ConvertTo-Json | sc a.txt", "Change a.txt"),
        ("gc a.txt | sort > a.txt", "Replace a.txt"),
        ("gc b.txt | sc a.txt", "Replace a.txt"),
    ]);
}

#[test]
#[rustfmt::skip]
fn cmd_has_quoting_of_its_own() {
    check(&[
        ("cmd /c 'del \"a b\" c^ d,e'", "Delete a b; Delete c d; Delete e"),
        ("cmd /c 'echo \"x & del z\"'", ""),
        ("cmd /c 'cd src & del z && (del y || del x) > log'", "Delete src/z; Delete src/y; Delete src/x; Replace src/log"),
        ("cmd /c 'if exist z del y & del x'", ""),
        ("cmd /c 'for %f in (a b) do del %f.o'", "Delete a.o; Delete b.o"),
        (r"$env:D = 'src'; cmd /c del %D2%\z", "Delete ?"),
        (r"$env:DIR = 'src'; cmd /c del %DIR%\z", "Delete src/z"),
    ]);
}
