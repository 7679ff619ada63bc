//! GROUP, COGROUP, JOIN, CROSS and CUBE.

use super::model::{Field, Order, Relation, Ty};
use super::values::Expr;
use super::{Generator, listed};

/// A guess at the different values of one column.
const KEYS: f64 = 6.0;

impl Relation {
    fn bag(&self, groups: f64) -> Field {
        Field {
            name: Some(self.alias.clone()),
            is_nullable: false,
            order: self.order.min(Order::Snout),
            tuples: (self.rows / groups).max(1.0),
            ..Field::of(Ty::Bag(self.fields.clone()))
        }
    }
}

impl Generator {
    fn key(&mut self, input: &Relation, test: impl Fn(&Field) -> bool) -> Option<Expr> {
        let scope = self.scope(&input.fields);
        let fits = |field: &Field| field.is_comparable() && test(field);
        let column = self.path(&scope, fits)?;
        let computed = (column.field.is_key() && self.chance(20)).then(|| self.value(&column.field.ty, &scope, 1));
        // A key that is a constant in parentheses would be a tuple.
        let reads_row = |key: &Expr| scope.columns.iter().any(|column| key.text.contains(&column.text));
        Some(computed.filter(|key| fits(&key.field) && reads_row(key)).unwrap_or(column))
    }

    /// For each input, keys that can be compared with those of the others; and the keys' common types.
    fn keys(&mut self, inputs: &[Relation]) -> Option<(Vec<String>, Vec<Field>)> {
        let (mut written, mut common) = (vec![Vec::new(); inputs.len()], Vec::new());
        for _ in 0..self.pick(&[1, 1, 1, 2]) {
            let mut so_far: Option<Field> = None;
            for (input, written) in inputs.iter().zip(&mut written) {
                let key = self.key(input, |field| so_far.as_ref().is_none_or(|key| key.united(field).is_some()))?;
                (!written.contains(&key.text)).then_some(())?;
                so_far = so_far.map_or(Some(key.field.clone()), |so_far| so_far.united(&key.field));
                written.push(key.text);
            }
            // Pig names the parts of a compound key by rules of its own, so only positions are used.
            common.push(Field { name: None, ..so_far? });
        }
        let clause = |(input, keys): (&Relation, Vec<String>)| match &keys[..] {
            [key] => format!("{} BY {key}", input.alias),
            _ => format!("{} BY ({})", input.alias, listed(keys)),
        };
        Some((inputs.iter().zip(written).map(clause).collect(), common))
    }

    /// The input and one or two others.
    fn inputs(&mut self, input: &Relation) -> Option<Vec<Relation>> {
        (!input.is_ragged || !input.has_schema).then_some(())?;
        let mut inputs = vec![input.clone()];
        for _ in 0..self.pick(&[1, 1, 1, 1, 2]) {
            inputs.push(self.partner(&inputs));
        }
        self.random.shuffle(&mut inputs);
        Some(inputs)
    }

    pub(super) fn group_all(&mut self, input: &Relation) -> Option<Relation> {
        let relation = grouped(vec![Field::of(Ty::Chararray)], std::slice::from_ref(input), 1.0);
        self.define(&format!("GROUP {} ALL", input.alias), Relation { is_scalar: true, ..relation })
    }

    pub(super) fn group(&mut self, input: &Relation) -> Option<Relation> {
        if self.chance(15) {
            return self.group_all(input);
        }
        let inputs = std::slice::from_ref(input);
        if !input.is_ragged && input.fields.iter().all(Field::is_key) && self.chance(15) {
            return self.define(
                &format!("GROUP {} BY *", input.alias),
                grouped(input.fields.clone(), inputs, input.rows.max(1.0)),
            );
        }
        let (clauses, keys) = self.keys(inputs)?;
        self.define(&format!("GROUP {}", clauses[0]), grouped(keys, inputs, KEYS))
    }

    pub(super) fn cogroup(&mut self, input: &Relation) -> Option<Relation> {
        let inputs = self.inputs(input)?;
        let (clauses, keys) = self.keys(&inputs)?;
        let clauses = clauses.into_iter().map(|clause| clause + self.pick(&["", "", "", " OUTER", " INNER"]));
        let text = format!("COGROUP {}", listed(clauses));
        self.define(&text, grouped(keys, &inputs, KEYS))
    }

    pub(super) fn join(&mut self, input: &Relation) -> Option<Relation> {
        let inputs = self.inputs(input)?;
        // Without a schema for the result, its first column counts as a bytearray whatever it holds.
        (inputs.iter().all(|input| input.has_schema) || !inputs[0].has_schema).then_some(())?;
        let (mut clauses, keys) = self.keys(&inputs)?;
        let is_pair = inputs.len() == 2 && inputs.iter().all(|input| input.has_schema);
        let outer = if is_pair { self.pick(&["", "", " LEFT", " LEFT OUTER", " RIGHT", " FULL OUTER"]) } else { "" };
        clauses[0] += outer;
        let mut relation = joined(&inputs, KEYS.powi(keys.len() as i32));
        if !outer.is_empty() {
            for field in &mut relation.fields {
                field.is_nullable = true;
            }
            relation.rows += inputs[0].rows + inputs[1].rows;
        }
        let strategy = match self.random.u8(..12) {
            0 | 1 if outer.is_empty() || outer.starts_with(" LEFT") => {
                relation.order = Order::Nobody;
                " USING 'replicated'"
            }
            2 if is_pair => " USING 'skewed'",
            _ => "",
        };
        self.define(&format!("JOIN {}{strategy}", listed(clauses)), relation)
    }

    pub(super) fn cross(&mut self, input: &Relation) -> Option<Relation> {
        let inputs = self.inputs(input)?;
        let text = format!("CROSS {}", listed(inputs.iter().map(|input| &input.alias)));
        inputs.iter().all(|input| input.has_schema).then_some(())?;
        self.define(&text, Relation { order: Order::Nobody, ..joined(&inputs, 1.0) })
    }

    pub(super) fn cube(&mut self, input: &Relation) -> Option<Relation> {
        (!input.is_ragged && input.fields.iter().all(|field| field.name.is_some())).then_some(())?;
        // A null dimension becomes the text `unknown`, whatever its type, and Pig may mistype a computed one.
        let is_dimension = |field: &Field| field.ty == Ty::Chararray && field.is_plain;
        let texts = (0..input.fields.len()).filter(|&index| is_dimension(&input.fields[index]));
        let chosen = self.some_of(texts.collect(), 3)?;
        let columns = self.columns(&input.fields);
        let (first, second) = chosen.split_at(self.random.usize(1..=chosen.len()));
        let clauses = [first, second].into_iter().filter(|part| !part.is_empty()).map(|part| {
            format!("{}({})", self.pick(&["CUBE", "ROLLUP"]), listed(part.iter().map(|&index| &columns[index].text)))
        });
        let text = format!("CUBE {} BY {}", input.alias, listed(clauses));
        let others = (0..input.fields.len()).filter(|index| !chosen.contains(index));
        let fields = chosen.iter().copied().chain(others).map(|index| input.fields[index].clone()).collect();
        let rows = input.rows * 2f64.powi(chosen.len() as i32);
        let cube = Relation { alias: "cube".into(), fields, rows, order: Order::Nobody, ..input.clone() };
        self.define(&text, grouped(vec![Field::of(Ty::Chararray); chosen.len()], &[cube], KEYS * 2.0))
    }
}

fn grouped(mut keys: Vec<Field>, inputs: &[Relation], groups: f64) -> Relation {
    let key = if keys.len() == 1 { keys.remove(0) } else { Field { is_nullable: false, ..Field::of(Ty::Tuple(keys)) } };
    let key = Field { name: Some("group".into()), ..key };
    Relation {
        alias: String::new(),
        fields: [key].into_iter().chain(inputs.iter().map(|input| input.bag(groups))).collect(),
        has_schema: true,
        is_ragged: false,
        is_scalar: false,
        order: Order::Snout,
        rows: groups,
    }
}

/// `keys` is a guess at the number of different keys.
fn joined(inputs: &[Relation], keys: f64) -> Relation {
    let has_schema = inputs.iter().all(|input| input.has_schema);
    let prefixed = |input: &Relation| input.fields.iter().map(|field| field.prefixed(&input.alias)).collect::<Vec<_>>();
    Relation {
        alias: String::new(),
        fields: if has_schema { inputs.iter().flat_map(prefixed).collect() } else { vec![Field::of(Ty::Bytearray)] },
        has_schema,
        is_ragged: !has_schema,
        is_scalar: false,
        order: inputs.iter().map(|input| input.order).fold(Order::Snout, Order::min),
        rows: inputs.iter().map(|input| input.rows / keys).product::<f64>() * keys,
    }
}
