//! A block that makes one object of each file, as a `range` over the chart's own files.

use std::rc::Rc;

use super::pattern::{Column, Matcher};
use super::{Context, Instance, can_write};
use crate::base::sorted::SortedSet;
use crate::convert::emit::files::{ChartFiles, replacing_files, safe_name};
use crate::convert::emit::templates::Document;

use crate::convert::template::{self, Pipeline};
use crate::terraform::address::InstanceKey;
use crate::terraform::eval::Guard;
use crate::terraform::value::{Loop, Operation, Type, Value};

/// An instance whose key is the path of a file that it holds.
struct Row<'i> {
    position: usize,
    key: &'i str,
    /// The path as it was read.
    source: String,
    bytes: Rc<[u8]>,
    document: &'i Document,
}

/// Takes out of a block's instances those that one loop can make, and gives that loop.
pub fn over_files<'a>(
    instances: &mut Vec<Instance<'a>>,
    context: &Context<'_>,
    files: &mut ChartFiles,
) -> Option<Instance<'a>> {
    if context.plan.authored.files.is_empty() {
        return None;
    }
    let read = |(position, instance)| Row::of(position, instance, context);
    let mut rows: Vec<Row<'_>> = instances.iter().enumerate().filter_map(read).collect();
    // A large object has an annotation more, and so is written apart.
    let annotations = |row: &Row<'_>| {
        row.document.body.at(&["metadata", "annotations"]).map(|it| it.parts().len())
    };
    let fewest = rows.iter().map(annotations).min()?;
    let guards = &instances[0].documents[0].guards;
    rows.retain(|row| annotations(row) == fewest && row.document.guards == *guards);
    let distinct: SortedSet<String> = rows.iter().map(|row| row.key.to_lowercase()).collect();
    if rows.len() < 2 || distinct.len() < rows.len() {
        return None;
    }
    let label = instances[0].block.name().label.to_string();
    let source_folder = rows[0].source.strip_suffix(rows[0].key)?.trim_end_matches('/');
    let source_name =
        source_folder.rsplit('/').next().filter(|name| !matches!(*name, "" | "." | ".." | "files"));
    // The end of an absolute path may be the name of the checkout.
    let source_name =
        source_name.filter(|name| !source_folder.starts_with('/') && !name.is_empty());
    let names: Vec<String> =
        source_name.map(str::to_owned).into_iter().chain([label.clone()]).collect();
    let folder = files.free_folder(&names)?;
    let path_of = |row: &Row<'_>| format!("{folder}/{}", row.key);

    let extension = rows[0].key.rfind('.').map(|dot| &rows[0].key[dot..]);
    let extension =
        extension.filter(|it| !it.contains('/') && rows.iter().all(|row| row.key.ends_with(it)));
    let is_deep = rows.iter().any(|row| row.key.contains('/'));
    let glob =
        format!("{folder}/{}{}", if is_deep { "**" } else { "*" }, extension.unwrap_or_default());
    let found = Pipeline::call("$.Files.Glob", [Pipeline::string(&glob)]);
    let over = Loop::over(template::action(&found, Type::map(Type::Dynamic)));
    let path = Column {
        name: "path".into(),
        cells: rows.iter().map(|row| path_of(row).into()).collect(),
        read: over.key(),
    };
    let arguments = names_of_file(path, &folder, extension);
    let body_of = |row: &Row<'_>| {
        let mut is_other = false;
        let body = replacing_files(&row.document.body, context.plan, &mut |content| {
            is_other |= content.bytes != row.bytes;
            path_of(row).into()
        });
        (!is_other).then_some(body)
    };
    let bodies: Vec<Value> = rows.iter().map(body_of).collect::<Option<_>>()?;
    let mut matcher = Matcher {
        arguments: &arguments,
        new_column: &mut |_, _| None,
        keys: Vec::new(),
        choices: None,
    };
    let body = matcher.pattern(&bodies)?;

    let mut looped = instances[rows[0].position].clone();
    for document in &mut looped.documents {
        document.site = vec![label.clone()];
        document.guards.push(Guard::Range(Rc::clone(&over)));
        document.body = body.clone();
    }
    if !can_write(&looped.documents[0], context.live_variables) {
        return None;
    }
    for row in &rows {
        files.insert(&path_of(row), Rc::clone(&row.bytes));
    }
    files.reserve(folder);
    let taken: SortedSet<usize> = rows.iter().map(|row| row.position).collect();
    let mut position = 0..;
    instances.retain(|_| position.next().is_some_and(|position| !taken.contains(&position)));
    Some(looped)
}

impl<'i> Row<'i> {
    fn of(position: usize, instance: &'i Instance<'_>, context: &Context<'_>) -> Option<Self> {
        let InstanceKey::Name(key) = instance.address.key() else { return None };
        let document = instance.uniform(context)?;
        if key.split('/').any(|part| part.is_empty() || safe_name(part) != part) {
            return None;
        }
        let mut found = None;
        replacing_files(&document.body, context.plan, &mut |content| {
            let is_own = |path: &str| {
                path.strip_suffix(&**key).is_some_and(|it| it.is_empty() || it.ends_with('/'))
            };
            if let Some(read) = content.reads.iter().find(|read| is_own(&read.path)) {
                found = Some((read.path.clone(), Rc::clone(&content.bytes)));
            }
            "".into()
        });
        let (source, bytes) = found?;
        Some(Self { position, key, source, bytes, document })
    }
}

/// The ways in which a name is commonly made of a file's path, the plainest first.
fn names_of_file(path: Column, folder: &str, extension: Option<&str>) -> Vec<Column> {
    let prefix = format!("{folder}/");
    let base = path.through(Operation::ChartFileName, &[], |text| {
        text.rsplit('/').next().unwrap_or(text).to_owned()
    });
    let key =
        path.through(Operation::TrimPrefix, &[&prefix], |text| text[prefix.len()..].to_owned());
    let mut columns = vec![base, key];
    if let Some(extension) = extension {
        let trim = |text: &str| text.strip_suffix(extension).unwrap_or(text).to_owned();
        let stems: Vec<Column> = columns
            .iter()
            .map(|it| it.through(Operation::TrimSuffix, &[extension], trim))
            .collect();
        columns.extend(stems);
    }
    for sign in ["/", "_", "."] {
        let dashed = |it: &Column| {
            it.through(Operation::Replace, &[sign, "-"], |text| text.replace(sign, "-"))
        };
        let more: Vec<Column> = columns.iter().map(dashed).collect();
        columns.extend(more);
    }
    let lowered: Vec<Column> =
        columns.iter().map(|it| it.through(Operation::Lower, &[], str::to_lowercase)).collect();
    columns.extend(lowered);
    columns.push(path);
    columns
}

impl Column {
    /// `compute` does to a cell what the operation does.
    fn through(
        &self,
        operation: Operation,
        more: &[&str],
        compute: impl Fn(&str) -> String,
    ) -> Self {
        let mut arguments = vec![self.read.clone()];
        arguments.extend(more.iter().map(|text| Value::from(*text)));
        Self {
            name: String::new(),
            cells: self
                .cells
                .iter()
                .map(|cell| compute(cell.as_str().unwrap_or_default()).into())
                .collect(),
            read: Value::call(operation, Type::String, arguments),
        }
    }
}
