//! The files that spans point into.

use std::cell::{OnceCell, RefCell};
use std::ops::Range;
use std::rc::Rc;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FileId(u32);

/// A range of bytes in a source file.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span {
    pub file: FileId,
    start: u32,
    end: u32,
}

impl Span {
    pub fn new(file: FileId, range: Range<usize>) -> Self {
        // Files are far smaller than 4 GiB: see `limits::FILE_BYTES`.
        let offset = |at: usize| u32::try_from(at).unwrap_or(u32::MAX);
        Self { file, start: offset(range.start), end: offset(range.end) }
    }

    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    /// From the start of this span to the end of `last`.
    pub fn to(self, last: Self) -> Self {
        Self { end: last.end, ..self }
    }
}

/// Whether a message may quote a file.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Exposure {
    Quotable,
    /// Variable values and state, where any line may hold a secret.
    Confidential,
}

#[derive(Debug)]
pub struct SourceFile {
    /// Relative to the Terraform root, with `/` between its parts.
    pub path: String,
    /// Exactly as stored, with any BOM and CRLF, so that spans can be used to edit the file.
    pub text: Rc<str>,
    pub exposure: Exposure,
    line_starts: OnceCell<Vec<usize>>,
}

impl SourceFile {
    /// The line, counted from 1, that holds a byte.
    pub fn line_of(&self, offset: usize) -> usize {
        let starts = self.line_starts.get_or_init(|| {
            let breaks = self.text.match_indices('\n').map(|(at, _)| at + 1);
            std::iter::once(0).chain(breaks).collect()
        });
        starts.partition_point(|start| *start <= offset)
    }
}

/// Every file that has been parsed.
#[derive(Debug, Default)]
pub struct Sources(RefCell<Vec<Rc<SourceFile>>>);

impl Sources {
    pub fn add(&self, path: impl Into<String>, text: Rc<str>, exposure: Exposure) -> FileId {
        let mut files = self.0.borrow_mut();
        let id = FileId(u32::try_from(files.len()).unwrap_or(u32::MAX));
        let path = path.into();
        files.push(Rc::new(SourceFile { path, text, exposure, line_starts: OnceCell::new() }));
        id
    }

    pub fn file(&self, id: FileId) -> Rc<SourceFile> {
        Rc::clone(&self.0.borrow()[id.0 as usize])
    }

    pub fn all(&self) -> Vec<Rc<SourceFile>> {
        self.0.borrow().clone()
    }

    /// The path and line at which a span starts.
    pub fn place(&self, span: Span) -> (String, usize) {
        let file = self.file(span.file);
        (file.path.clone(), file.line_of(span.range().start))
    }

    pub fn text(&self, span: Span) -> String {
        self.file(span.file).text.get(span.range()).unwrap_or_default().to_owned()
    }
}
