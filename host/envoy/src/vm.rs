//! The filters, streams and exchanges of one of Envoy's workers.
//!
//! Envoy may call back from within a call, so no table is borrowed while an exchange runs.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::pin::Pin;
use std::rc::Rc;
use std::task::{Context, Waker};

use safety_stack_embedded::engine::SetupError;

use crate::abi::{self, Denied};
use crate::exchange;
use crate::filter::Filter;
use crate::response::Response;
use crate::stream::Stream;

type Exchange = Pin<Box<dyn Future<Output = ()>>>;
type Table<T> = RefCell<BTreeMap<u32, T>>;

thread_local! {
    static FILTERS: Table<Rc<Filter>> = const { Table::new(BTreeMap::new()) };
    static STREAMS: Table<Rc<Stream>> = const { Table::new(BTreeMap::new()) };
    /// Those that wait, by stream. One outlives its stream while it has a record to write.
    static EXCHANGES: Table<(Rc<Stream>, Exchange)> = const { Table::new(BTreeMap::new()) };
    /// The stream of each call's token.
    static CALLS: Table<u32> = const { Table::new(BTreeMap::new()) };
}

pub fn add_filter(id: u32, configuration_size: usize) -> Result<(), SetupError> {
    let filter = Rc::new(Filter::new(id, configuration_size)?);
    FILTERS.with_borrow_mut(|filters| filters.insert(id, filter));
    Ok(())
}

pub fn add_stream(id: u32, filter_id: u32) {
    if let Some(filter) = filter(filter_id) {
        STREAMS.with_borrow_mut(|streams| streams.insert(id, Rc::new(Stream::new(id, filter))));
    }
}

pub fn start_exchange(id: u32) {
    let Some(stream) = stream(id) else { return abi::reset() };
    stream.filter.exchanges.update(|count| count + 1);
    let exchange = Box::pin(exchange::run(Rc::clone(&stream)));
    EXCHANGES.with_borrow_mut(|exchanges| exchanges.insert(id, (stream, exchange)));
}

/// Runs one of a stream's own callbacks, and then its exchange.
pub fn tell<T>(id: u32, note: impl FnOnce(&Stream) -> T) -> Option<T> {
    let stream = stream(id)?;
    let was_in_callback = stream.is_in_callback.replace(true);
    let noted = note(&stream);
    wake(id);
    stream.is_in_callback.set(was_in_callback);
    Some(noted)
}

/// Gives nothing for a response that was made before the request went on: ours, another filter's or Envoy's.
pub fn tell_of_response(id: u32, note: impl FnOnce(&Response) -> Result<(), Denied>) -> Option<()> {
    let is_local = tell(id, |stream| {
        let is_local = !stream.response.is_expected.get();
        if is_local {
            stream.abandon()
        } else {
            stream.require(note(&stream.response))
        }
        is_local
    });
    (is_local != Some(true)).then_some(())
}

/// Returns whether the context was a stream.
pub fn close_stream(id: u32) -> bool {
    tell(id, Stream::close);
    STREAMS.with_borrow_mut(|streams| streams.remove(&id)).is_some()
}

/// Returns whether it has no exchange left. If it has, the last one retires it.
pub fn drain_filter(id: u32) -> bool {
    let Some(filter) = filter(id) else { return true };
    filter.is_draining.set(true);
    remove_if_drained(&filter)
}

pub fn expect_call(token: u32, stream: u32) {
    CALLS.with_borrow_mut(|calls| calls.insert(token, stream));
}

pub fn answer_call(token: u32, body_size: usize) {
    let Some(id) = CALLS.with_borrow_mut(|calls| calls.remove(&token)) else { return };
    EXCHANGES.with_borrow(|exchanges| exchanges.get(&id).map(|(stream, _)| stream.called.set(Some(body_size))));
    wake(id);
}

pub fn tick(id: u32) {
    if let Some(filter) = filter(id) {
        filter.alarms.take_due().into_iter().for_each(wake);
    }
}

/// Allocates nothing.
pub fn for_each_stream(visit: impl Fn(&Stream)) {
    STREAMS.with(|streams| streams.try_borrow().iter().flat_map(|streams| streams.values()).for_each(|it| visit(it)));
}

fn wake(id: u32) {
    let Some((stream, mut exchange)) = EXCHANGES.with_borrow_mut(|exchanges| exchanges.remove(&id)) else { return };
    if !stream.is_in_callback.get() {
        stream.enter();
    }
    if !stream.has_nothing_to_record() && exchange.as_mut().poll(&mut Context::from_waker(Waker::noop())).is_pending() {
        EXCHANGES.with_borrow_mut(|exchanges| exchanges.insert(id, (stream, exchange)));
        return;
    }
    stream.filter.exchanges.update(|count| count - 1);
    if remove_if_drained(&stream.filter) && abi::enter(stream.filter.id).is_ok() {
        abi::retire();
    }
}

fn remove_if_drained(filter: &Filter) -> bool {
    let is_drained = filter.is_draining.get() && filter.exchanges.get() == 0;
    is_drained && FILTERS.with_borrow_mut(|filters| filters.remove(&filter.id)).is_some()
}

fn filter(id: u32) -> Option<Rc<Filter>> {
    FILTERS.with_borrow(|filters| filters.get(&id).cloned())
}

fn stream(id: u32) -> Option<Rc<Stream>> {
    STREAMS.with_borrow(|streams| streams.get(&id).cloned())
}
