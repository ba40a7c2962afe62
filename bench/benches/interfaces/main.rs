//! Every feature through every interface, one request at a time, beside the peers. It needs Linux.
//!
//! `cargo xtask bench CORPORA [--only=FEATURE,…] [--through=INTERFACE,…]`

mod features;
mod interfaces;
mod provider;
mod texts;

use std::collections::BTreeMap;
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
    println!("Median ms. Growth is that of the last step in size, scaled to ten times the input.\n");
    println!("| Feature | Size |{names} Server's MB | Verdicts |\n{}|", "|---".repeat(columns.len() + 4));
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
        let (mut verdicts, mut figures, mut cells) = (BTreeMap::new(), Vec::new(), String::new());
        for &(_, interface) in columns {
            let time = median_of(|| {
                let outcome = interfaces.time(interface, (feature.messages)(texts, size))?;
                outcome.verdict().into_iter().for_each(|verdict| *verdicts.entry(verdict).or_insert(0) += 1);
                Ok(outcome.milliseconds)
            });
            cells += &format!(" {} |", time.as_ref().map_or_else(ToString::to_string, |&time| rounded(time)));
            figures.push(time.unwrap_or(f64::NAN));
        }
        let verdicts = Vec::from_iter(verdicts.iter().map(|(verdict, count)| format!("{count} {verdict}")));
        let memory = interfaces.server.peak_mb()?;
        println!("| {} | {label} |{cells} {memory:.0} | {} |", feature.name, verdicts.join(", "));
        figures.push(memory);
        rows.push((size as f64, figures));
    }
    if let [.., (small, before), (large, after)] = &rows[..] {
        let growth = |(before, after): (&f64, &f64)| (after / before).powf(1.0 / (large / small).log10());
        let cells: String = before.iter().zip(after).map(|pair| format!(" {:.1}x |", growth(pair))).collect();
        println!("| {} | Growth |{cells} |", feature.name);
    }
    Ok(())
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
