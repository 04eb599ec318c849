//! Shrinks programs. Instructions first become `NOP`s, which moves no target of a jump table.

use heaviside::{CodePart, ProgramHeader};
use heaviside_case::{Bytes, Case, Program};
use heaviside_isa::{
    Address, Assembly, Guard, Instruction, LabelledListing, Opcode, Script, assemble_one,
    disassemble, instruction_words,
};

use crate::Reducer;

/// One program of a case.
#[derive(Clone, Copy)]
struct Code {
    stage: usize,
    part: CodePart,
    header_bytes: usize,
    /// The address of its first scheduling word in the code segment.
    base: u32,
}

impl Code {
    fn all(case: &Case) -> Vec<Self> {
        let of = |(stage, program): (usize, &Program)| {
            let header_bytes = ProgramHeader::bytes_in(program.stage);
            let vertex_a = program
                .vertex_a
                .as_ref()
                .map(|it| (CodePart::VertexA, it, program.vertex_a_address));
            let parts =
                vertex_a.into_iter().chain([(CodePart::Main, &program.code, program.code_address)]);
            Vec::from_iter(parts.filter(|it| it.1.len() >= header_bytes).map(
                |(part, _, address)| Self {
                    stage,
                    part,
                    header_bytes,
                    base: address.wrapping_add(header_bytes as u32),
                },
            ))
        };
        case.stages.iter().enumerate().flat_map(of).collect()
    }

    fn bytes(self, case: &Case) -> &Bytes {
        let program = &case.stages[self.stage];
        program
            .vertex_a
            .as_ref()
            .filter(|_| self.part == CodePart::VertexA)
            .unwrap_or(&program.code)
    }

    fn words(self, case: &Case) -> Vec<u64> {
        self.bytes(case)[self.header_bytes..]
            .as_chunks()
            .0
            .iter()
            .copied()
            .map(u64::from_le_bytes)
            .collect()
    }

    fn set_words(self, case: &mut Case, words: &[u64]) {
        let header = self.bytes(case)[..self.header_bytes].iter().copied();
        let bytes = Vec::from_iter(header.chain(words.iter().flat_map(|word| word.to_le_bytes())));
        let program = &mut case.stages[self.stage];
        match self.part {
            CodePart::VertexA => program.vertex_a = Some(bytes.into()),
            CodePart::Main => program.code = bytes.into(),
        }
    }
}

fn is(word: u64, opcode: Opcode) -> bool {
    Instruction::decode(word).is_some_and(|it| it.opcode() == opcode)
}

/// The places of the instructions that do something.
fn working(words: &[u64]) -> impl DoubleEndedIterator<Item = usize> {
    instruction_words(words).filter_map(|(address, word)| {
        let is_marker = Instruction::decode(word).is_some_and(|it| it.is_end_marker(address));
        (!(word == 0 || is(word, Opcode::Nop) || is_marker)).then_some(address.word())
    })
}

pub(crate) fn count(case: &Case) -> usize {
    Code::all(case).into_iter().map(|code| working(&code.words(case)).count()).sum()
}

impl<E> Reducer<'_, '_, E> {
    pub(crate) fn drop_code(&mut self) -> Result<(), E> {
        for code in Code::all(&self.case).into_iter().rev() {
            self.cut_padding(code)?;
            self.blank_instructions(code)?;
            self.drop_guards(code)?;
            self.close_gaps(code)?;
        }
        Ok(())
    }

    fn cut_padding(&mut self, code: Code) -> Result<bool, E> {
        let words = code.words(&self.case);
        let end = heaviside_isa::Extent::of(|place| words.get(place).copied()).marked;
        self.attempt(|case| code.set_words(case, &words[..end]))
    }

    /// The last `EXIT` stays, or most candidates would only run into the end marker.
    fn blank_instructions(&mut self, code: Code) -> Result<(), E> {
        let words = code.words(&self.case);
        let last_exit = working(&words).rfind(|&place| is(words[place], Opcode::Exit));
        let places = Vec::from_iter(working(&words).filter(|&place| Some(place) != last_exit));
        let (mut blank, nop) =
            (words.clone(), assemble_one("NOP", Address::ENTRY).expect("it is one"));
        places.iter().for_each(|&place| blank[place] = nop);
        self.shrink(places, |case, kept| {
            let mut rest = blank.clone();
            kept.iter().for_each(|&place| rest[place] = words[place]);
            code.set_words(case, &rest);
        })
    }

    fn drop_guards(&mut self, code: Code) -> Result<(), E> {
        let words = code.words(&self.case);
        let unguarded = |place| {
            let (word, address) = (words[place], Address::of_word(place));
            Instruction::decode(word).filter(|it| it.guard() != Guard::ALWAYS)?;
            assemble_one(disassemble(word, address).split_once(' ')?.1, address).ok()
        };
        for (place, word) in working(&words).filter_map(|place| Some((place, unguarded(place)?))) {
            let mut edited = code.words(&self.case);
            edited[place] = word;
            self.attempt(|case| code.set_words(case, &edited))?;
        }
        Ok(())
    }

    /// Drops `NOP`s from a listing with labels, so that branches keep their targets.
    fn close_gaps(&mut self, code: Code) -> Result<(), E> {
        let listing = LabelledListing::new(&code.words(&self.case), code.base).to_string();
        let lines = Vec::from_iter(listing.lines());
        let is_nop = |&number: &usize| lines[number].ends_with(" NOP;");
        self.shrink((0..lines.len()).filter(is_nop).collect(), |case, kept| {
            let stays = |number: &usize| !is_nop(number) || kept.binary_search(number).is_ok();
            let text =
                Vec::from_iter((0..lines.len()).filter(stays).map(|it| lines[it])).join("\n");
            let script = Script::new(&text);
            let statements = script.statements().collect::<Result<Vec<_>, _>>();
            if let Ok(assembly) = statements.and_then(|it| Assembly::of(&it, code.base)) {
                code.set_words(case, &assembly.words);
            }
        })
    }
}
