//! `substr`. Terraform counts graphemes and Helm counts bytes, which is the same for plain ASCII.

use super::pipeline::Pipeline;
use super::schema_rule::{SchemaRule, TextRule};
use super::writer::{Translated, Writer, blocked};
use crate::terraform::value::{Formula, Number, Operation, Type, Value};

/// A pattern of Go's repeats no more often.
const FARTHEST: i64 = 1000;

impl Writer<'_> {
    pub(super) fn substring(&mut self, text: &Value, offset: &Value, length: &Value) -> Translated {
        let known = |number: &Value| {
            number
                .as_number()
                .and_then(Number::to_i64)
                .filter(|it| it.unsigned_abs() <= FARTHEST.unsigned_abs())
        };
        let (Some(offset), Some(length)) = (known(offset), known(length)) else {
            return blocked("`substr` with bounds that vary");
        };
        if !self.is_ascii(text) {
            return blocked("`substr` of text that may not be ASCII");
        }
        let mut rest = self.present(text)?;
        if offset < 0 {
            rest = rest.pipe(format!("trunc {offset}"));
        } else if offset > 0 {
            let start = Pipeline::string(&format!("^.{{0,{offset}}}"));
            rest = Pipeline::call("regexReplaceAll", [start, rest, Pipeline::string("")]);
        }
        let takes_all = length < 0 || (length == 0 && offset < 0);
        Ok(if takes_all { rest } else { rest.pipe(format!("trunc {length}")) })
    }

    /// Once the schema demands what is needed.
    fn is_ascii(&mut self, text: &Value) -> bool {
        use Operation::{
            Base64Encode, Lower, Replace, Sha1, Sha256, Title, Trim, TrimPrefix, TrimSpace,
            TrimSuffix, Upper,
        };
        match text.formula() {
            None => text.as_str().is_some_and(|text| TextRule::Ascii.admits(text)),
            Some(Formula::Call(Sha1 | Sha256 | Base64Encode, _)) => true,
            Some(
                Formula::Text(parts)
                | Formula::Call(
                    Lower
                    | Upper
                    | Title
                    | Replace
                    | Trim
                    | TrimPrefix
                    | TrimSuffix
                    | TrimSpace
                    | Operation::Coalesce,
                    parts,
                ),
            ) => parts.iter().all(|part| self.is_ascii(part)),
            Some(Formula::Call(Operation::Substr, parts)) => self.is_ascii(&parts[0]),
            Some(Formula::Conditional(_, then, otherwise)) => {
                self.is_ascii(then) && self.is_ascii(otherwise)
            }
            Some(Formula::Convert(source)) => {
                matches!(source.ty(), Type::Number | Type::Bool) || self.is_ascii(source)
            }
            Some(_) => self.demand(text, SchemaRule::Text(TextRule::Ascii)),
        }
    }
}
