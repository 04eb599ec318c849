//! Runs the integer code of a module's main function, to see what it stores.

use std::collections::HashMap;

use spirv::Op as Spv;

use crate::support::Written;

/// The values stored, in order. Each load gives `input`.
pub fn run(module: &Written, input: u32) -> Vec<u32> {
    let code = module.instructions();
    let labels = code.iter().enumerate().filter(|(_, (op, _))| *op == Spv::Label);
    let labels: HashMap<u32, usize> = labels.map(|(place, (_, w))| (w[0], place)).collect();
    let long = code.iter().find(|(op, w)| *op == Spv::TypeInt && w[1] == 64).map(|(_, w)| w[0]);
    let (mut values, mut stored) = (HashMap::<u32, u64>::new(), Vec::new());
    // The phis of a block all read the values from before it was entered.
    let mut on_entry = HashMap::new();
    let (mut next, mut block, mut previous) = (0, 0, 0);
    loop {
        let (op, w) = code[next];
        next += 1;
        let get = |place: usize| values[&w[place]];
        let result = match op {
            Spv::Return => return stored,
            Spv::Unreachable | Spv::FunctionEnd => panic!("{op:?} is reached"),
            Spv::Label => {
                (previous, block, on_entry) = (block, w[0], values.clone());
                continue;
            }
            Spv::Branch | Spv::BranchConditional | Spv::Switch => {
                let case = || w[2..].chunks(2).find(|case| u64::from(case[0]) == get(0));
                next = labels[&match op {
                    Spv::Branch => w[0],
                    Spv::BranchConditional => w[if get(0) != 0 { 1 } else { 2 }],
                    _ => case().map_or(w[1], |case| case[1]),
                }];
                continue;
            }
            Spv::Store => {
                stored.push(get(1) as u32);
                continue;
            }
            Spv::Phi => on_entry[&w[2..].chunks(2).find(|edge| edge[1] == previous).unwrap()[0]],
            Spv::Constant => w[2..].iter().rev().fold(0, |all, &word| all << 32 | u64::from(word)),
            Spv::ConstantTrue => 1,
            Spv::ConstantFalse => 0,
            Spv::Load => input.into(),
            Spv::GroupNonUniformAny => get(3),
            Spv::Bitcast => {
                values.insert(w[1], get(2));
                continue;
            }
            Spv::CompositeExtract => get(2) >> (32 * w[3]),
            Spv::FNegate => get(2) ^ 1 << 31,
            Spv::IAdd => get(2).wrapping_add(get(3)),
            Spv::ISub => get(2).wrapping_sub(get(3)),
            Spv::IMul => get(2).wrapping_mul(get(3)),
            Spv::UDiv => get(2) / get(3),
            Spv::SDiv => (get(2) as i64 / get(3) as i64) as u64,
            Spv::BitwiseAnd | Spv::LogicalAnd => get(2) & get(3),
            Spv::LogicalOr => get(2) | get(3),
            Spv::BitwiseXor => get(2) ^ get(3),
            Spv::IEqual => (get(2) == get(3)).into(),
            Spv::INotEqual => (get(2) != get(3)).into(),
            Spv::ULessThan => (get(2) < get(3)).into(),
            Spv::SLessThan => ((get(2) as i64) < get(3) as i64).into(),
            Spv::Select => get(if get(2) != 0 { 3 } else { 4 }),
            // Anything else that matters is missed when its result is looked up.
            _ => continue,
        };
        values.insert(w[1], if Some(w[0]) == long { result } else { result & 0xffff_ffff });
    }
}
