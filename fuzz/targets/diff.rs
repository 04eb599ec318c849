#![no_main]

heaviside_fuzz::target!("diff");
