//! Compiles the header and the example with the machine's C tools, and runs the example.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::sync::LazyLock;

use heaviside::Translator;
use heaviside_tests::{Outcome, Stop, fixture_files, fixture_path, run_trials, trials};
use tempfile::tempdir;

const STRICT: [&str; 5] = ["-Wall", "-Wextra", "-Wconversion", "-pedantic", "-Werror"];

fn main() {
    run_trials(trials![
        the_header_is_clean_as_c99_and_as_cpp17,
        the_example_gives_what_rust_gives,
        the_example_links_with_the_shared_library,
        the_released_example_runs_with_either_header,
        the_example_refuses_a_damaged_module,
        the_example_leaks_nothing,
        cmake_builds_the_example,
    ])
}

/// Cargo puts the libraries beside the tests.
fn libraries() -> Outcome<PathBuf> {
    if !cfg!(target_os = "linux") {
        return Err(Stop::Ignored("the test knows only how Linux links".into()));
    }
    Ok(std::env::current_exe()?.with_file_name(""))
}

fn output(command: &mut Command) -> Outcome<Output> {
    match command.current_dir(env!("CARGO_MANIFEST_DIR")).output() {
        Err(error) if error.kind() == ErrorKind::NotFound => {
            Err(Stop::Ignored(format!("{} is not installed", command.get_program().display())))
        }
        output => Ok(output?),
    }
}

fn run(command: &mut Command) -> Outcome {
    let Output { status, stderr, .. } = output(command)?;
    let failure = || format!("{command:?}: {status}\n{}", String::from_utf8_lossy(&stderr));
    if status.success() { Ok(()) } else { Err(Stop::Failed(failure())) }
}

/// Builds the `translate.c` in one folder against the header in another.
fn link(source: &str, header: &str, library: &str) -> Outcome<PathBuf> {
    let name = format!("{source}-{header}-{library}").replace('/', "-");
    let program = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    let mut command = Command::new("cc");
    command.args(STRICT).args(["-std=c99", "-I", header, &format!("{source}/translate.c")]);
    command.arg(libraries()?.join(library));
    run(command.args(["-lpthread", "-ldl", "-lm", "-o"]).arg(&program))?;
    Ok(program)
}

static EXAMPLE: LazyLock<Outcome<PathBuf>> =
    LazyLock::new(|| link("examples", "include", "libheaviside_capi.a"));

fn check_translation(mut command: Command, module: &Path) -> Outcome {
    let folder = tempdir()?;
    let result = folder.path().join("out.spv");
    run(command.arg(module).arg(&result))?;
    let program = &heaviside_import::dksh::parse(&std::fs::read(module)?)?[0];
    let expected = Translator::default().translate(program.stage(), program)?;
    assert!(std::fs::read(result)? == expected.spirv_bytes(), "{} differs", module.display());
    Ok(())
}

fn the_header_is_clean_as_c99_and_as_cpp17() -> Outcome {
    [("cc", "c", "-std=c99"), ("c++", "c++", "-std=c++17")].into_iter().try_for_each(
        |(compiler, language, standard)| {
            let arguments = [standard, "-fsyntax-only", "-x", language, "include/heaviside.h"];
            run(Command::new(compiler).args(STRICT).args(arguments))
        },
    )
}

fn the_example_gives_what_rust_gives() -> Outcome {
    let example = EXAMPLE.clone()?;
    fixture_files("dksh").iter().try_for_each(|it| check_translation(Command::new(&example), it))
}

fn the_example_links_with_the_shared_library() -> Outcome {
    let example = link("examples", "include", "libheaviside_capi.so")?;
    check_translation(Command::new(example), &fixture_path("dksh/vertex.dksh"))
}

/// As a program that was built then, and as one that is built again now.
fn the_released_example_runs_with_either_header() -> Outcome {
    ["tests/released", "include"].into_iter().try_for_each(|header| {
        let example = link("tests/released", header, "libheaviside_capi.so")?;
        fixture_files("dksh")
            .iter()
            .try_for_each(|it| check_translation(Command::new(&example), it))
    })
}

/// A module whose code is all ones, which is no program.
fn damaged_module(folder: &Path) -> Outcome<PathBuf> {
    let (mut module, path) = (std::fs::read(fixture_path("dksh/compute.dksh"))?, folder.join("in"));
    module[256..].fill(0xff);
    std::fs::write(&path, module)?;
    Ok(path)
}

fn the_example_refuses_a_damaged_module() -> Outcome {
    let folder = tempdir()?;
    let (damaged, result) = (damaged_module(folder.path())?, folder.path().join("out.spv"));
    for (input, reason) in [(damaged, "invalid code"), ("Cargo.toml".into(), "not a whole .dksh")] {
        let output = output(Command::new(EXAMPLE.clone()?).arg(input).arg(&result))?;
        assert_eq!(output.status.code(), Some(1));
        assert!(String::from_utf8_lossy(&output.stderr).contains(reason), "{output:?}");
        assert!(!result.exists());
    }
    Ok(())
}

fn the_example_leaks_nothing() -> Outcome {
    let (example, folder) = (EXAMPLE.clone()?, tempdir()?);
    let valgrind = || {
        let mut command = Command::new("valgrind");
        command.args(["-q", "--leak-check=full", "--error-exitcode=99"]).arg(&example);
        command
    };
    check_translation(valgrind(), &fixture_path("dksh/vertex.dksh"))?;
    let failed =
        output(valgrind().arg(damaged_module(folder.path())?).arg(folder.path().join("out")))?;
    assert_eq!(failed.status.code(), Some(1), "{failed:?}");
    Ok(())
}

fn cmake_builds_the_example() -> Outcome {
    let (folder, place) = (tempdir()?, format!("-DHEAVISIDE_LIBRARIES={}", libraries()?.display()));
    run(Command::new("cmake").args(["-S", "examples", &place, "-B"]).arg(folder.path()))?;
    run(Command::new("cmake").arg("--build").arg(folder.path()))?;
    let example = Command::new(folder.path().join("translate"));
    check_translation(example, &fixture_path("dksh/vertex.dksh"))
}
