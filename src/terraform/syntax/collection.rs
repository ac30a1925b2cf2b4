//! Tuples, objects and `for` expressions.

use super::ast::{Expr, ExprKind, For, ForHead};
use super::cursor::{Newlines, Parsed, Parser};

impl Parser<'_> {
    pub fn tuple(&mut self) -> Parsed<ExprKind> {
        let open = self.at;
        self.take(1);
        self.enclosed(Newlines::Ignored, |parser| {
            if parser.keyword("for") {
                return parser.for_expression("]");
            }
            let mut items = Vec::new();
            while !parser.eat("]") {
                items.push(parser.expression()?);
                parser.comma_before(open, ']')?;
            }
            items.shrink_to_fit();
            Ok(ExprKind::Tuple(items))
        })
    }

    /// Eats the comma after an item, which the last item may lack.
    pub fn comma_before(&mut self, open: usize, closer: char) -> Parsed<()> {
        match self.peek() {
            None => Err(self.unclosed(open, closer)),
            Some(next) if char::from(next) == closer || self.eat(",") => Ok(()),
            Some(_) => Err(self.expected(&format!("`,` or `{closer}`"))),
        }
    }

    pub fn object(&mut self) -> Parsed<ExprKind> {
        let open = self.at;
        self.take(1);
        self.peek_past_newlines();
        if self.keyword("for") {
            return self.enclosed(Newlines::Ignored, |parser| parser.for_expression("}"));
        }
        self.enclosed(Newlines::Separate, |parser| {
            let mut entries = Vec::new();
            while parser.peek_past_newlines().is_some() {
                if parser.eat("}") {
                    entries.shrink_to_fit();
                    return Ok(ExprKind::Object(entries));
                }
                entries.push(parser.entry()?);
                if !matches!(parser.peek(), None | Some(b'\n' | b'}')) && !parser.eat(",") {
                    return Err(parser.expected("`,`, `}` or the end of the line"));
                }
            }
            Err(parser.unclosed(open, '}'))
        })
    }

    fn entry(&mut self) -> Parsed<(Expr, Expr)> {
        let mut key = self.expression()?;
        key.kind = match key.kind {
            ExprKind::Variable(name) => ExprKind::String(name),
            ExprKind::Null => ExprKind::String("null".into()),
            ExprKind::Bool(truth) => ExprKind::String(truth.to_string().into()),
            other => other,
        };
        if self.eat_equals() || self.eat(":") {
            return Ok((key, self.expression()?));
        }
        let diagnostic = self.expected("`=` after the key");
        Err(match self.byte(0) {
            Some(b'{') => diagnostic.hint("an object holds no blocks: write `name = {`"),
            Some(b'"') => diagnostic.hint("if a new block starts here, a `}` is missing above"),
            _ => diagnostic,
        })
    }

    /// What follows the word `for`, up to the end of the collection.
    pub fn for_head(&mut self) -> Parsed<ForHead> {
        let first = self.expect_name("a variable's name after `for`")?.into();
        let (key, value) = if self.eat(",") {
            (Some(first), self.expect_name("a second variable's name")?.into())
        } else {
            (None, first)
        };
        if !self.keyword("in") {
            return Err(self.expected("`in`"));
        }
        Ok(ForHead { key, value, collection: self.expression()? })
    }

    fn for_expression(&mut self, closer: &str) -> Parsed<ExprKind> {
        let head = self.for_head()?;
        self.expect(":", "after the collection")?;
        let mut key = None;
        if closer == "}" {
            key = Some(self.expression()?);
            self.expect("=>", "between the key and the value")?;
        }
        let value = self.expression()?;
        if key.is_none() && self.sees("=>") {
            return Err(self.expected("`]`").hint("to build an object, write `{ for ... }`"));
        }
        let groups = key.is_some() && self.eat("...");
        let condition = if self.keyword("if") { Some(self.expression()?) } else { None };
        self.expect(closer, "to end the `for` expression")?;
        Ok(ExprKind::For(Box::new(For { head, key, value, groups, condition })))
    }
}
