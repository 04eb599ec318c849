//! Runs the example frontend, twice, and checks its picture and its captures.

use std::fs::{self, File};
use std::io::BufReader;

use heaviside::{Options, SpirvVersion, Translator};
use heaviside_case::Case;
use heaviside_tests::{Outcome, Stop, device, fixture_path, run_trials, trials};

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
    png::Decoder::new(BufReader::new(File::open(&path)?)).read_info()?.next_frame(&mut pixels)?;

    // The triangle spans pixels 16 to 240, and so a texel is 28 pixels wide.
    let texel = |column: usize, row: usize| {
        let [x, y] = [column, row].map(|place| 16 + 28 * place + 14);
        pixels.as_chunks::<4>().0[256 * y + x]
    };
    assert_eq!([texel(2, 6), texel(3, 6)], [[255, 160, 0, 255], [0, 160, 160, 255]]);
    assert_eq!([texel(2, 7), texel(3, 7)], [[0; 4], [255; 4]], "red fails the alpha test");
    assert_eq!(texel(0, 0), [0; 4], "this lies outside the triangle");
    check_captures(&fs::read_to_string(path.with_extension("jsonl"))?, &pixels)
}

fn check_captures(cases: &str, picture: &[u8]) -> Outcome {
    assert_eq!(
        cases,
        fs::read_to_string(fixture_path("captures/triangle.jsonl"))?,
        "the docs use this"
    );
    let mut last = Case::from_json(cases.lines().last().unwrap_or_default().as_bytes())?;
    assert_eq!(last.notes, [""; 0]);
    last.read = last.places().take(1).collect();
    let mut translator = Translator::new(device()?.profile().clone(), Options::default());
    let target = heaviside_vulkan::replay(device()?, &mut translator, &last)?.results.remove(0);
    let levels =
        target.as_chunks().0.iter().map(|&it| (f32::from_le_bytes(it) * 255.0).round() as u8);
    assert!(levels.eq(picture.iter().copied()), "the replay draws another picture");
    Ok(())
}
