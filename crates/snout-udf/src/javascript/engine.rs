//! One JavaScript file, loaded into QuickJS.

use std::io::{self, Write};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Instant;

use rquickjs::context::EvalOptions;
use rquickjs::convert::Coerced;
use rquickjs::function::Args;
use rquickjs::{Context, Ctx, Function, Object, Runtime};
use snout_data::{Field, Name, Value};

use super::convert::Converter;
use crate::{Error, Setup};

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
pub(super) struct Site {
    pub(super) function: Name,
    pub(super) arguments: Vec<Field>,
    pub(super) result: Field,
}

impl Engine {
    /// Runs the file. The twin prints nothing.
    pub(super) fn load(setup: &Arc<Setup>, path: &str, text: &str, is_twin: bool) -> Result<Engine, Error> {
        let broken = |error: rquickjs::Error| Error::failed(format!("JavaScript cannot start: {error}"));
        let runtime = Runtime::new().map_err(broken)?;
        runtime.set_memory_limit(MOST_MEMORY);
        let fuel = Arc::new(AtomicU64::new(u64::MAX));
        let (watched, tank, started) = (setup.clone(), fuel.clone(), Instant::now());
        runtime.set_interrupt_handler(Some(Box::new(move || {
            let is_late = watched.patience.is_some_and(|patience| started.elapsed() > patience);
            let is_spent = tank.try_update(Ordering::Relaxed, Ordering::Relaxed, |fuel| fuel.checked_sub(1)).is_err();
            is_late || is_spent || watched.is_cancelled()
        })));
        let engine = Engine { context: Context::full(&runtime).map_err(broken)?, setup: setup.clone(), is_twin, fuel };
        let echo = setup.echo && !is_twin;
        engine.context.with(|ctx| {
            let run = || {
                let write = Function::new(ctx.clone(), move |text: String| {
                    _ = echo.then(|| io::stdout().write_all(text.as_bytes()));
                })?;
                let makers: Object<'_> =
                    ctx.eval_with_options::<Function<'_>, _>(PRELUDE, sloppy("<pig>"))?.call((write, is_twin))?;
                ctx.globals().prop(MAKERS, makers)?;
                ctx.eval_with_options::<(), _>(text, sloppy(path))
            };
            run().map_err(|error| engine.explain(&ctx, &error))
        })?;
        Ok(engine)
    }

    pub(super) fn has(&self, function: &str) -> bool {
        self.context.with(|ctx| ctx.globals().get::<_, Function<'_>>(function).is_ok())
            && self.context.with(|ctx| ctx.globals().keys::<String>().flatten().any(|key| key == function))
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
        site: &Site,
        fuel: Option<u64>,
        work: impl FnOnce(&dyn Fn(&[Value]) -> Result<Value, Error>) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let zone = self.setup.zone();
        self.context.with(|ctx| {
            let explain = |error| self.explain(&ctx, &error);
            let makers = ctx.globals().get(MAKERS).map_err(explain)?;
            let function: Function<'_> = ctx.globals().get(site.function.as_str()).map_err(explain)?;
            let converter = Converter { ctx: &ctx, makers: &makers, tags_numbers: self.is_twin, zone: &zone };
            let call = |row: &[Value]| {
                fuel.inspect(|fuel| self.fuel.store(*fuel, Ordering::Relaxed));
                let mut arguments = Args::new(ctx.clone(), row.len());
                for (index, value) in row.iter().enumerate() {
                    arguments.push_arg(converter.to_js(value, site.arguments.get(index).map(|field| &field.ty))?)?;
                }
                converter.result(function.call_arg(arguments)?, &site.result)
            };
            work(&|row| call(row).map_err(explain))
        })
    }

    fn explain(&self, ctx: &Ctx<'_>, error: &rquickjs::Error) -> Error {
        let thrown = ctx.catch();
        if self.setup.is_cancelled() {
            return Error::cancelled();
        }
        if thrown.is_uncatchable_error() {
            return Error::unavailable("JavaScript gave no answer in time");
        }
        if !error.is_exception() {
            return Error::failed(error.to_string());
        }
        let summary =
            thrown.get::<Coerced<String>>().map_or("it threw something that has no text".into(), |text| text.0);
        let stack = thrown.as_exception().and_then(|exception| exception.stack()).unwrap_or_default();
        let frames =
            stack.lines().filter(|frame| !frame.contains("(native)") && !frame.contains("<pig>")).take(MOST_FRAMES);
        Error::failed(frames.fold(summary, |message, frame| format!("{message}\n  {}", frame.trim())))
    }
}

fn sloppy(path: &str) -> EvalOptions {
    let mut options = EvalOptions::default();
    options.strict = false;
    options.filename = Some(path.into());
    options
}
