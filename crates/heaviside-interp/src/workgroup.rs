//! Runs the warps of one workgroup in turns.

use crate::barrier::Barriers;
use crate::memory::Scratch;
use crate::warp::Warp;
use crate::{Error, GlobalMemory, Kernel};

/// The instructions of one turn. Turns end, so that a warp may spin until another stores.
const TURN: u32 = 64;

/// What the threads of a workgroup have in common.
pub struct Workgroup<'a> {
    pub id: [u32; 3],
    pub shared: Scratch,
    pub global: &'a mut GlobalMemory,
}

pub fn run(
    kernel: &Kernel,
    id: [u32; 3],
    global: &mut GlobalMemory,
    steps: &mut u64,
) -> Result<(), Error> {
    let shared = Scratch::new(kernel.shared_bytes, heaviside_isa::ASSUMED_SHARED_BYTES);
    let mut group = Workgroup { id, shared, global };
    let mut barriers = Barriers::default();
    let firsts = (0..kernel.threads()).step_by(32);
    let mut warps: Vec<_> = firsts.map(|first| Warp::new(kernel, first)).collect();
    while warps.iter().any(Warp::is_ready) {
        for index in 0..warps.len() {
            let warp = &mut warps[index];
            for _ in 0..TURN {
                if !warp.is_ready() {
                    break;
                }
                *steps = steps.checked_sub(1).ok_or(Error::OutOfSteps)?;
                if let Some(arrival) = warp.step(&mut group)? {
                    barriers.arrive(index, arrival);
                    break;
                }
            }
            let live = warps.iter().filter(|warp| !warp.has_ended()).count();
            barriers.release(live, |index, result| warps[index].wake(result));
        }
    }
    if warps.iter().all(Warp::has_ended) { Ok(()) } else { Err(Error::Deadlock) }
}
