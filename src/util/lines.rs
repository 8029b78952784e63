//! Reads lines with any line ending, in bounded memory.

use std::io::{self, BufRead, BufReader, Read};

use either::Either;
use encoding_rs_io::DecodeReaderBytes;
use thiserror::Error;

use super::text::quote;

const MAX_LINE: usize = 4 << 20;

/// A line that could not be read. Each variant holds the start of the line.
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
    /// Whether the last line ended in a carriage return, which may be the first half of a CRLF.
    after_return: bool,
    /// Whether the last line was too long, so that its remainder must be skipped.
    in_long_line: bool,
}

impl<R: BufRead> Lines<R> {
    pub fn new(input: R) -> Self {
        Self { input, offset: 0, after_return: false, in_long_line: false }
    }

    /// The raw bytes of the next line, without its ending.
    pub fn next_bytes(&mut self) -> Option<io::Result<Result<Vec<u8>, BadLine>>> {
        let mut bytes = Vec::new();
        match self.read(&mut bytes) {
            Ok(true) => {}
            Ok(false) => return None,
            Err(error) => return Some(Err(error)),
        }
        Some(Ok(if bytes.len() > MAX_LINE { Err(BadLine::TooLong(beginning(&bytes))) } else { Ok(bytes) }))
    }

    /// Reads up to a line feed or a carriage return. It stops early if the line is too long, so that an endless line
    /// cannot block the reader. Returns false at the end of the input.
    fn read(&mut self, line: &mut Vec<u8>) -> io::Result<bool> {
        loop {
            let available = match self.input.fill_buf() {
                Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
                available => available?,
            };
            if available.is_empty() {
                return Ok(!line.is_empty());
            }
            let end = memchr::memchr2(b'\n', b'\r', available);
            let length = end.unwrap_or(available.len());
            let skipped = self.in_long_line || self.after_return && available[0] == b'\n';
            if !skipped {
                line.extend(&available[..length]);
            }
            let used = length + if available[length..].starts_with(b"\r\n") { 2 } else { usize::from(end.is_some()) };
            self.after_return = available[used - 1] == b'\r';
            self.input.consume(used);
            self.offset += used as u64;
            self.in_long_line = end.is_none() && (self.in_long_line || line.len() > MAX_LINE);
            if !skipped && (end.is_some() || self.in_long_line) {
                return Ok(true);
            }
        }
    }
}

impl<R: BufRead> Iterator for Lines<R> {
    type Item = io::Result<Result<String, BadLine>>;

    fn next(&mut self) -> Option<Self::Item> {
        let text =
            |bytes: Vec<u8>| std::str::from_utf8(&bytes).map(trim).map_err(|_| BadLine::NotText(beginning(&bytes)));
        Some(self.next_bytes()?.map(|line| line.and_then(text)))
    }
}

/// A file or a pipe as UTF-8.
pub type Decoded<R> = Either<BufReader<R>, BufReader<DecodeReaderBytes<BufReader<R>, Vec<u8>>>>;

/// The lines of a file or a pipe that may be UTF-16, as PowerShell writes them.
pub fn decoded_lines<R: Read>(input: R) -> Lines<Decoded<R>> {
    let mut input = BufReader::new(input);
    // The decoder would wait for three bytes, and a user who types `d` sends only two. So check the first byte here.
    let is_utf16 = matches!(input.fill_buf(), Ok([0xfe | 0xff, ..]));
    Lines::new(if is_utf16 {
        Either::Right(BufReader::new(DecodeReaderBytes::new(input)))
    } else {
        Either::Left(input)
    })
}

fn trim(text: &str) -> String {
    text.trim_matches(|c: char| c.is_whitespace() || c == '\u{feff}').to_owned()
}

fn beginning(line: &[u8]) -> String {
    trim(&String::from_utf8_lossy(&line[..line.len().min(200)]))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_are_the_same_however_the_input_is_chunked() {
        let input = b"\xef\xbb\xbfa\r\n\r\n\tb \rc\n\nd";
        for capacity in 1..input.len() {
            let lines: Vec<_> =
                Lines::new(BufReader::with_capacity(capacity, &input[..])).flatten().flatten().collect();
            assert_eq!(lines, ["a", "", "b", "c", "", "d"], "{capacity}");
        }
    }

    #[test]
    fn an_endless_line_is_refused_without_waiting_for_its_end() {
        assert!(matches!(Lines::new(BufReader::new(io::repeat(b'x'))).next(), Some(Ok(Err(BadLine::TooLong(_))))));
    }
}
