//! Keeps what an input says from acting on a terminal, or on a program that reads a listing.

use std::fmt::{self, Display, Write};

/// Shows a name, a path or a message on one line, with an escape for each character that is not text.
pub struct Text<T>(pub T);

/// Whether a character moves the cursor, starts a command, or reorders what is around it.
fn acts(character: char) -> bool {
    character.is_control()
        || matches!(character, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

impl<T: Display> Display for Text<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        format!("{:#}", self.0).chars().try_for_each(|character| match acts(character) {
            true => write!(f, "{}", character.escape_default()),
            false => f.write_char(character),
        })
    }
}

impl Text<String> {
    /// The same for JSON, which keeps its meaning. Its own rules let most such characters through.
    pub fn of_json(json: &impl Display) -> String {
        let mut text = String::new();
        for character in json.to_string().chars() {
            match acts(character) {
                true => text += &format!("\\u{:04x}", u32::from(character)),
                false => text.push(character),
            }
        }
        text
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const NAME: &str = "Démo\\a\x1b[0m\r\n\u{9b}\u{202e}";

    #[test]
    fn only_what_is_not_text_is_escaped() {
        assert_eq!(Text(NAME).to_string(), r"Démo\a\u{1b}[0m\r\n\u{9b}\u{202e}");
    }

    #[test]
    fn json_gets_its_own_escapes() {
        assert_eq!(Text::of_json(&"[\"é\u{9b}\u{202e}\"]"), r#"["é\u009b\u202e"]"#);
    }
}
