//! A translator that has been used allocates nothing but its result.

use heaviside::{HostProfile, Options, Precision, Translator};

/// Debug assertions verify the IR, which allocates. `.ci/run` has the command that leaves them out.
#[test]
#[ignore = "needs the crate heaviside without debug assertions"]
fn a_reused_translator_allocates_only_its_result() {
    let cases = heaviside_tests::fixture_cases();
    let mut exact = Options::default();
    exact.precision = Precision::Exact;
    for mut translator in [Translator::default(), Translator::new(HostProfile::baseline(), exact)] {
        for case in &cases {
            for stage in case.environments() {
                let mut translate = || {
                    let translated = translator.translate(stage.stage(), &stage);
                    translated.unwrap_or_else(|error| panic!("{}: {error}", case.name))
                };
                // Passes swap two functions' buffers, so both must have grown.
                let [_, shader] = [translate(), translate()];
                let made = allocation_counter::measure(|| drop(translate()));
                let copied = allocation_counter::measure(|| drop(shader.clone()));
                assert_eq!(made.count_total, copied.count_total, "{}", case.name);
            }
        }
    }
}
