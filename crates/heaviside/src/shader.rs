//! The result of a translation.

use heaviside_types::{Binding, Dependencies, Environment, Reflection, Resource};

/// A SPIR-V module, with all that a frontend must know to use it. Its entry point is `main`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Shader {
    spirv: Vec<u32>,
    reflection: Reflection,
    dependencies: Dependencies,
}

impl Shader {
    /// Puts together a result that was stored in parts.
    pub fn from_parts(spirv: Vec<u32>, reflection: Reflection, dependencies: Dependencies) -> Self {
        Self { spirv, reflection, dependencies }
    }

    /// The module's words.
    pub fn spirv(&self) -> &[u32] {
        &self.spirv
    }

    /// The module as the bytes of a `.spv` file.
    pub fn spirv_bytes(&self) -> Vec<u8> {
        self.spirv.iter().flat_map(|word| word.to_le_bytes()).collect()
    }

    /// The oldest Vulkan that takes its version of SPIR-V, as SPIRV-Tools name it.
    #[doc(hidden)]
    pub fn oldest_vulkan(&self) -> &'static str {
        match self.spirv().get(1) {
            Some(..=0x1_0300) => "vulkan1.1",
            Some(..=0x1_0500) => "vulkan1.2",
            _ => "vulkan1.3",
        }
    }

    /// Its resources, interface and needs.
    pub fn reflection(&self) -> &Reflection {
        &self.reflection
    }

    /// The answers of the environment that shaped it.
    pub fn dependencies(&self) -> &Dependencies {
        &self.dependencies
    }

    /// Moves each resource to the binding that `place` names, in the module and in its reflection.
    ///
    /// This serves any layout that a [`BindingLayout`](crate::BindingLayout) cannot express, and comes
    /// after a cache, whose key it is then no part of. Resources are shown in the reflection's order,
    /// and must get distinct bindings. [`free_bindings`](Reflection::free_bindings) is left as it was.
    pub fn rebind(&mut self, mut place: impl FnMut(Resource) -> Binding) {
        let mut moves = Vec::new();
        self.reflection.rebind(|resource| {
            let to = place(resource);
            moves.push((resource.binding, to));
            to
        });
        heaviside_spirv::rebind(&mut self.spirv, &moves);
    }

    /// Whether the module also serves `environment`, given the same code. This does not allocate.
    pub fn holds_for(&self, environment: &(impl Environment + ?Sized)) -> bool {
        self.dependencies.hold(environment)
    }
}
