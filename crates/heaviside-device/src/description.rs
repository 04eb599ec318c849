//! Reads what a device has, from its driver or from a frontend's structures.

use std::ffi::{CStr, CString, c_char, c_void};
use std::{fmt, iter, ptr, slice};

use crate::structures::*;

/// `PFN_vkGetInstanceProcAddr`
pub type GetInstanceProcAddr = unsafe extern "system" fn(
    instance: *mut c_void,
    name: *const c_char,
) -> Option<unsafe extern "system" fn()>;

/// Why a device cannot be described.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Error {
    /// The instance or the device has less than Vulkan 1.1.
    TooOld,
    /// A pointer is null, or is not to the named structure.
    WrongStructure(&'static str),
    /// Listing the extensions gave this `VkResult`.
    Vulkan(i32),
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::TooOld => f.write_str("the instance and the device must have Vulkan 1.1"),
            Self::WrongStructure(name) => write!(f, "expected a {name}"),
            Self::Vulkan(result) => {
                write!(f, "listing the device's extensions gave VkResult {result}")
            }
        }
    }
}

impl std::error::Error for Error {}

/// What a Vulkan device has, as far as shaders can tell.
#[derive(Clone, Debug)]
pub struct Description {
    /// Whether `R16G16B16A16_USCALED` and `SSCALED` can feed vertices.
    pub scaled_vertex_formats: bool,
    pub(crate) version: u32,
    pub(crate) limits: Limits,
    pub(crate) has_shading_rates: bool,
    extensions: Vec<CString>,
    /// The words of each group that was found.
    groups: Vec<(Group, Vec<u32>)>,
}

const SHADING_RATES: &CStr = c"VK_KHR_fragment_shading_rate";

/// The structures of a chain.
///
/// # Safety
///
/// `first` is null, or starts a valid chain that outlives the result.
unsafe fn chain(first: *const Header) -> impl Iterator<Item = (u32, *const Header)> {
    let present = |header: *const Header| Some(header).filter(|it| !it.is_null());
    // SAFETY: the caller's promise.
    iter::successors(present(first), move |&it| present(unsafe { (*it).next }))
        // SAFETY: likewise.
        .map(|it| (unsafe { (*it).kind }, it))
}

/// The structure at `pointer`, if it is of this kind.
///
/// # Safety
///
/// `pointer` is null or points to a Vulkan structure.
unsafe fn expect(
    pointer: *const c_void,
    kind: u32,
    name: &'static str,
) -> Result<*const Header, Error> {
    // SAFETY: the caller's promise.
    let first = unsafe { chain(pointer.cast()) }.next();
    first.filter(|it| it.0 == kind).map(|it| it.1).ok_or(Error::WrongStructure(name))
}

/// Empty structures of these kinds, chained in order.
fn rooms(kinds: impl Iterator<Item = u32>) -> (Vec<Room>, *mut Header) {
    let room = |kind| Room { header: Header { kind, next: ptr::null_mut() }, _body: [0; _] };
    let mut rooms = Vec::from_iter(kinds.map(room));
    let first = rooms.as_mut_ptr();
    for place in 1..rooms.len() {
        // SAFETY: both are within the vector.
        unsafe { (*first.add(place - 1)).header.next = first.add(place).cast() };
    }
    (rooms, first.cast())
}

impl Description {
    /// Asks the driver. The result has all that the device offers: if you enable less, also call
    /// [`enable`](Self::enable).
    ///
    /// `api_version` is the one that `instance` was created for.
    ///
    /// # Safety
    ///
    /// `instance` is a live `VkInstance` of this `get_proc`, and `physical` one of its devices.
    pub unsafe fn query(
        get_proc: GetInstanceProcAddr,
        instance: *mut c_void,
        physical: *mut c_void,
        api_version: u32,
    ) -> Result<Self, Error> {
        macro_rules! load {
            ($name:literal, fn($($parameter:ty),*) $(-> $result:ty)?) => {
                std::mem::transmute::<unsafe extern "system" fn(), unsafe extern "system" fn(*mut c_void, $($parameter),*) $(-> $result)?>(
                    get_proc(instance, $name.as_ptr()).filter(|_| api_version >= V1_1).ok_or(Error::TooOld)?,
                )
            };
        }
        const SCALED_FORMATS: [u32; 2] = [93, 94];
        const VERTEX_BUFFER: u32 = 1 << 6;
        // SAFETY: the caller's promise. Each function has the signature that Vulkan gives it, and each
        // chain holds only what the device knows.
        unsafe {
            let general = load!(c"vkGetPhysicalDeviceProperties", fn(*mut Header));
            let properties = load!(c"vkGetPhysicalDeviceProperties2", fn(*mut Header));
            let features = load!(c"vkGetPhysicalDeviceFeatures2", fn(*mut Header));
            let format = load!(c"vkGetPhysicalDeviceFormatProperties", fn(u32, *mut [u32; 3]));
            let list = load!(
                c"vkEnumerateDeviceExtensionProperties",
                fn(*const c_char, *mut u32, *mut Extension) -> i32
            );

            let (_room, whole) = rooms(iter::once(0));
            general(physical, whole);
            let version = api_version.min((*whole.cast::<Properties>()).version);
            let mut count = 0;
            let counted = list(physical, ptr::null(), &mut count, ptr::null_mut());
            let mut listed = vec![Extension { name: [0; _], version: 0 }; count as usize];
            let result = counted.min(list(physical, ptr::null(), &mut count, listed.as_mut_ptr()));
            if version < V1_1 || result < 0 {
                return Err(if result < 0 { Error::Vulkan(result) } else { Error::TooOld });
            }
            let names = listed.iter().filter_map(|it| CStr::from_bytes_until_nul(&it.name).ok());
            let extensions = Vec::from_iter(names.filter(|it| !it.is_empty()).map(CStr::to_owned));
            let offered = |groups: &'static [Group]| {
                let is_offered = |it: &&Group| {
                    version >= it.core || extensions.iter().any(|name| **name == *it.extension)
                };
                groups.iter().filter(is_offered).map(|it| it.kind)
            };
            let (_rooms, first_property) =
                rooms(iter::once(PROPERTIES_2).chain(offered(PROPERTIES)));
            let (_rooms, first_feature) = rooms(offered(FEATURES));
            properties(physical, first_property);
            features(physical, first_feature);

            let mut device = Self::from_properties(first_property.cast(), api_version)?;
            device.set_features(first_feature, extensions);
            device.scaled_vertex_formats = SCALED_FORMATS.into_iter().all(|scaled| {
                let mut uses = [0; 3];
                format(physical, scaled, &mut uses);
                uses[2] & VERTEX_BUFFER != 0
            });
            Ok(device)
        }
    }

    /// Takes a `VkPhysicalDeviceProperties2` that you have had filled. The result has no features
    /// until you call [`enable`](Self::enable).
    ///
    /// Its chain should have the properties of subgroups, their size control, the driver, float
    /// controls and transform feedback, by themselves or in the structures for Vulkan 1.1 to 1.3.
    ///
    /// # Safety
    ///
    /// `properties` is null or starts a valid chain.
    pub unsafe fn from_properties(
        properties: *const c_void,
        api_version: u32,
    ) -> Result<Self, Error> {
        // SAFETY: the caller's promise. The general properties follow the header.
        unsafe {
            let first = expect(properties, PROPERTIES_2, "VkPhysicalDeviceProperties2")?;
            let general = first.add(1).cast::<Properties>().read();
            let mut device = Self {
                scaled_vertex_formats: false,
                version: api_version.min(general.version),
                limits: general.limits,
                has_shading_rates: chain(first).any(|(kind, _)| kind == SHADING_RATE_PROPERTIES),
                extensions: Vec::new(),
                groups: Vec::new(),
            };
            device.read_groups(first, PROPERTIES);
            Some(device).filter(|it| it.version >= V1_1).ok_or(Error::TooOld)
        }
    }

    /// Keeps exactly the features and extensions that a `VkDeviceCreateInfo` enables.
    ///
    /// # Safety
    ///
    /// `create_info` is null, or valid but for its queues.
    pub unsafe fn enable(&mut self, create_info: *const c_void) -> Result<(), Error> {
        // SAFETY: the caller's promise.
        unsafe {
            let first = expect(create_info, DEVICE_CREATE_INFO, "VkDeviceCreateInfo")?;
            let info = &*first.cast::<DeviceCreateInfo>();
            let name = |place| CStr::from_ptr(*info.extensions.add(place)).to_owned();
            self.set_features(first, (0..info.extension_count as usize).map(name).collect());
            if !info.features.is_null() {
                self.groups.push((CORE, slice::from_raw_parts(info.features, CORE.words).to_vec()));
            }
        }
        Ok(())
    }

    /// # Safety
    ///
    /// `first` starts a valid chain.
    unsafe fn set_features(&mut self, first: *const Header, extensions: Vec<CString>) {
        self.extensions = extensions;
        self.has_shading_rates |= self.has(SHADING_RATES);
        self.groups.retain(|(group, _)| !FEATURES.contains(group));
        // SAFETY: the caller's promise.
        unsafe { self.read_groups(first, FEATURES) };
        // A structure counts for nothing without its extension.
        let (version, extensions) = (self.version, &self.extensions);
        self.groups.retain(|(it, _)| {
            !FEATURES.contains(it)
                || version >= it.core
                || extensions.iter().any(|name| **name == *it.extension)
        });
    }

    /// # Safety
    ///
    /// `first` starts a valid chain.
    unsafe fn read_groups(&mut self, first: *const Header, groups: &[Group]) {
        // SAFETY: the caller's promise.
        for (kind, header) in unsafe { chain(first) } {
            for &group in groups {
                let mut homes = iter::once((group.kind, 0)).chain(group.within);
                let Some((_, place)) = homes.find(|home| home.0 == kind) else { continue };
                // SAFETY: a structure of this kind has these words after its header.
                let words = unsafe {
                    slice::from_raw_parts(header.add(1).cast::<u32>().add(place), group.words)
                };
                self.groups.push((group, words.to_vec()));
            }
        }
    }

    pub(crate) fn has(&self, extension: &CStr) -> bool {
        self.extensions.iter().any(|name| **name == *extension)
    }

    /// The first words of a group, which are zero if the device lacks it.
    pub(crate) fn words<const N: usize>(&self, group: Group) -> [u32; N] {
        let found = self.groups.iter().find(|it| it.0 == group);
        found.and_then(|(_, words)| words.first_chunk().copied()).unwrap_or([0; N])
    }
}
