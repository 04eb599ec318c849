//! Why a module is slower than the guest's code, or may give other results.

use std::collections::BTreeSet;
use std::fmt;

use heaviside_isa::{Address, Instruction, SystemRegister, View, disassemble, instruction_words};
use heaviside_opt::Cause;
use heaviside_types::{
    Attribute, CodeLocation, CodePart, Concern, Differences, Environment, Error, SlowPath, Stage,
};

use crate::observer::Watch;
use crate::{GuestProgram, Observer, Shader, Translator};

/// How many instructions are shown for one finding. A difference often has one in most lines.
const MAX_SHOWN_SLOW: usize = 16;
const MAX_SHOWN_DIFFERENT: usize = 4;

/// A module, with each slow path that it takes and each difference that it reports.
///
/// It prints as lines for people, whose details may change from one release to the next. They name the
/// first few instructions of each finding, and with `{:#}` all.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Explanation {
    /// What [`Translator::translate`] gives.
    pub shader: Shader,
    /// The slow paths, and then the differences one by one.
    pub findings: Vec<Finding>,
}

/// One slow path or difference.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Finding {
    /// Which it is.
    pub concern: Concern,
    /// The instructions that cause it, by address. There are none if it comes from the header or the
    /// state. What several instructions compute alike is laid on the first.
    pub causes: Vec<CodeLocation>,
}

struct KeepOrigins;

impl Observer for KeepOrigins {
    fn wants_addresses(&self) -> bool {
        true
    }
}

impl Translator {
    /// Translates one stage, and says which of its instructions cost or differ.
    ///
    /// # Errors
    ///
    /// Those of [`translate`](Self::translate).
    pub fn explain(
        &mut self,
        stage: Stage,
        environment: &dyn Environment,
    ) -> Result<Explanation, Error> {
        let mut findings = Vec::new();
        let shader = self.with_replacements(stage, environment, |translator, environment| {
            let (options, watch) = (translator.options().clone(), Watch(Some(&mut KeepOrigins)));
            let shader = translator.translate_as(stage, environment, options, watch)?;
            let programs = GuestProgram::all(stage, environment);
            findings = gather(translator.causes(), shader.reflection().differences, &programs);
            Ok(shader)
        })?;
        Ok(Explanation { shader, findings })
    }
}

fn gather(
    causes: &[(Concern, Cause)],
    reported: Differences,
    programs: &[GuestProgram],
) -> Vec<Finding> {
    let slow = SlowPath::ALL.iter().copied().map(Concern::Slow);
    let slow = slow.filter(|concern| causes.iter().any(|it| it.0 == *concern));
    let finding = |concern| {
        let (mut places, mut outputs) = (BTreeSet::new(), BTreeSet::new());
        for (_, cause) in causes.iter().filter(|it| includes(it.0, concern)) {
            match *cause {
                Cause::Instruction(it) => places.insert((it.part, it.address)),
                Cause::Output(attribute) => outputs.insert(attribute),
            };
        }
        let is_cause = |&(part, address, word): &(CodePart, Address, u64)| {
            places.contains(&(part, address.0))
                || Instruction::decode(word).is_some_and(|it| match it.view() {
                    View::Ast(store) => (0..store.size().registers())
                        .any(|it| outputs.contains(&Attribute::at(store.offset()).plus(it))),
                    View::S2r(read) => {
                        concern == Concern::Differs(Differences::FRAGMENT_ORDER)
                            && read.register() == SystemRegister::ORDERING_TICKET
                    }
                    _ => false,
                })
        };
        let causes = programs.iter().flat_map(instructions).filter(is_cause);
        let locate = |(part, address, word): (_, Address, _)| {
            CodeLocation::new(part, address.0, word, disassemble(word, address))
        };
        Finding { concern, causes: causes.map(locate).collect() }
    };
    slow.chain(reported.iter().map(Concern::Differs)).map(finding).collect()
}

fn includes(noted: Concern, wanted: Concern) -> bool {
    match (noted, wanted) {
        (Concern::Differs(noted), Concern::Differs(wanted)) => noted.contains(wanted),
        _ => noted == wanted,
    }
}

fn instructions(program: &GuestProgram) -> impl Iterator<Item = (CodePart, Address, u64)> {
    instruction_words(&program.words).map(|(address, word)| (program.part, address, word))
}

impl fmt::Display for Explanation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.findings.iter().try_for_each(|finding| finding.fmt(f))
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let most = match self.concern {
            Concern::Slow(path) => {
                writeln!(f, "slow path: {path}, as {}", path.reason())?;
                MAX_SHOWN_SLOW
            }
            Concern::Differs(difference) => {
                difference
                    .iter_names()
                    .try_for_each(|(name, _)| writeln!(f, "difference: {name}"))?;
                MAX_SHOWN_DIFFERENT
            }
        };
        let shown = if f.alternate() { self.causes.len() } else { self.causes.len().min(most) };
        for CodeLocation { part, address, disassembly, .. } in &self.causes[..shown] {
            let origin = heaviside_ir::GuestAddress { part: *part, address: *address };
            writeln!(f, "  at {origin}: {disassembly}")?;
        }
        match self.causes.len() - shown {
            _ if self.causes.is_empty() => {
                writeln!(f, "  from the header or the state, and no one instruction")
            }
            0 => Ok(()),
            more => writeln!(f, "  and {more} more"),
        }
    }
}
