use std::sync::Arc;
use std::time::Duration;

use futures_util::future::join_all;
use safety_stack_engine::{Escalation, Ground, Held, ReviewCall, ReviewView};
use safety_stack_host::{ReviewOutcome, ReviewQueue, ReviewStatus, Ruling, Settlement};

use crate::{Place, awkward_text};

on_both!(an_approval_is_given_once_and_used_once, the_queue_is_bounded_and_reviews_end);

fn escalation(id: &str, request: &str) -> Escalation {
    let view = serde_json::to_string(&view()).unwrap();
    Escalation {
        decision_id: id.into(),
        request: request.into(),
        grounds: vec![],
        view,
        lifetime_seconds: 600,
        max_pending: 3,
    }
}

fn view() -> ReviewView {
    let part = serde_json::json!({"path": "/message", "text": "Marzipan", "flagged": []});
    ReviewView { parts: vec![serde_json::from_value(part).unwrap()], ..ReviewView::default() }
}

async fn hold(queue: &Arc<dyn ReviewQueue>, caller: &str, escalation: Escalation) -> Held {
    queue.apply(caller, ReviewCall::Hold(escalation)).await.unwrap()
}

async fn status(queue: &Arc<dyn ReviewQueue>, id: &str) -> Option<ReviewStatus> {
    queue.get(id).await.unwrap().map(|review| review.summary.status)
}

async fn an_approval_is_given_once_and_used_once(place: &Place) {
    let (queues, request) = ([place.open().reviews(), place.open().reviews()], awkward_text());
    let [one, other] = &queues;
    assert_eq!(hold(one, "ana", escalation("1", &request)).await, Held::Waiting("1".into()));
    assert_eq!(hold(other, "ana", escalation("2", &request)).await, Held::Waiting("1".into()));
    let review = other.get("1").await.unwrap().unwrap();
    assert_eq!((review.caller.as_str(), review.repeats, review.view), ("ana", 1, Some(view())));
    assert_eq!(status(one, &request).await, None);
    if place.server.is_some() {
        assert_eq!(place.sql("SELECT position('Marzipan'::bytea IN view) FROM views"), "0");
    }

    let records = ["a", "b"];
    let reserved =
        join_all(queues.iter().zip(records).map(|(queue, record)| queue.settle("1", record, Settlement::Reserve)));
    let reserved = reserved.await;
    assert!(reserved.contains(&Ok(true)) && reserved.contains(&Ok(false)), "{reserved:?}");
    let ruling = Ruling { outcome: ReviewOutcome::Approved, reviewer: "Reviewer".into(), reason: "Fine\0".into() };
    for (record, is_reserved) in records.into_iter().zip(reserved) {
        assert_eq!(one.settle("1", record, Settlement::Apply(ruling.clone())).await, is_reserved);
    }
    let review = other.get("1").await.unwrap().unwrap();
    assert_eq!((review.ruling, review.view), (Some(ruling), None));

    assert_eq!(hold(one, "bo", escalation("3", &request)).await, Held::Waiting("3".into()));
    let ground: Ground = serde_json::from_str(r#"{"code": "other", "reason": "Another."}"#).unwrap();
    let wider = Escalation { grounds: vec![ground], ..escalation("4", &request) };
    assert_eq!(hold(one, "ana", wider).await, Held::Waiting("4".into()));
    assert_eq!(hold(one, "ana", escalation("5", &request)).await, Held::Approved("1".into()));
    other.apply("ana", ReviewCall::Retract("5".into())).await.unwrap();
    let held =
        join_all(queues.iter().zip(["6", "7"]).map(|(queue, id)| hold(queue, "ana", escalation(id, &request)))).await;
    assert_eq!(held.iter().filter(|held| **held == Held::Approved("1".into())).count(), 1, "{held:?}");
    assert_eq!(status(one, "1").await, Some(ReviewStatus::Used));
}

async fn the_queue_is_bounded_and_reviews_end(place: &Place) {
    let queues = [place.open().reviews(), place.open().reviews()];
    let [one, other] = &queues;
    hold(one, "bo", Escalation { lifetime_seconds: 1, ..escalation("0", "brief") }).await;
    let ids = ["1", "2", "3", "4", "5", "6"];
    let held =
        join_all(ids.into_iter().zip(queues.iter().cycle()).map(|(id, queue)| hold(queue, "ana", escalation(id, id))));
    assert_eq!(held.await.iter().filter(|held| **held == Held::Full).count(), 3);

    tokio::time::sleep(Duration::from_millis(1100)).await;
    let expired = other.get("0").await.unwrap().unwrap();
    assert_eq!((expired.summary.status, expired.view), (ReviewStatus::Expired, None));
    let pending = Vec::from_iter(other.pending("", u32::MAX).await.unwrap().into_iter().map(|it| it.summary.review_id));
    assert!(pending.len() == 3 && pending.is_sorted(), "{pending:?}");
    assert_eq!(one.pending(&pending[0], 1).await.unwrap()[0].summary.review_id, pending[1]);

    one.apply("bo", ReviewCall::Retract(pending[0].clone())).await.unwrap();
    one.apply("ana", ReviewCall::Retract(pending[1].clone())).await.unwrap();
    assert_eq!(one.erase(vec![pending[2].clone(), "unknown".into()]).await, Ok(1));
    let statuses = join_all(pending.iter().map(|id| status(other, id))).await;
    assert_eq!(statuses, [Some(ReviewStatus::Pending), None, None]);
    if place.server.is_some() {
        assert_eq!(place.sql("SELECT review FROM views"), pending[0]);
    }
}
