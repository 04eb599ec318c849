//! The engine that runs a compute case on the reference interpreter.

use anyhow::{Context, Result};
use heaviside::Stage;
use heaviside_case::{Case, Place, Read};
use heaviside_interp::{GlobalMemory, Kernel};

use super::{Engine, Outcome};

pub struct Interpreter;

impl Engine for Interpreter {
    fn run(&mut self, case: &Case) -> Result<Outcome> {
        let (program, groups) = (case.program(Stage::Compute).zip(case.dispatch))
            .context("the interpreter runs only compute cases")?;
        let code: Vec<_> =
            program.code.as_chunks().0.iter().copied().map(u64::from_le_bytes).collect();
        let kernel = Kernel {
            code_address: program.code_address,
            constants: program.cbufs.iter().map(|(&index, data)| (index, &**data)).collect(),
            workgroup: program.workgroup.context("the case gives no workgroup size")?,
            shared_bytes: program.shared_memory,
            local_bytes: program.local_memory,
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
