//! Each property of the fuzz targets, on its seeds and on a fixed series of their mutants.

use heaviside_tests::properties::{ALL, Property, Search};
use heaviside_tests::{Outcome, run_trials, trial};

const INPUTS: usize = 400;

fn holds(property: &'static Property) -> Outcome {
    let (seeds, mut random) = ((property.seeds)(), fastrand::Rng::with_seed(7));
    let mut search = Search::new(property);
    for _ in 0..INPUTS {
        let mut input = random.choice(&seeds).expect("there are seeds").clone();
        (0..random.u8(..4)).for_each(|_| property.mutate(&mut input, &seeds, &mut random));
        search.try_input(&input);
    }
    let modules = search.modules();
    search.finish()?;
    let least = match property.name {
        "translate" => INPUTS / 2,
        "parse_ir" => INPUTS / 8,
        _ => 0,
    };
    assert!(modules >= least, "only {modules} inputs got as far as a module");
    Ok(())
}

fn main() {
    run_trials(ALL.map(|property| trial(property.name, move || holds(property))))
}
