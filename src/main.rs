fn main() -> std::process::ExitCode {
    kyudo::run()
}
