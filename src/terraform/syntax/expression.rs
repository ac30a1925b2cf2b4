//! Operators, traversals, calls and literals.

use super::ast::{BinaryOperator, Call, Expr, ExprKind, Step, StepKind, UnaryOperator};
use super::cursor::{Newlines, Parsed, Parser, error};

impl<'a> Parser<'a> {
    pub fn lone_expression(&mut self) -> Parsed<Expr> {
        self.whole_text(Self::expression)
    }

    /// Parses one expression, which nothing may follow.
    pub fn whole_text(&mut self, parse: fn(&mut Self) -> Parsed<Expr>) -> Parsed<Expr> {
        self.enclosed(Newlines::Ignored, |parser| {
            let expression = parse(parser)?;
            match parser.peek() {
                None => Ok(expression),
                Some(_) => Err(parser.expected("nothing more")),
            }
        })
    }

    pub fn expression(&mut self) -> Parsed<Expr> {
        let condition = self.operation(0)?;
        if !self.eat("?") {
            return Ok(condition);
        }
        self.nested(|parser| {
            let then = parser.expression()?;
            parser.expect(":", "and the result for a false condition")?;
            let otherwise = parser.expression()?;
            let span = condition.span.to(otherwise.span);
            Ok(Expr { kind: ExprKind::Conditional(Box::new([condition, then, otherwise])), span })
        })
    }

    /// Parses operands joined by operators whose precedence is `weakest` or more.
    fn operation(&mut self, weakest: u8) -> Parsed<Expr> {
        self.count_expression()?;
        let outer_height = std::mem::take(&mut self.height);
        let mut left = self.operand()?;
        while let Some(operator) = self.operator().filter(|next| next.precedence() >= weakest) {
            self.take(operator.symbol().len());
            let right = self.operation(operator.precedence() + 1)?;
            self.height += 1;
            self.check_chain(self.height, "operators")?;
            let span = left.span.to(right.span);
            left = Expr { kind: ExprKind::Binary(operator, Box::new(left), Box::new(right)), span };
        }
        self.height = self.height.max(outer_height);
        Ok(left)
    }

    fn operator(&mut self) -> Option<BinaryOperator> {
        Some(match (self.peek()?, self.byte(1)) {
            (b'|', Some(b'|')) => BinaryOperator::Or,
            (b'&', Some(b'&')) => BinaryOperator::And,
            (b'=', Some(b'=')) => BinaryOperator::Equal,
            (b'!', Some(b'=')) => BinaryOperator::NotEqual,
            (b'<', Some(b'=')) => BinaryOperator::LessOrEqual,
            (b'>', Some(b'=')) => BinaryOperator::GreaterOrEqual,
            (b'<', _) => BinaryOperator::Less,
            (b'>', _) => BinaryOperator::Greater,
            (b'+', _) => BinaryOperator::Add,
            (b'-', _) => BinaryOperator::Subtract,
            (b'*', _) => BinaryOperator::Multiply,
            (b'/', next) if next != Some(b'*') => BinaryOperator::Divide,
            (b'%', _) => BinaryOperator::Modulo,
            _ => return None,
        })
    }

    fn operand(&mut self) -> Parsed<Expr> {
        let start = self.start();
        let term = self.term(start)?;
        let steps = self.steps()?;
        if steps.is_empty() {
            return Ok(term);
        }
        Ok(Expr { kind: ExprKind::Traversal(Box::new(term), steps), span: self.since(start) })
    }

    fn term(&mut self, start: usize) -> Parsed<Expr> {
        let kind = match self.byte(0) {
            Some(b'"') => return self.quoted(),
            Some(b'<') if self.sees("<<") && !self.sees("<<<") => return self.heredoc(),
            Some(b'0'..=b'9') => self.number()?,
            Some(b'[') => self.tuple()?,
            Some(b'{') => self.object()?,
            Some(b'!') => self.unary(UnaryOperator::Not)?,
            Some(b'-') => self.unary(UnaryOperator::Negate)?,
            Some(b'(') => {
                self.take(1);
                ExprKind::Parenthesized(Box::new(self.expression_until(")")?))
            }
            _ => self.named()?,
        };
        Ok(Expr { kind, span: self.since(start) })
    }

    fn expression_until(&mut self, closer: &str) -> Parsed<Expr> {
        self.enclosed(Newlines::Ignored, |parser| {
            let inner = parser.expression()?;
            parser.expect(closer, "after the expression")?;
            Ok(inner)
        })
    }

    fn unary(&mut self, operator: UnaryOperator) -> Parsed<ExprKind> {
        self.take(1);
        Ok(ExprKind::Unary(operator, Box::new(self.nested(Self::operand)?)))
    }

    /// Takes all that HCL's scanner would take for a number, valid or not.
    fn digits(&mut self) -> &'a str {
        let bytes = self.rest().as_bytes();
        let (mut scanned, mut length) = (0, 0);
        loop {
            scanned += match bytes[scanned..] {
                [b'.', ..] => {
                    scanned += 1;
                    continue;
                }
                [b'0'..=b'9', ..] => 1,
                [b'e' | b'E', b'0'..=b'9', ..] => 2,
                [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..] => 3,
                _ => return self.take(length),
            };
            length = scanned;
        }
    }

    pub fn number(&mut self) -> Parsed<ExprKind> {
        let start = self.at;
        let digits = self.digits();
        if digits.parse::<f64>().is_err() {
            return Err(error(self.since(start), "this is not a valid number")
                .hint("put a version or an address in double quotes"));
        }
        Ok(ExprKind::Number(digits.into()))
    }

    fn named(&mut self) -> Parsed<ExprKind> {
        let first = self.expect_name("an expression")?;
        if self.sees("(") || self.sees("::") {
            return self.call(first);
        }
        Ok(match first {
            "null" => ExprKind::Null,
            "true" => ExprKind::Bool(true),
            "false" => ExprKind::Bool(false),
            name => ExprKind::Variable(self.shared(name)),
        })
    }

    fn call(&mut self, first: &str) -> Parsed<ExprKind> {
        let mut name = first.to_owned();
        while self.eat("::") {
            name.push_str("::");
            name.push_str(self.expect_name("a function's name after `::`")?);
        }
        let open = self.start();
        self.expect("(", "after the function's name")?;
        let mut call = Call { name: name.into(), arguments: Vec::new(), expands_last: false };
        self.enclosed(Newlines::Ignored, |parser| {
            while !parser.eat(")") {
                call.arguments.push(parser.expression()?);
                if parser.eat("...") {
                    call.expands_last = true;
                    return parser.expect(")", "after `...`");
                }
                parser.comma_before(open, ')')?;
            }
            Ok(())
        })?;
        call.arguments.shrink_to_fit();
        Ok(ExprKind::Call(Box::new(call)))
    }

    fn steps(&mut self) -> Parsed<Vec<Step>> {
        let mut steps = Vec::new();
        loop {
            let start = self.start();
            let kind = if self.eat_here("[") {
                self.bracket_step()?
            } else if !self.eat_dot() {
                steps.shrink_to_fit();
                return Ok(steps);
            } else if self.eat("*") {
                StepKind::Splat(self.dotted_steps()?)
            } else {
                self.dot_step()?
            };
            steps.push(Step { kind, span: self.since(start) });
            self.check_chain(steps.len(), "attributes and indexes")?;
        }
    }

    fn eat_dot(&mut self) -> bool {
        self.peek() == Some(b'.') && !self.sees("...") && self.eat_here(".")
    }

    fn bracket_step(&mut self) -> Parsed<StepKind> {
        if !self.eat("*") {
            return Ok(StepKind::Index(self.expression_until("]")?));
        }
        self.expect("]", "after `[*`")?;
        Ok(StepKind::Splat(self.nested(Self::steps)?))
    }

    /// The older splat, `.*`, covers only the steps that are written with a dot.
    fn dotted_steps(&mut self) -> Parsed<Vec<Step>> {
        let mut steps = Vec::new();
        loop {
            let start = self.start();
            if !self.eat_dot() {
                return Ok(steps);
            }
            if self.sees("*") {
                return Err(error(self.here(), "one `.*` cannot follow another").hint("use `[*]`"));
            }
            steps.push(Step { kind: self.dot_step()?, span: self.since(start) });
            self.check_chain(steps.len(), "attributes and indexes")?;
        }
    }

    fn dot_step(&mut self) -> Parsed<StepKind> {
        if !self.peek().is_some_and(|byte| byte.is_ascii_digit()) {
            let name = self.expect_name("a name after `.`")?;
            return Ok(StepKind::Attribute(self.shared(name)));
        }
        let start = self.at;
        let kind = self.number()?;
        let span = self.since(start);
        if self.text[start..self.end].contains('.') {
            return Err(error(span, "two indexes in a row cannot be written with dots")
                .hint("use brackets, as in `[0][1]`"));
        }
        Ok(StepKind::Index(Expr { kind, span }))
    }
}
