//! Decides whether the first line of a `.csv` or `.tsv` file names its columns.

use snout_data::{Field, Schema, Type, Value, unprefixed};

use super::SavedOutput;
use crate::stand_in::ending_of;
use crate::stored_schema::in_file;
use crate::{FileError, FormatError, InputFile};

pub(super) fn find_headers(outputs: &mut [SavedOutput; 2]) -> Result<(), FileError> {
    let first_lines = [FirstLine::of(&outputs[0])?, FirstLine::of(&outputs[1])?];
    let names: Vec<Option<Vec<String>>> = (0..2)
        .map(|side| match (&first_lines[side], &outputs[side].schema) {
            (Some(line), _) => Some(line.names.clone()),
            (None, schema) => schema.as_ref().map(short_names),
        })
        .collect();
    for (side, line) in first_lines.into_iter().enumerate() {
        let Some(line) = line else { continue };
        let other_has_them = names[1 - side].as_ref().is_some_and(|other| has_all(other, &line.names));
        if line.stands_out || other_has_them {
            let fields: Vec<Field> = line.names.iter().map(|name| Field::named(name, Type::Bytearray)).collect();
            let output = &mut outputs[side];
            output.schema = Some(fields.into());
            output.has_header = true;
            output.description += " with a header";
        }
    }
    Ok(())
}

fn short_names(schema: &Schema) -> Vec<String> {
    schema.iter().filter_map(Field::name).map(|name| unprefixed(name).to_owned()).collect()
}

fn has_all(names: &[String], wanted: &[String]) -> bool {
    wanted.iter().all(|wanted| names.iter().any(|name| name.eq_ignore_ascii_case(wanted)))
}

/// A first line that could be a header: every file begins with it, and its cells are distinct and are not numbers.
struct FirstLine {
    names: Vec<String>,
    /// Whether it is plainly not a row: it has text above a number, or several files begin with it.
    stands_out: bool,
}

impl FirstLine {
    fn of(output: &SavedOutput) -> Result<Option<FirstLine>, FileError> {
        if !output.is_text || output.recognised.is_none() || output.schema.is_some() {
            return Ok(None);
        }
        let mut found: Option<FirstLine> = None;
        for file in output.found.inputs.iter().filter(|file| file.size > 0) {
            if !matches!(&*ending_of(file), "csv" | "tsv") {
                return Ok(None);
            }
            let [first, second] = first_two_rows(output, file).map_err(in_file(file))?;
            let names: Vec<String> = first.iter().map(Value::to_string).collect();
            match &mut found {
                Some(line) if line.names == names => line.stands_out = true,
                None if could_be_names(&names) => {
                    let stands_out = second.iter().any(|cell| is_number(&cell.to_string()));
                    found = Some(FirstLine { names, stands_out });
                }
                _ => return Ok(None),
            }
        }
        Ok(found)
    }
}

fn first_two_rows(output: &SavedOutput, file: &InputFile) -> Result<[Vec<Value>; 2], FormatError> {
    let mut reader = output.format.open(file, file.open()?)?;
    let (mut first, mut second) = (Vec::new(), Vec::new());
    if reader.read(&mut first)? {
        reader.read(&mut second)?;
    }
    Ok([first, second])
}

fn could_be_names(cells: &[String]) -> bool {
    let is_name = |cell: &String| cell.starts_with(|letter: char| letter.is_alphabetic() || letter == '_');
    let is_first_of_its_kind = |(index, cell): (usize, &String)| !cells[..index].contains(cell);
    !cells.is_empty() && cells.iter().all(is_name) && cells.iter().enumerate().all(is_first_of_its_kind)
}

fn is_number(text: &str) -> bool {
    text.parse::<f64>().is_ok_and(f64::is_finite)
}
