//! A web server on loopback, for chart repositories and mock services.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::thread;

pub struct Request {
    pub method: String,
    /// The path, with any query.
    pub target: String,
    /// Whole lines, such as `Accept: */*`.
    pub headers: Vec<String>,
    pub body: Vec<u8>,
}

/// Serves until this process ends. Where `answer` gives no body, the status is 404.
pub fn serve(
    answer: impl Fn(&Request) -> Option<Vec<u8>> + Send + Sync + 'static,
) -> io::Result<SocketAddr> {
    let listener = TcpListener::bind("127.0.0.1:0")?;
    let address = listener.local_addr()?;
    thread::spawn(move || {
        thread::scope(|scope| {
            for stream in listener.incoming().flatten() {
                let answer = &answer;
                scope.spawn(move || reply(&stream, answer(&read(&stream)?)));
            }
        });
    });
    Ok(address)
}

fn read(stream: &TcpStream) -> io::Result<Request> {
    let mut reader = BufReader::new(stream);
    let mut lines = (&mut reader).lines().map_while(Result::ok);
    let first = lines.next().unwrap_or_default();
    let headers: Vec<String> = lines.take_while(|line| !line.is_empty()).collect();
    let length = headers.iter().find_map(|line| line.strip_prefix("Content-Length: "));
    let mut body = vec![0; length.map_or(Ok(0), str::parse).map_err(io::Error::other)?];
    reader.read_exact(&mut body)?;
    let word = |position| first.split(' ').nth(position).unwrap_or_default().to_owned();
    Ok(Request { method: word(0), target: word(1), headers, body })
}

fn reply(mut stream: &TcpStream, body: Option<Vec<u8>>) -> io::Result<()> {
    let status = if body.is_some() { "200 OK" } else { "404 Not Found" };
    let body = body.unwrap_or_default();
    write!(stream, "HTTP/1.0 {status}\r\nContent-Length: {}\r\n\r\n", body.len())?;
    stream.write_all(&body)
}
