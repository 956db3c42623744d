//! Lowers the parser's statements to ours.

use std::rc::Rc;

use shuck_ast as ast;

use super::parse;
use super::words::variable;
use crate::model::limits;
use crate::shell::syntax::{
    Assignment, Block, Link, Node, Operation, Part, Redirect, RedirectKind, Statement, Word, quoted,
};

pub struct Lower<'a> {
    pub source: &'a str,
    pub depth: usize,
}

impl Lower<'_> {
    pub fn text(&self, span: ast::Span) -> &str {
        self.source
            .get(span.start.offset()..span.end.offset())
            .unwrap_or_default()
    }

    pub fn statements(&mut self, statements: Vec<ast::Stmt>) -> Block {
        // Collecting would keep the parser's allocation, which is many times as large.
        let mut block = Vec::with_capacity(statements.len());
        for statement in statements {
            block.push(self.statement(statement));
        }
        block
    }

    pub fn block(&mut self, sequence: ast::StmtSeq) -> Block {
        self.nested(|lower| lower.statements(sequence.stmts))
            .unwrap_or_else(|| vec![Node::TooDeep.into()])
    }

    pub fn nested<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> Option<T> {
        self.depth += 1;
        let lowered = (self.depth <= limits::NESTING).then(|| lower(self));
        self.depth -= 1;
        lowered
    }

    fn statement(&mut self, statement: ast::Stmt) -> Statement {
        Statement {
            node: self.command(statement.command),
            redirects: statement
                .redirects
                .into_iter()
                .filter_map(|redirect| self.redirect(redirect))
                .collect(),
            negated: statement.negated,
            background: matches!(
                statement.terminator,
                Some(ast::StmtTerminator::Background(_))
            ),
        }
    }

    fn command(&mut self, command: ast::Command) -> Node {
        match command {
            ast::Command::Simple(simple) => {
                let name = Some(simple.name).filter(|name| !self.text(name.span).is_empty());
                let words = self.words(name.into_iter().chain(simple.args));
                let assignments = simple
                    .assignments
                    .into_iter()
                    .map(|given| self.assignment(given))
                    .collect();
                Node::Simple { assignments, words }
            }
            ast::Command::Builtin(builtin) => {
                let (name, code) = match builtin {
                    ast::BuiltinCommand::Break(_) => ("break", None),
                    ast::BuiltinCommand::Continue(_) => ("continue", None),
                    ast::BuiltinCommand::Return(command) => ("return", command.code),
                    ast::BuiltinCommand::Exit(command) => ("exit", command.code),
                };
                simple(&[name], self.words(code))
            }
            ast::Command::Decl(clause) => self.declaration(clause),
            ast::Command::Binary(binary) => self.binary(binary),
            ast::Command::Compound(compound) => self.compound(compound),
            ast::Command::Function(function) => {
                let name = function
                    .header
                    .entries
                    .first()
                    .map(|entry| self.text(entry.word.span).to_owned());
                Node::Function {
                    name: name.unwrap_or_default(),
                    body: Rc::new(self.statement(*function.body)),
                }
            }
            ast::Command::AnonymousFunction(function) => {
                Node::Group(vec![self.statement(*function.body)])
            }
        }
    }

    fn declaration(&mut self, clause: ast::DeclClause) -> Node {
        let (mut words, mut assignments) =
            (vec![vec![quoted(clause.variant.as_str())]], Vec::new());
        for operand in clause.operands {
            match operand {
                ast::DeclOperand::Flag(word) | ast::DeclOperand::Dynamic(word) => {
                    words.push(self.word(word))
                }
                ast::DeclOperand::Name(variable) => {
                    words.push(vec![quoted(variable.name.as_str())])
                }
                ast::DeclOperand::Assignment(assignment) => {
                    words.push(vec![quoted(assignment.target.name.as_str())]);
                    assignments.push(self.assignment(assignment));
                }
            }
        }
        Node::Declare { words, assignments }
    }

    /// Flattens the left spine without recursion: a line may chain thousands of commands.
    fn binary(&mut self, mut binary: ast::BinaryCommand) -> Node {
        let pipes = |op| matches!(op, ast::BinaryOp::Pipe | ast::BinaryOp::PipeAll);
        let is_pipeline = pipes(binary.op);
        let mut reversed = Vec::new();
        let first = loop {
            let link = if binary.op == ast::BinaryOp::Or {
                Link::Or
            } else {
                Link::And
            };
            reversed.push((link, self.statement(*binary.right)));
            let left = *binary.left;
            match left.command {
                ast::Command::Binary(inner) if pipes(inner.op) == is_pipeline && !left.negated => {
                    binary = inner
                }
                command => break ast::Stmt { command, ..left },
            }
        };
        reversed.push((Link::And, self.statement(first)));
        let links = reversed.into_iter().rev();
        if is_pipeline {
            Node::Pipeline(links.map(|(_, stage)| stage).collect())
        } else {
            Node::Chain(links.collect())
        }
    }

    fn compound(&mut self, compound: ast::CompoundCommand) -> Node {
        use ast::CompoundCommand as C;
        match compound {
            C::If(command) => {
                let branches = std::iter::once((command.condition, command.then_branch))
                    .chain(command.elif_branches);
                Node::If {
                    branches: branches
                        .map(|(test, body)| (self.block(test), self.block(body)))
                        .collect(),
                    otherwise: command
                        .else_branch
                        .map(|body| self.block(body))
                        .unwrap_or_default(),
                }
            }
            C::For(command) => Node::For {
                name: command
                    .targets
                    .iter()
                    .flat_map(|target| &target.name)
                    .map(ToString::to_string)
                    .collect(),
                words: match command.words {
                    Some(words) => self.words(words),
                    None => vec![vec![variable("@", Operation::Plain, true)]],
                },
                body: self.block(command.body),
            },
            C::While(it) => Node::While {
                condition: self.block(it.condition),
                body: self.block(it.body),
            },
            C::Until(it) => Node::While {
                condition: self.block(it.condition),
                body: self.block(it.body),
            },
            C::ArithmeticFor(it) => {
                let start = it
                    .init_span
                    .map(|span| self.text(span))
                    .and_then(|start| start.split_once('='));
                let name = start
                    .map(|(name, _)| name.trim().to_owned())
                    .unwrap_or_default();
                Node::For {
                    name,
                    words: vec![vec![Part::Computed(Vec::new())]],
                    body: self.block(it.body),
                }
            }
            C::Select(it) => Node::For {
                name: it.variable.to_string(),
                words: self.words(it.words),
                body: self.block(it.body),
            },
            C::Case(it) => self.case(*it),
            C::Subshell(body) => Node::Subshell(self.block(body)),
            C::BraceGroup(body) => Node::Group(self.block(body)),
            C::Arithmetic(it) => {
                let end = it.span.end.offset().min(self.source.len());
                let whole = self.source.get(it.span.start.offset() + 1..end);
                let inside = whole.and_then(|text| Some(text.rsplit_once(')')?.0));
                match inside {
                    // The parser takes `((a); (b))` for arithmetic, though its parentheses do not pair.
                    Some(text) if closes_early(text) => Node::Subshell(parse(text, self.depth + 1)),
                    _ => Node::Expand(self.arithmetic(it.expr_ast)),
                }
            }
            C::Time(it) => Node::Group(
                it.command
                    .map(|timed| self.statement(*timed))
                    .into_iter()
                    .collect(),
            ),
            C::Conditional(it) => self.condition(it.expression).node,
            C::Coproc(it) => Node::Subshell(vec![Statement {
                background: true,
                ..self.statement(*it.body)
            }]),
            C::Repeat(_) | C::Foreach(_) | C::Always(_) => Node::Unparsed,
        }
    }

    fn case(&mut self, command: ast::CaseCommand) -> Node {
        let falls_through = command
            .cases
            .iter()
            .any(|arm| arm.terminator != ast::CaseTerminator::Break);
        let word = self.word(command.word);
        let arm = |arm: ast::CaseItem| {
            (
                arm.patterns
                    .into_iter()
                    .map(|it| self.pattern(it))
                    .collect(),
                self.block(arm.body),
            )
        };
        let arms = command.cases.into_iter().map(arm).collect();
        // Any arm may then run, as for a word that is not known.
        Node::Case {
            word: if falls_through {
                vec![Part::Computed(vec![word])]
            } else {
                word
            },
            arms,
        }
    }

    /// `[[ … ]]` as the `test` commands that it stands for.
    fn condition(&mut self, expression: ast::ConditionalExpr) -> Statement {
        use ast::ConditionalExpr as E;
        let lowered = self.nested(|lower| match expression {
            E::Parenthesized(it) => Node::Group(vec![lower.condition(*it.expr)]),
            E::Unary(it) => match *it.expr {
                E::Word(word) if it.op != ast::ConditionalUnaryOp::Not => {
                    let operand = lower.word(word);
                    simple(&["test", lower.text(it.op_span)], vec![operand])
                }
                inner => Node::Group(vec![Statement {
                    negated: true,
                    ..lower.condition(inner)
                }]),
            },
            E::Binary(it) => match (*it.left, *it.right) {
                (E::Word(word), E::Pattern(pattern)) => {
                    let operator = vec![quoted(lower.text(it.op_span))];
                    let quotes = |part| match part {
                        Part::Variable {
                            name, operation, ..
                        } => variable(&name, operation, true),
                        other => other,
                    };
                    let word = lower.word(word).into_iter().map(quotes).collect();
                    simple(&["test"], vec![word, operator, lower.pattern(pattern)])
                }
                (left, right) => {
                    let link = if it.op == ast::ConditionalBinaryOp::Or {
                        Link::Or
                    } else {
                        Link::And
                    };
                    Node::Chain(vec![
                        (Link::And, lower.condition(left)),
                        (link, lower.condition(right)),
                    ])
                }
            },
            E::Word(word) | E::Regex(word) => Node::Expand(vec![lower.word(word)]),
            E::Pattern(pattern) => Node::Expand(vec![lower.pattern(pattern)]),
            E::VarRef(_) => Node::Expand(Vec::new()),
        });
        lowered.unwrap_or(Node::TooDeep).into()
    }

    /// The shell words inside arithmetic, which may hold commands.
    pub fn arithmetic(&mut self, root: Option<ast::ArithmeticExprNode>) -> Vec<Word> {
        use ast::ArithmeticExpr as A;
        let (mut waiting, mut words) = (Vec::from_iter(root), Vec::new());
        while let Some(node) = waiting.pop() {
            match node.kind {
                A::ShellWord(word) => words.push(self.inner_word(word)),
                A::Parenthesized { expression: inner }
                | A::Unary { expr: inner, .. }
                | A::Assignment { value: inner, .. } => waiting.push(*inner),
                A::Binary { left, right, .. } => waiting.extend([*right, *left]),
                A::Conditional {
                    condition,
                    then_expr,
                    else_expr,
                } => waiting.extend([*else_expr, *then_expr, *condition]),
                _ => {}
            }
        }
        words
    }

    fn assignment(&mut self, assignment: ast::Assignment) -> Assignment {
        let (array, words) = match assignment.value {
            ast::AssignmentValue::Scalar(word) => (false, vec![word]),
            ast::AssignmentValue::Compound(array) => {
                let values = array.elements.into_iter().map(|element| match element {
                    ast::ArrayElem::Sequential(value)
                    | ast::ArrayElem::Keyed { value, .. }
                    | ast::ArrayElem::KeyedAppend { value, .. } => value.word,
                });
                (true, values.collect())
            }
        };
        Assignment {
            name: assignment.target.name.to_string(),
            words: self.words(words),
            array,
            append: assignment.append,
        }
    }

    fn redirect(&mut self, redirect: ast::Redirect) -> Option<Redirect> {
        use ast::RedirectKind as R;
        let (descriptor, kind) = match redirect.kind {
            R::Output | R::Clobber | R::OutputBoth => (1, RedirectKind::Replace),
            R::Append => (1, RedirectKind::Append),
            R::DupOutput => (1, RedirectKind::Duplicate),
            R::Input | R::ReadWrite => (0, RedirectKind::Input),
            R::HereDoc | R::HereDocStrip | R::HereString => (0, RedirectKind::Text),
            R::DupInput => return None,
        };
        let word = match redirect.target {
            ast::RedirectTarget::Word(word) => self.word(word),
            ast::RedirectTarget::Heredoc(heredoc) => self.heredoc(*heredoc),
        };
        Some(Redirect {
            descriptor: redirect.fd.unwrap_or(descriptor),
            kind,
            word,
        })
    }
}

fn simple(fixed: &[&str], rest: Vec<Word>) -> Node {
    let words = fixed
        .iter()
        .map(|&word| vec![quoted(word)])
        .chain(rest)
        .collect();
    Node::Simple {
        assignments: Vec::new(),
        words,
    }
}

/// Whether the first parenthesis closes before the text ends.
fn closes_early(text: &str) -> bool {
    let mut depth = 0;
    let close = text.find(|c| {
        depth += i32::from(c == '(') - i32::from(c == ')');
        depth == 0
    });
    close.is_some_and(|at| at + 1 < text.len())
}
