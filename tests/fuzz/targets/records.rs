#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    kyudo::fuzz_records(input);
});
