#![no_main]

heaviside_fuzz::target!("assemble");
