//! Keeps the source in the order that `docs/internals/architecture.md` describes.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use syn::{Item, UseTree};

/// Each may import those in earlier layers, and no others.
const LAYERS: [&[&str]; 10] = [
    &["util"],
    &["game"],
    &["search"],
    &[],
    &["stored"],
    &["engine"],
    &["record"],
    &["protocol", "review"],
    &["services"],
    &["app"],
];
/// Every other folder is a game.
const GAMES: usize = 3;

type Module = Vec<String>;

/// Each module's imports from this crate, as whole paths. Tests may import anything, and are left out.
fn read_imports(folder: &Path, parent: &[String], modules: &mut BTreeMap<Module, Vec<Module>>) {
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        let name = path.file_stem().unwrap().to_str().unwrap();
        let module = if name == "mod" { parent.to_vec() } else { [parent, &[name.into()]].concat() };
        if ["tests", "lib", "main", "page"].contains(&name) {
        } else if path.is_dir() {
            read_imports(&path, &module, modules);
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            let mut imports = Vec::new();
            for item in syn::parse_file(&fs::read_to_string(&path).unwrap()).unwrap().items {
                if let Item::Use(item) = item {
                    flatten(&item.tree, module.clone(), &mut imports);
                }
            }
            modules.insert(module, imports);
        }
    }
}

fn flatten(tree: &UseTree, mut path: Module, paths: &mut Vec<Module>) {
    match tree {
        UseTree::Path(step) => {
            match step.ident.to_string().as_str() {
                "crate" => path.clear(),
                "super" => drop(path.pop()),
                name => path.push(name.into()),
            }
            flatten(&step.tree, path, paths);
        }
        UseTree::Name(name) => paths.push([path, vec![name.ident.to_string()]].concat()),
        UseTree::Group(group) => group.items.iter().for_each(|tree| flatten(tree, path.clone(), paths)),
        UseTree::Rename(_) | UseTree::Glob(_) => paths.push(path),
    }
}

/// For each module, the others that it imports from. A `mod.rs` imports what it hands on.
fn graph() -> BTreeMap<Module, BTreeSet<Module>> {
    let mut modules = BTreeMap::new();
    read_imports(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src"), &[], &mut modules);
    let home = |path: &Module| {
        (1..=path.len()).rev().map(|length| path[..length].to_vec()).find(|start| modules.contains_key(start))
    };
    let others = |module, imports: &[Module]| imports.iter().filter_map(home).filter(|other| other != module).collect();
    modules.iter().map(|(module, imports)| (module.clone(), others(module, imports))).collect()
}

#[test]
fn imports_point_down_the_layers() {
    let layer = |module: &Module| LAYERS.iter().position(|names| names.contains(&module[0].as_str())).unwrap_or(GAMES);
    let graph = graph();
    assert!(graph.values().flatten().count() > 300, "the imports were not found");
    for (module, imports) in &graph {
        imports.iter().for_each(|other| {
            assert!(other[0] == module[0] || layer(other) < layer(module), "{module:?} imports {other:?}")
        });
    }
}
