//! Serves Helm charts on loopback, and renders them.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};

use crate::lab::Tools;
use crate::process::Run;

/// Packages the charts into `folder` and serves it until this process ends.
pub(super) fn serve(tools: &Tools, charts: &[PathBuf], folder: PathBuf) -> Result<SocketAddr> {
    tools.command("helm").args(["package", "--destination"]).arg(&folder).args(charts).run()?;
    tools.command("helm").args(["repo", "index"]).arg(&folder).run()?;
    let listener = TcpListener::bind("127.0.0.1:0")?;
    let address = listener.local_addr()?;
    std::thread::spawn(move || {
        for stream in listener.incoming().flatten() {
            let folder = folder.clone();
            std::thread::spawn(move || answer(&stream, &folder));
        }
    });
    Ok(address)
}

fn answer(mut stream: &TcpStream, folder: &Path) -> std::io::Result<()> {
    let lines = BufReader::new(stream).lines().map_while(Result::ok);
    let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
    let target = head.first().and_then(|request| request.split(' ').nth(1));
    let file = target.and_then(|target| Path::new(target).file_name());
    let body = file.and_then(|name| fs::read(folder.join(name)).ok());
    let status = if body.is_some() { "200 OK" } else { "404 Not Found" };
    let body = body.unwrap_or_default();
    write!(stream, "HTTP/1.0 {status}\r\nContent-Length: {}\r\n\r\n", body.len())?;
    stream.write_all(&body)
}

/// Helm 3 and Helm 4 render the chart to the same objects.
pub(super) fn assert_helms_agree(tools: &Tools, chart: &Path) -> Result<()> {
    let objects = |mut helm: Command| {
        let rendered = helm.arg("template").arg(chart).run()?;
        if rendered.trim().is_empty() {
            return Ok(String::new());
        }
        let as_json = ["patch", "--local", "--type=merge", "--patch={}", "--filename=-", "-ojson"];
        tools.command("kubectl").args(as_json).feed(&rendered)
    };
    let agree = objects(tools.command("helm"))? == objects(tools.helm4())?;
    ensure!(agree, "Helm 3 and Helm 4 render {} differently", chart.display());
    Ok(())
}
