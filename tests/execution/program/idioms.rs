//! The shapes that compilers make of arrays, counted loops, clamps and wide integers.

use super::{Generator, PRIVATE_BYTES, SAMPLE_STAND_IN, Scope};

const LIMITS: [&str; 10] =
    ["0", "1", "-1", "0.5", "255", "256", "65536", "-32768", "2147483648", "-4294967296"];

impl Generator {
    pub(super) fn idiom(&mut self, scope: Scope, nests: bool) {
        let text = match self.rng.u8(..11) {
            0..3 if nests => return self.counted_loop(scope),
            3 if nests => return self.tested_index(scope),
            0..5 => {
                let ([index, _], value) = (self.pair(), self.data());
                let mask = self.pick(&["1", "3", "7", "0x1f"]);
                format!("LOP.AND {index}, {value}, {mask}; {}", self.use_of(&index))
            }
            5 => self.use_of("R20"),
            6 | 7 => self.clamped_conversion(),
            8 => self.curve(),
            9 => self.long_comparison(),
            _ => format!(
                "@P1 FMUL R0, R0, 0; @P1 MOV R28, c[0x2][0]; @P1 {SAMPLE_STAND_IN}; MOV R0, R20"
            ),
        };
        self.put_optional(text);
    }

    fn integer_test(&mut self, value: &str) -> String {
        let (test, sign) =
            (self.pick(&["LT", "LE", "GT", "GE", "EQ", "NE"]), self.pick(&["", ".U32"]));
        format!("ISETP.{test}{sign}.AND P6, PT, {value}, {}, PT", self.rng.i32(-3..20))
    }

    /// Derives a number from a small one, and either indexes local memory with it or adds it to the hash.
    fn use_of(&mut self, index: &str) -> String {
        let mut text = format!("MOV R26, {index}");
        for _ in 0..self.rng.u8(..3) {
            let (number, count) = (self.rng.i32(-8..24), self.rng.u8(..4));
            let (sign, is_min) = (self.pick(&["", ".U32"]), self.pick(&["PT", "!PT"]));
            text += &match self.rng.u8(..9) {
                0 => format!("; IADD R26, R26, {number}"),
                1 => format!("; IADD R26, -R26, {number}"),
                2 => format!("; ISCADD R26, R26, {index}, {count}"),
                3 => format!("; SHL R26, R26, {}", self.pick(&["1", "2", "3", "28", "30"])),
                4 => format!("; SHR{sign} R26, R26, {count}"),
                5 => format!("; IMNMX{sign} R26, R26, {number}, {is_min}"),
                6 => format!("; LOP.{} R26, R26, {number}", self.pick(&["AND", "OR", "XOR"])),
                7 => format!("; IMUL R26, R26, {index}"),
                _ => format!("; {}; @P6 IADD R26, R26, {number}", self.integer_test("R26")),
            };
        }
        text += "; ISCADD R21, R21, R26, 1";
        let log2_stride = self.rng.u32(2..5);
        text += &format!("; SHL R26, R26, {log2_stride}");
        let (first, guard) = (4 * self.rng.u32(..PRIVATE_BYTES / 4), self.maybe_guard());
        for word in 0..self.rng.u32(..4) {
            let (address, register) = (format!("[R26+{}]", first + 4 * word), self.data());
            text += &match self.rng.bool() {
                true => format!("; {guard}LDL {register}, {address}"),
                false => format!("; {guard}STL {address}, {register}"),
            };
        }
        text
    }

    /// A loop with its test at the top or the bottom, which ends whatever its counter does.
    fn counted_loop(&mut self, scope: Scope) {
        let ([index, rounds], [top, after]) = (self.pair(), [(); 2].map(|()| self.label()));
        let start = self.pick(&["0", "0", "1", "8", "-2", "R20"]);
        let step = match self.rng.u8(..6) {
            0 => format!("SHL {index}, {index}, 1"),
            1 => format!("SHR.U32 {index}, {index}, 1"),
            _ => format!(
                "IADD32I {index}, {index}, {}",
                self.pick(&["1", "1", "3", "-1", "0x30000000"])
            ),
        };
        let test = format!("{}; @!P6 BRK", self.integer_test(&index));
        let (first, last) = if self.rng.bool() { (&*test, "NOP") } else { ("NOP", &*test) };
        self.put(format!("MOV {index}, {start}; MOV {rounds}, 5; PBK {after}\n{top}: {first}"));
        let text = self.use_of(&index);
        self.put_optional(text);
        self.block(Scope { breaks: true, continues: false, ..scope });
        self.put(format!(
            "{step}; {last}; {}; @P6 BRA {top}; BRK\n{after}:",
            Self::count_down(&rounds, "PT")
        ));
    }

    /// Uses of an index in both arms of a branch that tests it.
    fn tested_index(&mut self, scope: Scope) {
        let ([index, _], [other, join]) = (self.pair(), [(); 2].map(|()| self.label()));
        let (value, test) = (self.data(), self.integer_test(&index));
        let mask = self.pick(&["0xf", "-1"]);
        self.put(format!("LOP.AND {index}, {value}, {mask}; SSY {join}; {test}; @P6 IADD {value}, {value}, 1; @P6 BRA {other}"));
        for label in [other, join] {
            let text = self.use_of(&index);
            self.put_optional(text);
            self.arm(scope);
            self.put(format!("{label}:"));
        }
    }

    fn clamped_conversion(&mut self) -> String {
        let (result, value) = (self.data(), self.data());
        let mut text = format!("MOV R26, {value}");
        for _ in 0..self.rng.u8(1..4) {
            let limit = self.pick(&LIMITS);
            text += &match self.rng.u8(..6) {
                0 => "; FADD.SAT R26, R26, RZ".into(),
                1 => format!("; FMUL R26, R26, {limit}"),
                2 => format!("; FADD R26, -|R26|, {limit}"),
                _ => format!("; FMNMX R26, R26, {limit}, {}", self.pick(&["PT", "!PT"])),
            };
        }
        let kind = self.pick(&["S32", "U32", "S16", "U16"]);
        text + &format!(
            "; F2I.{kind}.F32{} {result}, R26",
            self.pick(&["", ".FLOOR", ".CEIL", ".TRUNC"])
        )
    }

    /// A ramp or a step of a smooth step. No NaN comes out of either.
    fn curve(&mut self) -> String {
        let (result, value, flush) = (self.data(), self.data(), self.pick(&["", ".FTZ"]));
        let (limit, test) = (self.pick(&["1", "255"]), self.pick(&["LT", "LE", "GT", "GE"]));
        let difference = match self.rng.u8(..3) {
            0 => format!("FADD{flush} R26, -{value}, {limit}"),
            1 => format!("FADD{flush} R26, {value}, -{limit}"),
            _ => {
                return format!(
                    "FADD{flush}.SAT R26, {value}, RZ; FADD{flush} R26, R26, R26; FADD{flush} {result}, -R26, 3"
                );
            }
        };
        format!(
            "FSETP.{test}{flush}.AND P6, PT, {value}, {limit}, PT; {difference}; SEL {result}, R26, RZ, P6"
        )
    }

    fn long_comparison(&mut self) -> String {
        let [low_a, low_b, high_a] = [(); 3].map(|()| self.data());
        let high_b = if self.rng.bool() { high_a.clone() } else { self.data() };
        let (test, sign) =
            (self.pick(&["LT", "LE", "GT", "GE", "EQ", "NE"]), self.pick(&["", ".U32"]));
        format!(
            "IADD RZ.CC, {low_a}, -{low_b}; ISETP.{test}{sign}.X.AND P6, PT, {high_a}, {high_b}, PT; @P6 IADD R21, R21, 77"
        )
    }
}
