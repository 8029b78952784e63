use std::sync::LazyLock;
pub static P: LazyLock<[f32; 16]> = LazyLock::new(|| {
    let mut p = [0.5, 240.0, 0.0, 1.0, 0.15, 4.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0];
    for kv in std::env::var("TP").unwrap_or_default().split(',').filter(|s| !s.is_empty()) {
        let (k, v) = kv.split_once(':').unwrap();
        p[k.parse::<usize>().unwrap()] = v.parse().unwrap();
    }
    p
});
