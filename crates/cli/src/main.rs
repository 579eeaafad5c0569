//! The `ctopt` binary.

fn main() -> std::process::ExitCode {
    ctopt::run()
}
