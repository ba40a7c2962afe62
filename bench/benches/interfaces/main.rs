//! Every feature through every interface, one request at a time, beside the peers. It needs Linux.
//!
//! `cargo xtask bench CORPORA [--only=FEATURE,…] [--through=INTERFACE,…]`

mod features;
mod interfaces;
mod provider;
mod texts;

use std::time::{Duration, Instant};

use anyhow::{Result, anyhow};
use safety_stack_bench::mocks::Model;
use safety_stack_bench::server::cache_compiled_code;
use safety_stack_bench::{median, opa, option, peers};
use safety_stack_host_tests::envoy::Envoy;
use safety_stack_host_tests::{Deployment, Host, Server, variables};

use features::{FEATURES, Feature};
use interfaces::{Interface, Interfaces, Surroundings};
use provider::Provider;
use texts::Texts;

const INTERFACES: [(&str, Interface); 9] = [
    ("Scan", Interface::Scan),
    ("Library", Interface::Library),
    ("Command", Interface::Command),
    ("HTTP", Interface::Http),
    ("Proxy", Interface::Proxy),
    ("Stream", Interface::Stream),
    ("Node", Interface::Node),
    ("Envoy", Interface::Envoy),
    ("OPA", Interface::Opa),
];
/// A cell has at least so many samples after the first, and as many more as fit in its time.
const SAMPLES: usize = 3;
const TRIES: usize = 5;
const CELL_TIME: Duration = Duration::from_millis(250);

fn main() -> Result<()> {
    cache_compiled_code()?;
    let runtime = tokio::runtime::Runtime::new()?;
    let model = runtime.block_on(async { Model::answering_after(Duration::ZERO) })?;
    let around = Surroundings { runtime, provider: Provider::start()?, opa: opa::start()?, peers: peers::all() };
    let peers = around.peers.iter().enumerate().map(|(index, (name, _))| (*name, Interface::Peer(index)));
    let columns = Vec::from_iter(INTERFACES.into_iter().chain(peers).filter(|(name, _)| is_chosen("through", name)));
    let features = Vec::from_iter(FEATURES.iter().filter(|feature| is_chosen("only", feature.name)));

    let (keeper, mut texts) = (Server::start(1)?, Texts::read()?);
    let with_model = |feature: &&Feature| format!("{}[guardian]\nurl = 'http://{}'\n", feature.settings, model.address);
    let settings = Vec::from_iter(features.iter().map(with_model));
    let deploy = |settings: &String| {
        let (variables, upstream) = (variables(&keeper.url, &keeper.keys.concat()), &around.provider.mock.url);
        Ok(Deployment { bundle: keeper.bundle(settings)?, variables, upstream: Some(upstream.clone()) })
    };
    let deployments = settings.iter().map(deploy).collect::<Result<Vec<_>>>()?;
    let envoy = is_chosen("through", "Envoy").then(|| Envoy.start(&deployments)).transpose()?;

    let names: String = columns.iter().map(|(name, _)| format!(" {name} |")).collect();
    println!("Median ms, and peak MB. Growth is that of the steepest step in size, scaled to ten times the input.\n");
    println!("| Feature | Size |{names} Server's MB | Node's MB |\n{}|", "|---".repeat(columns.len() + 4));
    for (index, ((feature, settings), deployment)) in features.iter().zip(&settings).zip(&deployments).enumerate() {
        let envoy = envoy.as_ref().and_then(|envoy| envoy.urls.get(index).cloned()).transpose();
        let envoy = envoy.map_err(|refusal| anyhow!(refusal))?;
        measure(feature, &mut Interfaces::start(&around, settings, &deployment.bundle, envoy)?, &columns, &mut texts)?;
    }
    Ok(())
}

fn is_chosen(list: &str, name: &str) -> bool {
    option(list).is_none_or(|names| names.split(',').any(|chosen| chosen.eq_ignore_ascii_case(name)))
}

/// Prints a row for each size, and one for the growth.
fn measure(
    feature: &Feature,
    interfaces: &mut Interfaces<'_>,
    columns: &[(&str, Interface)],
    texts: &mut Texts,
) -> Result<()> {
    let mut rows = Vec::new();
    for &(size, label) in feature.sizes {
        let (mut figures, mut cells) = (Vec::new(), String::new());
        for &(_, interface) in columns {
            let time = median_of(|| sample(feature, size, interfaces, interface, texts));
            cells += &format!(" {} |", time.as_ref().map_or_else(ToString::to_string, |&time| rounded(time)));
            figures.push(time.unwrap_or(f64::NAN));
        }
        let [server, node] = interfaces.peaks()?;
        println!("| {} | {label} |{cells} {server:.0} | {node:.0} |", feature.name);
        figures.extend([server, node]);
        rows.push((size as f64, figures));
    }
    let steepest = |column: usize| {
        let growth = |[(small, before), (large, after)]: &[(f64, Vec<f64>); 2]| {
            Some((after.get(column)? / before.get(column)?).powf(1.0 / (large / small).log10()))
        };
        format!(" {:.1}x |", rows.array_windows().filter_map(growth).fold(f64::NAN, f64::max))
    };
    println!(
        "| {} | Growth |{} |",
        feature.name,
        (0..columns.len() + 2).map(steepest).collect::<String>().trim_end_matches(" |")
    );
    Ok(())
}

/// A text that is cut at random can raise a false alarm, which ends the work early. Another is then tried.
fn sample(
    feature: &Feature,
    size: usize,
    interfaces: &mut Interfaces<'_>,
    interface: Interface,
    texts: &mut Texts,
) -> Result<f64> {
    for _ in 0..TRIES {
        let outcome = interfaces.time(interface, (feature.messages)(texts, size), feature.session)?;
        if outcome.stops().is_none_or(|stops| stops == feature.stops) {
            return Ok(outcome.milliseconds);
        }
    }
    Err(anyhow!("wrong verdicts"))
}

/// The first sample only warms up.
fn median_of(mut sample: impl FnMut() -> Result<f64>) -> Result<f64> {
    sample()?;
    let (mut samples, start) = (Vec::new(), Instant::now());
    while samples.len() < SAMPLES || start.elapsed() < CELL_TIME {
        samples.push(sample()?);
    }
    Ok(median(samples))
}

/// To two digits, or to a whole number.
fn rounded(value: f64) -> String {
    format!("{value:.*}", (1.0 - value.log10().floor()).clamp(0.0, 4.0) as usize)
}
