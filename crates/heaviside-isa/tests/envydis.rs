//! The disassembler against envytools' `envydis`, on operation and operands.
//!
//! The listing has a heading, and then a word, its address and its text on each line. Both texts
//! are cut down to their registers, predicates, numbers and signs, in order. `docs/instruction-set.md`
//! explains each of the slips that are excused here.

use heaviside_isa::{Address, disassemble};

#[test]
#[ignore = "needs HEAVISIDE_ENCODINGS, the path of a listing by envydis"]
fn the_disassembler_agrees_with_envydis() {
    let path = std::env::var("HEAVISIDE_ENCODINGS").expect("HEAVISIDE_ENCODINGS is not set");
    let listing = std::fs::read_to_string(path).unwrap();
    let (mut rows, mut differences) = (0, Vec::new());
    for line in listing.lines().skip(1) {
        let [word, address, theirs] = line.split('\t').collect::<Vec<_>>()[..] else {
            panic!("not a row: {line}")
        };
        let word = u64::from_str_radix(word, 16).unwrap();
        // envydis gives the displacement of a `BRX`, which is its target from the word before 0.
        let address = hex(if theirs.contains("brx") { "-0x8" } else { address }).unwrap();
        let ours = disassemble(word, Address(address as u32));
        let (mut mine, mut other) = (Essence::ours(&ours), Essence::theirs(theirs));
        excuse_slips(word, &mut mine, &mut other);
        if mine != other {
            differences.push(format!("{word:016x}  {ours}  |  {theirs}"));
        }
        rows += 1;
    }
    assert!(rows > 0);
    assert!(differences.is_empty(), "{} differ:\n{}", differences.len(), differences.join("\n"));
}

#[derive(Debug, PartialEq)]
enum Token {
    Register(u8),
    Predicate(u8),
    Sign(&'static str),
    Number(u32),
}

#[derive(Debug, PartialEq)]
struct Essence {
    operation: String,
    tokens: Vec<Token>,
}

fn hex(text: &str) -> Option<u64> {
    match text.strip_prefix('-') {
        Some(magnitude) => Some(hex(magnitude)?.wrapping_neg()),
        None => u64::from_str_radix(text.strip_prefix("0x")?, 16).ok(),
    }
}

impl Essence {
    /// Respells our text as envydis would, as far as operands go.
    fn ours(text: &str) -> Self {
        let text = text.split('{').next().unwrap().to_lowercase();
        let (guard, text) =
            text.strip_prefix('@').map_or(("", &*text), |t| t.split_once(' ').unwrap());
        let (mnemonic, operands) = text.split_once(' ').unwrap_or((text, ""));
        let name = mnemonic.split('.').next().unwrap();
        let operation = match name {
            "ald" | "ldc" | "ldl" | "lds" => "ld",
            "ast" | "stl" | "sts" => "st",
            "s2r" => "mov",
            _ => name,
        };
        let operands: Vec<_> =
            operands.split(", ").map(|text| respell(name, text.trim())).collect();
        let text = format!("{} {operation} {}", respell("", guard), operands.join(" "));
        let mut essence = Self::theirs(&text);
        if mnemonic.contains(".po") {
            essence.tokens.push(Token::Sign("po"));
        }
        essence
    }

    /// envydis writes `RZ` as 0 and `PT` as 1, so those numbers and names are all dropped.
    fn theirs(text: &str) -> Self {
        let text = text.replace("never", "not 0x1").replace('-', " -").replace('$', "");
        let mut words = text.split([' ', '[', ']', '+', '.']).filter(|word| !word.is_empty());
        let is_name = |word: &&str| *word != "not" && token(word, "").is_none() && *word != "0x1";
        let operation = words.clone().find(is_name).unwrap().to_owned();
        let mut tokens = Vec::new();
        while let Some(word) = words.next() {
            if let Some(buffer) = word.strip_prefix('c').and_then(|n| n.parse::<u32>().ok()) {
                tokens.push(Token::Number(buffer));
                for part in words.by_ref() {
                    // Offsets in a constant buffer are 16 bits wide, whatever sign they are given.
                    let Some(offset) = hex(part) else {
                        tokens.extend(token(part, ""));
                        continue;
                    };
                    tokens.push(Token::Number(offset as u32 & 0xffff));
                    break;
                }
            } else {
                tokens.extend(token(word, &operation));
            }
        }
        tokens.retain(|token| !matches!(token, Token::Number(0 | 1)));
        if text.contains(" po ") {
            tokens.push(Token::Sign("po"));
        }
        Self { operation, tokens }
    }

    fn remove_last(&mut self, unwanted: &Token) {
        if let Some(position) = self.tokens.iter().rposition(|token| token == unwanted) {
            self.tokens.remove(position);
        }
    }

    fn remove(&mut self, unwanted: impl Fn(&Token) -> bool) {
        self.tokens.retain(|token| !unwanted(token));
    }
}

fn is_double(operation: &str) -> bool {
    ["dadd", "dmul", "dfma", "dmnmx", "dset", "dsetp"].contains(&operation)
}

fn token(word: &str, operation: &str) -> Option<Token> {
    let numbered = |prefix| word.strip_prefix(prefix)?.parse().ok();
    let number = hex(word).map(|n| if is_double(operation) { n >> 32 } else { n } as u32);
    let sign = ["not", "neg", "abs", "inv"].into_iter().find(|&sign| sign == word);
    (numbered('r').map(Token::Register))
        .or(numbered('p').map(Token::Predicate))
        .or(number.map(Token::Number))
        .or(sign.map(Token::Sign))
}

fn respell(operation: &str, operand: &str) -> String {
    if let Some((literal, marks)) = operand.split_once(" .") {
        return format!("{} {}", marks.replace('.', " "), respell(operation, literal));
    }
    if let Ok(value) = operand.parse::<f64>() {
        let single = operand.parse::<f32>().unwrap().to_bits().into();
        return format!("{:#x}", if is_double(operation) { value.to_bits() } else { single });
    }
    if let Some(bits) = hex(operand) {
        return format!("{:#x}", if is_double(operation) { bits << 32 } else { bits });
    }
    for (sign, name) in [('!', "not"), ('-', "neg"), ('|', "abs"), ('~', "inv")] {
        if let Some(rest) = operand.strip_prefix(sign) {
            return format!(
                "{name} {}",
                respell(operation, &rest.replace('|', if sign == '|' { "" } else { "|" }))
            );
        }
    }
    match operand.strip_prefix("c[").and_then(|rest| rest.split_once(']')) {
        Some((buffer, address)) => format!("c{}{address}", hex(buffer).unwrap()),
        None if operand == "pt" => "0x1".to_owned(),
        None => operand.replace("sb", "0x"),
    }
}

fn excuse_slips(word: u64, ours: &mut Essence, theirs: &mut Essence) {
    let bit = |place: u32| word >> place & 1 != 0;
    let is_number = |token: &Token| matches!(token, Token::Number(_));
    let is_guard = |token: &Token| matches!(token, Token::Predicate(_) | Token::Sign("not"));
    let field = |first: u32, length: u32| (word >> first & ((1 << length) - 1)) as u32;
    match ours.operation.as_str() {
        // Spelling, and no slip: we leave out the full mask, and write two negations as `.PO`.
        "mov" | "mov32i" if theirs.tokens.last() == Some(&Token::Number(0xf)) => {
            theirs.tokens.pop();
        }
        _ if ours.tokens.last() == Some(&Token::Sign("po")) => {
            ours.tokens.pop();
            theirs.remove(|token| matches!(token, Token::Sign("neg" | "po")));
        }
        "pexit" | "jcal" => theirs.remove(is_guard),
        "b2r" => ours.remove_last(&Token::Predicate(0)),
        "lop3" if field(58, 6) == 0xf => ours.remove_last(&Token::Register(0)),
        "jmx" if bit(5) => theirs.remove_last(&Token::Register(field(8, 8) as u8)),
        "tmml" if field(51, 3) == 3 => ours.remove_last(&Token::Register(0)),
        "txq" | "tmml" if field(51, 3) != 1 => {
            theirs.remove_last(&Token::Number(field(36, 13)));
        }
        "vshl" | "vshr" if bit(50) => {
            ours.remove_last(&Token::Register(field(20, 8) as u8));
            theirs.remove(is_number);
        }
        "suatom" if bit(54) && bit(51) => {
            ours.remove_last(&Token::Register(field(39, 8) as u8));
            theirs.remove(is_number);
        }
        // Spelling again: envydis puts the register inside the brackets.
        "brx" if bit(5) && field(36, 5) > 1 && field(8, 8) != 0xff => {
            let register = theirs.tokens.iter().position(|t| matches!(t, Token::Register(_)));
            let register = register.unwrap();
            theirs.tokens.swap(register - 1, register);
        }
        "ipa" if bit(38) => {
            ours.remove(is_guard);
            theirs.remove(is_guard);
        }
        "shf" if field(61, 3) == 1 => {
            ours.remove(is_number);
            theirs.remove(is_number);
        }
        _ => {}
    }
}
