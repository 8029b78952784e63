//! Reads lines of text however they were saved, in bounded memory.

use std::io::{self, BufRead, BufReader, Read};

use encoding_rs_io::DecodeReaderBytes;
use thiserror::Error;

use crate::text::quote;

pub const MAX_LINE: usize = 4 << 20;

/// A line that could not be read, with its beginning.
#[derive(Clone, Debug, Error, PartialEq, Eq)]
pub enum BadLine {
    #[error("the line {} is longer than 4 MiB", quote(.0))]
    TooLong(String),
    #[error("the line {} is not UTF-8", quote(.0))]
    NotText(String),
}

impl BadLine {
    pub fn beginning(&self) -> &str {
        let (Self::TooLong(beginning) | Self::NotText(beginning)) = self;
        beginning
    }
}

/// The lines of `input`, without their endings, surrounding space or byte order marks.
pub struct Lines<R> {
    input: R,
    /// The bytes consumed so far, after decoding.
    pub offset: u64,
}

impl<R: BufRead> Lines<R> {
    pub fn new(input: R) -> Self {
        Self { input, offset: 0 }
    }

    /// Reads up to a line feed or a carriage return, and returns how long the line really was.
    fn read(&mut self, line: &mut Vec<u8>) -> io::Result<Option<usize>> {
        let start = self.offset;
        loop {
            let available = match self.input.fill_buf() {
                Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
                available => available?,
            };
            if available.is_empty() {
                return Ok((self.offset > start).then_some((self.offset - start) as usize));
            }
            let end = available.iter().position(|&byte| byte == b'\n' || byte == b'\r');
            let length = end.unwrap_or(available.len());
            line.extend(&available[..length.min(MAX_LINE - line.len())]);
            let ending = if available[length..].starts_with(b"\r\n") { 2 } else { usize::from(end.is_some()) };
            self.input.consume(length + ending);
            self.offset += (length + ending) as u64;
            if end.is_some() {
                return Ok(Some((self.offset - start) as usize - ending));
            }
        }
    }
}

/// The lines of a file or a pipe that may be UTF-16, as PowerShell writes them.
pub fn decoded_lines<'a>(input: impl Read + 'a) -> Lines<Box<dyn BufRead + 'a>> {
    let mut input = BufReader::new(input);
    // The decoder waits for three bytes, which a person typing `d` has not sent; so look at one.
    if matches!(input.fill_buf(), Ok([0xfe | 0xff, ..])) {
        Lines::new(Box::new(BufReader::new(DecodeReaderBytes::new(input))))
    } else {
        Lines::new(Box::new(input))
    }
}

impl<R: BufRead> Iterator for Lines<R> {
    type Item = io::Result<Result<String, BadLine>>;

    fn next(&mut self) -> Option<Self::Item> {
        let mut bytes = Vec::new();
        let length = match self.read(&mut bytes) {
            Ok(length) => length?,
            Err(error) => return Some(Err(error)),
        };
        let trim = |text: &str| text.trim_matches(|c: char| c.is_whitespace() || c == '\u{feff}').to_owned();
        let beginning = || trim(&String::from_utf8_lossy(&bytes[..bytes.len().min(200)]));
        Some(Ok(match std::str::from_utf8(&bytes) {
            _ if length > MAX_LINE => Err(BadLine::TooLong(beginning())),
            Ok(text) => Ok(trim(text)),
            Err(_) => Err(BadLine::NotText(beginning())),
        }))
    }
}
