//! Three replicas behind nginx, on a real redis-server. They run with `--ignored`.

use std::net::{TcpListener, TcpStream};
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use serde_json::json;

use crate::support::{Http, HttpServer, Process, eventually, text};
use crate::{act, answered, listen_to, probe, said};

const OLD_KEY: &str = "old-key-0123456789abcdef0123456789abcdef";
const NEW_KEY: &str = "new-key-0123456789abcdef0123456789abcdef";
const LIMIT: usize = 20;
const CALLERS: usize = 8;

fn token(caller: usize) -> String {
    format!("caller-{caller}-0123456789abcdef")
}

fn free_port() -> u16 {
    TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port()
}

fn start_on(port: u16, command: &mut Command) -> Process {
    let process = Process::start(command.stdout(Stdio::null()));
    eventually(|| TcpStream::connect(("127.0.0.1", port)).ok());
    process
}

fn redis(port: u16, flags: &[&str]) -> Process {
    start_on(
        port,
        Command::new("redis-server")
            .args(["--bind", "127.0.0.1", "--save", "", "--port", &port.to_string()])
            .args(flags),
    )
}

fn replica(url: &str, keys: &str) -> Command {
    let tokens: Vec<String> = (0..CALLERS).map(|caller| format!("{caller} {}", token(caller))).collect();
    let mut command = probe(&["--redis", url]);
    command.env("MCP_SIGNING_KEYS", keys).env("MCP_TOKENS", tokens.join(";"));
    command
}

struct Cluster {
    port: u16,
    store: Option<Process>,
    replicas: Vec<HttpServer>,
    front: Http,
    _nginx: (Process, tempfile::TempDir),
}

impl Cluster {
    fn start() -> Self {
        let port = free_port();
        let store = redis(port, &[]);
        let replicas: Vec<_> =
            (0..3).map(|_| HttpServer::start(&mut replica(&format!("redis://127.0.0.1:{port}"), OLD_KEY))).collect();
        let (folder, front) = (tempfile::tempdir().unwrap(), free_port());
        let servers: String =
            replicas.iter().map(|replica| format!("server {} max_fails=0;", replica.address)).collect();
        let temporary = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"]
            .map(|kind| format!("{kind}_temp_path {kind};"))
            .concat();
        let config = format!(
            "daemon off; master_process off; pid pid; error_log stderr; events {{}}
             http {{ access_log off; {temporary} upstream mcp {{ {servers} keepalive 16; }}
             server {{ listen 127.0.0.1:{front}; location / {{ proxy_pass http://mcp; proxy_http_version 1.1;
             proxy_set_header Connection \"\"; proxy_set_header Host $host; proxy_buffering off; }} }} }}"
        );
        std::fs::write(folder.path().join("nginx.conf"), config).unwrap();
        let nginx = start_on(
            front,
            Command::new("nginx").arg("-p").arg(folder.path()).args(["-e", "stderr", "-c", "nginx.conf"]),
        );
        Self {
            port,
            store: Some(store),
            replicas,
            front: Http::new(&format!("127.0.0.1:{front}")),
            _nginx: (nginx, folder),
        }
    }

    fn restart(&mut self, index: usize, keys: &str) {
        let old = &mut self.replicas[index];
        old.process.signal("TERM");
        assert!(old.process.exited_well());
        *old = HttpServer::start_at(&mut replica(&format!("redis://127.0.0.1:{}", self.port), keys), &old.address);
    }

    fn direct(&self, index: usize) -> Http {
        self.replicas[index].client().bearing(&token(0))
    }

    fn await_log(&self, part: &str, count: usize) {
        self.replicas
            .iter()
            .for_each(|replica| eventually(|| (replica.process.log().matches(part).count() == count).then_some(())));
    }
}

/// How many of 120 concurrent calls by `caller` pass the limit.
fn admitted(front: &Http, caller: usize) -> usize {
    let client = front.bearing(&token(caller));
    let some = || (0..10).filter(|_| text(&client.call("limited", json!({}))) == "admitted").count();
    std::thread::scope(|scope| [(); 12].map(|()| scope.spawn(some)).map(|thread| thread.join().unwrap()).iter().sum())
}

/// Runs `change` while four clients call without pause. Every call must succeed, and soon.
fn under_load(front: &Http, change: impl FnOnce()) {
    let (done, calls, start) = (AtomicBool::new(false), AtomicUsize::new(0), Instant::now());
    let call = || {
        while !done.load(Ordering::Relaxed) && start.elapsed() < Duration::from_secs(60) {
            let sent = Instant::now();
            assert_eq!(said(&front.bearing(&token(0)).call("act", act("sleep", "fine", 20))), "fine");
            assert!(sent.elapsed() < Duration::from_secs(5));
            calls.fetch_add(1, Ordering::Relaxed);
        }
    };
    std::thread::scope(|scope| {
        (0..4).for_each(|_| drop(scope.spawn(call)));
        eventually(|| (calls.load(Ordering::Relaxed) > 20).then_some(()));
        change();
        done.store(true, Ordering::Relaxed);
    });
}

#[test]
#[ignore = "needs redis-server and nginx"]
fn a_limit_of_n_admits_n_across_replicas() {
    let cluster = Cluster::start();
    assert_eq!([admitted(&cluster.front, 1), admitted(&cluster.front, 2)], [LIMIT; 2]);
    cluster.replicas.iter().for_each(|replica| drop(replica.process.logged("rate_limited")));
}

#[test]
#[ignore = "needs redis-server and nginx"]
fn an_update_reaches_each_replicas_subscribers_once() {
    let cluster = Cluster::start();
    let mut streams = [cluster.direct(0), cluster.direct(1), cluster.front.bearing(&token(1))]
        .map(|client| client.request("subscriptions/listen", listen_to(&["probe://notes", "files://docs/a"])));
    streams.iter_mut().for_each(|stream| drop(stream.message()));
    for uri in ["probe://notes", "files://docs/a"] {
        cluster.direct(0).call("act", act("touch", uri, 0));
        streams.iter_mut().for_each(|stream| assert_eq!(stream.message()["params"]["uri"], uri));
    }
}

#[test]
#[ignore = "needs redis-server and nginx"]
fn a_confirmation_crosses_replicas_and_a_key_rotation() {
    let mut cluster = Cluster::start();
    let call = json!({ "name": "erase", "arguments": { "text": "all" } });
    let retry = answered(
        &call,
        &cluster.direct(0).request("tools/call", call.clone()).message(),
        json!({ "action": "accept" }),
    );
    assert_eq!(text(&cluster.direct(1).request("tools/call", retry.clone()).message()), "erased all");
    cluster.restart(1, &format!("{NEW_KEY},{OLD_KEY}"));
    cluster.restart(2, NEW_KEY);
    assert_eq!(text(&cluster.direct(1).request("tools/call", retry.clone()).message()), "erased all");
    assert_eq!(cluster.direct(2).request("tools/call", retry).message()["error"]["code"], -32602);
}

#[test]
#[ignore = "needs redis-server and nginx"]
fn a_rolling_restart_under_load_fails_no_call() {
    let mut cluster = Cluster::start();
    under_load(&cluster.front.clone(), || (0..6).for_each(|round| cluster.restart(round % 3, OLD_KEY)));
}

#[test]
#[ignore = "needs redis-server and nginx"]
fn while_the_store_is_dead_or_frozen_each_replica_keeps_its_own_limit() {
    let mut cluster = Cluster::start();
    under_load(&cluster.front.clone(), || {
        cluster.store = None;
        assert!((LIMIT..=3 * LIMIT).contains(&admitted(&cluster.front, 1)));
        cluster.await_log("store is unavailable", 1);
        cluster.store = Some(redis(cluster.port, &[]));
        cluster.await_log("store is back", 1);
        assert_eq!(admitted(&cluster.front, 2), LIMIT);

        cluster.store.iter().for_each(|store| store.signal("STOP"));
        assert!((LIMIT..=3 * LIMIT).contains(&admitted(&cluster.front, 3)));
        cluster.await_log("store is unavailable", 2);
        cluster.store.iter().for_each(|store| store.signal("CONT"));
        cluster.await_log("store is back", 2);
        assert_eq!(admitted(&cluster.front, 4), LIMIT);
    });
}

#[test]
#[ignore = "needs redis-server and openssl"]
fn the_store_is_reached_over_tls_and_over_a_unix_socket() {
    let folder = tempfile::tempdir().unwrap();
    let file = |name: &str| folder.path().join(name).display().to_string();
    let mut openssl = Command::new("openssl");
    openssl.args("req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE".split(' '));
    assert!(openssl.args(["-keyout", &file("key"), "-out", &file("cert")]).output().unwrap().status.success());
    let tls = free_port().to_string();
    let flags = [
        "--tls-port",
        &tls,
        "--tls-cert-file",
        &file("cert"),
        "--tls-key-file",
        &file("key"),
        "--tls-auth-clients",
        "no",
        "--unixsocket",
        &file("socket"),
    ];
    let _store = redis(free_port(), &flags);
    eventually(|| folder.path().join("socket").exists().then_some(()));
    let admitted = [format!("rediss://127.0.0.1:{tls}"), format!("unix://{}", file("socket"))].map(|url| {
        let server = HttpServer::start(replica(&url, OLD_KEY).env("SSL_CERT_FILE", file("cert")));
        admitted(&server.client(), 1)
    });
    assert_eq!(admitted, [LIMIT, 0]);
}
