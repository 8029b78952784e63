//! Makes untrusted text safe to print, and writes small numbers in words.

const QUOTE_LIMIT: usize = 40;
const LOG_LIMIT: usize = 2000;

/// A short piece of `text` in quotes, for an error message.
pub fn quote(text: &str) -> String {
    format!("'{}'", excerpt(text, QUOTE_LIMIT))
}

pub fn for_log(line: &str) -> String {
    excerpt(line, LOG_LIMIT)
}

/// At most `limit` characters of `text` on one line, free of control characters.
pub fn excerpt(text: &str, limit: usize) -> String {
    let mut characters = text.chars().map(printable);
    let mut excerpt: String = characters.by_ref().take(limit).collect();
    if characters.next().is_some() {
        excerpt.push_str("...");
    }
    excerpt
}

/// Replaces a character that could break a line or control a terminal.
pub fn printable(character: char) -> char {
    match character {
        '\t' => ' ',
        // Line separators and the marks that reverse the direction of writing.
        '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => '?',
        _ if character.is_control() => '?',
        _ => character,
    }
}

/// A count with its noun, as in "a pawn", "five squares" and "12 squares".
pub fn in_words(count: u32, noun: &str) -> String {
    const WORDS: [&str; 10] = ["no", "a", "two", "three", "four", "five", "six", "seven", "eight", "nine"];
    let number = WORDS.get(count as usize).map_or_else(|| count.to_string(), ToString::to_string);
    format!("{number} {noun}{}", if count == 1 { "" } else { "s" })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quotes_are_short_and_printable() {
        assert_eq!(quote("a\x1b[2J\nb\u{2028}"), "'a?[2J?b?'");
        assert_eq!(quote(&"é".repeat(99)), format!("'{}...'", "é".repeat(40)));
    }
}
