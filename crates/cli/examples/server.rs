//! A loopback server that decrypts ElGamal under a plan, and a client that times its replies.
//!
//!     cargo run --release --example server -- plan.json
//!
//! It shows where the padder goes. The key comes from a fixed seed, and the server hands out
//! plaintexts to anyone on this machine: protect nothing with it.

use std::io::{self, Read, Write};
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use ctopt_bucketing::{Clock, Padder};
use ctopt_workloads::{Backend, Blinding, ElgamalKey, Spec, Workload};
use serde::Deserialize;

const KEY_SEED: u64 = 1;
const PATIENCE: Duration = Duration::from_secs(60);

/// Answers requests until the client hangs up.
fn serve(mut stream: TcpStream, key: &mut ElgamalKey, padder: &Padder<impl Clock>) -> Result<()> {
    while let Some(request) = receive(&mut stream)? {
        // Checking the request and building the reply are padded too, so an error is no faster.
        let padded = padder.run(|| match key.decrypt(&request) {
            Ok(plaintext) => [b"ok: ", &plaintext[..]].concat(),
            Err(_) => b"error: bad ciphertext".to_vec(),
        });
        let reply = padded.unwrap_or_else(|exceeded| {
            // A real server would page someone, and switch to the next key and a new padder.
            eprintln!("server: {exceeded}");
            b"error: key retired".to_vec()
        });
        send(&mut stream, &reply)?;
    }
    Ok(())
}

/// Sends each message encrypted, or a malformed request for `None`. Returns the replies, each with
/// the time that it took.
fn ask(
    mut stream: TcpStream,
    spec: &Spec,
    messages: &[Option<&str>],
) -> Result<Vec<(String, Duration)>> {
    // Stands in for the server's public key.
    let mut key = ElgamalKey::new(spec, KEY_SEED)?;
    let exchange = |message: &Option<&str>| {
        let request = match message {
            Some(message) => key.encrypt(message.as_bytes())?,
            None => b"no ciphertext".to_vec(),
        };
        let sent = Instant::now();
        send(&mut stream, &request)?;
        let reply = receive(&mut stream)?.context("the server hung up")?;
        let took = sent.elapsed();
        Ok((String::from_utf8_lossy(&reply).into_owned(), took))
    };
    messages.iter().map(exchange).collect()
}

/// Runs the server on a free loopback port, for one connection from the client.
fn converse(
    spec: &Spec,
    padder: &Padder<impl Clock>,
    messages: &[Option<&str>],
) -> Result<Vec<(String, Duration)>> {
    let mut key = ElgamalKey::new(spec, KEY_SEED)?;
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
    let client = TcpStream::connect(listener.local_addr()?)?;
    let (server, _) = listener.accept()?;
    for stream in [&client, &server] {
        // A delay in the network stack would undo the padder's precision.
        stream.set_nodelay(true)?;
        stream.set_read_timeout(Some(PATIENCE))?;
    }
    std::thread::scope(|scope| {
        let replies = scope.spawn(|| ask(client, spec, messages));
        serve(server, &mut key, padder)?;
        replies.join().expect("the client doesn't panic")
    })
}

/// Writes a frame: two bytes of length, then the body.
fn send(stream: &mut TcpStream, body: &[u8]) -> Result<()> {
    let length = u16::try_from(body.len())?.to_be_bytes();
    Ok(stream.write_all(&[&length, body].concat())?)
}

/// Reads a frame, or `None` if the other side has hung up.
fn receive(stream: &mut TcpStream) -> Result<Option<Vec<u8>>> {
    let mut length = [0; 2];
    match stream.read_exact(&mut length) {
        Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => return Ok(None),
        result => result?,
    }
    let mut body = vec![0; u16::from_be_bytes(length).into()];
    stream.read_exact(&mut body)?;
    Ok(Some(body))
}

/// The backend and the sizes that a plan chose.
fn spec_of(json: &str) -> Result<Spec> {
    #[derive(Deserialize)]
    struct Plan {
        workload: Workload,
        key: Key,
        choice: Choice,
        blinding: Option<String>,
    }
    #[derive(Deserialize)]
    struct Key {
        modulus_bits: Option<u32>,
    }
    #[derive(Deserialize)]
    struct Choice {
        backend: Backend,
        key_bits: u32,
        exponent_bits: u32,
    }
    let plan: Plan = serde_json::from_str(json.trim_start_matches('\u{feff}'))
        .context("this example needs a plan that chose one of ctopt's own backends")?;
    let mut spec = Spec::new(plan.choice.backend, plan.workload, plan.choice.key_bits);
    spec.modulus_bits = plan.key.modulus_bits.unwrap_or(spec.key_bits);
    spec.exponent_bits = plan.choice.exponent_bits;
    // Where the plan doesn't say, it is what the bound assumes.
    if plan.blinding.as_deref() != Some("squared") {
        spec.blinding = Blinding::Fresh;
    }
    Ok(spec)
}

fn main() -> Result<()> {
    let arguments: Vec<_> = std::env::args_os().skip(1).collect();
    ensure!(
        arguments.len() == 1,
        "give one file, written by `ctopt solve --json`"
    );
    let json = std::fs::read_to_string(&arguments[0]).context("can't read the plan")?;
    let padder = Padder::from_json(&json)?;

    let messages = [Some("one"), Some("two"), None, Some("three"), Some("four")];
    let replies = converse(&spec_of(&json)?, &padder, &messages)?;
    if let Some(schedule) = padder.schedule() {
        let boundaries = schedule
            .boundaries()
            .iter()
            .copied()
            .map(Duration::from_nanos);
        println!("boundaries: {:.3?}", boundaries.collect::<Vec<_>>());
    }
    for (reply, took) in replies {
        println!("{took:>10.3?}  {reply}");
    }
    println!("{:?}", padder.tally());
    Ok(())
}

#[cfg(test)]
mod tests {
    use ctopt_bucketing::SimulatedClock;

    use super::*;

    #[test]
    fn replies_and_errors_are_padded_until_the_key_is_used_up() {
        let json = r#"{"format": "ctopt-plan", "version": 1, "unit": "ns", "workload": "elgamal",
            "key": {"modulus_bits": null}, "warnings": [{"code": "squared-blinding"}],
            "choice": {"backend": "leaky-window", "constant_time": false, "key_bits": 542,
                       "exponent_bits": 541, "boundaries": [1000000, 9000000], "max_queries": 3}}"#;
        let clock = SimulatedClock::new();
        let padder = Padder::from_json(json).unwrap().with_clock(&clock);
        let messages = [Some("a"), None, Some("b"), Some("c")];
        let replies = converse(&spec_of(json).unwrap(), &padder, &messages).unwrap();
        let replies: Vec<_> = replies.iter().map(|(reply, _)| reply).collect();
        assert_eq!(
            replies,
            [
                "ok: a",
                "error: bad ciphertext",
                "ok: b",
                "error: key retired"
            ]
        );
        assert_eq!(padder.tally().released, [3, 0]);
        assert_eq!(clock.elapsed().as_millis(), 3);
    }
}
