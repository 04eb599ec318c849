//! Compiles the header and the example with the machine's C tools, and runs the example.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::sync::LazyLock;

use heaviside::{GuestState, Options, Stage, Translator};
use heaviside_cache::{Batch, Cache};
use heaviside_tests::{Outcome, Stop, build, fixture_files, fixture_path, run_trials, trials};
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
        the_warming_example_fills_a_cache_for_its_own_settings,
        cmake_builds_the_example_with_add_subdirectory,
        an_installed_library_is_found_by_cmake_and_by_pkg_config,
        the_csharp_example_gives_what_rust_gives,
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
    let Output { status, stdout, stderr } = output(command)?;
    let failure = || {
        format!("{command:?}: {status}\n{}", String::from_utf8_lossy(&[stdout, stderr].concat()))
    };
    if status.success() { Ok(()) } else { Err(Stop::Failed(failure())) }
}

/// Builds a program against the header in a folder.
fn link(source: &str, header: &str, library: &str) -> Outcome<PathBuf> {
    let name = format!("{source}-{header}-{library}").replace('/', "-");
    let program = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    let mut command = Command::new("cc");
    command.args(STRICT).args(["-std=c99", "-I", header, source]);
    command.arg(libraries()?.join(library));
    run(command.args(["-lpthread", "-ldl", "-lm", "-o"]).arg(&program))?;
    Ok(program)
}

static EXAMPLE: LazyLock<Outcome<PathBuf>> =
    LazyLock::new(|| link("examples/translate.c", "include", "libheaviside_capi.a"));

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
    let example = link("examples/translate.c", "include", "libheaviside_capi.so")?;
    check_translation(Command::new(example), &fixture_path("dksh/vertex.dksh"))
}

/// As a program that was built then, and as one that is built again now.
fn the_released_example_runs_with_either_header() -> Outcome {
    ["tests/released", "include"].into_iter().try_for_each(|header| {
        let example = link("tests/released/translate.c", header, "libheaviside_capi.so")?;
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

fn the_warming_example_fills_a_cache_for_its_own_settings() -> Outcome {
    let (example, folder) =
        (link("examples/warm.c", "include", "libheaviside_capi.a")?, tempdir()?);
    let warm = |input: &Path| output(Command::new(&example).arg(input).arg(folder.path()));
    for summary in ["40 translated, 0 cached, 0 failed\n", "0 translated, 40 cached, 0 failed\n"] {
        let output = warm(&fixture_path("emulators/yuzu/vulkan.bin"))?;
        assert!(
            output.status.success() && output.stdout.ends_with(summary.as_bytes()),
            "{output:?}"
        );
    }
    let cache = Cache::open(&folder)?;
    let mut saved = cache.saved_settings()?.expect("it has saved them");
    assert!(saved.options().resolution_scaling && cache.recording_count() == 40);
    for recording in cache.recordings()? {
        assert!(cache.rebuild(&mut saved, &recording?, &mut Batch::default()).was_cached);
    }
    let Output { status, stderr, .. } = warm("Cargo.toml".as_ref())?;
    assert_eq!((status.code(), String::from_utf8(stderr)?.lines().count()), (Some(1), 1));

    let mut valgrind = Command::new("valgrind");
    valgrind.args([
        "-q",
        "--leak-check=full",
        "--errors-for-leak-kinds=definite",
        "--error-exitcode=99",
    ]);
    run(valgrind.arg(&example).arg(fixture_path("players/ruzu")).arg(folder.path()))
}

/// Configures and builds a CMake project. Cargo's part has been done for this test.
fn cmake(source: &str, folder: &Path, settings: &[String]) -> Outcome {
    let archive = libraries()?.join("libheaviside_capi.a");
    let archive = format!("-DHEAVISIDE_ARCHIVE={}", archive.display());
    run(Command::new("cmake").args(["-S", source, &archive]).args(settings).arg("-B").arg(folder))?;
    run(Command::new("cmake").arg("--build").arg(folder))
}

fn cmake_builds_the_example_with_add_subdirectory() -> Outcome {
    let folder = tempdir()?;
    cmake("examples", folder.path(), &["-DCMAKE_DISABLE_FIND_PACKAGE_heaviside=ON".into()])?;
    let example = Command::new(folder.path().join("translate"));
    check_translation(example, &fixture_path("dksh/vertex.dksh"))
}

fn an_installed_library_is_found_by_cmake_and_by_pkg_config() -> Outcome {
    let (folder, module) = (tempdir()?, fixture_path("dksh/vertex.dksh"));
    let [build, prefix, user] = ["build", "prefix", "user"].map(|name| folder.path().join(name));
    cmake(".", &build, &["-DCMAKE_INSTALL_LIBDIR=lib".into()])?;
    run(Command::new("cmake").arg("--install").arg(&build).arg("--prefix").arg(&prefix))?;
    std::fs::remove_dir_all(build)?;
    let shared = output(Command::new("readelf").arg("-d").arg(prefix.join("lib/libheaviside.so")))?;
    assert!(String::from_utf8(shared.stdout)?.contains("soname: [libheaviside.so.0]"));

    for linkage in ["static", "shared"] {
        let settings =
            [format!("-DCMAKE_PREFIX_PATH={}", prefix.display()), format!("-DLINKAGE={linkage}")];
        cmake("examples", &user, &settings)?;
        assert!(!user.join("heaviside").exists(), "the package was not found");
        check_translation(Command::new(user.join("translate")), &module)?;
    }

    let mut ask = Command::new("pkg-config");
    ask.env("PKG_CONFIG_PATH", prefix.join("lib/pkgconfig")).args([
        "--cflags",
        "--libs",
        "heaviside",
    ]);
    let (flags, program) =
        (String::from_utf8(output(&mut ask)?.stdout)?, user.join("by-pkg-config"));
    let mut compile = Command::new("cc");
    run(compile
        .arg("examples/translate.c")
        .args(flags.split_whitespace())
        .arg("-o")
        .arg(&program))?;
    let mut example = Command::new(program);
    example.env("LD_LIBRARY_PATH", prefix.join("lib"));
    check_translation(example, &module)
}

fn the_csharp_example_gives_what_rust_gives() -> Outcome {
    let (folder, root) = (tempdir()?, Path::new(env!("CARGO_MANIFEST_DIR")));
    let file = |name: &str| folder.path().join(name);
    let dotnet = || {
        let mut command = Command::new("dotnet");
        command
            .env("DOTNET_CLI_TELEMETRY_OPTOUT", "1")
            .env("DOTNET_SYSTEM_GLOBALIZATION_INVARIANT", "1");
        command
            .env("DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE", "true")
            .env("DOTNET_CLI_HOME", folder.path());
        command
    };
    let project = r#"<Project Sdk="Microsoft.NET.Sdk"><PropertyGroup>
        <TargetFramework>net$(BundledNETCoreAppTargetFrameworkVersion)</TargetFramework>
        <OutputType>Exe</OutputType><UseAppHost>false</UseAppHost><NuGetAudit>false</NuGetAudit>
        <AllowUnsafeBlocks>true</AllowUnsafeBlocks><TreatWarningsAsErrors>true</TreatWarningsAsErrors>
        </PropertyGroup></Project>"#;
    std::fs::write(file("Translate.csproj"), project)?;
    std::fs::copy(root.join("csharp/Heaviside.cs"), file("Heaviside.cs"))?;
    std::fs::copy(root.join("examples/Translate.cs"), file("Translate.cs"))?;
    // It needs no package, so the only source is this folder.
    let mut build = dotnet();
    build
        .args(["build", "--disable-build-servers", "--source"])
        .args([folder.path(), folder.path()]);
    run(build.arg("-o").arg(file("out")))?;
    std::fs::copy(libraries()?.join("libheaviside_capi.so"), file("out/libheaviside.so"))?;

    let code = "MOV R0, c[0x3][0x0]; MOV R1, c[0x3][0x4]; STG.E [R0], RZ; EXIT";
    let code = build::compute(code, &[0]).stages[0].code.to_vec();
    std::fs::write(file("code"), &code)?;
    let ran = output(dotnet().args(["out/Translate.dll", "code", "out.spv"].map(file)))?;
    assert_eq!(String::from_utf8_lossy(&ran.stdout), "c[3]: set 0, binding 4\n", "{ran:?}");
    let guest =
        GuestState { code: [code, Vec::new()], workgroup_size: [64, 1, 1], ..Default::default() };
    let expected = Translator::new(Default::default(), Options::ryujinx())
        .translate(Stage::Compute, &guest)?;
    assert!(std::fs::read(file("out.spv"))? == expected.spirv_bytes());
    Ok(())
}
