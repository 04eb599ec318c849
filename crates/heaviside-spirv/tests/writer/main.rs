//! Runs IR text through the writer, and its output through every `spirv-val` on the path.

mod coverage;
mod flow;
mod hints;
mod machine;
mod shape;
mod support;

use libtest_mimic::{Arguments, Trial};

macro_rules! trials {
    ($($module:ident::$test:ident,)*) => {
        vec![$(Trial::test(concat!(stringify!($module), "::", stringify!($test)), || {
            $module::$test();
            Ok(())
        })),*]
    };
}

fn main() {
    let mut trials = trials![
        coverage::every_operation,
        coverage::every_port,
        coverage::every_memory_access,
        coverage::every_image_access,
        coverage::every_kind_of_descriptor,
        coverage::every_interface,
        coverage::routines,
        flow::a_phi_whose_operand_is_defined_later_or_reached_through_a_chain_of_copies,
        flow::phis_that_agree_are_omitted,
        flow::short_constructs_have_few_blocks,
        flow::random_programs_compute_what_their_ir_does,
        flow::nesting_cases_phis_and_parameters_are_limited,
        hints::only_what_another_thread_can_see_is_coherent,
        hints::a_long_loop_is_not_unrolled_unless_it_indexes_an_array,
        hints::the_words_of_an_indexed_row_share_a_load,
        hints::a_relaxed_module_frees_its_singles_and_not_its_doubles,
        shape::long_division_is_total,
        shape::a_value_is_cast_once,
        shape::doubles_need_no_long_integers,
        shape::only_live_resources_are_reflected,
        shape::layouts_number_each_set_consecutively,
        shape::what_the_host_lacks_is_an_error,
        shape::a_reused_writer_forgets,
    ];
    let reason = "needs spirv-val 2026.1";
    let newest = trials![coverage::the_newest_extensions,].into_iter().map(|trial| {
        if support::knows_newest() {
            trial
        } else {
            trial.with_kind(reason).with_ignored_flag(true)
        }
    });
    trials.extend(newest);
    libtest_mimic::run(&Arguments::from_args(), trials).exit();
}
