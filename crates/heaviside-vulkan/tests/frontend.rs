//! Runs the example frontend, twice, and checks its picture.

use std::fs::File;
use std::io::BufReader;

use heaviside::SpirvVersion;
use heaviside_tests::{Outcome, Stop, device, run_trials, trials};

#[allow(dead_code, reason = "its `main` only reads the arguments")]
#[path = "../examples/frontend/main.rs"]
mod frontend;

fn main() {
    run_trials(trials![the_example_draws_a_triangle_with_holes_and_its_second_run_never_waits])
}

fn the_example_draws_a_triangle_with_holes_and_its_second_run_never_waits() -> Outcome {
    if device()?.profile().spirv < SpirvVersion::V1_6 {
        return Err(Stop::Ignored("the example needs Vulkan 1.3".into()));
    }
    let folder = tempfile::tempdir()?;
    let path = folder.path().join("triangle.png");
    let play = || frontend::play(&path).map_err(|error| Stop::Failed(error.to_string()));
    let [first, second] = [play()?, play()?].map(|(it, stalls)| (it.done(), it.cached, stalls));
    assert_eq!([first, second], [(0, 0, 16), (16, 16, 0)]);
    let mut pixels = vec![0; 256 * 256 * 4];
    png::Decoder::new(BufReader::new(File::open(path)?)).read_info()?.next_frame(&mut pixels)?;

    // The triangle spans pixels 16 to 240, and so a texel is 28 pixels wide.
    let texel = |column: usize, row: usize| {
        let [x, y] = [column, row].map(|place| 16 + 28 * place + 14);
        pixels.as_chunks::<4>().0[256 * y + x]
    };
    assert_eq!([texel(2, 6), texel(3, 6)], [[255, 160, 0, 255], [0, 160, 160, 255]]);
    assert_eq!([texel(2, 7), texel(3, 7)], [[0; 4], [255; 4]], "red fails the alpha test");
    assert_eq!(texel(0, 0), [0; 4], "this lies outside the triangle");
    Ok(())
}
