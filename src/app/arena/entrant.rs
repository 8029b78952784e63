//! An engine as the command line describes it: `cmd=./new name=new option.Threads=2`.

use std::time::Duration;

use super::limits::{Allotment, MAX_SECONDS, seconds};
use crate::app::client::Program;
use crate::protocol::Dialect;
use crate::util::text::{excerpt, quote};

const MAX_NAME: usize = 80;
const KEYS: &str = "cmd, name, arg, args, dir, proto, option.NAME, tc, st, movetime, nodes, depth or timemargin";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EngineProtocol {
    Lines(Dialect),
    Botzone,
}

impl EngineProtocol {
    pub fn name(self) -> &'static str {
        match self {
            Self::Lines(dialect) => dialect.name(),
            Self::Botzone => "botzone",
        }
    }
}

#[derive(Clone, Debug)]
pub struct Entrant {
    pub name: String,
    pub program: Program,
    /// Whether no command was given, so that the program is this one.
    pub is_kyudo: bool,
    pub protocol: EngineProtocol,
    pub options: Vec<(String, String)>,
    pub limits: Allotment,
    pub margin: Option<Duration>,
}

impl Entrant {
    /// Later settings override earlier ones. An engine with no limit of its own gets `limits`.
    pub fn parse<'a>(
        settings: impl Iterator<Item = &'a String>,
        limits: Allotment,
        margin: Option<Duration>,
    ) -> Result<Self, String> {
        let mut entrant = Self {
            name: String::new(),
            program: Program::default(),
            is_kyudo: true,
            protocol: EngineProtocol::Lines(Dialect::Uci),
            options: Vec::new(),
            limits: Allotment::default(),
            margin,
        };
        for setting in settings {
            let (key, value) = setting.split_once('=').ok_or_else(|| format!("{} is not KEY=VALUE", quote(setting)))?;
            entrant.set(key, value).map_err(|reason| format!("in {}: {reason}", quote(setting)))?;
        }
        if entrant.name.is_empty() {
            let file = entrant.program.command.file_stem().filter(|_| !entrant.is_kyudo);
            entrant.name = excerpt(&file.map_or("kyudo".into(), |file| file.to_string_lossy()), MAX_NAME);
        }
        if entrant.protocol == EngineProtocol::Botzone {
            if !entrant.options.is_empty() || (Allotment { movetime: None, ..entrant.limits }) != Allotment::default() {
                return Err(format!(
                    "the Botzone bot {} can be given no option, and no limit but movetime",
                    quote(&entrant.name)
                ));
            }
            entrant.limits.movetime.get_or_insert(Duration::from_secs(1));
        }
        Ok(Self { limits: entrant.limits.or(limits), ..entrant })
    }

    fn set(&mut self, key: &str, value: &str) -> Result<(), String> {
        let number = |most: u64| {
            value
                .parse()
                .ok()
                .filter(|&number| number <= most)
                .ok_or(format!("the value must be a whole number up to {most}"))
        };
        let milliseconds = || number(MAX_SECONDS as u64 * 1000).map(Duration::from_millis);
        match key.to_ascii_lowercase().as_str() {
            "cmd" => (self.program.command, self.is_kyudo) = (value.into(), false),
            "name" => self.name = excerpt(value.trim(), MAX_NAME),
            "arg" => self.program.arguments.push(value.into()),
            "args" => self.program.arguments.extend(shlex::split(value).ok_or("a quote is not closed")?),
            "dir" => self.program.directory = Some(value.into()),
            "proto" => {
                self.protocol = match value.to_ascii_lowercase().as_str() {
                    "uci" => EngineProtocol::Lines(Dialect::Uci),
                    "ugi" => EngineProtocol::Lines(Dialect::Ugi),
                    "botzone" => EngineProtocol::Botzone,
                    _ => return Err("the protocols are uci, ugi and botzone".into()),
                }
            }
            "tc" => self.limits.clock = Some(value.parse()?),
            "st" => self.limits.movetime = Some(seconds(value)?),
            "movetime" => self.limits.movetime = Some(milliseconds()?),
            "nodes" => self.limits.nodes = Some(number(u64::MAX)?),
            "depth" => self.limits.depth = Some(number(u32::MAX.into())?),
            "timemargin" => self.margin = Some(milliseconds()?),
            lower if lower.starts_with("option.") && (lower.to_owned() + value).contains(char::is_control) => {
                return Err("an option cannot hold a line break or another control character".into());
            }
            lower if lower.starts_with("option.") => self.options.push((key["option.".len()..].into(), value.into())),
            _ => return Err(format!("the keys are {KEYS}")),
        }
        Ok(())
    }
}

/// Numbers the entrants that share a name, since results are kept by name.
pub fn make_names_distinct(entrants: &mut [Entrant]) {
    for index in 1..entrants.len() {
        let base = entrants[index].name.clone();
        for number in 2.. {
            if entrants[..index].iter().all(|earlier| earlier.name != entrants[index].name) {
                break;
            }
            entrants[index].name = format!("{base}-{number}");
        }
    }
}
