//! Pairs of small modules, and the lines that differ. These need `spirv-as`.

use std::io::Write;
use std::process::{Command, Stdio};

use heaviside_diff::{Diff, Error, Module};

fn assemble(text: &str) -> Vec<u8> {
    let mut assembler = Command::new("spirv-as")
        .args(["--preserve-numeric-ids", "--target-env", "spv1.3", "-", "-o", "-"])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .expect("spirv-as, of SPIRV-Tools, is installed");
    assembler.stdin.take().unwrap().write_all(text.as_bytes()).unwrap();
    let output = assembler.wait_with_output().unwrap();
    assert!(output.status.success(), "{text}");
    output.stdout
}

fn diff(old: &str, new: &str) -> Diff {
    let [old, new] = [old, new].map(|text| Module::parse(&assemble(text)).unwrap());
    Diff::new(&old, &new)
}

#[track_caller]
fn assert_changes(old: &str, new: &str, expected: &[&str]) {
    let changes: Vec<_> = diff(old, new).changes().map(ToString::to_string).collect();
    assert_eq!(changes, expected);
}

const HEAD: &str = r#"
    OpCapability Shader
    %1 = OpExtInstImport "GLSL.std.450"
    OpMemoryModel Logical GLSL450
    OpEntryPoint Fragment %2 "main" %10 %11
    OpDecorate %10 Location 0
    OpDecorate %11 Location 0
    %3 = OpTypeVoid
    %4 = OpTypeFunction %3
    %5 = OpTypeFloat 32
    %6 = OpTypeBool
    %7 = OpTypePointer Input %5
    %8 = OpTypePointer Output %5
    %9 = OpConstant %5 0.5
    %10 = OpVariable %7 Input
    %11 = OpVariable %8 Output
"#;
const ENTRY: &str = "
    %2 = OpFunction %3 None %4
    %12 = OpLabel
    %13 = OpLoad %5 %10
    %14 = OpFOrdLessThan %6 %13 %9
    OpSelectionMerge %19 None
    OpBranchConditional %14 %15 %17
";
const THEN: &str = "%15 = OpLabel %16 = OpExtInst %5 %1 Sin %13 OpBranch %19 ";
const ELSE: &str = "%17 = OpLabel %18 = OpFAdd %5 %13 %9 OpBranch %19 ";
const MERGE: &str =
    "%19 = OpLabel %20 = OpPhi %5 %16 %15 %18 %17 OpStore %11 %20 OpReturn OpFunctionEnd ";

fn shader() -> String {
    [HEAD, ENTRY, THEN, ELSE, MERGE].concat()
}

/// Leaves the numbers to the assembler, which gives them out in order of appearance.
fn renumbered(text: &str) -> String {
    text.replace('%', "%id")
}

#[test]
fn numbering_and_the_order_of_blocks_do_not_count() {
    assert_changes(&shader(), &renumbered(&[HEAD, ENTRY, ELSE, THEN, MERGE].concat()), &[]);
}

#[test]
fn a_changed_operation_leaves_its_users_alone() {
    let new = renumbered(&shader().replace("OpFAdd", "OpFMul"));
    assert_changes(&shader(), &new, &["-%18 = OpFAdd %5 %13 %9", "+%18 = OpFMul %5 %13 %9"]);
}

#[test]
fn swapped_operands_and_targets_count() {
    let new = shader().replace("OpFAdd %5 %13 %9", "OpFAdd %5 %9 %13");
    assert_changes(&shader(), &new, &["-%18 = OpFAdd %5 %13 %9", "+%18 = OpFAdd %5 %9 %13"]);
    assert!(!diff(&shader(), &shader().replace("%14 %15 %17", "%14 %17 %15")).is_empty());
}

#[test]
fn a_changed_constant_shows_at_its_uses() {
    let expected = [
        "-%9 = OpConstant %5 0.5",
        "+%21 = OpConstant %5 2.0",
        "-%14 = OpFOrdLessThan %6 %13 %9",
        "+%14 = OpFOrdLessThan %6 %13 %21",
        "-%18 = OpFAdd %5 %13 %9",
        "+%18 = OpFAdd %5 %13 %21",
    ];
    assert_changes(&shader(), &shader().replace("0.5", "2"), &expected);
}

#[test]
fn hunks_have_context_and_line_numbers() {
    let new = shader().replace("Sin", "Cos").replace("OpStore", "OpNop OpStore");
    let expected = "\
@@ -23,3 +23,3 @@
 %15 = OpLabel
-%16 = OpExtInst %5 %1 Sin %13
+%16 = OpExtInst %5 %1 Cos %13
 OpBranch %19
@@ -30,2 +30,3 @@
 %20 = OpPhi %5 %16 %15 %18 %17
+OpNop
 OpStore %11 %20
";
    assert_eq!(diff(&shader(), &new).unified(1).to_string(), expected);
}

#[test]
fn twin_variables_and_functions_are_told_apart_by_their_uses() {
    let [a, b] = ["a", "b"].map(|name| {
        let variable = format!("%{name} = OpVariable %private Private ");
        let function = format!(
            "%set_{name} = OpFunction %3 None %4 %in_{name} = OpLabel
             OpStore %{name} %9 OpReturn OpFunctionEnd "
        );
        (variable, function)
    });
    let module = |first: &(String, String), second: &(String, String)| {
        let main = "%2 = OpFunction %3 None %4 %12 = OpLabel
            %13 = OpFunctionCall %3 %set_a %14 = OpFunctionCall %3 %set_b %15 = OpLoad %5 %a
            OpReturn OpFunctionEnd ";
        let pointer = "%private = OpTypePointer Private %5 ";
        [HEAD, pointer, &first.0, &second.0, &second.1, main, &first.1].concat()
    };
    assert_changes(&module(&a, &b), &module(&b, &a), &[]);
}

/// An array of length `%3` in a structure.
fn array(decorations: &str, length: &str) -> String {
    format!(
        "{decorations} %1 = OpTypeInt 32 0 %2 = OpTypeInt 32 1 %3 = {length}
         %4 = OpTypeArray %1 %3 %5 = OpTypeStruct %4"
    )
}

/// Whether the structure is unchanged, which it is when the two arrays are paired.
fn arrays_match(old: &str, new: &str) -> bool {
    diff(old, new).changes().all(|line| !line.text.contains("OpTypeStruct"))
}

#[test]
fn plain_array_lengths_match_by_value() {
    let (unsigned, signed) = (array("", "OpConstant %1 8"), array("", "OpConstant %2 8"));
    assert_changes(&unsigned, &signed, &["-%3 = OpConstant %1 8", "+%3 = OpConstant %2 8"]);
    let both = "%6 = OpConstant %1 8 ".to_owned();
    assert!(arrays_match(&unsigned, &signed.replace("%4 =", &(both + "%4 ="))));
    assert!(!arrays_match(&unsigned, &array("", "OpConstant %1 9")));
}

#[test]
fn specialized_array_lengths_match_by_identity() {
    let specialized = |id: u32, default: u32| {
        array(&format!("OpDecorate %3 SpecId {id}"), &format!("OpSpecConstant %1 {default}"))
    };
    let expected = ["-%3 = OpSpecConstant %1 8", "+%3 = OpSpecConstant %1 64"];
    assert_changes(&specialized(0, 8), &specialized(0, 64), &expected);
    assert!(!arrays_match(&specialized(0, 8), &specialized(1, 8)));
    assert!(!arrays_match(&specialized(0, 8), &array("", "OpConstant %1 8")));
    assert!(!arrays_match(&array("", "OpConstant %1 8"), &array("", "OpSpecConstant %1 8")));
}

const RARE: &str = "
    OpTypeForwardPointer %4 PhysicalStorageBuffer
    %1 = OpTypeInt 64 1
    %2 = OpTypeVector %1 2
    %3 = OpTypeStruct %4 %1
    %4 = OpTypePointer PhysicalStorageBuffer %3
    %5 = OpConstant %1 -5
    %6 = OpSpecConstantComposite %2 %5 %5
    %7 = OpSpecConstantOp %2 VectorShuffle %6 %6 0 3
";

#[test]
fn recursive_types_and_operations_with_many_operands_are_read() {
    let expected = [
        "-%7 = OpSpecConstantOp %2 VectorShuffle %6 %6 0 3",
        "+%8 = OpSpecConstantOp %2 VectorShuffle %6 %6 0 2",
    ];
    assert_changes(RARE, &renumbered(&RARE.replace("0 3", "0 2")), &expected);
}

#[test]
fn an_array_that_is_its_own_length_equals_itself() {
    for cycle in ["%2 = OpTypeArray %1 %2", "%2 = OpTypeArray %1 %3 %3 = OpConstantNull %2"] {
        let text = format!("%1 = OpTypeBool {cycle}");
        assert_changes(&text, &renumbered(&text), &[]);
    }
}

#[test]
fn the_byte_order_and_the_version_do_not_count() {
    let mut bytes = assemble(&shader());
    let old = Module::parse(&bytes).unwrap();
    bytes[5] = 5;
    bytes.chunks_mut(4).for_each(<[u8]>::reverse);
    let new = Module::parse(&bytes).unwrap();
    assert_eq!([old.version(), new.version()], [(1, 3), (1, 5)]);
    assert!(Diff::new(&old, &new).is_empty());
}

#[test]
fn other_files_are_refused() {
    assert_eq!(Module::parse(b"").unwrap_err(), Error::NotSpirv);
    assert_eq!(Module::parse(b"#version 450\n").unwrap_err(), Error::NotSpirv);
    let bytes = assemble(&shader());
    // Inside the header, a word, and the name of the import.
    for length in [8, 29, 40] {
        assert_eq!(Module::parse(&bytes[..length]).unwrap_err(), Error::Truncated);
    }
}

#[test]
fn a_damaged_module_is_refused_or_differs() {
    for (text, unused_id) in [(&*shader(), 12), (RARE, 7)] {
        let bytes = assemble(text);
        let whole = Module::parse(&bytes).unwrap();
        for at in (20..bytes.len()).step_by(2) {
            // Small ids and lengths, and the opcodes of some instructions with rules of their own.
            for value in [0, 1, 2, 4, 12, 43, 52, 54, 248, 251] {
                let mut damaged = bytes.clone();
                damaged[at] = value;
                if let Ok(module) = Module::parse(&damaged) {
                    assert!(Diff::new(&module, &module).is_empty(), "{value} at {at}");
                    let is_same = Diff::new(&whole, &module).is_empty();
                    assert!(is_same || damaged != bytes);
                    // Only the padding of a string, or an id with no use, can change unseen.
                    assert!(
                        !is_same || [value, 0, unused_id].contains(&bytes[at]),
                        "{value} at {at}"
                    );
                }
            }
        }
    }
}

/// A chain of 30,000 operations, with a store after those that `edit` picks.
fn chain(link: fn(usize) -> String, edit: fn(usize) -> bool) -> String {
    let mut text = format!("{HEAD} %2 = OpFunction %3 None %4 %12 = OpLabel %v0 = OpLoad %5 %10\n");
    for index in 1..=30_000 {
        let extra = if edit(index) { "OpStore %11 %9" } else { "" };
        text += &format!("{} {extra}\n", link(index));
    }
    text + "OpReturn OpFunctionEnd"
}

#[test]
fn long_functions_show_only_their_edits() {
    let values = |index| format!("%v{index} = OpFAdd %5 %v{} %9", index - 1);
    let without_landmarks = |_| "OpNop".to_owned();
    let blocks = |index| format!("OpBranch %b{index} %b{index} = OpLabel");
    for link in [values, without_landmarks, blocks] {
        let new = chain(link, |index| index % 3_000 == 7);
        assert_changes(&chain(link, |_| false), &new, &["+OpStore %11 %9"; 10]);
    }
}
