//! Asks the machine's driver for a profile as C would.

// Each handle is live, and each pointer is to a value of the right type.
#![allow(clippy::undocumented_unsafe_blocks)]

use std::ptr::{from_ref, null};

use ash::vk::{self, Handle};
use heaviside::Features;
use heaviside_capi::*;
use heaviside_tests::{Outcome, device, run_trials, trials};

fn main() {
    run_trials(trials![a_query_gives_the_profile_that_ash_does])
}

fn a_query_gives_the_profile_that_ash_does() -> Outcome {
    device()?;
    let application = vk::ApplicationInfo::default().api_version(vk::API_VERSION_1_3);
    unsafe {
        let entry = ash::Entry::load()?;
        let instance = entry.create_instance(
            &vk::InstanceCreateInfo::default().application_info(&application),
            None,
        )?;
        let physical = instance.enumerate_physical_devices()?[0];
        let get_proc = entry.static_fn().get_instance_proc_addr;
        let query = |create_info| {
            let mut profile = HeavisideProfile::default();
            let status = heaviside_profile_query(
                Some(std::mem::transmute::<vk::PFN_vkGetInstanceProcAddr, unsafe extern "C" fn()>(
                    get_proc,
                )),
                instance.handle().as_raw() as _,
                physical.as_raw() as _,
                vk::API_VERSION_1_3,
                create_info,
                &mut profile,
            );
            assert_eq!(status, HeavisideStatus::Ok);
            profile
        };
        let (all, expected) = (query(null()), heaviside_vulkan::host_profile(&instance, physical)?);
        // `host_profile` leaves halves to be asked for.
        assert_eq!(all.features & !Features::FLOAT16.bits(), expected.features.bits());
        assert_eq!(
            (all.quirks, all.denormals),
            (expected.quirks.bits(), expected.denormals.bits())
        );
        assert_eq!(
            (all.essentials, all.samplers),
            (expected.essentials.bits(), expected.descriptors.samplers)
        );
        assert_eq!(
            (all.subgroup_stages, all.feedback_stride),
            (expected.subgroups.stages, expected.stage_limits.feedback_stride)
        );
        let bare = query(from_ref(&vk::DeviceCreateInfo::default()).cast());
        assert!(
            !Features::from_bits_retain(bare.features)
                .intersects(Features::INT64 | Features::DEMOTE)
        );
        instance.destroy_instance(None);
    }
    Ok(())
}
