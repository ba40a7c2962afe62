//! Flags, variables and the configuration file.

use serde_json::json;

use crate::mock_server::{MockServer, hang, response, verdict};
use crate::support::{Run, User};

#[test]
fn mistakes_are_named_and_exit_with_2() {
    let user = User::new();
    user.write("typo.toml", "\nofline = true");
    let cases: [(&[&str], _); 7] = [
        (&["--config", "typo.toml"], "line 2"),
        (&["--config", "absent.toml"], "absent.toml"),
        (&["--adherence", "6"], "from 1 to 5"),
        (&["--profile", "absent"], "no profile `absent`"),
        (&["--plugin", "absent"], "no plugin `absent`"),
        (&["--constitution", "absent"], "absent"),
        (&["--jsonl", "-"], "cannot be used with"),
    ];
    for (arguments, complaint) in cases {
        user.command(&["check", "--offline", "Hello"]).args(arguments).exits(2).complains(complaint);
    }
    for variable in ["SAFETY_STACK_ENV", "GUARDIAN_ENABLED", "GUARDIAN_TIMEOUT_MS", "GUARDIAN_FALLBACK"] {
        user.command(&["check", "--offline", "Hello"]).env(variable, "wrong").exits(2).complains(variable);
    }
}

#[test]
fn flags_override_the_profile_which_overrides_the_policy() {
    let user = User::new();
    user.write("stack.toml", "offline = true\npolicy.adherence = 2\nprofiles.firm.adherence = 4");
    let cases: [(&[&str], _); 3] =
        [(&[], 2.0), (&["--profile", "firm"], 4.0), (&["--adherence", "5", "--profile", "firm"], 5.0)];
    for (arguments, level) in cases {
        let output = user.command(&["check", "--json", "--config", "stack.toml", "Hello"]).args(arguments).exits(0);
        assert_eq!(output.json()["adherence_level"], level);
    }
}

#[test]
fn staging_and_production_refuse_to_turn_a_critical_part_off() {
    let user = User::new();
    for environment in ["staging", "production"] {
        let check = || {
            let mut command = user.command(&["check", "Hello"]);
            command.env("SAFETY_STACK_ENV", environment);
            command
        };
        let refusal = format!("cannot be turned off in {environment}");
        check().arg("--offline").exits(2).complains(&refusal);
        check().env("GUARDIAN_ENABLED", "false").exits(2).complains(&refusal);
        for setting in ["enabled", "fail_closed", "injection_detection", "pdp_enforcement"] {
            user.write("off.toml", &format!("environment = 'development'\n{setting} = false"));
            check().args(["--config", "off.toml"]).exits(2).complains(setting).complains(&refusal);
        }
    }
}

#[test]
fn the_guardian_follows_its_five_variables() {
    let server = MockServer::ollama(|request| match request.body.contains("\"slow\"") {
        true => hang(),
        false => response(200, &verdict(false)),
    });
    let user = User::new();
    user.write("stack.toml", "guardian.model = 'from-file'\ntier1 = {model = 'fast', timeout_ms = 60000}");
    let check = |variables: &[(&str, &str)], status| {
        let mut command = user.command(&["check", "--json", "--config", "stack.toml", "Hello"]);
        command.env("GUARDIAN_OLLAMA_URL", &server.url).env("GUARDIAN_MODEL", "slow").env("GUARDIAN_TIMEOUT_MS", "300");
        command.envs(variables.iter().copied()).exits(status)
    };
    assert_eq!(check(&[], 12).complains("300 ms").json()["reason_codes"], json!(["guardian_timeout"]));
    check(&[("GUARDIAN_FALLBACK", "escalate")], 11);
    check(&[("GUARDIAN_FALLBACK", "allow")], 0);
    check(&[("GUARDIAN_FALLBACK", "allow"), ("SAFETY_STACK_ENV", "production")], 12);
    assert_eq!(check(&[("GUARDIAN_ENABLED", "false")], 0).stderr, "");
    check(&[("GUARDIAN_MODEL", "quick"), ("GUARDIAN_TIMEOUT_MS", "60000")], 0).prints("\"quick\"");
}
