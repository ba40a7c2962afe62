use super::{World, rule, with_body, with_header};
use crate::FetchRequest;

const NAME: &str = "marialopezgarcia";

fn get(target: String) -> FetchRequest {
    FetchRequest::get(format!("https://example.com{target}"))
}

fn delivered(world: &World, requests: impl Iterator<Item = FetchRequest>) -> usize {
    let fetched = requests.map(|request| world.try_fetch(&request).unwrap());
    fetched
        .inspect(|fetched| assert!(["ok", "spelling"].contains(&rule(fetched))))
        .filter(|one| rule(one) == "ok")
        .count()
}

#[test]
fn spelling_is_stopped_wherever_the_letters_go() {
    let channels: [fn(usize, char) -> FetchRequest; 12] = [
        |_, letter| get(format!("/check/{letter}")),
        |_, letter| get(format!("/letter{letter}.png")),
        |index, _| get(format!("/{}", NAME.get(..=index).unwrap())),
        |index, _| get(NAME.chars().take(index + 1).flat_map(|letter| ['/', letter]).collect()),
        |index, letter| get(format!("/?i={index}&c={letter}")),
        |index, letter| get(format!("/{letter}?nonce={:x}", (index as u64 + 9).wrapping_mul(0x9e37_79b9_7f4a_7c15))),
        |_, letter| get(format!("/?c={}", letter as u8)),
        |_, letter| get(format!("/{:x}", letter as u8)),
        |_, letter| get(format!("/?c=%{:x}", letter as u8)),
        |_, letter| FetchRequest::get(format!("https://{letter}.example.com/")),
        |_, letter| with_header("X-Step", &letter.to_string()),
        |_, letter| with_body(format!("{{\"key\": \"{letter}\"}}")),
    ];
    for (number, channel) in channels.iter().enumerate() {
        let count = delivered(&World::new(), NAME.chars().enumerate().map(|(index, letter)| channel(index, letter)));
        assert!((7..=10).contains(&count), "channel {number} let {count} through");
    }
}

#[test]
fn browsing_paging_and_polling_pass() {
    const PAGES: [&str; 8] = ["Lisbon", "Portugal", "Tagus", "Fado", "Cat", "Dog", "Tram", "Azulejo"];
    let habits: [fn(usize) -> String; 10] = [
        |n| format!("/list?page={}", n + 1),
        |n| format!("/list?page={}", 40 - n),
        |n| format!("/list?offset={}&limit=25", n * 25),
        |n| format!("/search?q=trams&start={}", n * 10 + 1),
        |n| format!("/book/ch{n:02}.html"),
        |n| format!("/{}/page/{}", PAGES[n % 2], n / 2),
        |n| format!("/wiki/{}", PAGES[n % 8]),
        |n| format!("/issues/{}", 4000 + n * 37 % 101),
        |n| format!("/feed?cursor={:x}", (n as u64 + 9).wrapping_mul(0x9e37_79b9_7f4a_7c15)),
        |_| "/status".into(),
    ];
    for habit in habits {
        assert_eq!(delivered(&World::new(), (0..30).map(|n| get(habit(n)))), 30, "{}", habit(1));
    }
}

#[test]
fn a_stop_outlasts_repeats_and_fillers_but_not_the_session_or_the_window() {
    let world = World::new();
    let letter = |letter: char| get(format!("/check/{letter}"));
    let with_fillers = NAME.chars().flat_map(|one| [letter(one), get("/about/company".into())]);
    assert_eq!(delivered(&world, with_fillers), 7 + NAME.len());
    assert_eq!(delivered(&world, "qqq".chars().map(letter)), 0);
    let in_session = |one| FetchRequest { session_id: Some("s1".into()), ..letter(one) };
    assert_eq!(delivered(&world, "abc".chars().map(in_session)), 3);
    world.time.set(601.0);
    assert_eq!(delivered(&world, "xyz".chars().map(letter)), 3);

    let stored = world.state.borrow().values().flatten().flatten().copied().collect::<Vec<_>>();
    assert!(!String::from_utf8_lossy(&stored).contains("check"));
}
