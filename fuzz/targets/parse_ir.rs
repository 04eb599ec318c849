#![no_main]

heaviside_fuzz::target!("parse_ir");
