//! What a proxy under a plan meets in operation: floods, outages, limits and signals.

use std::sync::atomic::AtomicBool;
use std::thread;

use super::*;
use crate::ledger::in_shell;

#[test]
fn a_service_on_this_machine_gets_no_more_slots_than_it_has_cores_to_spare() {
    let sandbox = with_ledger(YEAR);
    let cores = thread::available_parallelism().unwrap().get().max(2);
    for rule in [SERVE, "--deadline 1s"] {
        let too_many = format!("{rule} --slots {cores}");
        let remedy = format!("--slots {}", cores - 1);
        let command = format!("proxy {NOWHERE} {too_many}");
        sandbox.refuses(&command, &[&remedy, "--allow-unproved"]);
        let risky = Running::start(&sandbox, &format!("{too_many} --allow-unproved")).stop();
        has(&risky, &["warning: The service may leak"]);
        let safe = Running::start(&sandbox, &format!("{rule} {remedy}")).stop();
        assert!(!safe.contains("warning"), "{safe}");
    }
}

#[test]
fn a_body_may_be_six_times_the_modulus() {
    let proxy = Running::start(&with_ledger(YEAR), SERVE);
    // The proxy asks for a body that it would take.
    for (length, status) in [(6 * 2400 / 8, "100"), (6 * 2400 / 8 + 1, "413")] {
        let head = "POST / HTTP/1.1\r\nHost: a\r\nExpect: 100-continue\r\nContent-Length";
        let stream = proxy.send("Listening on", &format!("{head}: {length}\r\n\r\n"));
        let first_line = BufReader::new(stream).lines().next().unwrap().unwrap();
        has(&first_line, &[status]);
    }
}

#[test]
fn an_upstream_that_is_down_is_logged_and_spends_nothing() {
    let sandbox = with_ledger(YEAR);
    // A port that is bound and not listening refuses, and no other test can take it.
    let socket = tokio::net::TcpSocket::new_v4().unwrap();
    socket.bind("127.0.0.1:0".parse().unwrap()).unwrap();
    let mut proxy = Running::start_by(SERVE, |arguments| {
        let (start, _) = arguments.split_once("--upstream").unwrap();
        let down = socket.local_addr().unwrap();
        sandbox.command(&format!("{start} --upstream http://{down} {SERVE}"))
    });
    for _ in 0..20 {
        has(&proxy.ask(), &[" 502 "]);
    }
    has(&proxy.operator_page("/ready"), &[" 503 ", "upstream"]);
    has(&proxy.metrics(), &["\nctopt_upstream_up 0\n"]);
    assert_eq!(proxy.stop().matches("can't be reached").count(), 1);
    assert_eq!(sandbox.json("ledger show --ledger key.ledger")["spent"], 0);
}

#[test]
fn a_client_that_floods_leaves_another_its_share_of_the_rate() {
    let sandbox = with_ledger("--key-lifetime 365days --access-rate 2/s");
    let proxy = Running::start(&sandbox, &format!("{SERVE} --client-header x-client"));
    let ask = |client: &str| {
        let request = format!("GET / HTTP/1.0\r\nX-Client: {client}\r\n\r\n");
        read(proxy.send("Listening on", &request))
    };
    let is_over = AtomicBool::new(false);
    while !ask("flood").contains(" 429 ") {}
    let replies = thread::scope(|scope| {
        scope.spawn(|| {
            while !is_over.load(SeqCst) {
                ask("flood");
                thread::sleep(Duration::from_millis(2));
            }
        });
        let replies = [(); 3].map(|()| {
            thread::sleep(Duration::from_millis(1100));
            ask("honest")
        });
        is_over.store(true, SeqCst);
        replies
    });
    for reply in replies {
        has(&reply, &[" 200 "]);
    }
}

#[test]
fn refusals_slow_a_flood_while_another_client_is_busy() {
    let sandbox = with_ledger("--key-lifetime 365days --access-rate 2/s");
    let proxy = Running::start(&sandbox, &format!("{SERVE} --client-header x-client"));
    let is_refused = |client: &str| {
        let request = format!("GET / HTTP/1.0\r\nX-Client: {client}\r\n\r\n");
        read(proxy.send("Listening on", &request)).contains(" 429 ")
    };
    while !is_refused("flood") {}
    is_refused("honest");
    // Thirteen pauses of up to half a second fit in half a second less than once in 10^9 times.
    let (start, mut refusals) = (Instant::now(), 0);
    while start.elapsed() < Duration::from_millis(500) {
        refusals += usize::from(is_refused("flood"));
    }
    assert!(refusals <= 13, "{refusals}");
}

#[test]
fn idle_connections_take_no_file_from_the_ledger_the_metrics_or_a_new_client() {
    let sandbox = with_ledger(YEAR);
    let start = |arguments: &str| in_shell(&sandbox, "ulimit -n 100", arguments);
    let mut proxy = Running::start_by(SERVE, start);
    has(&proxy.log, &["100 files", "at most 34 clients"]);
    let _idle = Vec::from_iter((0..110).map(|_| proxy.send("Listening on", "")));
    has(&proxy.operator_page("/ready"), &[" 200 "]);
    has(&proxy.ask(), &[" 200 "]);
    assert!(!proxy.stop().contains("lost the ledger"));

    let command = format!("proxy {SERVE} {NOWHERE}");
    let ran = in_shell(&sandbox, "ulimit -n 60", &command).output();
    has(&Ran::from(ran.unwrap()).ends(2).stderr, &["ulimit -n"]);
}

#[cfg(target_os = "linux")]
#[test]
fn a_hang_up_that_nohup_has_had_ignored_stays_ignored() {
    let sandbox = Sandbox::new();
    let start = |arguments: &str| in_shell(&sandbox, "trap '' HUP", arguments);
    let proxy = Running::start_by("--deadline 300ms", start);
    proxy.signal(Signal::HUP);
    has(&proxy.ask(), &["the-reply"]);
    has(&proxy.operator_page("/ready"), &[" 200 "]);
}
