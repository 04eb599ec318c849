//! Keeps the lists behind [`TextureHandles::Choice`], so that only a result allocates one.

use heaviside_types::{HandleRecipe, TextureHandles};

use super::handle::MAX_CHOICES;

#[derive(Debug, Default)]
pub(crate) struct SpareChoices(Vec<Vec<HandleRecipe>>);

impl SpareChoices {
    /// A list of these recipes.
    pub(super) fn list(&mut self, recipes: &[HandleRecipe]) -> Vec<HandleRecipe> {
        let mut list = self.0.pop().unwrap_or_else(|| Vec::with_capacity(MAX_CHOICES));
        list.extend_from_slice(recipes);
        list
    }

    pub(super) fn copy(&mut self, handles: &TextureHandles) -> TextureHandles {
        match handles {
            TextureHandles::Choice(recipes) => TextureHandles::Choice(self.list(recipes)),
            _ => handles.clone(),
        }
    }

    pub(crate) fn take_back(&mut self, handles: TextureHandles) {
        if let TextureHandles::Choice(mut list) = handles {
            list.clear();
            self.0.push(list);
        }
    }
}
