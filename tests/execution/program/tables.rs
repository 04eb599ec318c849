//! Jump tables, whose steps may be guarded and lie far apart.

use super::{Generator, Scope, TABLE_BUFFER};

const ENTRIES: usize = 4;

impl Generator {
    pub(super) fn jump_table(&mut self, scope: Scope) {
        let (join, [index, target], value) = (self.label(), self.pair(), self.data());
        let cases: Vec<_> = (0..self.rng.u8(1..4)).map(|_| self.label()).collect();
        let offset = 4 * self.program.table.len();
        for _ in 0..ENTRIES {
            self.program.table.push(Some(cases[self.rng.usize(..cases.len())].clone()));
        }
        self.program.table.push(None);

        let source = self.pick(&["LOP.AND", "LOP.XOR"]);
        self.put(format!("{source} {index}, {value}, 7; MOV {target}, {value}"));
        let mut steps = self.bound(&index);
        // The index may instead be tested last of all.
        let mut test =
            steps.is_empty().then(|| format!("ISETP.LT.U32.AND P6, PT, {index}, {ENTRIES}, PT"));
        let is_guarded = self.rng.bool();
        if is_guarded && test.is_none() {
            test = Some(self.lasting_test());
        }
        steps.push(format!("SHL {target}, {index}, 2"));
        steps.push(format!("LDC {target}, c[{TABLE_BUFFER}][{target}+{offset}]"));
        let is_scattered = self.rng.bool();
        for step in steps {
            self.put(match &test {
                Some(test) if is_guarded => format!("{test}; @P6 {step}"),
                _ => step,
            });
            if is_scattered {
                self.statement(scope);
            }
        }

        let branch = format!("{} {target}, 0x0", self.pick(&["BRX", "BRX", "JMX"]));
        self.put(format!("SSY {join}"));
        let text = match test {
            Some(test) if self.rng.bool() => format!("{test}; @P6 {branch}; SYNC"),
            Some(test) => format!("{test}; @!P6 SYNC; {branch}"),
            None => branch,
        };
        self.put(text);
        // Lanes that fall into another case do not meet those that jumped there.
        let falls = self.rng.u8(..3) == 0;
        for case in cases {
            self.put(format!("{case}:"));
            if falls {
                self.block(Scope { is_ordered: false, ..scope });
            } else {
                self.arm(scope);
            }
        }
        self.put(format!("SYNC\n{join}:"));
    }

    /// Steps that bring the index below [`ENTRIES`], or none.
    fn bound(&mut self, index: &str) -> Vec<String> {
        const BOUNDS: [&[&str]; 9] = [
            &["IMNMX.U32 #, #, 3, PT"],
            &["LOP.AND #, #, 3"],
            &["IMNMX #, #, 3, PT", "IMNMX #, #, 0, !PT"],
            &["IMNMX #, #, -2, !PT", "IMNMX #, #, 1, PT", "IADD #, #, 2"],
            &["BFE.U32 #, #, 0x201"],
            &["SHR #, #, 30", "IADD #, -#, 1"],
            &["MOV #, 1, 0x5", "MOV #, 3, 0xa"],
            &[],
            &[],
        ];
        let steps = BOUNDS[self.rng.usize(..BOUNDS.len())];
        steps.iter().map(|step| step.replace('#', index)).collect()
    }
}
