//! A real Kubernetes control plane and a real Argo CD on loopback, without containers.
//!
//! There are no nodes, so no container runs and no webhook is called.

mod api;
mod argocd;
mod cluster;
mod stand_in;
mod tools;

use std::net::TcpListener;

pub use api::Api;
pub use cluster::Cluster;
pub use tools::Tools;

/// Ports that are free now, and all different.
fn free_ports<const N: usize>() -> anyhow::Result<[u16; N]> {
    let mut ports = [0; N];
    let mut held = Vec::new();
    for port in &mut ports {
        let listener = TcpListener::bind("127.0.0.1:0")?;
        *port = listener.local_addr()?.port();
        held.push(listener);
    }
    Ok(ports)
}
