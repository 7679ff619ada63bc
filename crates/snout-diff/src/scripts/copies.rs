//! Gives two files the surroundings in which their user means them to be compared.

use snout_project::{CONFIG_FILE, Context};

use super::Version;
use super::assumptions::Draft;
use super::code::has_local_code;

/// A script in a copy of the project uses that copy's files. A lone copy of the script uses those of the other version.
pub fn settle_surroundings(old: &mut Version, new: &mut Version) {
    start_in_own_project(&mut old.context, &new.context);
    start_in_own_project(&mut new.context, &old.context);
    // A copy beside the script lacks only the launcher and the overrides that name the script.
    let is_beside = old.context.script.parent() == new.context.script.parent();
    if is_beside && old.context.launch.is_none() || is_lone(old) {
        borrow(&mut old.context, &new.context);
    } else if is_beside && new.context.launch.is_none() || is_lone(new) {
        borrow(&mut new.context, &old.context);
    }
}

/// Pig looks for files in its working folder first, so one that is in the other project would hide this one's files.
fn start_in_own_project(own: &mut Context, other: &Context) {
    if !own.working_folder.starts_with(&own.root)
        && let Ok(below_root) = own.working_folder.strip_prefix(&other.root)
    {
        let same_folder = own.root.join(below_root);
        own.working_folder = if same_folder.is_dir() { same_folder } else { own.root.clone() };
    }
}

/// Whether a script has no configuration, and finds none of the files that it names.
fn is_lone(version: &Version) -> bool {
    let version = version.untrusted();
    let draft = Draft::new(&version);
    !version.context.root.join(CONFIG_FILE).exists() && draft.analysis().files.len() == 1 && !has_local_code(&draft)
}

fn borrow(own: &mut Context, other: &Context) {
    *own = Context { script: own.script.clone(), ..other.clone() };
    own.import_paths.extend(other.data_folders().map(ToOwned::to_owned));
}
