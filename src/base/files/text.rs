//! Bytes to text.

use std::rc::Rc;

use super::Files;
use crate::base::diagnostic::{Code, Fault};

/// The text of a UTF-8 file, exactly as stored: a BOM and CRLF stay.
pub fn read_text(files: &dyn Files, path: &str) -> Result<Rc<str>, Fault> {
    decode(path, &files.read(path)?).map(Rc::from)
}

/// `bytes` as UTF-8, or else what they seem to be instead.
pub fn decode<'a>(path: &str, bytes: &'a [u8]) -> Result<&'a str, Fault> {
    let cause = match (bytes, std::str::from_utf8(bytes)) {
        ([0xff, 0xfe, 0, 0, ..] | [0, 0, 0xfe, 0xff, ..], _) => "is saved as UTF-32".into(),
        (
            [0xff, 0xfe, ..]
            | [0xfe, 0xff, ..]
            | [1..=127, 0, 1..=127, 0, ..]
            | [0, 1..=127, 0, 1..=127, ..],
            _,
        ) => "is saved as UTF-16".into(),
        (_, Ok(text)) => return Ok(text),
        ([0, b'G', b'I', b'T', b'C', b'R', b'Y', b'P', b'T', ..], _) => {
            let message = format!("`{path}` is encrypted; run `git-crypt unlock`");
            return Err(Fault::new(Code::WithheldFile, message));
        }
        (_, Err(error)) => {
            let line = bytes[..error.valid_up_to()].split(|byte| *byte == b'\n').count();
            format!("is binary, or in an encoding such as Latin-1 (see line {line})")
        }
    };
    Err(Fault::new(Code::File, format!("`{path}` {cause}; Terraform reads only UTF-8")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_the_encoding() {
        let cases: [(&[u8], &str); 5] = [
            (b"\xff\xfea\0", "UTF-16"),
            (b"a\0=\0", "UTF-16"),
            (b"\xff\xfe\0\0", "UTF-32"),
            (b"a\ncaf\xe9", "Latin-1 (see line 2)"),
            (b"\0GITCRYPT\0\xff", "git-crypt unlock"),
        ];
        for (bytes, cause) in cases {
            assert!(decode("a.tf", bytes).unwrap_err().message.contains(cause), "{cause}");
        }
    }

    #[test]
    fn keeps_a_bom() {
        assert_eq!(decode("a.tf", b"\xef\xbb\xbfa\r\n"), Ok("\u{feff}a\r\n"));
    }
}
