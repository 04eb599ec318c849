//! A picture of a program's control flow.

use heaviside_lift::Program;
use heaviside_types::{CodePart, Environment, Error, Inquiry, Options, Stage};

/// The control-flow graph of one program of a stage, in the language of Graphviz.
///
/// Calls are inlined. The text is for people: its details may change from one release to the next.
///
/// # Errors
///
/// If the code is invalid, or goes over a default limit.
pub fn control_flow_graph(
    stage: Stage,
    part: CodePart,
    environment: &dyn Environment,
) -> Result<String, Error> {
    let (mut program, mut answers) = (Program::default(), Vec::new());
    let env = &mut Inquiry::new(environment, &mut answers);
    program.discover(env, stage, part, &Options::default()).map_err(|it| it.in_stage(stage))?;
    Ok(program.graphviz().to_string())
}
