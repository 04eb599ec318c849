//! `heaviside info`

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::io::{self, BufWriter, Write};

use anyhow::Result;
use heaviside::{CodePart, Reflection, Stage, Translator};
use heaviside_import::{Text, yuzu_program_hashes};
use heaviside_isa::{Address, Instruction};
use serde_json::json;

use crate::input::{Inputs, Pipeline, Program};
use crate::status::{Status, warn};
use crate::translation::TranslationFlags;

/// Print the stages, hashes, sizes, resources, slow paths and opcodes of shaders, or their control flow
#[derive(clap::Args)]
pub struct Arguments {
    /// Print each program's control-flow graph in the language of Graphviz, and nothing else
    #[arg(long, visible_alias = "graphviz")]
    graph: bool,
    /// Print only the totals, as one JSON object
    #[arg(long, conflicts_with = "graph")]
    json: bool,
    /// List every instruction that causes a slow path or a difference, and not just the first few
    #[arg(long, conflicts_with_all = ["graph", "json"])]
    all_causes: bool,
    #[command(flatten)]
    inputs: Inputs,
    #[command(flatten)]
    translation: TranslationFlags,
}

#[derive(Default)]
struct Totals {
    pipelines: usize,
    stages: BTreeMap<Stage, usize>,
    opcodes: BTreeMap<&'static str, usize>,
}

pub fn run(arguments: &Arguments) -> Result<Status> {
    let Arguments { graph, json, all_causes, inputs, translation } = arguments;
    let mut out = BufWriter::new(io::stdout().lock());
    if *graph {
        return inputs.for_each_code(|name, program| draw(&mut out, name, program));
    }
    let mut translator = translation.translator(translation.profile()?);
    let (mut totals, mut status) = (Totals::default(), Status::Success);
    for read in inputs.all_pipelines() {
        let details: &mut dyn Write = if *json { &mut io::sink() } else { &mut out };
        status.worsen(match read {
            Ok(pipeline) => totals.describe(details, &mut translator, &pipeline, *all_causes)?,
            Err(error) => Status::Unusable.report(error),
        });
    }
    let Totals { pipelines, stages: by_stage, opcodes } = totals;
    let stages: usize = by_stage.values().sum();
    if *json {
        let totals = json!({ "pipelines": pipelines, "stages": stages, "by_stage": by_stage, "opcodes": opcodes });
        writeln!(out, "{totals}")?;
    } else if pipelines > 0 {
        writeln!(out, "\n{pipelines} pipelines, {stages} stages")?;
        let mut opcodes = Vec::from_iter(opcodes);
        opcodes.sort_by_key(|&(_, count)| Reverse(count));
        opcodes.iter().try_for_each(|(name, count)| writeln!(out, "{count:>10}  {name}"))?;
    }
    out.flush()?;
    Ok(status)
}

fn draw(out: &mut impl Write, name: &str, program: &Program) -> Result<Status> {
    for &part in program.parts() {
        match heaviside::control_flow_graph(program.stage, part, &*program.environment) {
            Ok(graph) => write!(out, "// {}: {}, {part}\n{graph}", Text(name), program.stage)?,
            Err(error) => return Ok(Status::Failed.report(format_args!("{name}: {error}"))),
        }
    }
    out.flush()?;
    Ok(Status::Success)
}

impl Totals {
    fn describe(
        &mut self,
        out: &mut dyn Write,
        translator: &mut Translator,
        pipeline: &Pipeline,
        all_causes: bool,
    ) -> Result<Status> {
        let (Pipeline { name, programs, missing, .. }, mut status) = (pipeline, Status::Success);
        self.pipelines += 1;
        writeln!(out, "{}", Text(name))?;
        for program in programs {
            *self.stages.entry(program.stage).or_default() += 1;
            let (instructions, bytes) = self.count_opcodes(program);
            writeln!(out, "  {}: {instructions} instructions, {bytes} bytes", program.stage)?;
            list_hashes(out, program)?;
            if let Some(missing) = missing {
                warn(format_args!("{name}: resources are not shown, as {missing}"));
                continue;
            }
            match translator.explain(program.stage, &*program.environment) {
                Ok(explanation) => {
                    let shader = &explanation.shader;
                    writeln!(out, "    SPIR-V: {} bytes", 4 * shader.spirv().len())?;
                    list_resources(out, shader.reflection())?;
                    let text = if all_causes {
                        format!("{explanation:#}")
                    } else {
                        explanation.to_string()
                    };
                    text.lines().try_for_each(|line| writeln!(out, "    {line}"))?;
                }
                Err(error) => status = Status::Failed.report(format_args!("{name}: {error}")),
            }
        }
        Ok(status)
    }

    /// The instructions and the bytes before the end marker.
    fn count_opcodes(&mut self, program: &Program) -> (usize, usize) {
        let (mut instructions, mut bytes) = (0, 0);
        for &part in program.parts() {
            bytes += program.header_bytes();
            for (index, word) in program.words(part).enumerate() {
                let address = Address::of_word(index);
                if !address.is_scheduling() {
                    let instruction = Instruction::decode(word);
                    if instruction.is_some_and(|it| it.is_end_marker(address)) {
                        break;
                    }
                    let name =
                        instruction.map_or("(invalid)", |it| it.opcode().encoding().mnemonic);
                    *self.opcodes.entry(name).or_default() += 1;
                    instructions += 1;
                }
                bytes += size_of_val(&word);
            }
        }
        (instructions, bytes)
    }
}

fn list_hashes(out: &mut dyn Write, program: &Program) -> io::Result<()> {
    for guest in program.guest_programs() {
        let part = if guest.part() == CodePart::VertexA { " of vertex A" } else { "" };
        let others =
            Vec::from_iter(yuzu_program_hashes(&guest).iter().map(|it| format!("{it:016x}")));
        writeln!(
            out,
            "    hash{part}: {}, in yuzu's family {}",
            guest.hash(),
            others.join(" or ")
        )?;
    }
    Ok(())
}

fn list_resources(out: &mut dyn Write, module: &Reflection) -> io::Result<()> {
    let access = |is_written| if is_written { "written" } else { "read" };
    for buffer in &module.constant_buffers {
        writeln!(out, "    constant buffer c[{:#x}]: {} bytes", buffer.index, buffer.bytes)?;
    }
    for buffer in &module.storage_buffers {
        let place = buffer.source.slot().map_or("for raw pointers".into(), |it| format!("at {it}"));
        writeln!(out, "    storage buffer {place}: {}", access(buffer.written))?;
    }
    for source in &module.pointer_sources {
        writeln!(out, "    raw pointer from {}: {}", source.slot, access(source.written))?;
    }
    for texture in &module.textures {
        let part = texture.handles.recipe(0).and_then(|recipe| recipe.parts[0]);
        let place = part.map_or("in the pool".into(), |part| format!("at {}", part.slot));
        let (count, shape, kind) = (texture.handles.count(), texture.texture_type, texture.kind);
        writeln!(
            out,
            "    texture {place}: {count} of {shape} {kind}, {}",
            access(texture.written)
        )?;
    }
    Ok(())
}
