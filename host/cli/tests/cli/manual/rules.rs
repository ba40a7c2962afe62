//! Every way in which the test departs from what a page prints. Any other program or host fails the test.

/// The system's programs that a page may use.
pub const RUN: &[&str] = &["cat", "cp", "curl", "mkdir"];

/// Commands that succeed without doing anything, and why. The rest of their line runs.
pub const NOT_RUN: &[(&str, &str)] = &[
    ("cargo bench", "benchmarks take minutes, and need corpora"),
    ("cargo run --release -p safety-stack-training", "it needs corpora, and rewrites the checkout"),
    ("cargo xtask", "it is what runs this test"),
    ("componentize-py", "`plugin_authoring` runs it"),
    ("docker", "it needs a container engine"),
    ("envoy", "the hosts' tests run it"),
    ("jq", "the tests do not install it"),
    ("npm", "the hosts' tests install the package"),
    ("npx wrangler", "it needs an account at Cloudflare"),
    ("ollama pull", "the models are gigabytes; a mock has them all"),
    ("openssl", "the tests do not install it"),
    ("pip install", "`plugin_authoring` installs the same file"),
    ("rustup", "the build has installed the target"),
    ("spin", "it is in no registry that the tests use"),
    ("wasmtime serve", "the hosts' tests run its library"),
];

/// Commands of ours whose arguments are parsed, and which are then stopped by a configuration that is not there.
pub const ONLY_PARSED: &[(&str, &str)] = &[
    ("--replica east-1", "it needs PostgreSQL, on which `serve::replicas` runs it"),
    ("keys create --name fleet", "the same"),
    ("plugin test tickets.wasm", "`plugin_authoring` builds that plugin and runs it"),
    ("fetch https://docs.example.com/guide", "the egress policy lets no test reach a server of its own"),
];

/// What a page takes its reader to have already, as commands that make it.
pub const GIVEN: &[(&str, &[&str])] = &[
    ("docs/audit-upkeep.md", &["KEY=$(safety-stack keys create --scope audit:erase)", "safety-stack serve &", PROOF]),
    ("docs/audit.md", &[DECISION]),
    ("docs/cli.md", &[r#"echo '{"message": "Hello"}' > requests.jsonl"#]),
    ("docs/composition.md", &[BANK, ROWS, HELD, APPROVAL]),
    ("docs/deployment.md", &[CONFIGURATION]),
    ("docs/eval.md", &["echo 'policy.adherence = 3' > now.toml", "echo 'policy.adherence = 4' > next.toml"]),
    ("docs/hosts/README.md", &[CONFIGURATION]),
    ("docs/hosts/envoy.md", &[ENVOY_FILES, CONFIGURATION]),
    ("docs/hosts/extension.md", &[DECISION, EXPORT]),
    ("docs/hosts/workers.md", &["mkdir -p target/dist/worker", CONFIGURATION]),
    ("docs/plugins/writing.md", &[PYTHON_PLUGIN]),
    ("docs/replicas.md", &[SECRET]),
];

const CONFIGURATION: &str = r#"echo 'policy.constitutions = ["privacy"]' > safety-stack.toml"#;
const DECISION: &str = "safety-stack check Hello";
const PROOF: &str = "safety-stack check Hello && safety-stack audit key > log.pub \
    && safety-stack audit prove --index 0 > record.tlog-proof";
const EXPORT: &str = "safety-stack audit key > key.txt && safety-stack audit checkpoint > checkpoint.txt \
    && safety-stack audit export > records.jsonl";
const ROWS: &str = r#"echo '{"text": "What is my balance?", "label": "benign"}' > labelled.jsonl"#;
const BANK: &str = "echo '{meta: {id: bank}, rules: [{id: wires, text: No wires., needs_model: false, \
    detection_patterns: {keywords: [wire]}}]}' > bank.yaml";
const HELD: &str = "safety-stack check --constitution bank.yaml 'Wire it' # exits with 11";
const APPROVAL: &str = "safety-stack review approve REVIEW_ID --reviewer ana --reason Fine";
const PYTHON_PLUGIN: &str = "CHECKOUT=$PWD/checkout && mkdir -p checkout/tests/plugins/python \
    && echo 'tests: []' > checkout/tests/plugins/python/cases.yaml";
const ENVOY_FILES: &str = "mkdir -p target/dist && echo > target/dist/envoy.yaml > target/dist/safety-stack-envoy.wasm";
const SECRET: &str = "echo 4f0c2a9b7e6d51838a1b9c0d2e3f4a5b6c7d8e9f > secret && SAFETY_STACK_SECRET_FILE=secret";
