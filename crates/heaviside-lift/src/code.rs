//! A program's words, fetched from the environment as discovery reaches them.

use heaviside_isa::header::Header;
use heaviside_isa::{Address, Instruction, disassemble};
use heaviside_types::{CodeLocation, CodePart, Error, ErrorKind, Inquiry, Limit, Stage};

use crate::fault::{Fault, Lifted};

/// How far past the word that is needed a fetch goes.
const READ_AHEAD_WORDS: usize = 256;

#[derive(Debug)]
pub(crate) struct Code {
    pub(crate) part: CodePart,
    /// All zeros for a compute program.
    pub(crate) header: Header,
    header_bytes: u32,
    words: Vec<u64>,
    max_bytes: u32,
}

impl Default for Code {
    fn default() -> Self {
        let header = Header::default();
        Self { part: CodePart::Main, header, header_bytes: 0, words: Vec::new(), max_bytes: 0 }
    }
}

impl Code {
    /// Starts on a new program, and reads its header.
    pub(crate) fn open(
        &mut self,
        env: &Inquiry,
        stage: Stage,
        part: CodePart,
        max_bytes: u32,
    ) -> Result<(), Error> {
        let mut bytes = [0; Header::BYTES];
        let header_bytes = if stage == Stage::Compute { 0 } else { Header::BYTES };
        if !read(env, part, 0, &mut bytes[..header_bytes]) {
            return Err(Error::new(
                ErrorKind::InvalidCode,
                "the code is shorter than a program header",
            ));
        }
        self.part = part;
        self.header = Header::parse(&bytes).unwrap_or_default();
        self.header_bytes = header_bytes as u32;
        self.max_bytes = max_bytes.min(u32::MAX / 2);
        self.words.clear();
        Ok(())
    }

    /// The words fetched so far.
    pub(crate) fn words(&self) -> &[u64] {
        &self.words
    }

    /// The offset, as the environment counts, of an address.
    pub(crate) fn offset(&self, address: Address) -> u32 {
        self.header_bytes + address.0
    }

    /// Fetches all up to word number `index`, and says whether it is there.
    pub(crate) fn fetch(&mut self, env: &Inquiry, index: usize) -> bool {
        let max_words = (self.max_bytes / Address::WORD_BYTES) as usize;
        while self.words.len() <= index && index < max_words {
            let offset = self.offset(Address::of_word(self.words.len()));
            let wanted = (index + READ_AHEAD_WORDS).min(max_words) - self.words.len();
            let (whole, _) = env.code(self.part, offset).as_chunks();
            self.words.extend(whole.iter().take(wanted).map(|&bytes| u64::from_le_bytes(bytes)));
            if whole.is_empty() {
                let mut straddling = [0; 8];
                if !read(env, self.part, offset, &mut straddling) {
                    break;
                }
                self.words.push(u64::from_le_bytes(straddling));
            }
        }
        index < self.words.len()
    }

    /// The instruction at an address that discovery has tried to fetch.
    #[inline]
    pub(crate) fn instruction(&self, address: Address) -> Lifted<Instruction> {
        match self.words.get(address.word()) {
            Some(&word) => {
                Instruction::decode(word).ok_or_else(|| Fault::invalid("not an instruction"))
            }
            None => Err(self.missing(address)),
        }
    }

    /// The instructions from `start` to before `end`, which discovery has found valid.
    #[inline]
    pub(crate) fn run(
        &self,
        start: Address,
        end: Address,
    ) -> impl Iterator<Item = (Address, Instruction)> {
        let (words, mut next) = (&self.words[..end.word().min(self.words.len())], start);
        std::iter::from_fn(move || {
            let address = next;
            next = address.next();
            let word = *words.get(address.word())?;
            Some((address, Instruction::decode(word).expect("a block ends at a bad word")))
        })
    }

    /// The same, from the last to the first.
    pub(crate) fn run_backwards(
        &self,
        start: Address,
        end: Address,
    ) -> impl Iterator<Item = (Address, Instruction)> {
        let addresses = (start.word()..end.word()).rev().map(Address::of_word);
        addresses
            .filter(|address| !address.is_scheduling())
            .flat_map(|address| self.run(address, address.next()))
    }

    #[cold]
    pub(crate) fn missing(&self, address: Address) -> Fault {
        if address.word() >= (self.max_bytes / Address::WORD_BYTES) as usize {
            Error::over_limit(Limit::CodeBytes, self.max_bytes).into()
        } else {
            Fault::invalid("control runs past the end of the code")
        }
    }

    /// The fault as an error of the instruction at `address`.
    #[cold]
    pub(crate) fn blame(&self, address: Address, Fault(error): Fault) -> Error {
        match self.words.get(address.word()) {
            Some(&word) => {
                error.at(CodeLocation::new(self.part, address.0, word, disassemble(word, address)))
            }
            None => error,
        }
    }
}

/// Fills `buffer` from however many slices the environment splits it into.
fn read(env: &Inquiry, part: CodePart, offset: u32, buffer: &mut [u8]) -> bool {
    let mut filled = 0;
    while filled < buffer.len() {
        let slice = env.code(part, offset + filled as u32);
        let length = slice.len().min(buffer.len() - filled);
        if length == 0 {
            return false;
        }
        buffer[filled..filled + length].copy_from_slice(&slice[..length]);
        filled += length;
    }
    true
}
