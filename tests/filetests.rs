//! Runs the text files of `filetests/`, each test of which states one behaviour of lifting or of a pass.
//!
//! ```text
//! test a name
//! with: fragment, no-opt         the stage and the options, if they are not the default
//! fires: xmad-multiply           rewrites that must apply
//! spares: merge-ifs              rewrites that must not
//! reports: unfused_fma           differences that must be listed
//! run: 3, 9 -> 27                words of c[0x3], and the words that must come out
//!     <guest assembly, or IR text in a `.ir` file>
//! ----
//! <the final IR, without its directives>
//! ```
//!
//! The options are `no-opt`, `fast`, `baseline`, `controls2` for a host with that feature, `threads` for
//! a workgroup of eight, and `unaligned` for a second buffer four bytes into the first.
//!
//! Guest compute code starts with its inputs in `R0` to `R3`, and ends by falling to the label `done`
//! with its results from `R0` on. IR text stores its results to `buf0`. Each `run` goes through the
//! interpreter if it is guest code, and through Vulkan with and without optimization.
//!
//! `HEAVISIDE_BLESS=1` rewrites the final IR of every test. Read the difference before committing it.

use std::collections::BTreeSet;
use std::fmt::Display;
use std::path::Path;
use std::{env, fs};

use heaviside::{
    Differences, Features, HostProfile, Observer, Options, Phase, Precision, Shader, Translator,
};
use heaviside_case::Case;
use heaviside_interp::{GlobalMemory, Kernel};
use heaviside_isa::header::{Header, PixelInput, ShaderType};
use heaviside_tests::build::{self, STORAGE, STORAGE_ADDRESS};
use heaviside_tests::{Outcome, device, run_shaders, run_trials, spirv_val, trial};

const SEPARATOR: &str = "----\n";
const LOCAL_BYTES: u32 = 64;
const SHARED_BYTES: u32 = 256;

#[derive(Clone, Default)]
struct Test {
    name: String,
    is_ir: bool,
    /// The text before the separator.
    head: String,
    expected: String,
}

#[derive(Default)]
struct Seen {
    ir: String,
    fired: BTreeSet<&'static str>,
}

impl Observer for Seen {
    fn phase_ended(&mut self, phase: Phase, ir: Option<&dyn Display>) {
        if let (Phase::Liveness, Some(ir)) = (phase, ir) {
            let is_shown = |line: &&str| {
                line.starts_with(".texture")
                    || line.starts_with(".array")
                    || !(line.is_empty() || line.starts_with('.'))
            };
            self.ir =
                ir.to_string().lines().filter(is_shown).map(|line| format!("{line}\n")).collect();
        }
    }

    fn rewrite_fired(&mut self, name: &'static str, _: u32) {
        self.fired.insert(name);
    }
}

fn numbers(text: &str) -> Vec<u32> {
    let parse = |word: &str| match word.strip_prefix("0x") {
        Some(digits) => u32::from_str_radix(digits, 16).unwrap(),
        None if word.contains('.') => word.parse::<f32>().unwrap().to_bits(),
        None => word.parse::<i64>().unwrap() as u32,
    };
    text.split(',').map(str::trim).map(parse).collect()
}

impl Test {
    fn values<'a>(&'a self, key: &'a str) -> impl Iterator<Item = &'a str> {
        self.head.lines().filter_map(move |line| line.strip_prefix(key)?.strip_prefix(": "))
    }

    fn words<'a>(&'a self, key: &'a str) -> impl Iterator<Item = &'a str> {
        self.values(key).flat_map(|list| list.split(", "))
    }

    fn has(&self, option: &str) -> bool {
        self.words("with").any(|word| word == option)
    }

    fn runs(&self) -> Vec<(Vec<u32>, Vec<u32>)> {
        let halves = self.values("run").map(|run| run.split_once("->").unwrap());
        halves.map(|(inputs, outputs)| (numbers(inputs), numbers(outputs))).collect()
    }

    fn code(&self) -> String {
        self.head
            .lines()
            .filter(|line| line.starts_with(' '))
            .map(|line| format!("{line}\n"))
            .collect()
    }

    fn case(&self, inputs: &[u32], results: usize) -> Case {
        if self.has("fragment") {
            let header = Header::builder(ShaderType::Fragment)
                .pixel_inputs(0x80..0x90, PixelInput::Perspective)
                .color_mask(0x3);
            return build::draw(vec![build::program(
                Some(header.build()),
                &(self.code() + "EXIT"),
            )]);
        }
        let loads: String = (0..4).map(|n| format!("MOV R{n}, c[0x3][{:#x}]\n", 4 * n)).collect();
        let stores: String =
            (0..results).map(|n| format!("STG.E [R100+{:#x}], R{n}\n", 4 * n)).collect();
        let body = if self.is_ir { String::new() } else { self.code() };
        let address = "MOV R100, c[0x0][0x310]; MOV R101, c[0x0][0x314]";
        let mut case =
            build::compute(&format!("{loads}{body}done:\n{address}\n{stores}EXIT"), &[0; 8]);
        case.stages[0].local_memory = LOCAL_BYTES;
        if self.has("threads") {
            (case.stages[0].workgroup, case.stages[0].shared_memory) =
                (Some([4, 2, 1]), SHARED_BYTES);
        }
        if self.has("unaligned") {
            build::describe_storage(&mut case.stages[0], 1, STORAGE_ADDRESS + 4, 28);
        }
        build::set_constants(&mut case.stages[0], 3, 0, inputs);
        case
    }

    fn translate(
        &self,
        profile: HostProfile,
        optimize: bool,
        case: &Case,
        seen: &mut Seen,
    ) -> Outcome<Shader> {
        let mut options = Options::default();
        options.optimize = optimize;
        if self.has("fast") {
            options.precision = Precision::Fast;
        }
        let profile = if self.has("baseline") { profile.to_baseline() } else { profile };
        let mut translator = Translator::new(profile, options);
        if self.is_ir {
            let text = format!(".buffer buf0, descriptor(c[0][0x310])\n{}", self.code());
            return Ok(translator.compile_ir_observed(&text.parse()?, seen)?);
        }
        let environment = case.environments().next().unwrap();
        Ok(translator.translate_observed(case.stages[0].stage, &environment, seen)?)
    }

    fn final_ir(&self) -> Outcome<(Shader, Seen)> {
        let results = self.runs().first().map_or(1, |(_, outputs)| outputs.len());
        let mut seen = Seen::default();
        let mut profile = HostProfile::desktop();
        profile.features.set(Features::FLOAT_CONTROLS2, self.has("controls2"));
        let shader =
            self.translate(profile, !self.has("no-opt"), &self.case(&[], results), &mut seen)?;
        Ok((shader, seen))
    }

    fn check(&self) -> Outcome {
        let (shader, seen) = self.final_ir()?;
        assert!(seen.ir == self.expected, "the final IR is\n{}", seen.ir);
        self.words("fires")
            .for_each(|name| assert!(seen.fired.contains(name), "{name} does not fire"));
        self.words("spares").for_each(|name| assert!(!seen.fired.contains(name), "{name} fires"));
        for name in self.words("reports") {
            let difference = Differences::from_name(&name.to_uppercase()).unwrap();
            assert!(shader.reflection().differences.contains(difference), "{name} is not reported");
        }
        for (inputs, outputs) in self.runs() {
            let mut case = self.case(&inputs, outputs.len());
            case.expect.push(build::words(STORAGE, &outputs));
            if !self.is_ir {
                case.check(&[interpret(&case, outputs.len())?])?;
            }
            for optimize in [true, false] {
                let profile = device()?.profile();
                let shader =
                    self.translate(profile.clone(), optimize, &case, &mut Seen::default())?;
                case.check(&run_shaders(profile, &case, &[shader])?)?;
            }
        }
        spirv_val(&shader)
    }
}

fn interpret(case: &Case, results: usize) -> Outcome<Vec<u8>> {
    let program = &case.stages[0];
    let code: Vec<u64> =
        program.code.as_chunks().0.iter().copied().map(u64::from_le_bytes).collect();
    let constants = program.cbufs.iter().map(|(&index, bytes)| (index, &bytes[..])).collect();
    let mut memory = GlobalMemory::default();
    memory.map(STORAGE_ADDRESS, case.memory[0].data.to_vec());
    let (workgroup, shared_bytes) = (program.workgroup.unwrap_or([1; 3]), program.shared_memory);
    Kernel { constants, workgroup, shared_bytes, local_bytes: LOCAL_BYTES, ..Kernel::new(&code) }
        .dispatch([1; 3], &mut memory)?;
    Ok(memory.range(STORAGE_ADDRESS).unwrap()[..4 * results].to_vec())
}

fn read(path: &Path) -> Vec<Test> {
    let text = fs::read_to_string(path).unwrap();
    let parse = |section: &str| {
        let (head, expected) = section.split_once(SEPARATOR).unwrap_or((section, ""));
        Test {
            name: format!(
                "{}/{}",
                path.file_stem().unwrap().display(),
                head.lines().next().unwrap()
            ),
            is_ir: path.extension().unwrap() == "ir",
            head: format!("test {}\n", head.trim_end()),
            expected: format!("{}\n", expected.trim_end()),
        }
    };
    format!("\n{text}").split("\ntest ").skip(1).map(parse).collect()
}

fn bless(path: &Path) {
    let section = |test: Test| {
        let (_, seen) = test.final_ir().unwrap_or_else(|stop| panic!("{}: {stop:?}", test.name));
        format!("{}{SEPARATOR}{}", test.head, seen.ir)
    };
    fs::write(path, read(path).into_iter().map(section).collect::<Vec<_>>().join("\n")).unwrap();
}

fn main() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("filetests");
    let mut paths: Vec<_> =
        fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    if env::var_os("HEAVISIDE_BLESS").is_some() {
        paths.iter().for_each(|path| bless(path));
    }
    run_trials(
        paths
            .iter()
            .flat_map(|path| read(path))
            .map(|test| trial(test.name.clone(), move || test.check())),
    )
}
