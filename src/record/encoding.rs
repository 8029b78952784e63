//! Which encoding a line of a record has. It is UTF-8 wherever it can be, and otherwise what its format uses.

use encoding_rs::{Encoding, GBK, UTF_8, WINDOWS_1252};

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
        let starts_with =
            |mark: &str| line.get(..mark.len()).is_some_and(|own| own.eq_ignore_ascii_case(mark.as_bytes()));
        if starts_with(CHAMPIONSHIP_MARK) || has_joined_championship(&line) {
            self.fallback = GBK;
        } else if let Some(named) = named_by_sgf(&line) {
            self.fallback = named;
        } else if ["(;FF[", "(;GM[", "(;EV["].into_iter().any(starts_with) || is_pgn_tag(&line) {
            *self = Self::default();
        }
        String::from_utf8(line).unwrap_or_else(|line| {
            let encoding = if is_cut_utf8(line.as_bytes()) { UTF_8 } else { self.fallback };
            encoding.decode_without_bom_handling(line.as_bytes()).0.into()
        })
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
