//! The lab's own way to the API server. Its requests are not in the audit log.

use std::io::{Read, Write};
use std::os::unix::net::UnixStream;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use serde_json::Value;

/// Speaks HTTP/1.0 to a `kubectl proxy`, which spares this crate a TLS stack.
#[derive(Clone)]
pub struct Api {
    pub(super) socket: PathBuf,
}

impl Api {
    pub fn get(&self, path: &str) -> Result<Value> {
        self.request("GET", path, "application/json", "")
    }

    pub fn list(&self, path: &str) -> Result<Vec<Value>> {
        Ok(serde_json::from_value(self.get(path)?["items"].take())?)
    }

    pub fn create(&self, path: &str, object: &Value) -> Result<Value> {
        self.request("POST", path, "application/json", &object.to_string())
    }

    pub fn patch(&self, path: &str, change: &Value) -> Result<Value> {
        self.request("PATCH", path, "application/merge-patch+json", &change.to_string())
    }

    /// What the server would answer to creating an object: that object, or a `Status`.
    pub fn rehearse(&self, path: &str, object: &Value) -> Result<Value> {
        let path = format!("{path}?dryRun=All");
        let (_, body) = self.exchange("POST", &path, "application/json", &object.to_string())?;
        Ok(serde_json::from_str(&body)?)
    }

    fn request(&self, method: &str, path: &str, media_type: &str, body: &str) -> Result<Value> {
        let (head, body) = self.exchange(method, path, media_type, body)?;
        let succeeded = head.split(' ').nth(1).is_some_and(|status| status.starts_with('2'));
        ensure!(succeeded, "{method} {path}: {body}");
        Ok(serde_json::from_str(&body)?)
    }

    /// The head and the body of the response.
    fn exchange(
        &self,
        method: &str,
        path: &str,
        media_type: &str,
        body: &str,
    ) -> Result<(String, String)> {
        let mut stream = UnixStream::connect(&self.socket)?;
        stream.set_read_timeout(Some(Duration::from_secs(30)))?;
        let request = format!(
            "{method} {path} HTTP/1.0\r\nHost: localhost\r\nAccept: application/json\r\n\
             Content-Type: {media_type}\r\nContent-Length: {}\r\n\r\n{body}",
            body.len()
        );
        stream.write_all(request.as_bytes())?;
        let mut response = String::new();
        stream.read_to_string(&mut response)?;
        let (head, body) = response.split_once("\r\n\r\n").context("the response has no body")?;
        Ok((head.to_owned(), body.to_owned()))
    }
}
