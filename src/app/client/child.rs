//! Starts a child process so that it and its descendants end with kyudo, even if kyudo is killed.

use std::io;
use std::process::{self, ChildStderr, ChildStdin, ChildStdout, Command, Stdio};

use self::group::Group;
use super::program::Program;

/// Dropping it kills the child and its descendants.
pub struct Child {
    pub process: process::Child,
    group: Option<Group>,
}

impl Child {
    pub fn start(program: &Program) -> io::Result<(Self, (ChildStdin, ChildStdout, ChildStderr))> {
        let mut command = Command::new(program.path()?);
        command.args(&program.arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        if let Some(directory) = &program.directory {
            command.current_dir(directory);
        }
        let mut process = Group::prepare(&mut command).spawn().map_err(|error| program.explain(error))?;
        let stderr = process.stderr.take().expect("it is piped");
        let (stdin, stdout) = process.stdin.take().zip(process.stdout.take()).expect("both are piped");
        Ok((Self { group: Some(Group::of(&process)), process }, (stdin, stdout, stderr)))
    }

    /// Kills the process and its descendants, and returns its exit status as text.
    pub fn kill(&mut self) -> String {
        self.group = None;
        self.process.kill().ok();
        self.process.wait().map_or_else(|error| error.to_string(), |status| status.to_string())
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        self.kill();
    }
}

/// A process group, which is killed when this is dropped. If kyudo is killed and no destructor runs, a watchdog does
/// it: a shell in the group that waits for its pipe from kyudo to close.
#[cfg(unix)]
mod group {
    use std::os::unix::process::CommandExt;
    use std::process::{Child, Command, Stdio};

    use rustix::process::{Pid, Signal, kill_process_group};

    pub struct Group {
        id: Pid,
        watchdog: Option<Child>,
    }

    impl Group {
        pub fn prepare(command: &mut Command) -> &mut Command {
            command.process_group(0)
        }

        pub fn of(child: &Child) -> Self {
            let watchdog = Command::new("/bin/sh")
                .args(["-c", "trap '' HUP INT TERM; read -r _; kill -s KILL 0"])
                .process_group(child.id().cast_signed())
                .stdin(Stdio::piped())
                .stdout(Stdio::null())
                .stderr(Stdio::null())
                .spawn()
                .inspect_err(|error| log::warn!("an engine has no watchdog: {error}"));
            Self { id: Pid::from_child(child), watchdog: watchdog.ok() }
        }
    }

    impl Drop for Group {
        fn drop(&mut self) {
            // The watchdog is not reaped yet, so the group's id cannot have been reused.
            kill_process_group(self.id, Signal::KILL).ok();
            self.watchdog.as_mut().map(Child::wait);
        }
    }
}

/// A job object. Windows kills its processes when its handle is closed, whether by a drop or by kyudo's death.
#[cfg(windows)]
mod group {
    use std::os::windows::io::AsRawHandle;
    use std::os::windows::process::CommandExt;
    use std::process::{Child, Command};

    use win32job::{ExtendedLimitInfo, Job};

    const CREATE_NEW_PROCESS_GROUP: u32 = 0x200;

    pub struct Group {
        _job: Option<Job>,
    }

    impl Group {
        /// Keeps Ctrl-C from the engine, whose exit would otherwise be recorded as a forfeit.
        pub fn prepare(command: &mut Command) -> &mut Command {
            command.creation_flags(CREATE_NEW_PROCESS_GROUP)
        }

        pub fn of(child: &Child) -> Self {
            let job = Job::create_with_limit_info(ExtendedLimitInfo::new().limit_kill_on_job_close())
                .and_then(|job| job.assign_process(child.as_raw_handle() as isize).map(|()| job))
                .inspect_err(|error| log::warn!("an engine has no job object: {error}"));
            Self { _job: job.ok() }
        }
    }
}
