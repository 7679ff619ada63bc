//! Figures as Markdown tables, and the timing that fills them in.

use std::time::Duration;

use criterion::{BenchmarkId, Criterion, SamplingMode};

pub(crate) struct Table {
    title: &'static str,
    columns: Vec<String>,
    rows: Vec<(String, Vec<Option<Figure>>)>,
}

/// A number and its unit.
type Figure = (f64, &'static str);

impl Table {
    pub(crate) fn new(title: &'static str, columns: impl IntoIterator<Item = String>) -> Table {
        Table { title, columns: columns.into_iter().collect(), rows: Vec::new() }
    }

    pub(crate) fn set(&mut self, row: &str, column: usize, figure: f64, unit: &'static str) {
        let index = self.rows.iter().position(|(name, _)| name == row).unwrap_or_else(|| {
            self.rows.push((row.to_owned(), vec![None; self.columns.len()]));
            self.rows.len() - 1
        });
        self.rows[index].1[column] = Some((figure, unit));
    }

    /// Its last column is the ratio of the last two figures.
    pub(crate) fn print(&self) {
        if self.rows.is_empty() {
            return;
        }
        println!("\n| {} | {} | Growth |", self.title, self.columns.join(" | "));
        println!("|---|{}", "--:|".repeat(self.columns.len() + 1));
        for (name, figures) in &self.rows {
            let shown = |(figure, unit): Figure| {
                let decimals = usize::from(figure < 10.0) + usize::from(figure < 1.0);
                format!("{figure:.decimals$} {unit}")
            };
            let cells: Vec<String> = figures.iter().map(|figure| figure.map(shown).unwrap_or_default()).collect();
            let growth = match figures[..] {
                [.., Some((smaller, _)), Some((larger, _))] => format!("{:.1}", larger / smaller),
                _ => String::new(),
            };
            println!("| {name} | {} | {growth} |", cells.join(" | "));
        }
    }
}

/// Such as `10,000`.
pub(crate) fn grouped(number: usize) -> String {
    if number < 1000 { number.to_string() } else { format!("{},{:03}", grouped(number / 1000), number % 1000) }
}

pub(crate) struct Stopwatch(Criterion);

impl Stopwatch {
    /// There are hundreds of figures, so each gets little time unless the arguments give it more.
    pub(crate) fn new() -> Stopwatch {
        let criterion = Criterion::default().sample_size(10).nresamples(1001);
        let criterion = criterion.warm_up_time(Duration::from_millis(20)).measurement_time(Duration::from_millis(100));
        Stopwatch(criterion.configure_from_args())
    }

    /// Enters the median of the times that `once` gives, unless criterion's filter leaves it out.
    pub(crate) fn time(&mut self, table: &mut Table, row: &str, column: usize, mut once: impl FnMut() -> Duration) {
        let mut times = Vec::new();
        let mut group = self.0.benchmark_group(table.title);
        let id = BenchmarkId::new(row.replace('`', ""), &table.columns[column]);
        group.sampling_mode(SamplingMode::Flat).bench_function(id, |bencher| {
            bencher.iter_custom(|count| (0..count).map(|_| once()).inspect(|time| times.push(*time)).sum());
        });
        times.sort();
        if let Some(median) = times.get(times.len() / 2) {
            table.set(row, column, median.as_secs_f64() * 1e3, "ms");
        }
    }
}
