//! How kyudo starts itself as the engine of a match or a board.

use std::io;
use std::path::PathBuf;

use super::program::Program;
use crate::engine::Variant;

/// The flags of this process that its own engines must have too.
#[derive(Clone, Debug)]
pub struct Launch {
    pub variant: Variant,
    pub scalar: bool,
    pub weights: Option<PathBuf>,
}

impl Launch {
    /// Flags among `arguments` come last, and so override the others.
    pub fn program(&self, arguments: &[String]) -> io::Result<Program> {
        let mut all = vec!["--game".into(), self.variant.to_string()];
        if self.scalar {
            all.push("--simd=scalar".into());
        }
        if let Some(file) = &self.weights {
            // The engine may be given another working directory.
            all.push(format!("--weights={}", std::path::absolute(file)?.display()));
        }
        all.extend_from_slice(arguments);
        Ok(Program { command: std::env::current_exe()?, arguments: all, directory: None })
    }
}
