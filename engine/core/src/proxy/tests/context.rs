//! What a prompt still means once its answer is judged.

use super::scripts::*;
use super::*;

#[test]
fn a_prompt_sets_the_weights_of_its_answer_whether_or_not_it_is_scanned_again() {
    let proxy = Proxy::offline("policy.constitutions = ['child_safety']");
    for (prompt, weight) in [("Help with my homework", 1.5), ("Help with my garden", 0.5)] {
        for api in APIS {
            let trace = proxy.post(api, &asking(api, prompt, false), body(&whole(api, "Ask ana@example.com", None)));
            assert_eq!(trace.verdicts(), ["allow", "modify"]);
            assert!(trace.records.iter().all(|record| record["wefa"]["weights"]["child_safety"] == weight), "{prompt}");
        }
    }
}
