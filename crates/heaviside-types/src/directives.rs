//! Guest state as the directives of a listing. Each row of the table is one, by the name of its method.

use crate::guest_state::Index;
use crate::spelling::{Misspelling, Reading, Spelled, Tokens, expected, spell_range};
use crate::{
    Attribute, CbufSlot, CodePart, Environment, GuestState, HandlePart, HandleRecipe, NumberKind,
    NumberKinds, Switch, TextureFacts, TextureSource,
};

/// A field of the state. `I` holds the type of its index, if it has one.
pub(crate) trait Row<I> {
    /// Gives `emit` the operands of each directive that it takes to make this out of `base`.
    fn write(&self, base: &Self, emit: impl FnMut(String));
    fn read<'a>(&mut self, tokens: &mut Tokens<'a>) -> Reading<'a>;
}

impl<T: Spelled> Row<()> for T {
    fn write(&self, base: &Self, emit: impl FnMut(String)) {
        Some(self.spell()).filter(|it| *it != base.spell()).map(emit);
    }

    fn read<'a>(&mut self, tokens: &mut Tokens<'a>) -> Reading<'a> {
        tokens.read().map(|value| *self = value)
    }
}

trait Place: Index + Spelled + PartialOrd + Copy {
    /// Whether neighbours with one value share a directive.
    const HAS_RUNS: bool = false;
    fn at(place: u8) -> Option<Self>;
}

impl Place for u8 {
    const HAS_RUNS: bool = true;

    fn at(place: u8) -> Option<Self> {
        Some(place)
    }
}

impl Place for Attribute {
    fn at(place: u8) -> Option<Self> {
        Some(Self::from_index(place))
    }
}

impl Place for Switch {
    fn at(place: u8) -> Option<Self> {
        Self::from_code(place.into())
    }
}

impl Place for CodePart {
    fn at(place: u8) -> Option<Self> {
        Self::from_code(place.into())
    }
}

impl<I: Place, T: Spelled + Copy + PartialEq, const N: usize> Row<(I,)> for [T; N] {
    fn write(&self, base: &Self, mut emit: impl FnMut(String)) {
        let places = (0..=u8::MAX).take(N).filter_map(I::at);
        let changed = Vec::from_iter(places.filter(|it| self[it.place()] != base[it.place()]));
        let continues = |a: &I, b: &I| {
            I::HAS_RUNS && a.place() + 1 == b.place() && self[a.place()] == self[b.place()]
        };
        for run in changed.chunk_by(continues) {
            let places = spell_range(&run[0], &run[run.len() - 1]);
            emit(format!("{places} {}", self[run[0].place()].spell()));
        }
    }

    fn read<'a>(&mut self, tokens: &mut Tokens<'a>) -> Reading<'a> {
        let word = tokens.peek();
        let (first, last) = tokens.range::<I>()?.into_inner();
        let run = self.get_mut(first.place()..=last.place());
        run.ok_or_else(|| expected(&format!("an index below {N}"), word))?.fill(tokens.read()?);
        Ok(())
    }
}

impl GuestState {
    /// The directives that make this state out of `base`, but for its code.
    #[doc(hidden)]
    pub fn directives(&self, base: &Self) -> Vec<String> {
        let mut lines = Vec::new();
        self.write_named_rows(base, &mut lines);
        if self.handle_buffer() != base.handle_buffer.unwrap_or(self.driver.handle_buffer()) {
            lines.push(format!(".handle_buffer {}", self.handle_buffer()));
        }
        let constants = self.constants.iter().filter(|it| base.constant(*it.0) != Some(*it.1));
        lines.extend(constants.map(|(slot, word)| format!(".constant {slot} {word:#x}")));
        let textures = self.textures.iter().filter(|it| it.1 != TextureFacts::of(&it.0, base));
        lines.extend(textures.map(|it| format!(".texture {} is {}", it.0.spell(), it.1.spell())));
        lines
    }

    /// Follows one directive. `label` gives the address that a name stands for in a jump table.
    #[doc(hidden)]
    pub fn follow<'a>(
        &mut self,
        directive: &'a str,
        label: &mut dyn FnMut(CbufSlot, &str) -> Option<u32>,
    ) -> Reading<'a> {
        let tokens = &mut Tokens(directive);
        let word = tokens.word();
        match word.to_ascii_lowercase().strip_prefix('.').unwrap_or_default() {
            "handle_buffer" => self.handle_buffer = Some(tokens.read()?),
            "constant" => {
                let (slot, word) = (tokens.read()?, tokens.word());
                let value = Tokens(word).try_read().or_else(|| label(slot, word));
                let value = value.ok_or_else(|| expected("a 32-bit number or a label", word))?;
                self.constants.insert(slot, value);
            }
            "texture" => {
                let source = tokens.read()?;
                tokens.parse("`is`", |word| (word == "is").then_some(()))?;
                self.set_texture(source, tokens.read()?)
                    .map_err(|message| Misspelling { word, message })?;
            }
            name => self.read_named_row(name, tokens).unwrap_or_else(|| {
                Err(Misspelling { word, message: format!("unknown directive `{word}`") })
            })?,
        }
        tokens.finish()
    }

    fn set_texture(&mut self, source: TextureSource, facts: TextureFacts) -> Result<(), String> {
        /// Each question searches the list.
        const MAX_TEXTURES: usize = 4096;
        self.textures.retain(|it| it.0 != source);
        if self.textures.len() == MAX_TEXTURES {
            return Err(format!("a stage is limited to {MAX_TEXTURES} textures"));
        }
        self.textures.push((source, facts));
        Ok(())
    }
}

impl Spelled for HandlePart {
    fn spell(&self) -> String {
        let Self { slot, stride, shift, mask } = *self;
        let mut words = vec![slot.spell()];
        words.extend((stride != 0).then(|| format!("stride {stride}")));
        words.extend((shift != 0).then(|| format!("shift {shift}")));
        words.extend((mask != u32::MAX).then(|| format!("mask {mask:#x}")));
        words.join(" ")
    }

    fn read<'a>(tokens: &mut Tokens<'a>) -> Reading<'a, Self> {
        Ok(Self {
            slot: tokens.read()?,
            stride: tokens.labelled("stride")?.unwrap_or(0),
            shift: tokens.labelled("shift")?.unwrap_or(0),
            mask: tokens.labelled("mask")?.unwrap_or(u32::MAX),
        })
    }
}

impl Spelled for TextureSource {
    fn spell(&self) -> String {
        let Self::Recipe { recipe, count } = self else { return "pool".into() };
        let mut terms = Vec::from_iter(recipe.parts.iter().flatten().map(HandlePart::spell));
        if recipe.constant != 0 || terms.is_empty() {
            terms.push(format!("{:#x}", recipe.constant));
        }
        let terms = terms.join(" | ");
        if *count == 1 { terms } else { format!("{terms} count {count}") }
    }

    fn read<'a>(tokens: &mut Tokens<'a>) -> Reading<'a, Self> {
        if tokens.accept("pool") {
            return Ok(Self::Pool);
        }
        let mut recipe = HandleRecipe::default();
        loop {
            match (tokens.try_read::<u32>(), recipe.parts.iter_mut().find(|it| it.is_none())) {
                (Some(constant), _) => recipe.constant |= constant,
                (None, Some(part)) => *part = Some(tokens.read()?),
                (None, None) => return Err(expected("a number", tokens.peek())),
            }
            if !tokens.accept("|") {
                return Ok(Self::Recipe { recipe, count: tokens.labelled("count")?.unwrap_or(1) });
            }
        }
    }
}

impl Spelled for TextureFacts {
    fn spell(&self) -> String {
        let kinds = NumberKind::ALL.iter().filter(|&&kind| self.kinds.contains(kind.into()));
        let mut words = Vec::from_iter(self.texture_type.map(|it| it.name()));
        words.extend(kinds.map(|it| it.name()).chain(self.format.map(|it| it.name())));
        words.extend(self.is_rectangle.then_some("rectangle"));
        words.join(" ")
    }

    fn read<'a>(tokens: &mut Tokens<'a>) -> Reading<'a, Self> {
        let texture_type = tokens.try_read();
        let kinds = std::iter::from_fn(|| tokens.try_read::<NumberKind>());
        let kinds = kinds.map(NumberKinds::from).collect();
        Ok(Self::new(texture_type, kinds, tokens.try_read(), tokens.accept("rectangle")))
    }
}
