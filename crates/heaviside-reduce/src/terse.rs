//! Writes a case without the fields that have their defaults.

use heaviside_case::Case;
use serde_json::{Value, json};

/// The shortest JSON of a case, on one line.
pub fn terse_json(case: &Case) -> String {
    let mut terse = json!(case);
    let stages = (0..case.stages.len()).map(|it| format!("/stages/{it}"));
    for object in ["".to_owned(), "/draw".to_owned()].into_iter().chain(stages) {
        let fields = terse.pointer(&object).and_then(Value::as_object).cloned().unwrap_or_default();
        for name in fields.keys() {
            let mut without = terse.clone();
            without.pointer_mut(&object).and_then(Value::as_object_mut).map(|it| it.remove(name));
            if serde_json::from_value::<Case>(without.clone()).is_ok_and(|it| it == *case) {
                terse = without;
            }
        }
    }
    terse.to_string()
}
