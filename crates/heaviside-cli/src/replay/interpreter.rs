//! The engine that runs a compute case on the reference interpreter.

use std::sync::Arc;

use anyhow::{Context, Result};
use heaviside::{CodePart, Replacements, Stage};
use heaviside_case::{Case, Place, Read};
use heaviside_interp::{GlobalMemory, Kernel};

use super::{Engine, Outcome};

pub struct Interpreter {
    replacements: Option<Arc<Replacements>>,
    /// How many instructions a case may run.
    pub step_budget: u64,
}

impl Interpreter {
    pub fn new(replacements: Option<Arc<Replacements>>) -> Self {
        Self { replacements, step_budget: Kernel::new(&[]).step_budget }
    }
}

impl Engine for Interpreter {
    fn run(&mut self, case: &Case) -> Result<Outcome> {
        let (program, groups) = (case.program(Stage::Compute).zip(case.dispatch))
            .context("the interpreter runs only compute cases")?;
        let replaced = self.replacements.as_ref().and_then(|listings| {
            listings.code(Stage::Compute, CodePart::Main, &case.environments().next()?)
        });
        let (code, code_address) =
            replaced.unwrap_or((program.code.to_vec(), program.code_address));
        let code: Vec<_> = code.as_chunks().0.iter().copied().map(u64::from_le_bytes).collect();
        let kernel = Kernel {
            code_address,
            constants: program.cbufs.iter().map(|(&index, data)| (index, &**data)).collect(),
            workgroup: program.workgroup.context("the case gives no workgroup size")?,
            shared_bytes: program.shared_memory,
            local_bytes: program.local_memory,
            step_budget: self.step_budget,
            ..Kernel::new(&code)
        };
        let mut memory = GlobalMemory::default();
        for range in &case.memory {
            memory.map(range.address, range.data.to_vec());
        }
        kernel.dispatch(groups, &mut memory)?;

        let result = |read: Read| {
            let whole =
                if let Place::Memory(address) = read.from { memory.range(address) } else { None };
            let bytes = whole.and_then(|whole| read.slice(whole)).map(<[u8]>::to_vec);
            bytes.with_context(|| format!("the interpreter cannot read {}", read.from))
        };
        Ok(Outcome {
            results: case.reads().map(result).collect::<Result<_>>()?,
            shaders: Vec::new(),
        })
    }
}
