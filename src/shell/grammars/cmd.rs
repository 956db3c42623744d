//! Parses a command line of `cmd.exe`, after its `%VARIABLES%` have been put in.
//!
//! Only double quotes quote, and `^` escapes the next character outside them. A backslash is an ordinary
//! character, so `\"` is a path to the root of the drive, followed by a quote.

use super::bounds::{Bounds, Unread};
use crate::shell::syntax::Operator;

/// Chains that run one after another, as `a & b` does.
pub type Block = Vec<Vec<Link>>;

/// A pipeline in a chain of `&&` and `||`. The first link's operator is `And`.
#[derive(Debug)]
pub struct Link {
    pub operator: Operator,
    pub stages: Vec<Command>,
}

/// Words are without their quotes and escapes.
#[derive(Debug)]
pub enum Command {
    Simple(Vec<Element>),
    /// `( … )`, and the redirections after it.
    Group(Block, Vec<Element>),
    If {
        /// The path of `if exist PATH`. Other conditions are not kept.
        exists: Option<String>,
        negated: bool,
        then: Block,
        otherwise: Block,
    },
    /// `for /d /r ROOT %x in (ITEMS) do BODY`
    For {
        options: Vec<String>,
        variable: char,
        items: Vec<String>,
        body: Block,
    },
}

#[derive(Debug)]
pub enum Element {
    Word(String),
    Input(String),
    Output {
        /// It is standard output that goes to the file, and not the errors.
        is_standard: bool,
        appends: bool,
        file: String,
    },
    /// `2>&1`
    Merge,
}

/// Parses `line`, which is itself nested `depth` levels deep. Also returns why a part was not read.
pub fn parse(line: &str, depth: usize) -> (Block, Option<Unread>) {
    let bounds = Bounds::new(depth);
    let (block, rest) = rules::whole(line, &bounds).unwrap_or((Vec::new(), line));
    (block, bounds.unread(rest))
}

/// Whether a `)` ends a command, or is an ordinary character as in `Program Files (x86)`.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Place {
    Outside,
    InGroup,
}

peg::parser! { grammar rules(bounds: &Bounds) for str {
    /// As much as fits the grammar, and the rest.
    pub rule whole() -> (Block, &'input str) = block:lines(Place::Outside) rest:$([_]*) { (block, rest) }

    rule nested<T>(inner: rule<T>) -> T = enter() parsed:inner()? {? bounds.leave(parsed) }
    rule enter() = at:position!() {? bounds.enter(at) }
    rule attempt() = at:position!() {? bounds.attempt(at) }

    rule _() = [' ' | '\t' | '\r']*
    rule keyword(wanted: &str) = word:$(['a'..='z' | 'A'..='Z']+) &[' ' | '\t' | '(' | '/'] _ {?
        if word.eq_ignore_ascii_case(wanted) { Ok(()) } else { Err("a keyword") }
    }

    rule lines(place: Place) -> Block
        = (_ "\n")* lines:line(place) ** ((_ "\n")+) (_ "\n")* _ { lines.into_iter().flatten().collect() }
    rule line(place: Place) -> Block = chains:chain(place) ++ (_ "&" !"&") (_ "&")? { chains }
    rule chain(place: Place) -> Vec<Link>
        = stages:pipeline(place) rest:link(place)*
          { std::iter::once(Link { operator: Operator::And, stages }).chain(rest).collect() }
    rule link(place: Place) -> Link
        = _ operator:("&&" { Operator::And } / "||" { Operator::Or }) stages:pipeline(place)
          { Link { operator, stages } }
    rule pipeline(place: Place) -> Vec<Command> = (_ "@"? command:command(place) { command }) ++ (_ "|" !"|")

    rule command(place: Place) -> Command
        = block:group() redirects:(_ redirect:redirect(place) { redirect })* { Command::Group(block, redirects) }
        / keyword("if") (_ "/" ['i' | 'I'] _)? negated:$(keyword("not"))? exists:condition(place) _
          then:body(place) otherwise:(_ keyword("else") body:body(place) { body })?
          { Command::If { exists, negated: negated.is_some(), then, otherwise: otherwise.unwrap_or_default() } }
        / keyword("for") options:(!loop_variable() option:word(place) _ { option })* variable:loop_variable()
          keyword("in") "(" items:(separators() item:word(Place::InGroup) { item })* separators() ")" _
          keyword("do") body:body(place)
          { Command::For { options, variable, items, body } }
        / !("(" / keyword("if") / keyword("for"))
          elements:(separators() element:(redirect(place) / word:word(place) { Element::Word(word) }) { element })+
          { Command::Simple(elements) }

    rule group() -> Block = "(" block:nested(<lines(Place::InGroup)>) ")" { block }
    /// Without parentheses, the body of an `if` or a `for` is all the rest of the line.
    rule body(place: Place) -> Block = group() / !"(" block:nested(<line(place)>) { block }
    rule loop_variable() -> char = "%" "%"? variable:[c if c.is_alphabetic()] [' ' | '\t'] _ { variable }
    rule condition(place: Place) -> Option<String>
        = keyword("exist") path:word(place) { Some(path) }
        / (keyword("defined") / keyword("errorlevel")) word(place) { None }
        / word(place) (_ ("==" / comparison()) _ word(place))? { None }
    rule comparison()
        = keyword("equ") / keyword("neq") / keyword("lss") / keyword("leq") / keyword("gtr") / keyword("geq")

    rule redirect(place: Place) -> Element
        = ['0'..='9']? ">&" ['0'..='9'] { Element::Merge }
        / stream:['0'..='9']? ">" appends:">"? _ file:word(place)
          { Element::Output { is_standard: matches!(stream, None | Some('1')), appends: appends.is_some(), file } }
        / "<" _ file:word(place) { Element::Input(file) }

    rule separators() = [' ' | '\t' | '\r' | ',' | ';']*
    /// A quote that is never closed runs to the end of the line.
    rule word(place: Place) -> String
        = attempt() pieces:("\"" text:$([^ '"' | '\n']*) "\""? { text } / "^" c:$([_]) { c } / $(plain(place)+))+
          { pieces.concat() }
    rule plain(place: Place)
        = [c if !" \t\r\n,;&|<>\"^".contains(c) && (c != ')' || place == Place::Outside)]
}}
