use std::fs;
use std::sync::Arc;

use heaviside::{HostProfile, Options, Replacements, Shader, Translator};
use heaviside_cache::{Batch, Cache};
use heaviside_case::Case;
use heaviside_tests::{Outcome, build, device, run_shaders, trials};
use heaviside_vulkan::translate;
use libtest_mimic::Trial;

use crate::listing::{hashes, listing};
use crate::{fixture, with_guest};

pub fn trials() -> Vec<Trial> {
    trials![
        an_edited_listing_runs_in_place_of_its_program,
        a_broken_listing_is_reported_once_and_the_original_stands,
        an_unedited_listing_changes_no_module,
        the_cache_keeps_a_replacement_apart_from_its_original,
    ]
    .into()
}

fn stores(value: u32) -> Case {
    let code = format!(
        "MOV R0, c[0x0][0x310]; MOV R1, c[0x0][0x314]; MOV32I R2, {value}; STG.E [R0], R2; EXIT"
    );
    Case { expect: vec![build::words(build::STORAGE, &[value])], ..build::compute(&code, &[0]) }
}

/// A translator with `text` for each of the case's programs, as files of a folder.
fn replacing(
    profile: HostProfile,
    case: &Case,
    text: &str,
) -> Outcome<(Translator, Arc<Replacements>)> {
    let folder = tempfile::tempdir()?;
    for hash in hashes(case) {
        fs::write(folder.path().join(format!("No bloom {hash}.SASS").to_uppercase()), text)?;
    }
    fs::write(folder.path().join("readme.txt"), "This is no listing.")?;
    let (listings, mut options) =
        (Arc::new(Replacements::read(folder.path())?), Options::default());
    options.plans = true;
    let mut translator = Translator::new(profile, options);
    translator.set_replacements(Some(Arc::clone(&listings)));
    Ok((translator, listings))
}

fn code(shaders: &[Shader]) -> Vec<Vec<u32>> {
    shaders.iter().map(|it| it.spirv().to_vec()).collect()
}

fn an_edited_listing_runs_in_place_of_its_program() -> Outcome {
    let (case, profile) = (stores(7), device()?.profile());
    let edited = listing(&case).replace("MOV32I R2, 0x7", "MOV32I R2, 0x4; IADD R2, R2, 0x5");
    let (mut translator, listings) = replacing(profile.clone(), &case, &edited)?;
    let shaders = translate(&mut translator, &case)?;
    assert_eq!(listings.take_problems(), []);
    assert!(case.environments().all(|guest| shaders[0].holds_for(&guest)));
    Ok(stores(9).check(&run_shaders(profile, &case, &shaders)?)?)
}

fn a_broken_listing_is_reported_once_and_the_original_stands() -> Outcome {
    let case = stores(7);
    let original = translate(&mut Translator::default(), &case)?;
    for (text, reason) in [
        ("MOV R0, R1\n  FROB", "line 2, column 3"),
        ("", "no instructions"),
        ("BPT.TRAP 0x1; EXIT", "BPT"),
        (".program fragment\nEXIT", "`.program compute`"),
    ] {
        let (mut translator, listings) = replacing(HostProfile::desktop(), &case, text)?;
        for _ in 0..2 {
            assert_eq!(translate(&mut translator, &case)?, original);
        }
        let problems = listings.take_problems();
        assert!(matches!(&problems[..], [one] if one.reason.contains(reason)), "{problems:?}");
    }
    Ok(())
}

fn an_unedited_listing_changes_no_module() -> Outcome {
    for (name, profile) in [
        ("scenes/smooth/phong", HostProfile::desktop()),
        ("scenes/wireframe/overlay", HostProfile::moltenvk()),
    ] {
        let case = fixture(name);
        let (mut translator, listings) = replacing(profile, &case, &listing(&case))?;
        let replaced = code(&translate(&mut translator, &case)?);
        assert!(
            listings.files().all(|(_, was_met)| was_met) && listings.take_problems().is_empty()
        );
        translator.set_replacements(None);
        assert!(replaced == code(&translate(&mut translator, &case)?), "{name}");
    }
    Ok(())
}

fn the_cache_keeps_a_replacement_apart_from_its_original() -> Outcome {
    let (case, folder) = (stores(7), tempfile::tempdir()?);
    let cache = Cache::open(folder.path())?;
    for value in [9, 7, 8, 9, 7] {
        let (mut translator, _) =
            replacing(HostProfile::desktop(), &case, &listing(&stores(value)))?;
        if value == 7 {
            translator.set_replacements(None);
        }
        let wanted = code(&translate(&mut Translator::default(), &stores(value))?);
        let mut batch = Batch::default();
        let prepared =
            with_guest(&case, |guest| cache.prepare(&mut translator, guest.stages(), &mut batch));
        cache.commit(&mut batch)?;
        assert_eq!(code(&prepared.shaders?), wanted);
        let guest = case.environments().next().expect("it has a stage");
        let found = cache.get(&translator, guest.stage(), &guest);
        assert_eq!(found.map(|it| code(&[it])), (value == 7).then_some(wanted));
    }
    assert_eq!(cache.recording_count(), 1, "only the game's own program is recorded");
    Ok(())
}
