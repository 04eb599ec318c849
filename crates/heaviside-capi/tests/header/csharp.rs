//! Turns the header into C#, declaration by declaration, with the same names.
//!
//! All of it is blittable, so nothing is marshalled: a `bool` is a `byte`, and a callback an unmanaged
//! function pointer.

use regex_lite::Regex;

const PREAMBLE: &str = "\
// Heaviside for C# 9 and later, with unsafe code allowed. heaviside.h documents each name.
// SPDX-License-Identifier: MIT OR Apache-2.0
//
// Generated. To update it: HEAVISIDE_WRITE_HEADER=1 cargo test -p heaviside-capi --test header

using System.Runtime.InteropServices;

namespace Heaviside
{
";
const IMPORT: &str = r#"[DllImport("heaviside", CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]"#;
const KEYWORDS: [&str; 8] = ["base", "checked", "fixed", "in", "lock", "out", "ref", "string"];

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("it is valid")
}

fn type_of(c: &str) -> String {
    let name = c.split([' ', '*']).rfind(|word| !matches!(*word, "" | "const")).unwrap_or_default();
    let name = match name {
        "bool" | "char" | "uint8_t" => "byte",
        "uint16_t" => "ushort",
        "uint32_t" => "uint",
        "int32_t" => "int",
        "uint64_t" => "ulong",
        "size_t" => "nuint",
        other => other,
    };
    name.to_owned() + &"*".repeat(c.matches('*').count())
}

/// The type and the name of a field or a parameter, and the lengths of an array.
fn declaration(c: &str) -> (String, String, Vec<usize>) {
    let escaped =
        |name: &str| if KEYWORDS.contains(&name) { format!("@{name}") } else { name.to_owned() };
    if let Some(it) = pattern(r"(?s)^(.*?)\(\*(\w+)\)\((.*)\)$").captures(c) {
        let types = parameters(&it[3]).into_iter().map(|(ty, _)| ty).chain([type_of(&it[1])]);
        let ty = format!("delegate* unmanaged[Cdecl]<{}>", Vec::from_iter(types).join(", "));
        return (ty, escaped(&it[2]), Vec::new());
    }
    let it = pattern(r"^(.*?)(\w+)((?:\[\d+\])*)$").captures(c).unwrap_or_else(|| panic!("{c}"));
    let lengths = it[3].split(['[', ']']).filter_map(|length| length.parse().ok());
    (type_of(&it[1]), escaped(&it[2]), lengths.collect())
}

fn parameters(list: &str) -> Vec<(String, String)> {
    let mut depth = 0;
    let parts = list.split(|letter| {
        depth += i32::from(letter == '(') - i32::from(letter == ')');
        letter == ',' && depth == 0
    });
    let declared = parts.map(str::trim).filter(|&it| it != "void").map(declaration);
    declared.map(|(ty, name, _)| (ty, name)).collect()
}

fn field(c: &str) -> Vec<String> {
    let (ty, name, lengths) = declaration(c);
    let length = lengths.iter().product();
    match lengths[..] {
        [] => vec![format!("public {ty} {name};")],
        // A fixed buffer can hold only numbers.
        _ if ty.starts_with("Heaviside") => {
            (0..length).map(|it| format!("public {ty} {name}_{it};")).collect()
        }
        _ => vec![format!("public fixed {ty} {name}[{length}];")],
    }
}

fn block(head: &str, lines: impl Iterator<Item = String>) -> String {
    let body: String = lines.map(|line| format!("        {line}\n")).collect();
    format!("    public {head}\n    {{\n{body}    }}\n\n")
}

/// C# has no name for a type of function pointer, so each use spells it out.
fn expand_callbacks(code: &str) -> String {
    let definitions = pattern(r"typedef (\w+) \(\*(\w+)\)(\([^;]*\));");
    definitions.captures_iter(code).fold(code.to_owned(), |code, it| {
        let spelled = format!("{} (*$1){}", &it[1], &it[3]);
        pattern(&format!(r"\b{} (\w+)", &it[2])).replace_all(&code, spelled).into_owned()
    })
}

pub fn bindings(header: &str) -> String {
    let code = expand_callbacks(&pattern("//.*").replace_all(header, ""));
    let items = |body: &str, end| {
        let items = body.split(end).map(str::trim).filter(|it| !it.is_empty());
        Vec::from_iter(items.map(str::to_owned))
    };
    let (mut text, mut members) = (PREAMBLE.to_owned(), Vec::new());
    for it in pattern(r"(?m)^#define (\w+) (.+)$").captures_iter(&code) {
        let ty = if it[2].contains("UINT64") { "ulong" } else { "uint" };
        let value = it[2].replace("UINT64_C(1)", "1ul").replace("UINT32_C(1)", "1u");
        members.push(format!("public const {ty} {} = {value};", &it[1]));
    }
    for it in pattern(r"typedef (enum|struct) (\w+)(?: \{([^}]*)\})?").captures_iter(&code) {
        let body = it.get(3).map_or("", |body| body.as_str());
        text += &match &it[1] {
            "enum" => {
                block(&format!("enum {}", &it[2]), items(body, ',').into_iter().map(|it| it + ","))
            }
            _ => block(
                &format!("unsafe struct {}", &it[2]),
                items(body, ';').iter().flat_map(|it| field(it)),
            ),
        };
    }
    for it in pattern(r"(?m)^(\w[\w *]*?)(heaviside_\w+)\(([^;]*)\);").captures_iter(&code) {
        let list =
            Vec::from_iter(parameters(&it[3]).into_iter().map(|(ty, name)| format!("{ty} {name}")));
        let function =
            format!("public static extern {} {}({});", type_of(&it[1]), &it[2], list.join(", "));
        members.extend([IMPORT.to_owned(), function]);
    }
    text + block("static unsafe class Native", members.into_iter()).trim_end() + "\n}\n"
}
