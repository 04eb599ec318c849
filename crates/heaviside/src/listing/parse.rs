//! From text to programs.

use heaviside_isa::header::Header;
use heaviside_isa::{AssembleError, Assembly, Script, Snippet};
use heaviside_types::spelling::{Reading, Tokens, expected};
use heaviside_types::{CbufSlot, CodePart, GuestState, Stage, Switch};

use super::{ListedPipeline, base, header, name};
use crate::guest_program::{join, kind};
use crate::{ProgramHash, ProgramHeader};

type Outcome<T = ()> = Result<T, AssembleError>;

/// A pipeline, with what only its text knows of each program.
pub(crate) struct Parsed {
    pub pipeline: ListedPipeline,
    pub programs: Vec<Provenance>,
}

pub(crate) struct Provenance {
    pub stage: Stage,
    pub part: CodePart,
    /// The hash that the program had before it was edited.
    pub hash: Option<ProgramHash>,
    /// The constants that are given as labels, with their values.
    pub table: Vec<(CbufSlot, u32)>,
}

/// The statements of one program.
struct Section<'a> {
    start: Snippet<'a>,
    provenance: Provenance,
    header: Option<Header>,
    /// They wait for the labels.
    constants: Vec<Snippet<'a>>,
    directives: Vec<Snippet<'a>>,
    code: Vec<Snippet<'a>>,
}

/// The statements of one pipeline.
#[derive(Default)]
struct Draft<'a> {
    name: String,
    is_bare: bool,
    sections: Vec<Section<'a>>,
}

pub(crate) fn pipelines(text: &str) -> Outcome<Vec<Parsed>> {
    let script = Script::new(text);
    let (mut parsed, mut draft) = (Vec::new(), Draft::default());
    for statement in script.statements() {
        let statement = statement?;
        let mut tokens = Tokens(statement.text);
        if tokens.accept(".pipeline") {
            let next = Draft { name: name::unescape(tokens.0.trim()), ..Draft::default() };
            parsed.extend(std::mem::replace(&mut draft, next).assemble()?);
        } else {
            draft.add(statement)?;
        }
    }
    parsed.extend(draft.assemble()?);
    if parsed.is_empty() {
        return Err(whole_text_error("the listing holds no instructions"));
    }
    if parsed[0].pipeline.is_bare {
        refuse_joined_programs(text)?;
    }
    Ok(parsed)
}

/// Only comments part the programs in what `disasm` prints without `--full`.
fn refuse_joined_programs(text: &str) -> Outcome {
    let starts_program = |line: &str| {
        let mut tokens = Tokens(line);
        tokens.accept("//") && tokens.accept("hash") && ProgramHash::parse(tokens.word()).is_some()
    };
    let Some((_, number)) = text.lines().zip(1..).filter(|it| starts_program(it.0)).nth(1) else {
        return Ok(());
    };
    let mut error =
        whole_text_error("a second program starts here: list them with `disasm --full`");
    error.line = number;
    Err(error)
}

fn whole_text_error(message: &str) -> AssembleError {
    let start = Snippet::new("");
    start.error(start.text, message)
}

fn within<T>(statement: &Snippet, reading: Reading<T>) -> Outcome<T> {
    reading.map_err(|fault| statement.error(fault.word, fault.message))
}

/// The operands of `.program`.
fn identity(mut tokens: Tokens) -> Reading<(Stage, CodePart, Option<ProgramHash>)> {
    let (stage, part) = match tokens.accept(CodePart::VertexA.name()) {
        true => (Stage::Vertex, CodePart::VertexA),
        false => (tokens.read()?, CodePart::Main),
    };
    let has_hash = !tokens.peek().is_empty();
    let hash = has_hash.then(|| tokens.parse("a hash of 16 digits", ProgramHash::parse));
    let hash = hash.transpose()?;
    tokens.finish().map(|()| (stage, part, hash))
}

impl<'a> Section<'a> {
    fn new(start: Snippet<'a>, stage: Stage, part: CodePart, hash: Option<ProgramHash>) -> Self {
        Self {
            start,
            provenance: Provenance { stage, part, hash, table: Vec::new() },
            header: ProgramHeader::shader_type(stage, part).map(|it| Header::builder(it).build()),
            constants: Vec::new(),
            directives: Vec::new(),
            code: Vec::new(),
        }
    }

    fn add(&mut self, statement: Snippet<'a>) -> Outcome {
        let (Provenance { stage, part, .. }, mut tokens) =
            (&self.provenance, Tokens(statement.text));
        if tokens.accept(".header") {
            let reading = match ProgramHeader::shader_type(*stage, *part).zip(self.header.as_mut())
            {
                Some((shader_type, own)) => header::follow(shader_type, own, tokens),
                None => Err(expected("no header in a compute program", statement.text)),
            };
            return within(&statement, reading);
        }
        let list = match () {
            _ if tokens.accept(".constant") => &mut self.constants,
            _ if statement.text.starts_with('.') && !tokens.accept(".raw") => &mut self.directives,
            _ => &mut self.code,
        };
        list.push(statement);
        Ok(())
    }

    fn follow_directives(&self, state: &mut GuestState) -> Outcome {
        self.directives
            .iter()
            .try_for_each(|it| within(it, state.follow(it.text, &mut |_, _| None)))
    }

    fn assemble(&mut self, state: &mut GuestState) -> Outcome {
        let Provenance { stage, part, ref mut table, .. } = self.provenance;
        let assembly = Assembly::of(&self.code, base(stage, part, state))?;
        if assembly.words.is_empty() {
            return Err(self.start.error(self.start.text, "the program has no instructions"));
        }
        state.code[part as usize] = join(self.header, assembly.words.iter().copied());
        if part == CodePart::VertexA {
            state.set(Switch::VertexA, true);
        }
        let find = assembly.label_finder();
        let mut label =
            |slot, name: &str| find(name).map(|it| it.0).inspect(|&it| table.push((slot, it)));
        self.constants.iter().try_for_each(|it| within(it, state.follow(it.text, &mut label)))
    }
}

impl<'a> Draft<'a> {
    fn add(&mut self, statement: Snippet<'a>) -> Outcome {
        let mut tokens = Tokens(statement.text);
        if !tokens.accept(".program") {
            if self.sections.is_empty() {
                self.is_bare = true;
                self.sections.push(Section::new(statement, Stage::Compute, CodePart::Main, None));
            }
            return self.sections.last_mut().map_or(Ok(()), |section| section.add(statement));
        }
        let (stage, part, hash) = within(&statement, identity(tokens))?;
        if let Some(Section { provenance: last, start, .. }) = self.sections.last() {
            if self.is_bare {
                return Err(start.error(start.text, "this comes before the first `.program`"));
            }
            let is_vertex_b = last.part == CodePart::VertexA && part == CodePart::Main;
            if stage == Stage::Compute || stage <= last.stage && !is_vertex_b {
                let kinds = (kind(stage, part), kind(last.stage, last.part));
                let message = format!("{} cannot follow {} in one `.pipeline`", kinds.0, kinds.1);
                return Err(statement.error(tokens.peek(), message));
            }
        }
        self.sections.push(Section::new(statement, stage, part, hash));
        Ok(())
    }

    fn assemble(self) -> Outcome<Option<Parsed>> {
        let Self { name, is_bare, mut sections } = self;
        let same_stage = |a: &Section, b: &Section| a.provenance.stage == b.provenance.stage;
        let mut pipeline = ListedPipeline { name, stages: Vec::new(), is_bare };
        for programs in sections.chunk_by_mut(same_stage) {
            let mut state = GuestState::default();
            programs.iter().try_for_each(|it| it.follow_directives(&mut state))?;
            programs.iter_mut().try_for_each(|it| it.assemble(&mut state))?;
            pipeline.stages.push((programs[0].provenance.stage, state));
        }
        // What is implied follows from the directives, and gives way to them.
        let implied = pipeline.implied_states();
        let stages = pipeline.stages.iter_mut().zip(implied).zip(sections.chunk_by(same_stage));
        for (((_, state), implied), programs) in stages {
            (state.previous_outputs, state.next_inputs) =
                (implied.previous_outputs, implied.next_inputs);
            programs.iter().try_for_each(|it| it.follow_directives(state))?;
        }
        let programs = Vec::from_iter(sections.into_iter().map(|it| it.provenance));
        Ok((!programs.is_empty()).then_some(Parsed { pipeline, programs }))
    }
}
