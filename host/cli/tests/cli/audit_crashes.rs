use std::collections::HashSet;
use std::io::{BufRead, BufReader, Read, Write};
use std::process::Stdio;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::Duration;

use safety_stack_transparency::{Checkpoint, Frontier, PublicKey, leaf_hash};
use serde_json::Value;

use crate::support::{Run, User};

/// Kills a busy `check` some time after its first decision, and gives the ids that it printed.
fn killed_writer(user: &User, delay: Duration) -> Vec<String> {
    let mut child = user.command(&["check", "--offline", "--jsonl", "-"]).stderr(Stdio::inherit()).spawn().unwrap();
    let (mut stdin, mut stdout) = (child.stdin.take().unwrap(), BufReader::new(child.stdout.take().unwrap()));
    let mut printed = Vec::new();
    thread::scope(|scope| {
        scope.spawn(move || while stdin.write_all(b"{\"message\": \"Hello\"}\n").is_ok() {});
        assert!(stdout.read_until(b'\n', &mut printed).unwrap() > 0, "the writer stopped by itself");
        scope.spawn(|| stdout.read_to_end(&mut printed).unwrap());
        thread::sleep(delay);
        child.kill().unwrap();
    });
    assert_eq!(child.wait().unwrap().code(), None);
    let decisions = printed.split(|byte| *byte == b'\n').filter_map(|line| serde_json::from_slice::<Value>(line).ok());
    decisions.map(|decision| decision["id"].as_str().unwrap().into()).collect()
}

#[test]
fn two_hundred_kills_lose_no_decision_and_fork_no_checkpoint() {
    let user = User::new();
    user.command(&["check", "--offline", "Hello"]).exits(0);
    let finished = AtomicBool::new(false);
    let (returned, notes) = thread::scope(|scope| {
        let signer = scope.spawn(|| {
            let mut notes = Vec::new();
            while !finished.load(Ordering::Relaxed) {
                let mut killed = user.command(&["audit", "checkpoint"]).spawn().unwrap();
                thread::sleep(Duration::from_micros(notes.len() as u64 * 370 % 8000));
                killed.kill().unwrap();
                notes.push(String::from_utf8(killed.wait_with_output().unwrap().stdout).unwrap());
                notes.push(user.command(&["audit", "checkpoint"]).exits(0).stdout);
                thread::sleep(Duration::from_millis(50));
            }
            notes
        });
        let kills = || (0..100).flat_map(|round| killed_writer(&user, Duration::from_micros(round * 300))).collect();
        let writers: [thread::Result<Vec<String>>; 2] =
            [(); 2].map(|()| scope.spawn(kills)).map(|writer| writer.join());
        finished.store(true, Ordering::Relaxed);
        (writers.map(Result::unwrap).concat(), signer.join().unwrap())
    });

    user.command(&["audit", "verify"]).exits(0);
    let export = user.command(&["audit", "export"]).exits(0).stdout;
    let mut frontier = Frontier::default();
    let (mut heads, mut recorded) = (vec![frontier.head()], HashSet::new());
    for line in export.lines() {
        frontier.push(leaf_hash(line.as_bytes()), |_| {});
        heads.push(frontier.head());
        assert!(recorded.insert(serde_json::from_str::<Value>(line).unwrap()["id"].as_str().unwrap().to_owned()));
    }
    assert!(returned.len() >= 200 && returned.iter().all(|id| recorded.contains(id)));

    let key: PublicKey = user.command(&["audit", "key"]).exits(0).stdout.parse().unwrap();
    let notes = notes.iter().filter(|note| !note.is_empty());
    let signed: Vec<_> = notes.map(|note| Checkpoint::open(note, &key).unwrap().head()).collect();
    assert!(signed.len() > 1 && signed.iter().all(|head| heads[head.size as usize] == *head));
    println!("{} returned, {} recorded, {} checkpoints", returned.len(), recorded.len(), signed.len());
}

#[test]
fn a_kill_while_the_log_is_being_made_leaves_it_usable() {
    for round in 0..40 {
        let user = User::new();
        let checkpoint = || user.command(&["audit", "checkpoint", "--data-dir", "."]);
        let mut killed = checkpoint().spawn().unwrap();
        thread::sleep(Duration::from_micros(round * 400));
        killed.kill().unwrap();
        killed.wait().unwrap();
        checkpoint().exits(0);
        user.command(&["audit", "verify", "--data-dir", "."]).exits(0);
    }
}
