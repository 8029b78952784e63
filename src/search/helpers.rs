//! The threads of one search.

use super::control::Control;
use crate::util::threads;

/// Runs `main` here and `helper(index)` on each further thread, until `main` is done.
pub fn with_helpers<M: Copy + Send, R>(
    threads: usize,
    control: &Control<M>,
    helper: impl Fn(usize) + Sync,
    main: impl FnOnce() -> R,
) -> R {
    std::thread::scope(|scope| {
        for index in 1..threads {
            let helper = &helper;
            if control.must_stop() || !threads::spawn(scope, move || helper(index)) {
                break;
            }
        }
        // Should `main` panic, as a caller's report may, the helpers must not be waited for in vain.
        let result = std::panic::catch_unwind(std::panic::AssertUnwindSafe(main));
        control.dismiss_helpers();
        result.unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}
