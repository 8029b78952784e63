//! Which encoding a line of a record has. It is UTF-8 wherever it can be, and otherwise what its format uses.

use encoding_rs::{Encoding, GBK, UTF_8, WINDOWS_1252};

pub const CHAMPIONSHIP_MARK: &str = "#[AM]";

pub struct Decoder {
    fallback: &'static Encoding,
    /// Whether a game of SGF names it, rather than a text that quotes one.
    is_named: bool,
}

impl Default for Decoder {
    /// A superset of Latin-1, which both PGN and SGF prescribe.
    fn default() -> Self {
        Self { fallback: WINDOWS_1252, is_named: false }
    }
}

impl Decoder {
    /// It must see every line in turn, since a record names its encoding only once.
    pub fn decode(&mut self, line: Vec<u8>) -> String {
        let starts_with =
            |mark: &str| line.get(..mark.len()).is_some_and(|own| own.eq_ignore_ascii_case(mark.as_bytes()));
        if starts_with(CHAMPIONSHIP_MARK) || has_joined_championship(&line) {
            *self = Self { fallback: GBK, is_named: false };
        } else if let Some(named) = named_by_sgf(&line) {
            *self = Self { fallback: named, is_named: ["(;", ";", "CA["].into_iter().any(starts_with) };
        } else if ["(;FF[", "(;GM[", "(;EV["].into_iter().any(starts_with) || is_pgn_tag(&line) {
            *self = Self::default();
        } else if ["{", "[{", "(;P"].into_iter().any(starts_with) {
            // This may be another record.
            self.is_named = false;
        }
        let (line, encoding) = match String::from_utf8(line) {
            Ok(line) if !self.is_utf8_by_chance(&line) => return line,
            Ok(line) => (line.into_bytes(), self.fallback),
            Err(error) if is_cut_utf8(error.as_bytes()) => (error.into_bytes(), UTF_8),
            Err(error) => (error.into_bytes(), self.fallback),
        };
        encoding.decode_without_bom_handling(&line).0.into()
    }

    /// A few characters of GBK and its like often pass for UTF-8, but not for Chinese in it.
    fn is_utf8_by_chance(&self, line: &str) -> bool {
        self.is_named && !self.fallback.is_single_byte() && line.chars().all(|sign| sign.len_utf8() <= 2)
    }
}

/// Whether one in GBK was joined to another record's last line. A comment that quotes the mark is hardly in GBK.
fn has_joined_championship(line: &[u8]) -> bool {
    let mut tails = memchr::memchr_iter(b'#', line).map(|start| &line[start..]);
    tails.find(|tail| tail.starts_with(CHAMPIONSHIP_MARK.as_bytes())).is_some_and(|tail| {
        str::from_utf8(tail).is_err() && GBK.decode_without_bom_handling_and_without_replacement(tail).is_some()
    })
}

/// Whether it is UTF-8 but for a character that was cut in two where another record was joined.
fn is_cut_utf8(line: &[u8]) -> bool {
    let mut chunks = line.utf8_chunks();
    chunks.next().zip(chunks.next()).is_some_and(|(before, after)| {
        let is_joined = after.valid().starts_with(['#', '[', '{', '(']) && after.invalid().is_empty();
        is_joined && !(before.valid().is_ascii() && after.valid().is_ascii())
    })
}

fn is_pgn_tag(line: &[u8]) -> bool {
    line.starts_with(b"[") && line.trim_ascii_end().ends_with(b"\"]")
}

fn named_by_sgf(line: &[u8]) -> Option<&'static Encoding> {
    let after = &line[memchr::memchr_iter(b'[', line).find(|&bracket| line[..bracket].ends_with(b"CA"))? + 1..];
    let label = after.split(|&byte| byte == b']').next()?;
    // A line that is not UTF-8 was saved again by an editor, whatever it says.
    Encoding::for_label(label).filter(|named| named.is_ascii_compatible() && *named != UTF_8)
}
