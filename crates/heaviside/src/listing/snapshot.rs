//! Copies what a listing needs out of a live environment.

use std::cell::RefCell;

use heaviside_types::{
    CbufSlot, CodePart, Environment, GuestState, HostProfile, Options, Stage, TextureFacts,
    TextureSource,
};

use crate::{GuestProgram, Translator};

/// Keeps the constants and textures that are asked for, as there is no list of them.
struct Listener<'a> {
    inner: &'a dyn Environment,
    state: RefCell<GuestState>,
}

impl Environment for Listener<'_> {
    fn code(&self, part: CodePart, offset: u32) -> &[u8] {
        self.inner.code(part, offset)
    }

    fn fallback(&self) -> Option<&dyn Environment> {
        Some(self.inner)
    }

    fn constant(&self, slot: CbufSlot) -> Option<u32> {
        let word = self.inner.constant(slot)?;
        self.state.borrow_mut().constants.insert(slot, word);
        Some(word)
    }

    fn describe_textures(&self, source: &TextureSource) -> Option<TextureFacts> {
        let mut state = self.state.borrow_mut();
        state.describe_textures(source).or_else(|| {
            let facts = TextureFacts::of(source, self.inner);
            state.textures.push((*source, facts));
            Some(facts)
        })
    }
}

pub(super) fn take(stage: Stage, inner: &dyn Environment) -> GuestState {
    let listener = Listener { inner, state: GuestState::of(stage, inner).into() };
    drop(Translator::new(HostProfile::desktop(), Options::default()).translate(stage, &listener));
    let mut state = listener.state.into_inner();
    for program in GuestProgram::all(stage, inner) {
        state.code[program.part as usize] = program.to_bytes();
    }
    state
}
