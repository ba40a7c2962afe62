//! The benchmark's guest under wasmtime, with deadline checks compiled in as in the product.

use std::{path::Path, time::Instant};
use wasmtime::{Config, Engine, Instance, Module, Result, Store, error::Context};

/// Builds the guest under `scratch`.
pub fn compile(scratch: &str) -> Result<Module> {
    let path = safety_stack_guest_build::build_guest("safety-stack-bench-guest", &Path::new(scratch).join("guest"))?;
    Module::new(&Engine::new(Config::new().epoch_interruption(true))?, std::fs::read(path)?)
}

/// One instance.
pub struct Guest {
    store: Store<()>,
    instance: Instance,
}

impl Guest {
    /// Starts it.
    pub fn new(module: &Module) -> Result<Self> {
        let mut store = Store::new(module.engine(), ());
        store.set_epoch_deadline(1);
        Ok(Self { instance: Instance::new(&mut store, module, &[])?, store })
    }

    /// Calls `function` on `text`. Returns its result, and the microseconds that the call took.
    pub fn time(&mut self, function: &str, text: &str) -> Result<(u32, f64)> {
        let address = self.call("input", text.len().try_into()?)?;
        let memory = self.instance.get_memory(&mut self.store, "memory").context("the guest exports no memory")?;
        memory.write(&mut self.store, address as usize, text.as_bytes())?;
        self.instance.get_typed_func::<(), u32>(&mut self.store, "accept")?.call(&mut self.store, ())?;
        let function = self.instance.get_typed_func::<(), u32>(&mut self.store, function)?;
        let start = Instant::now();
        let result = function.call(&mut self.store, ())?;
        Ok((result, start.elapsed().as_secs_f64() * 1e6))
    }

    /// Calls `function` with a number.
    pub fn call(&mut self, function: &str, argument: u32) -> Result<u32> {
        self.instance.get_typed_func(&mut self.store, function)?.call(&mut self.store, argument)
    }
}
