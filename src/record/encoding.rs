//! Which encoding a line of a record has. It is UTF-8 wherever it can be, and otherwise what its format uses.

use encoding_rs::{Encoding, GBK, WINDOWS_1252};

pub const CHAMPIONSHIP_MARK: &str = "#[AM]";

pub struct Decoder {
    fallback: &'static Encoding,
}

impl Default for Decoder {
    /// A superset of Latin-1, which both PGN and SGF prescribe.
    fn default() -> Self {
        Self { fallback: WINDOWS_1252 }
    }
}

impl Decoder {
    /// It must see every line in turn, since a record names its encoding only once.
    pub fn decode(&mut self, line: Vec<u8>) -> String {
        if has(&line, CHAMPIONSHIP_MARK) {
            self.fallback = GBK;
        } else if let Some(named) = named_by_sgf(&line) {
            self.fallback = named;
        } else if ends_in_pgn_tag(&line) || ["(;FF[", "(;GM[", "(;EV["].iter().any(|mark| has(&line, mark)) {
            *self = Self::default();
        }
        String::from_utf8(line)
            .unwrap_or_else(|line| self.fallback.decode_without_bom_handling(line.as_bytes()).0.into())
    }
}

/// Anywhere, since a record may have been joined to another's last line.
fn has(line: &[u8], mark: &str) -> bool {
    let mut places = memchr::memchr_iter(mark.as_bytes()[0], line).filter_map(|start| line[start..].get(..mark.len()));
    places.any(|own| own.eq_ignore_ascii_case(mark.as_bytes()))
}

fn ends_in_pgn_tag(line: &[u8]) -> bool {
    line.trim_ascii_end().ends_with(b"\"]")
}

fn named_by_sgf(line: &[u8]) -> Option<&'static Encoding> {
    let after = &line[memchr::memchr_iter(b'[', line).find(|&bracket| line[..bracket].ends_with(b"CA"))? + 1..];
    let label = after.split(|&byte| byte == b']').next()?;
    // A line that is not UTF-8 was saved again by an editor, whatever it says.
    Encoding::for_label(label).filter(|named| named.is_ascii_compatible() && *named != encoding_rs::UTF_8)
}
