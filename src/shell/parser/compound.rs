//! Lowers compound commands: `if`, loops, `case`, groups, `[[ … ]]` and `(( … ))`.

use shuck_ast as ast;

use super::lowering::Lowering;
use crate::shell::syntax::{
    Branch, CaseArm, Link, Node, Operation, Operator, Part, Statement, Word,
};

impl Lowering<'_> {
    pub fn compound(&mut self, compound: ast::CompoundCommand) -> Node {
        use ast::CompoundCommand as Parsed;
        match compound {
            Parsed::If(command) => self.if_command(*command),
            Parsed::For(command) => self.for_loop(*command),
            Parsed::ArithmeticFor(command) => self.arithmetic_for_loop(*command),
            Parsed::Select(command) => Node::For {
                name: command.variable.to_string(),
                words: self.words(command.words),
                body: self.block(command.body),
            },
            Parsed::While(command) => self.while_loop(command.condition, command.body),
            Parsed::Until(command) => Node::While {
                condition: vec![Statement {
                    negated: true,
                    ..Node::Group(self.block(command.condition)).into()
                }],
                body: self.block(command.body),
            },
            Parsed::Case(command) => self.case(*command),
            Parsed::Subshell(body) => Node::Subshell(self.block(body)),
            Parsed::BraceGroup(body) => Node::Group(self.block(body)),
            Parsed::Arithmetic(command) => self.arithmetic_command(*command),
            Parsed::Conditional(command) => self.condition(command.expression),
            Parsed::Time(command) => match command.command {
                Some(timed) => Node::Group(vec![self.statement(*timed)]),
                None => Node::Group(Vec::new()),
            },
            Parsed::Coproc(command) => Node::Subshell(vec![Statement {
                background: true,
                ..self.statement(*command.body)
            }]),
            // Only zsh has these.
            Parsed::Repeat(command) => Node::For {
                name: String::new(),
                words: vec![self.word(command.count)],
                body: self.block(command.body),
            },
            Parsed::Foreach(command) => Node::For {
                name: command.variable.to_string(),
                words: self.words(command.words),
                body: self.block(command.body),
            },
            Parsed::Always(command) => {
                let mut body = self.block(command.body);
                body.extend(self.block(command.always_body));
                Node::Group(body)
            }
        }
    }

    fn if_command(&mut self, command: ast::IfCommand) -> Node {
        let branches = std::iter::once((command.condition, command.then_branch))
            .chain(command.elif_branches)
            .map(|(condition, body)| Branch {
                condition: self.block(condition),
                body: self.block(body),
            })
            .collect();
        let otherwise = match command.else_branch {
            Some(body) => self.block(body),
            None => Vec::new(),
        };
        Node::If {
            branches,
            otherwise,
        }
    }

    fn for_loop(&mut self, command: ast::ForCommand) -> Node {
        let names = command.targets.iter().flat_map(|target| &target.name);
        let words = match command.words {
            Some(words) => self.words(words),
            // `for name; do` goes through `"$@"`.
            None => vec![vec![Part::variable("@", Operation::Plain, true)]],
        };
        Node::For {
            name: names.map(ToString::to_string).collect(),
            words,
            body: self.block(command.body),
        }
    }

    /// `for ((i = 0; …))` becomes a loop in which `i` has one unknown value.
    fn arithmetic_for_loop(&mut self, command: ast::ArithmeticForCommand) -> Node {
        let initializer = command.init_span.map_or("", |span| self.text(span));
        let (name, _value) = initializer.split_once('=').unwrap_or_default();
        Node::For {
            name: name.trim().to_owned(),
            words: vec![vec![Part::unknown()]],
            body: self.block(command.body),
        }
    }

    fn while_loop(&mut self, condition: ast::StmtSeq, body: ast::StmtSeq) -> Node {
        Node::While {
            condition: self.block(condition),
            body: self.block(body),
        }
    }

    fn case(&mut self, command: ast::CaseCommand) -> Node {
        let falls_through = command
            .cases
            .iter()
            .any(|arm| arm.terminator != ast::CaseTerminator::Break);
        let mut word = self.word(command.word);
        if falls_through {
            // After `;&` or `;;&` any arm may run, just as when the word is not known.
            word = vec![Part::Computed(vec![word])];
        }
        let arms = command.cases.into_iter();
        Node::Case {
            word,
            arms: arms.map(|arm| self.case_arm(arm)).collect(),
        }
    }

    fn case_arm(&mut self, arm: ast::CaseItem) -> CaseArm {
        let patterns = arm.patterns.into_iter();
        CaseArm {
            patterns: patterns.map(|pattern| self.pattern(pattern)).collect(),
            body: self.block(arm.body),
        }
    }

    /// Lowers what is inside `[[ … ]]` to the `test` commands that it stands for.
    fn condition(&mut self, expression: ast::ConditionalExpr) -> Node {
        use ast::ConditionalExpr as Parsed;
        let lowered = self.nested(|lowering| match expression {
            Parsed::Parenthesized(inner) => {
                Node::Group(vec![lowering.condition(*inner.expr).into()])
            }
            Parsed::Unary(unary) => lowering.unary_condition(unary),
            Parsed::Binary(binary) => lowering.binary_condition(binary),
            Parsed::Word(word) | Parsed::Regex(word) => Node::Expand(vec![lowering.word(word)]),
            Parsed::Pattern(pattern) => Node::Expand(vec![lowering.pattern(pattern)]),
            Parsed::VarRef(_) => Node::Expand(Vec::new()),
        });
        lowered.unwrap_or(Node::TooDeep)
    }

    /// `-f file`, or `! condition`.
    fn unary_condition(&mut self, unary: ast::ConditionalUnaryExpr) -> Node {
        match *unary.expr {
            ast::ConditionalExpr::Word(operand) if unary.op != ast::ConditionalUnaryOp::Not => {
                Node::command(vec![
                    vec![Part::quoted("test")],
                    vec![Part::quoted(self.text(unary.op_span))],
                    with_variables_quoted(self.word(operand)),
                ])
            }
            inner => Node::Group(vec![Statement {
                negated: true,
                ..self.condition(inner).into()
            }]),
        }
    }

    /// `word == pattern`, or two conditions with an operator between them.
    fn binary_condition(&mut self, binary: ast::ConditionalBinaryExpr) -> Node {
        use ast::ConditionalExpr as Parsed;
        match (*binary.left, *binary.right) {
            (Parsed::Word(word), Parsed::Pattern(pattern)) => Node::command(vec![
                vec![Part::quoted("test")],
                with_variables_quoted(self.word(word)),
                vec![Part::quoted(self.text(binary.op_span))],
                self.pattern(pattern),
            ]),
            // `$count -gt 0`
            (Parsed::Word(left), Parsed::Word(right))
                if self.text(binary.op_span).starts_with('-') =>
            {
                Node::command(vec![
                    vec![Part::quoted("test")],
                    with_variables_quoted(self.word(left)),
                    vec![Part::quoted(self.text(binary.op_span))],
                    with_variables_quoted(self.word(right)),
                ])
            }
            (left, right) => {
                let operator = match binary.op {
                    ast::ConditionalBinaryOp::Or => Operator::Or,
                    _ => Operator::And,
                };
                Node::Chain(vec![
                    Link::new(Operator::And, self.condition(left).into()),
                    Link::new(operator, self.condition(right).into()),
                ])
            }
        }
    }

    fn arithmetic_command(&mut self, command: ast::ArithmeticCommand) -> Node {
        // The parser takes `((a); (b))` for arithmetic, though it is two subshells within a third.
        if let Some(inside) = self.inside_outer_parentheses(command.span)
            && first_parenthesis_closes_early(inside)
        {
            return Node::Subshell(self.reparse(inside));
        }
        Node::Expand(self.words_in_arithmetic(command.expr_ast))
    }

    fn inside_outer_parentheses(&self, span: ast::Span) -> Option<&str> {
        let end = span.end.offset().min(self.source.len());
        let after_opening = self.source.get(span.start.offset() + 1..end)?;
        let (inside, _rest) = after_opening.rsplit_once(')')?;
        Some(inside)
    }

    /// The shell words within an arithmetic expression, from left to right. They may hold commands.
    pub fn words_in_arithmetic(&mut self, root: Option<ast::ArithmeticExprNode>) -> Vec<Word> {
        use ast::ArithmeticExpr as Parsed;
        let mut words = Vec::new();
        let mut pending = Vec::from_iter(root);
        while let Some(node) = pending.pop() {
            match node.kind {
                Parsed::ShellWord(word) => words.push(self.nested_word(word)),
                Parsed::Parenthesized { expression: inner }
                | Parsed::Unary { expr: inner, .. }
                | Parsed::Assignment { value: inner, .. } => pending.push(*inner),
                Parsed::Binary { left, right, .. } => pending.extend([*right, *left]),
                Parsed::Conditional {
                    condition,
                    then_expr,
                    else_expr,
                } => pending.extend([*else_expr, *then_expr, *condition]),
                _ => {}
            }
        }
        words
    }
}

/// Within `[[ … ]]` a variable is not split into fields, as it would be for `test`.
fn with_variables_quoted(mut word: Word) -> Word {
    for part in &mut word {
        if let Part::Variable { quoted, .. } = part {
            *quoted = true;
        }
    }
    word
}

/// Whether more text follows the parenthesis that closes the first one.
fn first_parenthesis_closes_early(text: &str) -> bool {
    let mut depth = 0;
    for (at, c) in text.char_indices() {
        match c {
            '(' => depth += 1,
            ')' => depth -= 1,
            _ => {}
        }
        if depth == 0 {
            return at + 1 < text.len();
        }
    }
    false
}
