//! The life of an engine's helper threads.

use std::cell::OnceCell;
use std::collections::HashSet;
use std::sync::{Arc, Mutex};
use std::thread::{self, ThreadId};

use crate::engine::{Engine, Game, Variant};
use crate::search::{Limits, Signals};

thread_local!(static TOKEN: OnceCell<Arc<()>> = const { OnceCell::new() });

/// The other threads that take part in a search. Each keeps a clone of `token` until it ends.
fn helpers_of(engine: &Engine, variant: Variant, token: &Arc<()>) -> HashSet<ThreadId> {
    let (signals, seen, caller) = (Signals::default(), Arc::new(Mutex::new(HashSet::new())), thread::current().id());
    let (token, shared) = (Arc::clone(token), Arc::clone(&seen));
    signals.listen_with(move |_| {
        if thread::current().id() != caller {
            TOKEN.with(|kept| _ = kept.set(Arc::clone(&token)));
            shared.lock().unwrap().insert(thread::current().id());
        }
    });
    engine.run(&Game::new(variant), Limits::nodes(5000), &HashSet::new(), &signals, &|_| ()).unwrap();
    seen.lock().unwrap().clone()
}

#[test]
fn the_same_threads_serve_every_search_and_both_games_until_the_engine_is_dropped() {
    let (mut engine, token) = (Engine::new().unwrap(), Arc::new(()));
    assert!(helpers_of(&engine, Variant::Amazons6, &token).is_empty());
    engine.set_threads(3).unwrap();
    let first = helpers_of(&engine, Variant::Amazons6, &token);
    assert_eq!(first.len(), 2);
    for variant in [Variant::Amazons6, Variant::Onitama, Variant::Amazons8] {
        assert_eq!(helpers_of(&engine, variant, &token), first, "{variant}");
        engine.set_hash(2).and(engine.set_threads(3)).unwrap();
    }

    engine.set_threads(2).unwrap();
    assert_eq!(Arc::strong_count(&token), 1, "the old threads have ended");
    assert_eq!((helpers_of(&engine, Variant::Onitama, &token).len(), Arc::strong_count(&token)), (1, 2));
    drop(engine);
    assert_eq!(Arc::strong_count(&token), 1, "the threads end with their engine");
}
