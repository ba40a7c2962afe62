//! Drives one evaluation: starts the calls that the engine makes and hands back their replies.

use futures_util::stream::FuturesUnordered;
use futures_util::{FutureExt, StreamExt};
use safety_stack_engine::{Call, Decided, Input, Job, Mode, Rejected, Reply, ReviewCall};
use uuid::Uuid;

use crate::Started;
use crate::clock::now;
use crate::sandbox::{Fault, Pool, Seat, Step};

pub(crate) async fn run(
    pool: &Pool,
    mode: Mode,
    input: Input,
    start: impl Fn(Call) -> Started<Reply>,
) -> Result<Decided, Rejected> {
    let mut id = Uuid::now_v7();
    let time = now();
    let job = |id: Uuid, input| Job { id: id.to_string(), time, mode, input };

    let (mut appended, mut held) = (false, false);
    let first_attempt = attempt(pool.seat(job(id, input)), |call| {
        appended |= matches!(call, Call::Audit(_));
        held |= matches!(call, Call::Review(_));
        start(call)
    });
    let mut cause = match first_attempt.await {
        Ok(outcome) => return outcome,
        Err(fault) => fault.to_string(),
    };
    if held {
        // If this fails, an approval stays used, which lets nothing through.
        start(Call::Review(ReviewCall::Retract(id.to_string()))).await;
    }
    if appended {
        // The log already has this id, for a decision that was never released.
        cause = format!("{cause}, so decision {id} was withdrawn");
        id = Uuid::now_v7();
    }
    let outcome = attempt(pool.seat(job(id, Input::Trapped(cause))), start).await;
    outcome.unwrap_or_else(|fault| Err(Rejected(format!("the engine cannot record its own failure: {fault}"))))
}

async fn attempt(
    mut seat: Seat<'_>,
    mut start: impl FnMut(Call) -> Started<Reply>,
) -> Result<Result<Decided, Rejected>, Fault> {
    let mut in_flight = FuturesUnordered::new();
    let mut progress = seat.begin()?;
    loop {
        for (ticket, call) in progress.calls {
            in_flight.push(start(call).map(move |reply| (ticket, reply)));
        }
        if let Step::Finished(outcome) = progress.step {
            return Ok(outcome);
        }
        let (ticket, reply) = in_flight.next().await.ok_or(Fault::Stalled)?;
        progress = seat.resume(ticket, reply)?;
    }
}
