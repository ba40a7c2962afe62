//! Graceful shutdown.

use tokio::net::TcpStream;

use crate::probes::{HeldModel, in_background, read_to_end};
use crate::support::{Call, Server, User, eventually};

#[tokio::test]
async fn a_request_under_way_is_answered_and_recorded() {
    for signal in ["TERM", "INT"] {
        let model = HeldModel::start();
        let mut server = model.serve(User::new(), "");
        let idle = server.send_raw("").await;
        let waiting = in_background(server.judge("Hello"));
        model.is_asked().await;
        server.signal(signal);
        eventually("a closed port", async || TcpStream::connect(server.address()).await.is_err()).await;
        assert_eq!(read_to_end(idle).await, "");

        model.release();
        let decision = waiting.await.unwrap().has_status(200).json();
        assert!(server.exit_status().await.success());
        assert_eq!(server.user.recorded_ids(), [decision["id"].as_str().unwrap()]);
    }
}

#[tokio::test]
async fn it_serves_on_while_it_is_not_ready_until_a_second_signal() {
    let mut server = Server::offline("server.shutdown_delay_seconds = 600");
    server.get("/ready").reply().await.has_status(200);
    server.signal("TERM");
    eventually("unreadiness", async || server.get("/ready").reply().await.status == 503).await;
    server.get("/health").reply().await.has_status(200);
    assert_eq!(server.verdict("Hello").await, "allow");
    server.stop().await;
}

#[tokio::test]
async fn a_request_that_outlasts_the_timeout_gets_no_answer() {
    let model = HeldModel::start();
    let mut server = model.serve(User::new(), "server.shutdown_timeout_seconds = 1");
    let waiting = tokio::spawn(server.judge("Hello").send());
    model.is_asked().await;
    server.stop().await;
    assert!(waiting.await.unwrap().is_err());
    assert!(server.log().contains("out of time") && !server.log().contains("did not finish"));
}
