use std::sync::LazyLock;
pub static P: LazyLock<[f32; 32]> = LazyLock::new(|| {
    let mut p = [0.0; 32];
    let d = [0.66, 195.0, 0.025, 0.78, 0.31, 475.0, 2.0, 14.0, 30.0, 4.0,
 3.0, 90.0, 60.0, 70.0, 99.0, 1.0, 2.0, 3.0, 99999.0, 4.0, 0.0, 0.0, 3.0, 1.0, 0.0, 2.0, 4.0];
    p[..d.len()].copy_from_slice(&d);
    for kv in std::env::var("TP").unwrap_or_default().split(',').filter(|s| !s.is_empty()) {
        let (k, v) = kv.split_once(':').unwrap();
        p[k.parse::<usize>().unwrap()] = v.parse().unwrap();
    }
    p
});
