//! PowerShell's grammar, after appendix B of its language specification and `about_Parsing`.
//!
//! The language has two modes. A statement that starts like a value is an *expression*, in which `a+b` is a
//! sum. Any other is a *command*, in whose arguments `a+b` is a word. The first character decides, so the
//! parser never has to read anything long twice.
//!
//! `_` stands for blanks within a line, and `__` also takes line ends. Every rule that can hold itself goes
//! through `nested`, which counts the depth.

use std::rc::Rc;

use super::nodes::{self, Continuation, Element};
use super::syntax::{
    Argument, Block, Branch, Entry, Expression, Jump, Link, Operator, Parameter, Redirect, Script,
    Source, Stage, Statement, Step,
};
use crate::shell::grammars::bounds::Bounds;
use crate::shell::syntax::Operator as ChainOperator;

/// Parses `source`, which is itself nested `depth` levels deep.
pub fn parse(source: &str, depth: usize) -> Script {
    let bounds = Bounds::new(depth);
    let (mut script, rest) = rules::whole(source, &bounds).unwrap_or((Script::default(), source));
    script
        .body
        .extend(bounds.unread(rest).map(Statement::Unread));
    script
}

/// Whether a comma makes a list. Between the arguments of a method it does not.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Commas {
    MakeLists,
    Separate,
}

peg::parser! { grammar rules(bounds: &Bounds) for str {
    /// As much as fits the grammar, and the rest.
    pub rule whole() -> (Script, &'input str) = script:script() rest:$([_]*) { (script, rest) }

    rule nested<T>(inner: rule<T>) -> T = enter() parsed:inner()? {? bounds.leave(parsed) }
    rule enter() = at:position!() {? bounds.enter(at) }
    rule attempt() = at:position!() {? bounds.attempt(at) }

    // Characters

    rule blank() = [c if (c.is_whitespace() && c != '\n' && c != '\r') || c == '\u{feff}']
    rule line_end() = "\r\n" / ['\n' | '\r']
    rule comment() = "<#" (!"#>" [_])* ("#>" / ![_]) / "#" [^ '\n' | '\r']*
    rule _() = (blank() / "`" line_end() / comment())*
    rule __() = _ (line_end() _)*
    rule gaps() = __ (";" __)*
    rule dash() = ['-' | '–' | '—' | '―']
    rule single_quote() = ['\'' | '‘' | '’' | '‚' | '‛']
    rule double_quote() = ['"' | '“' | '”' | '„']
    rule name_char() = [c if c.is_alphanumeric() || c == '_']
    rule name() -> &'input str = $(name_char()+)
    rule letters() -> &'input str = $(['a'..='z' | 'A'..='Z']+)
    rule word_end() = blank() / ['\n' | '\r' | ';' | ',' | '|' | '&' | '(' | ')' | '{' | '}'] / "`" line_end() / ![_]
    rule keyword(wanted: &str) = word:letters() &word_end() {?
        if word.eq_ignore_ascii_case(wanted) { Ok(()) } else { Err("a keyword") }
    }

    // Scripts and blocks

    rule script() -> Script
        = gaps() (keyword("using") [^ '\n' | ';']* gaps())*
          parameters:((type_name() __)* keyword("param") __ list:parameters() { list })?
          body:statements()
          { Script { parameters: parameters.unwrap_or_default(), body, source: String::new() } }

    rule script_block() -> Script
        = "{" start:position!() script:nested(<script()>) source:text_since(start) "}"
          { Script { source: source.to_owned(), ..script } }
    rule text_since(start: usize) -> &'input str
        = #{|text, end| peg::RuleResult::Matched(end, &text[start..end])}

    rule parameters() -> Vec<Parameter> = "(" __ list:parameter() ** (__ "," __) __ ")" { list }
    rule parameter() -> Parameter
        = types:(name:type_name() __ { name })* name:variable()
          default:(__ "=" __ value:nested(<expression(Commas::Separate)>) { value })?
          { Parameter { name, is_switch: types.iter().any(|name| name == "switch"), default } }

    rule statements() -> Block = gaps() block:(statement:listed_statement() gaps() { statement })* { block }
    rule listed_statement() -> Statement = compound() / statement:simple() end_of(&statement) { statement }
    rule end_of(statement: &Statement)
        = _ &(['\n' | '\r' | ';' | ')' | '}'] / ![_])
        / {? if matches!(statement, Statement::Background(_)) { Ok(()) } else { Err("an end") } }
    rule block() -> Block = "{" block:nested(<statements()>) "}" { block }
    rule statement() -> Statement = compound() / simple()
    rule in_parentheses() -> Statement = "(" __ statement:nested(<statement()>) __ ")" { statement }

    // Statements with keywords

    rule compound() -> Statement
        = if_statement() / (":" name() __)? statement:(loop_statement() / switch()) { statement }
        / try_statement() / function()
        / keyword("process") __ body:block() { Statement::Process(body) }
        / (keyword("begin") / keyword("end") / keyword("clean")) __ body:block() { Statement::Group(body) }
        / (keyword("class") / keyword("enum")) [^ '{' | ';']+ skipped_braces() { Statement::Group(Vec::new()) }

    /// These never name a command at the start of a statement.
    rule reserved() = word:letters() &word_end() {?
        match word.to_ascii_lowercase().as_str() {
            "if" | "elseif" | "else" | "for" | "foreach" | "while" | "do" | "switch" | "try" | "catch"
            | "finally" | "trap" | "function" | "filter" | "process" | "begin" | "end" | "clean" | "class"
            | "enum" | "param" => Ok(()),
            _ => Err("a reserved word"),
        }
    }

    rule if_statement() -> Statement
        = keyword("if") branches:branch() ++ (__ keyword("elseif"))
          otherwise:(__ keyword("else") __ body:block() { body })?
          { Statement::If { branches, otherwise: otherwise.unwrap_or_default() } }
    rule branch() -> Branch = __ condition:in_parentheses() __ body:block() { Branch { condition, body } }

    rule loop_statement() -> Statement
        = keyword("foreach") __ "(" __ variable:variable() __ ['i' | 'I'] ['n' | 'N'] __
          items:nested(<statement()>) __ ")" __ body:block()
          { Statement::ForEach { variable, items: Box::new(items), body } }
        / keyword("for") __ "(" __ start:nested(<simple()>)? _ [';' | '\n' | '\r']?
          each_lap:nested(<statements()>) ")" __ body:block()
          { Statement::Loop { start: Vec::from_iter(start), each_lap, body } }
        / keyword("while") lap:branch()
          { Statement::Loop { start: Vec::new(), each_lap: vec![lap.condition], body: lap.body } }
        / keyword("do") __ start:block() __ (keyword("while") / keyword("until")) __ condition:in_parentheses()
          { Statement::Loop { start, each_lap: vec![condition], body: Vec::new() } }

    rule switch() -> Statement
        = keyword("switch") __ (dash() letters() __)*
          subject:(in_parentheses() / file:argument_value() { file.into() }) __
          "{" gaps() arms:(argument_value() __ body:block() gaps() { body })* "}"
          { Statement::Switch { subject: Box::new(subject), arms } }

    rule try_statement() -> Statement
        = keyword("try") __ body:block() handlers:(__ keyword("catch") body:handler() { body })*
          finally:(__ keyword("finally") __ body:block() { body })?
          { Statement::Try { body, handlers, finally: finally.unwrap_or_default() } }
        / keyword("trap") handler:handler()
          { Statement::Try { body: Vec::new(), handlers: vec![handler], finally: Vec::new() } }
    rule handler() -> Block = __ type_name() ** (__ "," __) __ body:block() { body }

    rule function() -> Statement
        = is_filter:(keyword("function") { false } / keyword("filter") { true }) __
          name:$((!word_end() [_])+) __ parameters:parameters()? __ script:script_block()
          {
              let mut script = script;
              script.parameters.extend(parameters.unwrap_or_default());
              if is_filter {
                  script.body = vec![Statement::Process(script.body)];
              }
              Statement::Function { name: name.to_owned(), script: Rc::new(script) }
          }

    rule skipped_braces() = "{" nested(<skipped_text()* {}>) "}"
    rule skipped_text() = skipped_braces() / string() {} / comment() / !quote() [^ '{' | '}']
    rule quote() = single_quote() / double_quote()

    // Pipelines

    rule simple() -> Statement
        = jump:jump() _ value:nested(<simple()>)? { Statement::Jump { jump, value: value.map(Box::new) } }
        / !reserved() first:stage() rest:continuation() {? nodes::statement(first, rest) }
    rule jump() -> Jump
        = (keyword("break") / keyword("continue")) (_ name())? { Jump::Loop }
        / keyword("return") { Jump::Return }
        / keyword("exit") { Jump::Exit }
        / keyword("throw") { Jump::Throw }

    rule continuation() -> Continuation
        = _ operator:assignment_operator() __ value:nested(<statement()>) { Continuation::Assignment(operator, value) }
        / stages:later_stages() links:link()* in_background:(_ "&" !"&")?
          { Continuation::Chain { stages, links, in_background: in_background.is_some() } }
    rule assignment_operator() -> Option<Operator>
        = "=" { None }
        / "+=" { Some(Operator::Add) }
        / "??=" { Some(Operator::Coalesce) }
        / (dash() / ['*' | '/' | '%']) "=" { Some(Operator::Other) }
    rule later_stages() -> Vec<Stage> = (__ "|" !"|" __ stage:command() { stage })*
    rule link() -> Link
        = _ operator:("&&" { ChainOperator::And } / "||" { ChainOperator::Or }) __ first:stage() rest:later_stages()
          { Link { operator, stages: nodes::prepended(first, rest) } }

    rule stage() -> Stage
        = &starts_expression() value:expression(Commas::MakeLists) redirects:(_ redirect:redirect() { redirect })*
          { Stage { source: Source::Expression(value), redirects: redirects.into_iter().flatten().collect() } }
        / !starts_expression() stage:command() { stage }
    /// `7z` is a command, and `7-1` is not.
    rule starts_expression()
        = ['$' | '@' | '(' | '[' | '{' | ',' | '!' | '+'] / quote() / dash()
        / number() (word_end() / ['+' | '-' | '*' | '/' | '%' | '>'] / "..")

    // Commands

    rule command() -> Stage
        = name:command_name() elements:(_ element:element() { element })* { nodes::command(name, elements) }
    rule command_name() -> Expression
        = ("&" !"&" / "." &(blank() / quote() / ['$' | '(' | '{'])) _ name:argument_value() { name }
        / !starts_expression() name:word() { name }

    rule element() -> Element
        = attempt() element:(
            redirect:redirect() { Element::Redirect(redirect) }
            / "--%" words:(blank()* word:verbatim_word() { word })* { Element::Arguments(words) }
            / argument:argument() { Element::Arguments(vec![argument]) }
        ) { element }
    rule verbatim_word() -> Argument
        = text:$(("\"" [^ '"' | '\n']* "\"" / !blank() [^ '|' | '\n' | '\r'])+)
          { Argument::Plain(Expression::Text(text.replace('"', ""))) }

    rule redirect() -> Option<Redirect>
        = ['1'..='6' | '*']? ">&" ['1' | '2'] { None }
        / stream:['1'..='6' | '*']? ">" appends:">"? _ file:argument_value()
          { Some(Redirect { takes_output: matches!(stream, None | Some('1' | '*')), appends: appends.is_some(), file }) }

    rule argument() -> Argument
        = name:parameter_name() value:(":" _ value:argument_list() { Some(value) } / &word_end() { None })
          { Argument::Named { name: name.to_owned(), value } }
        / "@" name:name() &word_end() { Argument::Splat(name.to_owned()) }
        / value:argument_list() { Argument::Plain(value) }
    rule parameter_name() -> &'input str = dash() name:$([c if c.is_alphabetic()] name_char()*) { name }
    rule argument_list() -> Expression
        = ","? items:argument_value() ++ (_ "," __) { nodes::list(items) }

    /// A string at the start of a word ends that word: `"a"b` is two arguments, and `a"b"` is one.
    rule argument_value() -> Expression
        = &(['(' | '{'] / "@" (['(' | '{'] / quote()) / quote()) value:postfixed() { value }
        / first:expansion() steps:step()* rest:word_part()* {
            let first = nodes::access(first, steps);
            if rest.is_empty() { first } else { Expression::Joined(nodes::prepended(first, rest)) }
        }
        / !(['(' | '{' | '<' | '>'] / "@" ['(' | '{'] / "$(" / quote()) word:word() { word }

    rule word() -> Expression = attempt() parts:word_part()+ { nodes::joined(parts) }
    rule word_part() -> Expression
        = text:$((revision() / !word_end() !quote() [^ '$' | '`'])+) { Expression::Bare(text.to_owned()) }
        / "`" !line_end() c:[_] { nodes::escaped(c) }
        / single_quoted() / double_quoted() / expansion() / lone_dollar()
    /// PowerShell would tear `stash@{0}` apart. We read what its writer meant.
    rule revision() = "@{" [c if c.is_ascii_alphanumeric() || c == '-']+ "}"

    // Expressions, from the operators that bind least tightly to those that bind most

    rule expression(commas: Commas) -> Expression
        = attempt() condition:logical(commas)
          arms:(_ "?" __ yes:nested(<expression(commas)>) __ ":" __ no:nested(<expression(commas)>) { (yes, no) })?
          { match arms { Some((yes, no)) => nodes::choice(condition, yes, no), None => condition } }

    rule row(item: rule<Expression>, operator: rule<Operator>) -> Expression
        = first:item() rest:(_ operator:operator() !"=" __ right:item() { (operator, right) })*
          { nodes::operations(first, rest) }
    rule named_operator(wanted: fn(Operator) -> bool) -> Operator
        = dash() name:letters() {? Operator::named(name).filter(|operator| wanted(*operator)).ok_or("an operator") }

    rule logical(commas: Commas) -> Expression
        = row(<comparison(commas)>, <named_operator(is_logical)>)
    rule comparison(commas: Commas) -> Expression
        = row(<sum(commas)>, <named_operator(is_comparing) / "??" { Operator::Coalesce }>)
    rule sum(commas: Commas) -> Expression
        = row(<product(commas)>, <"+" { Operator::Add } / dash() !letters() { Operator::Subtract }>)
    rule product(commas: Commas) -> Expression
        = row(<format(commas)>, <"*" !">" { Operator::Multiply } / ['/' | '%'] { Operator::Other }>)
    rule format(commas: Commas) -> Expression
        = row(<list(commas)>, <named_operator(is_format) / ".." { Operator::Range }>)
    rule list(commas: Commas) -> Expression
        = items:unary() ++ (comma(commas) __) { nodes::list(items) }
    rule comma(commas: Commas) = _ "," {? if commas == Commas::MakeLists { Ok(()) } else { Err("no comma") } }

    rule unary() -> Expression
        = ("!" / dash() prefix("not")) operand:operand() { Expression::Not(Box::new(operand)) }
        / dash() prefix("join") operand:operand() { nodes::unary(Operator::Join, operand) }
        / dash() (prefix("split") / prefix("bnot")) operand:operand() { nodes::unary(Operator::Other, operand) }
        / ("++" / "--") _ counter:postfixed() { nodes::access(counter, vec![Step::Count]) }
        / dash() !dash() operand:operand() { Expression::Negative(Box::new(operand)) }
        / "+" !"+" operand:operand() { operand }
        / "," operand:operand() { Expression::List(vec![operand]) }
        / to:type_name() _ &starts_operand() operand:operand() { Expression::Cast { to, operand: Box::new(operand) } }
        / postfixed()
    rule operand() -> Expression = __ operand:nested(<unary()>) { operand }
    rule starts_operand() = ['$' | '@' | '(' | '[' | '{' | '!' | '0'..='9'] / quote()
    rule prefix(wanted: &str)
        = name:letters() {? if name.eq_ignore_ascii_case(wanted) { Ok(()) } else { Err("an operator") } }

    rule postfixed() -> Expression
        = attempt() base:value() steps:step()* counts:(_ ("++" / "--") _ &word_end() { Step::Count })?
          { nodes::access(base, steps.into_iter().chain(counts).collect()) }
    rule step() -> Step
        = ("?"? "." / "::") line_end_after_dot() name:member() arguments:method_arguments()? {
            match arguments {
                Some(arguments) => Step::Method { name, arguments },
                None => Step::Property(name),
            }
        }
        / "?"? "[" __ index:nested(<expression(Commas::MakeLists)>) __ "]" { Step::Index(index) }
    rule line_end_after_dot() = (line_end() __)?
    rule member() -> Expression
        = name:name() { Expression::Text(name.to_owned()) }
        / string() / expansion() / statement:in_parentheses() { Expression::Statements(vec![statement]) }
    rule method_arguments() -> Vec<Expression>
        = "(" __ list:nested(<expression(Commas::Separate) ** (__ "," __)>) __ ")" { list }
        / script:script_block() { vec![Expression::Script(Rc::new(script))] }

    // Values

    rule value() -> Expression
        = expansion() / string() / number()
        / statement:in_parentheses() { Expression::Statements(vec![statement]) }
        / "@(" block:nested(<statements()>) ")" { Expression::Array(block) }
        / "@{" gaps() entries:nested(<(entry:entry() gaps() { entry })*>) "}" { Expression::Table(entries) }
        / script:script_block() { Expression::Script(Rc::new(script)) }
        / name:type_name() { Expression::Type(name) }

    rule entry() -> Entry
        = key:(name:name() { Expression::Text(name.to_owned()) } / unary()) _ "=" __ value:statement()
          { Entry { key, value } }

    rule number() -> Expression
        = "0" ['x' | 'X'] digits:$([c if c.is_ascii_hexdigit()]+)
          { Expression::Number(i64::from_str_radix(digits, 16).ok()) }
        / text:$((digits() ("." digits())? / "." digits()) exponent()? ['l' | 'L' | 'd' | 'D']? multiplier()?)
          { Expression::Number(nodes::number(text)) }
    rule exponent() = ['e' | 'E'] ['+' | '-']? digits()
    rule multiplier() = [c if "kmgtpKMGTP".contains(c)] ['b' | 'B']
    rule digits() = ['0'..='9']+

    /// A type, or an attribute such as `[Parameter(Mandatory)]`.
    rule type_name() -> String = "[" name:$(in_brackets()) "]" { nodes::type_name(name) }
    rule in_brackets()
        = nested(<("[" in_brackets() "]" / single_quoted() {} / "\"" [^ '"']* "\"" / !quote() [^ '[' | ']'])* {}>)

    rule expansion() -> Expression
        = "$(" block:nested(<statements()>) ")" { Expression::Statements(block) }
        / name:variable() { Expression::Variable(name) }
    rule variable() -> String
        = "${" name:$([^ '}']+) "}" { name.to_owned() }
        / "$" name:$(name() (":" name())? / ['?' | '$' | '^']) { name.to_owned() }
    rule lone_dollar() -> Expression = "$" !['(' | '{'] { Expression::Text("$".into()) }

    // Strings

    rule string() -> Expression = single_quoted() / double_quoted() / here_string()
    rule single_quoted() -> Expression
        = single_quote() pieces:(single_quote() quote:$(single_quote()) { quote } / $((!single_quote() [_])+))* single_quote()
          { Expression::Text(pieces.concat()) }
    rule double_quoted() -> Expression
        = double_quote() parts:(
            double_quote() quote:$(double_quote()) { Expression::Text(quote.to_owned()) }
            / string_part(<double_quote() {}>)
        )* double_quote() { nodes::joined(parts) }
    rule here_string() -> Expression
        = "@" single_quote() blank()* &line_end() text:$((!here_end(<single_quote() {}>) [_])*) here_end(<single_quote() {}>)
          { Expression::Text(text.trim_start_matches(['\r', '\n']).to_owned()) }
        / "@" double_quote() blank()* (&here_end(<double_quote() {}>) / line_end())
          parts:string_part(<here_end(<double_quote() {}>) {}>)* here_end(<double_quote() {}>)
          { nodes::joined(parts) }
    rule here_end(mark: rule<()>) = line_end() mark() "@"
    rule string_part(end: rule<()>) -> Expression
        = text:$((!end() [^ '$' | '`'])+) { Expression::Text(text.to_owned()) }
        / "`" c:[_] { nodes::escaped(c) }
        / attempt() part:(expansion() / lone_dollar()) { part }
}}

fn is_logical(operator: Operator) -> bool {
    matches!(operator, Operator::And | Operator::Or)
}

fn is_format(operator: Operator) -> bool {
    operator == Operator::Format
}

fn is_comparing(operator: Operator) -> bool {
    !is_logical(operator) && !is_format(operator)
}
