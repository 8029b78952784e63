//! Search constants that can be tuned by matches. Each is declared once with its range, and read through a function of
//! the same name. Normally that function returns a constant. The `tune` feature turns it into a process-wide option.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// A constant as a spin option. Fractions are given in thousandths.
#[derive(Debug)]
pub struct Tunable {
    pub name: &'static str,
    pub default: u64,
    pub min: u64,
    pub max: u64,
    value: AtomicU64,
}

impl Tunable {
    pub const fn new(name: &'static str, scale: f64, [default, min, max]: [f64; 3]) -> Self {
        assert!(0.0 <= min && min <= default && default <= max);
        let [default, min, max] =
            [(default * scale + 0.5) as u64, (min * scale + 0.5) as u64, (max * scale + 0.5) as u64];
        Self { name, default, min, max, value: AtomicU64::new(default) }
    }

    #[inline(always)]
    pub fn get(&self) -> u64 {
        self.value.load(Relaxed)
    }

    pub fn set(&self, value: u64) {
        self.value.store(value, Relaxed);
    }
}

impl PartialEq for Tunable {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl Eq for Tunable {}

/// Defines a function `name` for each `name: type = default, min..=max;`, and `all`, which lists the options.
macro_rules! tunables {
    ($game:literal: $($(#[$doc:meta])* $name:ident: $type:ident = $default:literal, $min:literal..=$max:literal;)*) => {
        $(
            mod $name {
                use $crate::search::Tunable;

                pub const SCALE: f64 = if (0.5 as $type) as f64 > 0.0 { 1000.0 } else { 1.0 };
                pub static OPTION: Tunable =
                    Tunable::new(concat!($game, "_", stringify!($name)), SCALE, [$default as f64, $min as f64, $max as f64]);
            }

            $(#[$doc])*
            #[inline(always)]
            pub fn $name() -> $type {
                if cfg!(feature = "tune") { ($name::OPTION.get() as f64 / $name::SCALE) as $type } else { $default }
            }
        )*

        pub fn all() -> Vec<&'static $crate::search::Tunable> {
            if cfg!(feature = "tune") { vec![$(&$name::OPTION),*] } else { Vec::new() }
        }
    };
}
pub(crate) use tunables;
