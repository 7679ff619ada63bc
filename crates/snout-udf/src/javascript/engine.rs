//! One JavaScript file, loaded into QuickJS.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Instant;

use rquickjs::context::EvalOptions;
use rquickjs::convert::Coerced;
use rquickjs::function::Args;
use rquickjs::{Context, Ctx, Exception, Function, Object, Runtime};
use snout_data::{Field, Name, Value};

use super::convert::Converter;
use crate::{Echo, Error, Setup};

const PRELUDE: &str = include_str!("../../javascript/prelude.js");
const MAKERS: &str = "pigMakers";
const MOST_MEMORY: usize = 2 << 30;
const MOST_FRAMES: usize = 8;

pub(super) struct Engine {
    context: Context,
    setup: Arc<Setup>,
    is_twin: bool,
    /// What is left of the work that it may do, in QuickJS's own rough measure.
    fuel: Arc<AtomicU64>,
}

/// A function of the file, and the schemas around it.
pub(super) struct CallSchemas {
    pub(super) function: Name,
    pub(super) arguments: Vec<Field>,
    pub(super) result: Field,
}

pub(super) struct LoadError {
    pub(super) error: Error,
    pub(super) is_syntax_error: bool,
}

/// What QuickJS checks now and then while it runs.
struct Limits {
    setup: Arc<Setup>,
    fuel: Arc<AtomicU64>,
    started: Instant,
}

impl Limits {
    /// Each check burns one unit of fuel.
    fn must_stop(&self) -> bool {
        let is_late = self.setup.patience.is_some_and(|patience| self.started.elapsed() > patience);
        let is_spent = self.fuel.try_update(Ordering::Relaxed, Ordering::Relaxed, |fuel| fuel.checked_sub(1)).is_err();
        is_late || is_spent || self.setup.is_cancelled()
    }
}

impl Engine {
    /// Runs the file. The twin prints nothing.
    pub(super) fn load(setup: &Arc<Setup>, path: &str, text: &str, is_twin: bool) -> Result<Engine, LoadError> {
        let engine = Engine::new(setup, is_twin).map_err(|error| LoadError {
            error: Error::failed(format!("JavaScript cannot start: {error}")),
            is_syntax_error: false,
        })?;
        engine.context.with(|ctx| {
            let Err(error) = engine.run_file(&ctx, path, text) else { return Ok(()) };
            let thrown = ctx.catch();
            Err(LoadError { is_syntax_error: is_syntax_error(&thrown), error: engine.explain(&thrown, &error) })
        })?;
        Ok(engine)
    }

    fn new(setup: &Arc<Setup>, is_twin: bool) -> rquickjs::Result<Engine> {
        let runtime = Runtime::new()?;
        runtime.set_memory_limit(MOST_MEMORY);
        let fuel = Arc::new(AtomicU64::new(u64::MAX));
        let limits = Limits { setup: setup.clone(), fuel: fuel.clone(), started: Instant::now() };
        runtime.set_interrupt_handler(Some(Box::new(move || limits.must_stop())));
        Ok(Engine { context: Context::full(&runtime)?, setup: setup.clone(), is_twin, fuel })
    }

    fn run_file(&self, ctx: &Ctx<'_>, path: &str, text: &str) -> rquickjs::Result<()> {
        let echo = if self.is_twin { Echo::Nowhere } else { self.setup.echo.clone() };
        let write = Function::new(ctx.clone(), move |text: String| echo.print(text.as_bytes()))?;
        let prelude: Function<'_> = ctx.eval_with_options(PRELUDE, sloppy("<pig>"))?;
        let makers: Object<'_> = prelude.call((write, self.is_twin))?;
        ctx.globals().prop(MAKERS, makers)?;
        ctx.eval_with_options(text, sloppy(path))
    }

    /// Whether the file defines a function. JavaScript's own globals are not enumerable, and so do not count.
    pub(super) fn has(&self, function: &str) -> bool {
        self.context.with(|ctx| {
            let globals = ctx.globals();
            globals.get::<_, Function<'_>>(function).is_ok()
                && globals.keys::<String>().flatten().any(|key| key == function)
        })
    }

    pub(super) fn output_schema(&self, function: &str) -> Option<String> {
        self.context.with(|ctx| ctx.globals().get::<_, Object<'_>>(function).ok()?.get("outputSchema").ok())
    }

    pub(super) fn fuel(&self) -> u64 {
        self.fuel.load(Ordering::Relaxed)
    }

    /// Lets `work` call a function for rows of arguments. Each call may burn `fuel`, where that is given.
    pub(super) fn with<T>(
        &self,
        schemas: &CallSchemas,
        fuel: Option<u64>,
        work: impl FnOnce(&dyn Fn(&[Value]) -> Result<Value, Error>) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let zone = self.setup.zone();
        self.context.with(|ctx| {
            let explain = |error| self.explain(&ctx.catch(), &error);
            let makers = ctx.globals().get(MAKERS).map_err(explain)?;
            let function: Function<'_> = ctx.globals().get(schemas.function.as_str()).map_err(explain)?;
            let converter = Converter { ctx: &ctx, makers: &makers, tags_numbers: self.is_twin, zone: &zone };
            let call = |row: &[Value]| {
                if let Some(fuel) = fuel {
                    self.fuel.store(fuel, Ordering::Relaxed);
                }
                let mut arguments = Args::new(ctx.clone(), row.len());
                for (index, value) in row.iter().enumerate() {
                    arguments.push_arg(converter.to_js(value, schemas.arguments.get(index).map(|field| &field.ty))?)?;
                }
                converter.result(function.call_arg(arguments)?, &schemas.result)
            };
            work(&|row| call(row).map_err(explain))
        })
    }

    fn explain(&self, thrown: &rquickjs::Value<'_>, error: &rquickjs::Error) -> Error {
        if self.setup.is_cancelled() {
            return Error::cancelled();
        }
        if thrown.is_uncatchable_error() {
            return Error::unavailable("JavaScript gave no answer in time");
        }
        if !error.is_exception() {
            return Error::failed(error.to_string());
        }
        let mut message = match thrown.get::<Coerced<String>>() {
            Ok(text) => text.0,
            Err(_) => "it threw something that has no text".into(),
        };
        let stack = thrown.as_exception().and_then(Exception::stack).unwrap_or_default();
        let own_frames = stack.lines().filter(|frame| !frame.contains("(native)") && !frame.contains("<pig>"));
        for frame in own_frames.take(MOST_FRAMES) {
            message += "\n  ";
            message += frame.trim();
        }
        Error::failed(message)
    }
}

fn is_syntax_error(thrown: &rquickjs::Value<'_>) -> bool {
    let Some(exception) = thrown.as_exception() else { return false };
    matches!(exception.get::<_, String>("name").as_deref(), Ok("SyntaxError"))
}
fn sloppy(path: &str) -> EvalOptions {
    let mut options = EvalOptions::default();
    options.strict = false;
    options.filename = Some(path.into());
    options
}
