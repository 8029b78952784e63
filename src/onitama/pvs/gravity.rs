//! How a history learns without overflowing.

/// The nearer `score` is to `limit`, the less a `bonus` moves it that way. No bonus may exceed the limit.
#[inline(always)]
pub fn add_with_gravity(score: &mut i16, bonus: i32, limit: i32) {
    debug_assert!(bonus.abs() <= limit);
    *score += (bonus - i32::from(*score) * bonus.abs() / limit) as i16;
}
