//! JSON to the syntax tree. A JSON library would lose the spans, and keys that are repeated.

use super::ast::{Expr, ExprKind, UnaryOperator};
use super::cursor::{Newlines, Parsed, Parser, error};
use super::template::normalized;

impl Parser<'_> {
    pub fn json_document(&mut self) -> Parsed<Expr> {
        self.whole_text(Self::json)
    }

    fn json(&mut self) -> Parsed<Expr> {
        let start = self.start();
        let kind = match self.byte(0) {
            Some(b'"') => self.json_string()?,
            Some(b'[') => ExprKind::Tuple(self.json_items(']', Self::json)?),
            Some(b'{') => ExprKind::Object(self.json_items('}', Self::json_entry)?),
            Some(b'0'..=b'9') => self.number()?,
            Some(b'-') if self.byte(1).is_some_and(|next| next.is_ascii_digit()) => {
                self.take(1);
                ExprKind::Unary(UnaryOperator::Negate, Box::new(self.json()?))
            }
            _ if self.keyword("null") => ExprKind::Null,
            _ if self.keyword("true") => ExprKind::Bool(true),
            _ if self.keyword("false") => ExprKind::Bool(false),
            _ => return Err(self.expected("a JSON value")),
        };
        Ok(Expr { kind, span: self.since(start) })
    }

    fn json_items<T>(&mut self, closer: char, item: fn(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let open = self.at;
        self.take(1);
        self.enclosed(Newlines::Ignored, |parser| {
            let mut items = Vec::new();
            while parser.peek().map(char::from) != Some(closer) {
                items.push(item(parser)?);
                parser.comma_before(open, closer)?;
            }
            if parser.text[..parser.end].ends_with(',') {
                let comma = parser.since(parser.end - 1);
                return Err(error(comma, "JSON allows no comma after the last item"));
            }
            parser.take(1);
            Ok(items)
        })
    }

    fn json_entry(&mut self) -> Parsed<(Expr, Expr)> {
        if self.peek() != Some(b'"') {
            return Err(self.expected("a key in double quotes"));
        }
        let key = self.json()?;
        self.expect(":", "after the key")?;
        Ok((key, self.json()?))
    }

    fn json_string(&mut self) -> Parsed<ExprKind> {
        let mut strings = serde_json::Deserializer::from_str(self.rest()).into_iter::<String>();
        let Some(Ok(text)) = strings.next() else {
            return Err(error(self.here(), "this is not a valid JSON string").hint(
                r#"end it with `"`, and write `\n` for a line break and `\\` for a backslash"#,
            ));
        };
        self.take(strings.byte_offset());
        Ok(ExprKind::String(normalized(&text)))
    }
}
