//! Lowers statements: simple commands, chains and pipelines, with their assignments and redirections.

use std::rc::Rc;

use shuck_ast as ast;

use super::lowering::Lowering;
use crate::shell::syntax::{
    Assignment, Block, Link, Node, Operator, Part, Redirect, RedirectKind, STDIN, STDOUT, Statement,
};

impl Lowering<'_> {
    /// Lowers statements at the current depth.
    pub fn statements(&mut self, statements: Vec<ast::Stmt>) -> Block {
        // `collect` would reuse the parser's allocation, which is many times as large as we need.
        let mut block = Vec::with_capacity(statements.len());
        for statement in statements {
            block.push(self.statement(statement));
        }
        block
    }

    /// Lowers the body of a compound command or a substitution, which is one level deeper.
    pub fn block(&mut self, sequence: ast::StmtSeq) -> Block {
        self.nested(|lowering| lowering.statements(sequence.stmts))
            .unwrap_or_else(|| vec![Node::TooDeep.into()])
    }

    pub fn statement(&mut self, statement: ast::Stmt) -> Statement {
        let node = self.command(statement.command);
        let redirects = statement
            .redirects
            .into_iter()
            .filter_map(|redirect| self.redirect(redirect))
            .collect();
        let background = matches!(
            statement.terminator,
            Some(ast::StmtTerminator::Background(_))
        );
        Statement {
            node,
            redirects,
            negated: statement.negated,
            background,
        }
    }

    fn command(&mut self, command: ast::Command) -> Node {
        match command {
            ast::Command::Simple(simple) => self.simple(simple),
            ast::Command::Builtin(builtin) => self.builtin(builtin),
            ast::Command::Decl(clause) => self.declaration(clause),
            ast::Command::Binary(binary) => self.chain_or_pipeline(binary),
            ast::Command::Compound(compound) => self.compound(compound),
            ast::Command::Function(function) => self.function(function),
            ast::Command::AnonymousFunction(function) => {
                Node::Group(vec![self.statement(*function.body)])
            }
        }
    }

    fn simple(&mut self, command: ast::SimpleCommand) -> Node {
        // The parser gives an empty name to a command that only assigns or redirects.
        let words = if self.text(command.name.span).is_empty() {
            self.words(command.args)
        } else {
            self.words(std::iter::once(command.name).chain(command.args))
        };
        let assignments = command
            .assignments
            .into_iter()
            .map(|assignment| self.assignment(assignment))
            .collect();
        Node::Simple { assignments, words }
    }

    /// The parser has nodes of their own for the builtins that jump. To us they are simple commands.
    fn builtin(&mut self, builtin: ast::BuiltinCommand) -> Node {
        let (name, exit_code) = match builtin {
            ast::BuiltinCommand::Break(_) => ("break", None),
            ast::BuiltinCommand::Continue(_) => ("continue", None),
            ast::BuiltinCommand::Return(command) => ("return", command.code),
            ast::BuiltinCommand::Exit(command) => ("exit", command.code),
        };
        let name = vec![Part::quoted(name)];
        match exit_code {
            Some(code) => Node::command(vec![name, self.word(code)]),
            None => Node::command(vec![name]),
        }
    }

    fn declaration(&mut self, clause: ast::DeclClause) -> Node {
        let mut words = vec![vec![Part::quoted(clause.variant.as_str())]];
        let mut assignments = Vec::new();
        for operand in clause.operands {
            match operand {
                ast::DeclOperand::Flag(word) | ast::DeclOperand::Dynamic(word) => {
                    words.push(self.word(word));
                }
                ast::DeclOperand::Name(variable) => {
                    words.push(vec![Part::quoted(variable.name.as_str())]);
                }
                ast::DeclOperand::Assignment(assignment) => {
                    words.push(vec![Part::quoted(assignment.target.name.as_str())]);
                    assignments.push(self.assignment(assignment));
                }
            }
        }
        Node::Declare { words, assignments }
    }

    fn function(&mut self, function: ast::FunctionDef) -> Node {
        let first_name = function.header.entries.first();
        let name = first_name.map_or("", |entry| self.text(entry.word.span));
        Node::Function {
            name: name.to_owned(),
            body: Rc::new(self.statement(*function.body)),
        }
    }

    /// Flattens `a && b && c`, which the parser gives as `(a && b) && c`. This is a loop rather than a
    /// recursion, because a line may chain thousands of commands.
    fn chain_or_pipeline(&mut self, mut binary: ast::BinaryCommand) -> Node {
        let is_pipeline = is_pipe(binary.op);
        let mut last_to_first = Vec::new();
        let first = loop {
            let operator = match binary.op {
                ast::BinaryOp::Or => Operator::Or,
                _ => Operator::And,
            };
            last_to_first.push(Link::new(operator, self.statement(*binary.right)));
            let left = *binary.left;
            match left.command {
                ast::Command::Binary(inner)
                    if is_pipe(inner.op) == is_pipeline && !left.negated =>
                {
                    binary = inner;
                }
                command => break ast::Stmt { command, ..left },
            }
        };
        last_to_first.push(Link::new(Operator::And, self.statement(first)));
        let links = last_to_first.into_iter().rev();
        if is_pipeline {
            Node::Pipeline(links.map(|link| link.statement).collect())
        } else {
            Node::Chain(links.collect())
        }
    }

    fn assignment(&mut self, assignment: ast::Assignment) -> Assignment {
        let array = matches!(assignment.value, ast::AssignmentValue::Compound(_));
        let words = match assignment.value {
            ast::AssignmentValue::Scalar(word) => self.words([word]),
            ast::AssignmentValue::Compound(array) => {
                self.words(array.elements.into_iter().map(element_value))
            }
        };
        Assignment {
            name: assignment.target.name.to_string(),
            words,
            array,
            append: assignment.append,
        }
    }

    /// Returns `None` for `<&`, which has no effect on any file.
    fn redirect(&mut self, redirect: ast::Redirect) -> Option<Redirect> {
        use ast::RedirectKind as Parsed;
        let (default_descriptor, kind) = match redirect.kind {
            Parsed::Output | Parsed::OutputBoth => (STDOUT, RedirectKind::Replace),
            Parsed::Clobber => (STDOUT, RedirectKind::Clobber),
            Parsed::Append => (STDOUT, RedirectKind::Append),
            Parsed::DupOutput => (STDOUT, RedirectKind::Duplicate),
            Parsed::Input | Parsed::ReadWrite => (STDIN, RedirectKind::Input),
            Parsed::HereDoc | Parsed::HereDocStrip | Parsed::HereString => {
                (STDIN, RedirectKind::Text)
            }
            Parsed::DupInput => return None,
        };
        let word = match redirect.target {
            ast::RedirectTarget::Word(word) => self.word(word),
            ast::RedirectTarget::Heredoc(heredoc) => self.heredoc(*heredoc),
        };
        Some(Redirect {
            descriptor: redirect.fd.unwrap_or(default_descriptor),
            kind,
            word,
        })
    }
}

fn is_pipe(operator: ast::BinaryOp) -> bool {
    matches!(operator, ast::BinaryOp::Pipe | ast::BinaryOp::PipeAll)
}

/// The value of an array's element, without any key.
fn element_value(element: ast::ArrayElem) -> ast::Word {
    match element {
        ast::ArrayElem::Sequential(value)
        | ast::ArrayElem::Keyed { value, .. }
        | ast::ArrayElem::KeyedAppend { value, .. } => value.word,
    }
}
