//! `csvdecode`. It is as strict as Go's reader, and keeps a byte order mark as that does.

use std::rc::Rc;

use super::signature::Parameter::Text;
use super::signature::{Call, Function, Outcome, check_size, function, gives, weight};
use crate::base::sorted::SortedMap;
use crate::terraform::value::{Type, Value};

pub(super) const FUNCTIONS: &[Function] = &[function("csvdecode", &[Text], gives::LIST, decode)];

fn decode(call: &Call<'_>) -> Outcome {
    let text = call.text(0).replace("\r\n", "\n");
    let mut rest = text.strip_suffix('\r').unwrap_or(&text);
    let header = record(&mut rest)?.ok_or("there is no header line")?;
    let header: Vec<Rc<str>> = header.into_iter().map(Rc::from).collect();
    let columns: SortedMap<_, _> = header.iter().map(|name| (name.clone(), Type::String)).collect();
    if columns.len() < header.len() {
        return Err("two columns have the same name".into());
    }
    let (mut rows, mut size) = (Vec::new(), 0);
    while let Some(fields) = record(&mut rest)? {
        if fields.len() != header.len() {
            let (row, found, wanted) = (rows.len() + 1, fields.len(), header.len());
            return Err(format!("row {row} has {found} fields, and the header {wanted}").into());
        }
        let row = Value::object(header.iter().cloned().zip(fields.into_iter().map(Value::from)));
        size += weight(&row);
        check_size(1, size)?;
        rows.push(row);
    }
    Ok(Value::list(Type::Object(Rc::new(columns)), rows))
}

fn record(rest: &mut &str) -> Result<Option<Vec<String>>, &'static str> {
    *rest = rest.trim_start_matches('\n');
    if rest.is_empty() {
        return Ok(None);
    }
    let mut fields = vec![field(rest)?];
    while let Some(after) = rest.strip_prefix(',') {
        *rest = after;
        fields.push(field(rest)?);
    }
    if rest.is_empty() || rest.starts_with('\n') {
        Ok(Some(fields))
    } else {
        Err("a quote is out of place")
    }
}

fn field(rest: &mut &str) -> Result<String, &'static str> {
    let mut pieces = Vec::new();
    while let Some(inside) = rest.strip_prefix('"') {
        let (piece, after) = inside.split_once('"').ok_or("a quote is not closed")?;
        pieces.push(piece);
        *rest = after;
    }
    if pieces.is_empty() {
        let (plain, after) = rest.split_at(rest.find([',', '\n', '"']).unwrap_or(rest.len()));
        pieces.push(plain);
        *rest = after;
    }
    Ok(pieces.join("\""))
}
