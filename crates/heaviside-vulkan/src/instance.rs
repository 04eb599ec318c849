//! The Vulkan instance, and the messages of its validation layer.

use std::ffi::{CStr, c_void};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread::{self, ThreadId};

use ash::{ext, khr, vk};

use crate::error::{Error, Result, need};

const LAYER: &CStr = c"VK_LAYER_KHRONOS_validation";

/// Whether to run under the Khronos validation layer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Validation {
    /// Without it.
    Off,
    /// With it. Each error or warning about the use of the API becomes an [`Error::Validation`].
    On,
}

/// The layer reports on the thread that made the call, so threads that share a device each find
/// their own messages.
type Messages = Mutex<Vec<(ThreadId, String)>>;

pub(crate) struct Instance {
    pub raw: ash::Instance,
    messenger: Option<(ext::debug_utils::Instance, vk::DebugUtilsMessengerEXT)>,
    messages: Arc<Messages>,
    /// Keeps the loader in memory.
    entry: ash::Entry,
}

impl Instance {
    /// The newest version of Vulkan that is used.
    pub const VERSION: u32 = vk::API_VERSION_1_3;

    pub fn new(validation: Validation) -> Result<Self> {
        // SAFETY: the system's Vulkan loader is trusted, and `Self` keeps it loaded.
        let entry = unsafe { ash::Entry::load() }
            .map_err(|error| Error::Unsupported(format!("the Vulkan loader ({error})")))?;
        // SAFETY: the loader is loaded.
        let offered = unsafe { entry.enumerate_instance_extension_properties(None) }?;
        let (mut layers, mut extensions) = (Vec::new(), Vec::new());
        let mut flags = vk::InstanceCreateFlags::empty();
        let portability = khr::portability_enumeration::NAME;
        if offered.iter().any(|it| it.extension_name_as_c_str() == Ok(portability)) {
            extensions.push(portability.as_ptr());
            flags |= vk::InstanceCreateFlags::ENUMERATE_PORTABILITY_KHR;
        }
        if validation == Validation::On {
            layers.push(LAYER.as_ptr());
            extensions.push(ext::debug_utils::NAME.as_ptr());
        }
        let application = vk::ApplicationInfo::default()
            .application_name(c"heaviside")
            .api_version(Self::VERSION);
        let info = vk::InstanceCreateInfo::default()
            .flags(flags)
            .application_info(&application)
            .enabled_layer_names(&layers)
            .enabled_extension_names(&extensions);
        // SAFETY: the names are static C strings.
        let raw = unsafe { entry.create_instance(&info, None) };
        let failure = raw.as_ref().err().copied();
        need(failure != Some(vk::Result::ERROR_LAYER_NOT_PRESENT), "the validation layer")?;
        need(failure != Some(vk::Result::ERROR_INCOMPATIBLE_DRIVER), "a driver")?;
        let mut instance = Self { raw: raw?, messenger: None, messages: Arc::default(), entry };
        if validation == Validation::On {
            instance.listen()?;
        }
        Ok(instance)
    }

    fn listen(&mut self) -> Result<()> {
        type Severity = vk::DebugUtilsMessageSeverityFlagsEXT;
        let info = vk::DebugUtilsMessengerCreateInfoEXT::default()
            .message_severity(Severity::ERROR | Severity::WARNING)
            .message_type(vk::DebugUtilsMessageTypeFlagsEXT::VALIDATION)
            .pfn_user_callback(Some(record))
            .user_data(Arc::as_ptr(&self.messages).cast_mut().cast());
        let functions = ext::debug_utils::Instance::new(&self.entry, &self.raw);
        // SAFETY: the extension is enabled, and `messages` outlives the messenger.
        let messenger = unsafe { functions.create_debug_utils_messenger(&info, None) }?;
        self.messenger = Some((functions, messenger));
        Ok(())
    }

    /// Fails with the messages that this thread has caused since it last asked.
    pub fn check_messages(&self) -> Result<()> {
        let mut messages = self.messages.lock().unwrap_or_else(PoisonError::into_inner);
        let own = messages.extract_if(.., |(thread, _)| *thread == thread::current().id());
        let own: Vec<_> = own.map(|(_, text)| text).collect();
        if own.is_empty() { Ok(()) } else { Err(Error::Validation(own)) }
    }
}

/// # Safety
///
/// `data` must be the layer's, and `messages` must point to live [`Messages`].
unsafe extern "system" fn record(
    _: vk::DebugUtilsMessageSeverityFlagsEXT,
    _: vk::DebugUtilsMessageTypeFlagsEXT,
    data: *const vk::DebugUtilsMessengerCallbackDataEXT<'_>,
    messages: *mut c_void,
) -> vk::Bool32 {
    // SAFETY: the caller's promise.
    let (id, text, messages) = unsafe {
        let data = &*data;
        (data.message_id_name_as_c_str(), data.message_as_c_str(), &*messages.cast::<Messages>())
    };
    let [id, text] = [id, text].map(|part| part.unwrap_or_default().to_string_lossy());
    let mut messages = messages.lock().unwrap_or_else(PoisonError::into_inner);
    messages.push((thread::current().id(), format!("{id}: {text}")));
    vk::FALSE
}

impl Drop for Instance {
    fn drop(&mut self) {
        // SAFETY: the device, which owns this instance, has been destroyed.
        unsafe {
            if let Some((functions, messenger)) = &self.messenger {
                functions.destroy_debug_utils_messenger(*messenger, None);
            }
            self.raw.destroy_instance(None);
        }
    }
}
