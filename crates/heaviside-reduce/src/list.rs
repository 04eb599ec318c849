//! Delta debugging on any list.

/// Drops runs of `items` for as long as the rest `holds`: first all, and then ever shorter runs, down to
/// `shortest_run`. It goes from the end, since later items tend to depend on earlier ones.
///
/// To find k items among n takes some 2k log(n) tests, and never more than 2n + log(n).
///
/// ```
/// let mut items = Vec::from_iter(0..1000);
/// let holds = |rest: &[u32]| Ok::<_, ()>(rest.contains(&17) && rest.contains(&800));
/// heaviside_reduce::shrink(&mut items, 1, holds).unwrap();
/// assert_eq!(items, [17, 800]);
/// ```
///
/// # Errors
///
/// The first that `holds` gives. `items` is then the shortest list so far.
pub fn shrink<T: Clone, E>(
    items: &mut Vec<T>,
    shortest_run: usize,
    mut holds: impl FnMut(&[T]) -> Result<bool, E>,
) -> Result<(), E> {
    let mut run = items.len().next_power_of_two();
    while run >= shortest_run.max(1) {
        for start in (0..items.len()).step_by(run).rev() {
            let rest = [&items[..start], items.get(start + run..).unwrap_or_default()].concat();
            if holds(&rest)? {
                *items = rest;
            }
        }
        run = (run / 2).min(items.len().next_power_of_two());
    }
    Ok(())
}
