//! A pipeline's name in a listing, where it must end no statement and start no comment.

use std::fmt::Write;

/// Escapes, as a URL does, all but letters, digits and a few signs.
pub(super) fn escape(name: &str) -> String {
    let mut text = String::new();
    for character in name.chars() {
        let is_lone_slash = character == '/' && !text.ends_with('/');
        if character.is_alphanumeric() || "-_.+=~()[]".contains(character) || is_lone_slash {
            text.push(character);
        } else {
            character.to_string().bytes().for_each(|byte| _ = write!(text, "%{byte:02X}"));
        }
    }
    text
}

pub(super) fn unescape(text: &str) -> String {
    let mut pieces = text.split('%');
    let mut bytes = Vec::from(pieces.next().unwrap_or_default());
    for piece in pieces {
        let code = piece.split_at_checked(2);
        let code =
            code.and_then(|(digits, rest)| Some((u8::from_str_radix(digits, 16).ok()?, rest)));
        let (byte, rest) = code.unwrap_or((b'%', piece));
        bytes.push(byte);
        bytes.extend(rest.bytes());
    }
    String::from_utf8_lossy(&bytes).into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_name_comes_back() {
        let name = "é/a//b; 5% /*\n\u{202e}";
        assert_eq!(escape(name), "é/a/%2Fb%3B%205%25%20/%2A%0A%E2%80%AE");
        assert_eq!(unescape(&escape(name)), name);
        assert_eq!(unescape("100% sure"), "100% sure");
    }
}
