use std::num::NonZeroU32;
use std::time::Duration;

use safety_stack_host::{ApiKey, Scope};

use crate::{Place, awkward_text};

on_both!(keys_are_listed_as_made_and_stay_revoked);

async fn keys_are_listed_as_made_and_stay_revoked(place: &Place) {
    let (one, other) = (place.open().keys(), place.open().keys());
    assert_eq!(one.list().await.unwrap(), []);
    let mut keys = Vec::from_iter((0..5).map(|_| ApiKey::generate(None).unwrap().0));
    keys.push(ApiKey {
        name: awkward_text(),
        scopes: vec![Scope::All, Scope::AuditRead],
        profile: Some("support-bot".into()),
        rate_limit: NonZeroU32::new(u32::MAX),
        ..ApiKey::generate(Some(Duration::from_secs(60))).unwrap().0
    });
    for key in &keys {
        one.add(key.clone()).await.unwrap();
    }
    assert!(one.add(keys[0].clone()).await.is_err());
    assert_eq!(other.list().await.unwrap(), keys);

    assert!(other.revoke(&keys[1].id).await.unwrap() && other.revoke(&keys[1].id).await.unwrap());
    assert!(!other.revoke(&awkward_text()).await.unwrap());
    let active = Vec::from_iter(one.list().await.unwrap().iter().map(ApiKey::is_active));
    assert_eq!(active, [true, false, true, true, true, true]);
}
