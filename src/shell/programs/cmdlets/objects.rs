//! The cmdlets that filter, reshape and print what comes through a pipeline.
//!
//! They have no effects of their own. They matter for which files reach a later `Remove-Item`, and for how
//! much of a file's content reaches the model.

use super::call::Call;
use super::processes::narrow_processes;
use super::row::Cmdlet;
use crate::model::{FindTest, Lines, Nature, Role, View};
use crate::shell::grammars::powershell::Operator;
use crate::shell::interpreter::powershell::{Object, Objects, Truth};

#[rustfmt::skip]
const COMPARISONS: &[&str] = &[
    "EQ", "NE", "GT", "GE", "LT", "LE", "Like", "NotLike", "Match", "NotMatch", "In", "NotIn", "Contains",
    "NotContains", "CEQ", "CNE", "CLike", "CNotLike", "CMatch", "CNotMatch", "Not",
];

#[rustfmt::skip]
pub const CMDLETS: &[Cmdlet] = &[
    Cmdlet::builtin(&["Where-Object"], where_object)
        .positional(&["Property", "Value"])
        .valued(&["FilterScript", "InputObject"])
        .switches(COMPARISONS),
    Cmdlet::builtin(&["ForEach-Object"], for_each)
        .positional(&["Process"])
        .valued(&["Begin", "End", "Parallel", "MemberName", "InputObject", "ThrottleLimit", "ArgumentList"]),
    Cmdlet::builtin(&["Select-Object"], select)
        .positional(&["Property"])
        .valued(&["ExpandProperty", "ExcludeProperty", "First", "Last", "Skip", "SkipLast", "Index", "InputObject"])
        .switches(&["Unique", "Wait"]),
    Cmdlet::builtin(&["Sort-Object", "Get-Unique"], pass_on)
        .positional(&["Property"])
        .valued(&["InputObject", "Top", "Bottom"])
        .switches(&["Descending", "Unique", "CaseSensitive", "Stable"]),
    Cmdlet::builtin(&["Out-String", "Out-Default"], pass_on).valued(&["InputObject", "Width"]),
    Cmdlet::builtin(&["Write-Output"], write_output).positional(&["InputObject"]),
    Cmdlet::builtin(&["Write-Host", "Write-Error", "Write-Warning", "Write-Information", "Out-Host"], write_host)
        .positional(&["InputObject"])
        .valued(&["Object", "Message", "ForegroundColor", "BackgroundColor", "Separator"]),
    Cmdlet::builtin(&["Format-Table", "Format-List", "Format-Wide"], format).positional(&["Property"]),
    Cmdlet::builtin(&[
        "ConvertFrom-Json", "ConvertTo-Json", "ConvertFrom-Csv", "ConvertTo-Csv", "ConvertFrom-StringData",
        "ConvertTo-Xml", "ConvertTo-Html", "Group-Object", "Compare-Object", "Join-String", "Add-Member",
    ], reshape)
        .positional(&["InputObject"])
        .valued(&["ReferenceObject", "DifferenceObject", "StringData", "Depth"]),
    Cmdlet::builtin(&["Measure-Object", "Get-Member", "Get-Random", "New-Guid", "New-TimeSpan", "ConvertTo-SecureString"], summarize),
    Cmdlet::builtin(&["Out-Null", "Write-Verbose", "Write-Debug", "Write-Progress", "Clear-Host", "Remove-Variable"], |_| {}),
    Cmdlet::builtin(&["Set-Variable", "New-Variable"], set_variable).positional(&["Name", "Value"]),
    Cmdlet::builtin(&["Set-Alias", "New-Alias"], set_alias).positional(&["Name", "Value"]),
    Cmdlet::builtin(&["Set-StrictMode"], strict_mode).valued(&["Version"]).switches(&["Off"]),
    Cmdlet::new(&["Get-Date"], Nature::Status, get_date).positional(&["Date"]).valued(&["Format", "UFormat"]),
];

/// These properties of a file or of a match tell nothing of the content.
const CONTENT_FREE_PROPERTIES: &[&str] = &["path", "filename", "linenumber", "count", "keys"];

fn where_object(call: &mut Call) {
    let items = call.take_input();
    let first = [
        call.given.objects("FilterScript"),
        call.given.objects("Property"),
    ]
    .concat();
    call.out = match first.single() {
        Some(Object::Script(script)) => call.shell.filter(items, script),
        _ => where_property(call, items),
    };
    narrow_processes(call);
}

/// `Where-Object Name -like *.log`
fn where_property(call: &mut Call, items: Vec<Object>) -> Vec<Object> {
    let given = &call.given;
    let property = given.keyword("Property");
    let operator = COMPARISONS
        .iter()
        .find(|name| given.has(name))
        .and_then(|name| Operator::named(name));
    call.shell.filter_by(items, |shell| {
        let item = shell.assigned("_").unwrap_or_default().to_vec();
        let left = shell.property(&item, &property);
        let truth = match operator {
            _ if !given.strangers.is_empty() => Truth::Unknown,
            Some(Operator::Compare(comparison)) => {
                shell.holds(&left, comparison, given.objects("Value"))
            }
            _ if given.has("Not") => left.truth().negated(),
            _ => left.truth(),
        };
        vec![Object::Truth(truth)]
    })
}

fn for_each(call: &mut Call) {
    let mut items = Some(call.take_input());
    let given = &call.given;
    let mut steps = [
        given.objects("Process"),
        given.objects("Parallel"),
        given.objects("MemberName"),
        &given.surplus,
    ]
    .concat();
    if !matches!(steps.first(), Some(Object::Script(_)) | None) {
        let name = steps[0].value().text.to_lowercase();
        call.out = member_of_each(call, items.unwrap_or_default(), &name);
        return;
    }
    // Of several scripts, the first begins, the second is for each item, and the rest end.
    let each_at = usize::from(steps.len() > 1 || given.mentions("Begin"));
    steps.splice(0..0, given.objects("Begin").iter().cloned());
    steps.extend_from_slice(given.objects("End"));
    for (index, step) in steps.iter().enumerate() {
        let Object::Script(script) = step else {
            continue;
        };
        let done = match items.take_if(|_| index == each_at) {
            Some(items) => call.shell.laps("_", items, &script.body),
            None => call.shell.deeper(|shell| shell.block(&script.body)),
        };
        call.out.extend(done.out);
    }
}

/// `ForEach-Object FullName`, or `ForEach-Object Delete`.
fn member_of_each(call: &mut Call, items: Vec<Object>, name: &str) -> Vec<Object> {
    if matches!(name, "delete" | "kill") {
        return call.shell.method(items, name, Vec::new());
    }
    call.shell.property(&items, name)
}

fn select(call: &mut Call) {
    let mut items = call.take_input();
    if call.given.mentions("First") {
        call.run().roles.insert(Role::StopsReading);
    }
    if ["First", "Last", "Skip", "SkipLast", "Index"]
        .iter()
        .any(|name| call.given.mentions(name))
    {
        items = some_of(call, items);
    }
    call.out = match call.given.keyword("ExpandProperty").as_str() {
        "" => with_properties(call, items),
        name if CONTENT_FREE_PROPERTIES.contains(&name)
            && items.iter().any(|item| item.held().is_some()) =>
        {
            vec![Object::unknown()]
        }
        name => call.shell.property(&items, name),
    };
}

/// What `-First`, `-Last` and `-Skip` leave of the items.
fn some_of(call: &mut Call, mut items: Vec<Object>) -> Vec<Object> {
    let given = &call.given;
    let is_computed = |name: &&str| !given.mentions(name) || given.count(name).is_some();
    let is_plain = ["First", "Last", "Skip"].iter().all(is_computed)
        && !given.mentions("Index")
        && !given.mentions("SkipLast");
    let (skip, first, last) = (
        given.count("Skip").unwrap_or(0),
        given.count("First"),
        given.count("Last"),
    );
    // We do not know the order of a search's files, so any of them may be among those that are left.
    if items.iter().any(|item| item.search().is_some()) {
        return items
            .iter()
            .map(|item| item.only_if(&FindTest::Unknown))
            .collect();
    }
    if is_plain && last.is_none() && !items.iter().any(Object::is_unknown) {
        return items
            .drain(..)
            .skip(skip)
            .take(first.unwrap_or(usize::MAX))
            .collect();
    }
    match (is_plain, skip, first, last) {
        (true, 0, None, Some(count)) => narrow(call, items, &["tail", "-n", &count.to_string()]),
        (true, _, Some(count), None) => narrow(
            call,
            items,
            &[
                "sed",
                "-n",
                &format!("{},{}p", skip + 1, skip.saturating_add(count)),
            ],
        ),
        (true, _, None, None) => narrow(call, items, &["tail", "-n", &format!("+{}", skip + 1)]),
        _ => vec![call.shell.part_of(&items, Lines::Some, View::Shown)],
    }
}

/// What a Unix filter leaves of the items.
fn narrow(call: &mut Call, items: Vec<Object>, filter: &[&str]) -> Vec<Object> {
    let roles = call.run().roles;
    call.input.objects = items;
    call.acts_as(filter, Vec::new());
    // Unlike `tail`, it does not hide the exit code of the program before it.
    call.run().roles = roles;
    std::mem::take(&mut call.out)
}

/// The items, of which only the properties named by `-Property` are shown.
fn with_properties(call: &Call, items: Vec<Object>) -> Vec<Object> {
    let names = [call.given.objects("Property"), &call.given.surplus]
        .concat()
        .values();
    let shows_no_content = !names.is_empty()
        && names
            .iter()
            .all(|name| CONTENT_FREE_PROPERTIES.contains(&name.text.to_lowercase().as_str()));
    if shows_no_content && items.iter().any(|item| item.held().is_some()) {
        return vec![Object::unknown()];
    }
    items
}

fn format(call: &mut Call) {
    let items = call.take_input();
    call.out = vec![Object::made_from(&with_properties(call, items))];
}

fn pass_on(call: &mut Call) {
    call.out = call.take_input();
}

fn write_output(call: &mut Call) {
    call.out = [call.take_input(), std::mem::take(&mut call.given.surplus)].concat();
}

/// It prints past the pipeline and past any assignment.
pub fn write_host(call: &mut Call) {
    let input = call.take_input();
    let given = &call.given;
    let printed = [
        &input,
        given.objects("Object"),
        given.objects("Message"),
        &given.surplus,
    ]
    .concat();
    call.shell.interpreter.deliver(&printed.stream(), None);
}

/// It gives the same content in another form, of which a later step may show any part.
fn reshape(call: &mut Call) {
    let input = call.take_input();
    let given = &call.given;
    let others =
        ["ReferenceObject", "DifferenceObject", "StringData"].map(|name| given.objects(name));
    let all = [&input[..], &others.concat(), &given.surplus].concat();
    call.out = vec![call.shell.part_of(&all, Lines::Some, View::Shown)];
}

/// It gives something that holds nothing of its input.
pub fn summarize(call: &mut Call) {
    call.out = vec![Object::unknown()];
}

fn set_variable(call: &mut Call) {
    let value = [call.given.objects("Value").to_vec(), call.take_input()].concat();
    call.shell.set(&call.given.keyword("Name"), value);
}

fn set_alias(call: &mut Call) {
    let command = call.given.objects("Value").joined();
    call.shell
        .aliases
        .insert(call.given.keyword("Name"), command);
}

/// From here on, a variable that is not set is an error. One of the environment is still just empty.
fn strict_mode(call: &mut Call) {
    call.shell.is_strict = !call.given.has("Off");
}

fn get_date(call: &mut Call) {
    let is_now = call.given.words.is_empty();
    call.out = vec![if is_now {
        Object::Date(Default::default())
    } else {
        Object::unknown()
    }];
}
