//! Names for the entrants that were given none. Results are kept by name, so each needs its own.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Component, Path};

use super::entrant::{EngineProtocol, Entrant, MAX_NAME};
use crate::util::text::excerpt;

const INTERPRETERS: [&str; 10] = ["python", "pypy", "node", "java", "sh", "bash", "ruby", "perl", "lua", "php"];
const EXTENSIONS: [&str; 9] = [".exe", ".py", ".js", ".jar", ".sh", ".rb", ".pl", ".lua", ".php"];

pub fn give_names(entrants: &mut [Entrant]) {
    let stable = numbered(entrants.iter().map(first_release_name).collect());
    let choices: Vec<_> = entrants.iter().map(choices).collect();
    let is_own = |index: usize, detail: usize| {
        choices.iter().enumerate().all(|(other, theirs)| other == index || theirs[detail] != choices[index][detail])
    };
    let shortest = |index| choices[index][(0..3).find(|&detail| is_own(index, detail)).unwrap_or(0)].clone();
    // A name that was given stays as it is.
    let settings: Vec<_> =
        entrants.iter().map(|entrant| if entrant.name.is_empty() { settings(entrant) } else { Vec::new() }).collect();
    let names = numbered(with_differences((0..entrants.len()).map(|index| (shortest(index), &settings[index][..]))));
    for ((entrant, name), stable) in entrants.iter_mut().zip(names).zip(stable) {
        (entrant.name, entrant.stable_name) = (name, stable);
    }
}

/// Gives entrants their `stored` names, by index, and numbers any other that has one of those.
pub fn keep_names(entrants: &mut [Entrant], stored: &BTreeMap<usize, String>) {
    let others = (0..entrants.len()).filter(|index| !stored.contains_key(index));
    let others = others.map(|index| (index, entrants[index].name.clone()));
    let (indices, names): (Vec<_>, Vec<_>) = stored.clone().into_iter().chain(others).unzip();
    indices.into_iter().zip(numbered(names)).for_each(|(index, name)| entrants[index].name = name);
}

/// Adds to each name those of its facts that not all players of that name share: `kyudo (Skill Level=5)`.
pub fn with_differences<'a>(players: impl Iterator<Item = (String, &'a [String])>) -> Vec<String> {
    let players: Vec<_> = players.collect();
    let mut shared = HashMap::new();
    for (name, facts) in &players {
        shared.entry(name).or_insert_with(|| HashSet::<&String>::from_iter(*facts)).retain(|fact| facts.contains(fact));
    }
    let told_apart = |(name, facts): &(String, &[String])| {
        let own: Vec<_> = facts.iter().filter(|fact| !shared[name].contains(fact)).map(String::as_str).collect();
        if own.is_empty() { name.clone() } else { format!("{name} ({})", excerpt(&own.join(", "), MAX_NAME)) }
    };
    players.iter().map(told_apart).collect()
}

/// What can differ between two entrants of one program.
fn settings(entrant: &Entrant) -> Vec<String> {
    let mut facts = entrant.option_texts();
    facts.extend([entrant.limits.to_string(), entrant.protocol.name().into()]);
    facts.extend(entrant.program.arguments.iter().cloned());
    facts.extend(entrant.margin.map(|margin| format!("timemargin={}", margin.as_millis())));
    facts
}

/// The name that was given, or that needs no file.
fn plain_name(entrant: &Entrant) -> Option<String> {
    match entrant.protocol {
        _ if !entrant.name.is_empty() => Some(entrant.name.clone()),
        EngineProtocol::BuiltIn(_) => Some(entrant.protocol.name().into()),
        _ => entrant.is_kyudo.then(|| "kyudo".into()),
    }
}

fn first_release_name(entrant: &Entrant) -> String {
    let stem = || entrant.program.command.file_stem().map_or("kyudo".into(), |stem| stem.to_string_lossy());
    plain_name(entrant).unwrap_or_else(|| excerpt(&stem(), MAX_NAME))
}

/// The program or its script, then with its folder, and then with its arguments too.
fn choices(entrant: &Entrant) -> [String; 3] {
    if let Some(name) = plain_name(entrant) {
        return [(); 3].map(|()| name.clone());
    }
    let (program, command) =
        (&entrant.program, entrant.program.command.file_stem().unwrap_or_default().to_string_lossy());
    let is_interpreted = INTERPRETERS.contains(&command.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.'));
    let script = program.arguments.iter().position(|argument| is_interpreted && !argument.starts_with('-'));
    let file = script.map_or(program.command.as_path(), |index| Path::new(&program.arguments[index]));
    let path = program.directory.clone().unwrap_or_default().join(file);
    let parts: Vec<_> = path
        .components()
        .filter(|part| matches!(part, Component::Normal(_)))
        .map(|part| part.as_os_str().to_string_lossy())
        .collect();
    let last = |count: usize| {
        let text = parts[parts.len().saturating_sub(count)..].join("/");
        EXTENSIONS.iter().find_map(|extension| text.strip_suffix(extension)).unwrap_or(&text).to_owned()
    };
    let arguments = program.arguments[script.map_or(0, |index| index + 1)..].join(" ");
    [last(1), last(2), format!("{} {arguments}", last(1))].map(|name| excerpt(name.trim(), MAX_NAME))
}

/// Numbers those that are still alike.
pub fn numbered(names: Vec<String>) -> Vec<String> {
    let (mut taken, mut counts) = (HashSet::new(), HashMap::new());
    let unique = |base: String| {
        let mut name = base.clone();
        while !taken.insert(name.clone()) {
            name = format!("{base}-{}", counts.entry(base.clone()).and_modify(|count| *count += 1).or_insert(2));
        }
        name
    };
    names.into_iter().map(unique).collect()
}
