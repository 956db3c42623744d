//! Many wordings, in a function that loses its body.

use super::find;
use crate::analysis::diffs::FileDiff;

const BODY: &str = "  const net = sum(cart)\n  const tax = net * RATE\n  const post = shipping(cart)\n  log(cart.id)\n";

fn fires(path: &str, before: &str, after: &str) -> bool {
    find(&FileDiff::between(path.into(), before.into(), after.into())).is_some()
}

fn function(body: &str) -> String {
    format!("function order(cart) {{\n{body}\n  return total\n}}\n")
}

#[test]
fn a_body_gives_way_to_a_placeholder() {
    let missed: Vec<&str> = [
        "// ... rest of the function unchanged ...",
        "// ... existing code ...",
        "// …existing code…",
        "# ... (previous implementation remains the same)",
        "# rest unchanged",
        "# Rest of the file remains the same",
        "// rest of the code",
        "// Rest of your component logic...",
        "// existing code here",
        "// existing validation logic goes here",
        "// keep existing implementation",
        "// Keep the rest as is",
        "// (keep all other methods as they are)",
        "// everything else stays the same",
        "// same as before",
        "// unchanged",
        "// no changes below this point",
        "// implementation omitted for brevity",
        "// code removed for brevity",
        "// [Previous methods unchanged]",
        "// lines 10-80 unchanged",
        "// parseCart and priceCart unchanged",
        "// other methods...",
        "// ... 40 more lines",
        "// ... tax calculation ...",
        "// ...",
        "# ... (Keep steps 1, 2 and 3 as they are) ...",
        "// ... (rest of the map is fine, no need to touch its keys)",
        "// ... (the earlier sorting and filtering by date, with its cache)",
        "// Rest of the widget (drawing, sizing, timers, etc.) remains the same",
        "// Your existing chart code",
        "// TODO: rest of the function unchanged",
        "/* ... */",
        "/* ... other styles ... */",
        " * ... remaining cases ...",
        "{/* ... existing JSX ... */}",
        "<!-- rest of the page unchanged -->",
        "-- ... remaining queries unchanged",
        "; ... rest of the config ...",
        "% remaining code unchanged",
        "' ... existing code ...",
        "REM ... rest of script ...",
        "(* rest of the module unchanged *)",
        "{# existing blocks unchanged #}",
        "\"\"\"... rest of the implementation ...\"\"\"",
        "pass  # implementation unchanged",
        "...  # rest of the method as before",
        "if (cart) { /* same as before */ }",
        "... rest of the file ...",
        "[rest of the file unchanged]",
        "\"... existing dependencies ...\",",
        "# <snip>",
        "// ... 其余代码保持不变 ...",
        "// ... остальной код без изменений",
        "// resto del código sin cambios",
    ]
    .into_iter()
    .filter(|line| !fires("a.js", &function(BODY), &function(line)))
    .collect();
    assert_eq!(missed, [""; 0]);
}

#[test]
fn a_body_may_give_way_to_other_lines() {
    let needless: Vec<&str> = [
        "...",
        "pass",
        "...rest,",
        "...otherProps",
        "[first, ...rest]",
        "*rest, last = lines",
        "// TODO: the rest of the implementation",
        "# FIXME: existing code is too slow",
        "// the remaining handlers moved to routes.js",
        "// removed the old implementation",
        "// The rest is handled by the caller.",
        "// nothing to do here",
        "// wait for the other thread...",
        "// return the input unchanged\nreturn cart",
        "// Other values are passed through unchanged\nconst total = cart",
        "// keep existing behaviour for old clients\nconst total = legacy(cart)",
        "// Other methods\nconst total = price(cart)",
        "// existing users keep their discount\nconst total = price(cart)",
        "// ... and then add the rest\nconst total = price(cart)",
        "// REST endpoints",
        "// Skip unchanged files\nconst total = price(cart)",
        "const total = 1 // unchanged",
        "const hint = '// ... existing code ...'",
        "log('note: // rest unchanged')",
    ]
    .into_iter()
    .filter(|line| fires("a.js", &function(BODY), &function(line)))
    .collect();
    assert_eq!(needless, [""; 0]);
}

#[test]
fn code_must_have_gone_from_that_place() {
    let comment = "// ... existing code ...\n";
    let before = format!("{}function other() {{\n  work()\n}}\n", function(BODY));
    assert!(!fires("a.js", "", comment));
    assert!(!fires("a.js", &before, &format!("{comment}{before}")));
    assert!(!fires(
        "a.js",
        &before,
        &before.replace("  work()\n", &format!("{comment}  rest()\n"))
    ));
    assert!(fires(
        "a.js",
        &before,
        &before.replace("  work()\n", comment)
    ));

    let elsewhere = before
        .replace(BODY, "")
        .replace("  work()\n", &format!("  work()\n{comment}"));
    assert!(!fires("a.js", &before, &elsewhere));
    let already_there = format!("{comment}{before}");
    assert!(!fires(
        "a.js",
        &already_there,
        &already_there.replace(BODY, comment)
    ));
}

#[test]
fn a_page_may_quote_one() {
    let page = format!("# Guide\n{}", BODY.repeat(5));
    for quoting in [
        "```\n// ... existing code ...\n```\n",
        "# Rest of the file unchanged\n",
        "    # ... rest unchanged\n",
    ] {
        assert!(!fires("a.md", &page, quoting), "{quoting}");
    }
    assert!(fires(
        "a.md",
        &page,
        "# Guide\n<!-- rest of the document unchanged -->\n"
    ));
}
