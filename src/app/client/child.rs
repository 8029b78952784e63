//! A child process that does not outlive its parent, and nor does anything that it starts.

use std::io;
use std::process::{self, ChildStderr, ChildStdin, ChildStdout, Command, ExitStatus, Stdio};

use super::program::Program;

pub struct Child {
    process: process::Child,
    watchdog: Option<process::Child>,
    /// Once it has been waited for, its number may be another's.
    ended: Option<String>,
}

impl Child {
    pub fn start(program: &Program) -> io::Result<(Self, (ChildStdin, ChildStdout, ChildStderr))> {
        let mut command = Command::new(program.path()?);
        command.args(&program.arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        if let Some(directory) = &program.directory {
            command.current_dir(directory);
        }
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        let mut process = command.spawn().map_err(|error| program.explain(error))?;
        let stderr = process.stderr.take().expect("it is piped");
        let (stdin, stdout) = process.stdin.take().zip(process.stdout.take()).expect("both are piped");
        Ok((Self { watchdog: watchdog(&process), process, ended: None }, (stdin, stdout, stderr)))
    }

    /// How it has ended, if it has. What it started may still hold its pipes.
    pub fn exit_status(&mut self) -> Option<ExitStatus> {
        self.process.try_wait().ok().flatten()
    }

    /// Ends the process and all that it started, and says how it ended.
    pub fn kill(&mut self) -> &str {
        self.ended.get_or_insert_with(|| {
            #[cfg(unix)]
            {
                use rustix::process::{Pid, Signal, kill_process_group};
                // The watchdog has not been waited for, which keeps the group's number ours.
                kill_process_group(Pid::from_child(&self.process), Signal::KILL).ok();
            }
            self.watchdog.take().map(|mut watchdog| watchdog.wait());
            self.process.kill().ok();
            self.process.wait().map_or_else(|error| error.to_string(), |status| status.to_string())
        })
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        self.kill();
    }
}

/// Covers this process being killed outright, when no destructor runs: a shell in the child's
/// process group waits for its pipe from here to close, and then kills the group.
#[cfg(unix)]
fn watchdog(child: &process::Child) -> Option<process::Child> {
    use std::os::unix::process::CommandExt;
    Command::new("/bin/sh")
        .args(["-c", "trap '' HUP INT TERM; read -r _; kill -s KILL 0"])
        .process_group(child.id().cast_signed())
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()
        .inspect_err(|error| log::warn!("an engine has no watchdog: {error}"))
        .ok()
}

#[cfg(not(unix))]
fn watchdog(_: &process::Child) -> Option<process::Child> {
    None
}
