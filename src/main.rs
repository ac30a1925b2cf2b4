/// A conversion makes millions of small values, and the system's allocator would take a third of
/// its time.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    tf2argo::run()
}
