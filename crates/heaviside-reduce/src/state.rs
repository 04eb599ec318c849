//! Shrinks what lies around the code and the data.

use heaviside_case::{Case, Draw};
use serde_json::{Value, json};

use crate::Reducer;

fn draw(case: &mut Case) -> Option<&mut Draw> {
    case.draw.as_mut()
}

impl<E> Reducer<'_, '_, E> {
    pub(crate) fn drop_parts(&mut self) -> Result<(), E> {
        self.attempt(|case| {
            (case.tags, case.notes) = Default::default();
            case.stages.iter_mut().for_each(|stage| stage.source = None);
        })?;
        self.drop_from(|case| Some(&mut case.expect))?;
        self.drop_from(|case| Some(&mut case.read))?;
        self.drop_from(|case| Some(&mut case.stages))?;
        self.drop_from(|case| Some(&mut case.memory))?;
        self.drop_from(|case| Some(&mut case.textures))?;
        self.drop_from(|case| Some(&mut case.samplers))?;
        self.drop_from(|case| Some(&mut draw(case)?.attributes))?;
        self.drop_from(|case| Some(&mut draw(case)?.feedback))?;
        self.drop_from(|case| Some(&mut draw(case)?.targets))?;
        for stage in 0..self.case.stages.len() {
            self.attempt(|case| case.stages[stage].vertex_a = None)?;
            self.drop_from(|case| case.stages[stage].state.as_mut())?;
            let buffers = Vec::from_iter(self.case.stages[stage].cbufs.clone());
            self.shrink(buffers, |case, kept| {
                case.stages[stage].cbufs = kept.iter().cloned().collect()
            })?;
        }
        Ok(())
    }

    fn drop_from<T: Clone>(
        &mut self,
        list: impl Fn(&mut Case) -> Option<&mut Vec<T>>,
    ) -> Result<(), E> {
        let items = list(&mut self.case).cloned().unwrap_or_default();
        self.shrink(items, |case, kept| list(case).into_iter().for_each(|it| *it = kept.to_vec()))
    }

    pub(crate) fn lower_counts(&mut self) -> Result<(), E> {
        for axis in 0..3 {
            self.lower(1, |case| Some(&mut case.dispatch.as_mut()?[axis]))?;
            self.lower(1, |case| Some(&mut case.stages[0].workgroup.as_mut()?[axis]))?;
            self.lower(1, |case| draw(case)?.size.get_mut(axis))?;
        }
        self.lower(0, |case| Some(&mut case.stages[0].shared_memory))?;
        self.lower(0, |case| Some(&mut case.stages[0].local_memory))?;
        self.lower(1, |case| Some(&mut draw(case)?.instances))?;
        self.lower(1, |case| Some(&mut draw(case)?.vertices))?;
        self.lower(1, |case| Some(&mut draw(case)?.layers))
    }

    fn lower(
        &mut self,
        least: u32,
        count: impl Fn(&mut Case) -> Option<&mut u32>,
    ) -> Result<(), E> {
        let Some(&mut now) = count(&mut self.case) else { return Ok(()) };
        self.bisect(least as usize, now as usize, |case, less| {
            count(case).into_iter().for_each(|it| *it = less as u32);
        })
    }

    /// Looks for the least number from `least` on that passes, given that `now` does.
    pub(crate) fn bisect(
        &mut self,
        mut least: usize,
        mut now: usize,
        set: impl Fn(&mut Case, usize),
    ) -> Result<(), E> {
        let mut guess = least;
        while least < now {
            match self.attempt(|case| set(case, guess))? {
                true => now = guess,
                false => least = guess + 1,
            }
            guess = least.midpoint(now);
        }
        Ok(())
    }

    pub(crate) fn reset_state(&mut self) -> Result<(), E> {
        self.attempt(|case| case.linked_samplers = false)?;
        self.attempt(|case| case.texture_scale = 1)?;
        if let Value::Object(fields) = json!(self.case.draw) {
            for name in fields.keys() {
                self.attempt(|case| reset_field(case, name))?;
            }
        }
        Ok(())
    }
}

/// By its name in JSON, so that a new field is reset too.
fn reset_field(case: &mut Case, name: &str) {
    if let Value::Object(mut fields) = json!(case.draw) {
        fields.remove(name);
        case.draw = serde_json::from_value(fields.into()).ok();
    }
}
