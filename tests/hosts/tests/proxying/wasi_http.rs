//! What is particular to the wasi:http component.

use safety_stack_engine::Bundle;
use safety_stack_host_tests::{Deployment, Host, WasiHttp, variables};

#[test]
#[ignore = "needs `cargo xtask dist`"]
fn instances_may_be_used_again() {
    assert_eq!(crate::failed_scenarios(&WasiHttp::Reused), [""; 0]);
}

#[test]
#[ignore = "needs `cargo xtask dist`"]
fn the_bundle_is_read_from_the_path_that_is_given() {
    let at = |path: &str| {
        let (mut bundle, mut variables) = (Bundle::default(), variables("http://127.0.0.1:1", "ssk_unused"));
        bundle.settings.offline = true;
        variables.insert("SAFETY_STACK_BUNDLE".into(), path.into());
        Deployment { bundle: bundle.to_bytes().unwrap(), variables, upstream: None }
    };
    let urls = WasiHttp::Fresh.start(&["./bundle.json", "/absent.json"].map(at)).unwrap().urls;
    assert!(urls[0].is_ok(), "{urls:?}");
    assert!(urls[1].as_ref().is_err_and(|it| it.contains("/absent.json") && it.contains("no such file")), "{urls:?}");
}
