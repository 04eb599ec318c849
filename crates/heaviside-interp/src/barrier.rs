//! A workgroup's sixteen barriers, which count whole warps.

use heaviside_isa::modifiers::Reduction;

/// A warp's part in one round of a barrier.
#[derive(Clone, Copy)]
pub struct Arrival {
    pub barrier: usize,
    /// The threads that are expected. Zero means those of all warps that have not ended.
    pub threads: u32,
    pub waits: bool,
    pub reduction: Option<Reduction>,
    pub yes: u32,
    pub no: u32,
}

/// The arrivals at each barrier, with the number of each warp.
#[derive(Default)]
pub struct Barriers([Vec<(usize, Arrival)>; Self::COUNT]);

impl Barriers {
    pub const COUNT: usize = 16;

    pub fn arrive(&mut self, warp: usize, arrival: Arrival) {
        self.0[arrival.barrier].push((warp, arrival));
    }

    /// Empties the barriers that are full, and calls `wake` with each waiting warp and its result.
    pub fn release(&mut self, live_warps: usize, mut wake: impl FnMut(usize, Option<u32>)) {
        for arrivals in &mut self.0 {
            let Some((_, last)) = arrivals.last() else { continue };
            let expected =
                if last.threads == 0 { live_warps } else { last.threads.div_ceil(32) as usize };
            if arrivals.len() < expected {
                continue;
            }
            let yes = arrivals.iter().map(|(_, arrival)| arrival.yes).sum();
            let unanimous = arrivals.iter().all(|(_, arrival)| arrival.no == 0);
            for (warp, arrival) in arrivals.drain(..).filter(|(_, arrival)| arrival.waits) {
                let result = arrival.reduction.map(|reduction| match reduction {
                    Reduction::Count => yes,
                    Reduction::And => u32::from(unanimous).wrapping_neg(),
                    Reduction::Or => u32::from(yes != 0).wrapping_neg(),
                });
                wake(warp, result);
            }
        }
    }
}
