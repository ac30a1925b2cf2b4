//! The least that a conversion could do: read every input file, and write the same output.
//!
//! `floor INPUT BUNDLE OUTPUT`. The bundle holds each output file as its path, a NUL, its text and
//! a NUL. `cargo xtask bench` builds this with `rustc` alone.

use std::path::Path;
use std::{env, fs, io};

fn main() -> io::Result<()> {
    let arguments: Vec<String> = env::args().skip(1).collect();
    let [input, bundle, output] = &arguments[..] else {
        return Err(io::Error::other("usage: floor INPUT BUNDLE OUTPUT"));
    };
    read_all(Path::new(input))?;
    let bundle = fs::read_to_string(bundle)?;
    let mut fields = bundle.split('\0');
    let mut last_folder = None;
    while let (Some(path), Some(text)) = (fields.next(), fields.next()) {
        let folder = path.rsplit_once('/').map_or("", |(folder, _)| folder);
        if last_folder.replace(folder) != Some(folder) {
            fs::create_dir_all(Path::new(output).join(folder))?;
        }
        fs::write(Path::new(output).join(path), text)?;
    }
    Ok(())
}

fn read_all(folder: &Path) -> io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        if entry.file_type()?.is_dir() {
            read_all(&entry.path())?;
        } else {
            fs::read(entry.path())?;
        }
    }
    Ok(())
}
