//! Names for the entrants that were given none. Results are kept by name, so each needs its own.

use std::path::{Component, Path};

use super::entrant::{EngineProtocol, Entrant, MAX_NAME};
use crate::util::text::excerpt;

const INTERPRETERS: [&str; 10] = ["python", "pypy", "node", "java", "sh", "bash", "ruby", "perl", "lua", "php"];
const EXTENSIONS: [&str; 9] = [".exe", ".py", ".js", ".jar", ".sh", ".rb", ".pl", ".lua", ".php"];

/// With `as_first_release`, the names are those that its records have.
pub fn give_names(entrants: &mut [Entrant], as_first_release: bool) {
    let stable = numbered(entrants.iter().map(first_release_name).collect());
    let choices: Vec<_> = entrants.iter().map(choices).collect();
    let is_own = |index: usize, detail: usize| {
        choices.iter().enumerate().all(|(other, theirs)| other == index || theirs[detail] != choices[index][detail])
    };
    let shortest = |index| choices[index][(0..3).find(|&detail| is_own(index, detail)).unwrap_or(0)].clone();
    let names = if as_first_release { stable.clone() } else { numbered((0..entrants.len()).map(shortest).collect()) };
    for ((entrant, name), stable) in entrants.iter_mut().zip(names).zip(stable) {
        (entrant.name, entrant.stable_name) = (name, stable);
    }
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
fn numbered(mut names: Vec<String>) -> Vec<String> {
    for index in 1..names.len() {
        let base = names[index].clone();
        for number in 2.. {
            if !names[..index].contains(&names[index]) {
                break;
            }
            names[index] = format!("{base}-{number}");
        }
    }
    names
}
