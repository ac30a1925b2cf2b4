fn main() -> std::process::ExitCode {
    tf2argo::run()
}
