#![no_main]

heaviside_fuzz::target!("import_archive");
