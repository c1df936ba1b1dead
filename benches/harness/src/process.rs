//! A server under measurement, and the least client that can drive it.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

const CONNECTIONS: usize = 32;
const WARM_UP: Duration = Duration::from_millis(700);
const MEASURED: Duration = Duration::from_millis(1500);
/// Linux counts a process's time in ticks of this length.
const TICK_MICROSECONDS: f64 = 10_000.0;

/// One request, sent again and again.
pub struct Load<'a> {
    pub method: &'a str,
    pub params: Value,
    /// What every answer must hold.
    pub expected: &'a str,
    pub token: &'a str,
}

pub struct Server {
    child: Child,
    address: Option<String>,
}

type Connection = (Box<dyn BufRead + Send>, Box<dyn Write + Send>);

impl Server {
    pub fn start(command: &mut Command, over_http: bool) -> Result<Self> {
        let address = over_http
            .then(|| TcpListener::bind("127.0.0.1:0")?.local_addr())
            .transpose()?
            .map(|address| address.to_string());
        command.args(address.iter().flat_map(|address| ["--http", address]));
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
        // The log goes through a pipe, as it does under a host or a container runtime.
        let mut log = child.stderr.take().context("no stderr")?;
        std::thread::spawn(move || std::io::copy(&mut log, &mut std::io::sink()));
        Ok(Self { child, address })
    }

    fn connect(&mut self) -> Result<Connection> {
        let Some(address) = &self.address else {
            let (output, input) = self.child.stdout.take().zip(self.child.stdin.take()).context("stdio is in use")?;
            return Ok((Box::new(BufReader::with_capacity(1 << 16, output)), Box::new(input)));
        };
        let attempt =
            |_| TcpStream::connect(address).inspect_err(|_| std::thread::sleep(Duration::from_millis(20))).ok();
        let stream = (0..500).find_map(attempt).context("the server does not listen")?;
        stream.set_nodelay(true)?;
        Ok((Box::new(BufReader::with_capacity(1 << 16, stream.try_clone()?)), Box::new(stream)))
    }

    fn cpu_microseconds(&self) -> Result<f64> {
        let stat = std::fs::read_to_string(format!("/proc/{}/stat", self.child.id()))?;
        let user_and_system = stat.rsplit(") ").next().unwrap_or_default().split(' ').skip(11).take(2);
        Ok(user_and_system.map(str::parse::<f64>).sum::<Result<f64, _>>()? * TICK_MICROSECONDS)
    }

    /// Waits for one answer, and returns the resident MiB.
    pub fn first_answer(&mut self, load: &Load) -> Result<f64> {
        let mut connection = self.connect()?;
        exchange(&mut connection, &load.wire(false), load.expected, false, &mut Vec::new())?;
        let status = std::fs::read_to_string(format!("/proc/{}/status", self.child.id()))?;
        let resident = status.lines().find_map(|line| line.strip_prefix("VmRSS:")?.trim().strip_suffix(" kB"));
        Ok(resident.context("no VmRSS")?.parse::<f64>()? / 1024.0)
    }

    /// The server's CPU for each call in µs, calls a second, and the 99th percentile in µs.
    pub fn measure(&mut self, load: &Load) -> Result<[f64; 3]> {
        let over_http = self.address.is_some();
        let count = if over_http { CONNECTIONS } else { 1 };
        let mut connections = (0..count).map(|_| self.connect()).collect::<Result<Vec<_>>>()?;
        let wire = load.wire(over_http);
        let mut drive = |time: Duration| {
            let end = Instant::now() + time;
            let calls = |connection: &mut Connection| {
                let (mut latencies, mut answer) = (Vec::new(), Vec::new());
                while let Some(sent) = Some(Instant::now()).filter(|now| *now < end || latencies.is_empty()) {
                    exchange(connection, &wire, load.expected, over_http, &mut answer)?;
                    latencies.push(sent.elapsed());
                }
                anyhow::Ok(latencies)
            };
            std::thread::scope(|scope| {
                let threads: Vec<_> =
                    connections.iter_mut().map(|connection| scope.spawn(move || calls(connection))).collect();
                threads
                    .into_iter()
                    .map(|thread| thread.join().ok().context("a client panicked")?)
                    .collect::<Result<Vec<_>>>()
            })
        };
        // The second round lets a just-in-time compiler settle once the server is up.
        drive(Duration::ZERO)?;
        drive(WARM_UP)?;
        let (cpu_before, start) = (self.cpu_microseconds()?, Instant::now());
        let mut latencies = drive(MEASURED)?.concat();
        let (cpu, seconds) = (self.cpu_microseconds()? - cpu_before, start.elapsed().as_secs_f64());
        latencies.sort();
        let calls = latencies.len() as f64;
        Ok([cpu / calls, calls / seconds, latencies[latencies.len() * 99 / 100].as_secs_f64() * 1e6])
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}

impl Load<'_> {
    fn wire(&self, over_http: bool) -> String {
        let Self { method, token, .. } = self;
        let mut params = self.params.clone();
        let name = params["name"]
            .as_str()
            .or(params["uri"].as_str())
            .map_or(String::new(), |name| format!("mcp-name: {name}\r\n"));
        params["_meta"] = json!({
            "io.modelcontextprotocol/protocolVersion": "2026-07-28",
            "io.modelcontextprotocol/clientCapabilities": {},
            "io.modelcontextprotocol/clientInfo": { "name": "harness", "version": "1" },
        });
        let body = json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params }).to_string();
        if !over_http {
            return body + "\n";
        }
        let authorization = if token.is_empty() { String::new() } else { format!("authorization: Bearer {token}\r\n") };
        format!(
            "POST /mcp HTTP/1.1\r\nhost: localhost\r\ncontent-type: application/json\r\naccept: application/json, text/event-stream\r\n\
             mcp-protocol-version: 2026-07-28\r\nmcp-method: {method}\r\n{name}{authorization}content-length: {}\r\n\r\n{body}",
            body.len()
        )
    }
}

fn exchange(
    (input, output): &mut Connection,
    wire: &str,
    expected: &str,
    over_http: bool,
    answer: &mut Vec<u8>,
) -> Result<()> {
    output.write_all(wire.as_bytes())?;
    answer.clear();
    if over_http {
        read_body(input, answer)?;
    } else {
        input.read_until(b'\n', answer)?;
    }
    let answer = std::str::from_utf8(answer)?;
    ensure!(answer.contains(expected), "expected {expected} in {answer:.500}");
    Ok(())
}

fn read_body(input: &mut impl BufRead, body: &mut Vec<u8>) -> Result<()> {
    let (mut line, mut length) = (String::new(), None);
    while input.read_line(&mut line)? > 2 {
        length = length
            .or(line.to_lowercase().strip_prefix("content-length:").and_then(|length| length.trim().parse().ok()));
        line.clear();
    }
    if let Some(length) = length {
        input.take(length).read_to_end(body)?;
        return Ok(());
    }
    loop {
        line.clear();
        input.read_line(&mut line)?;
        let chunk = u64::from_str_radix(line.trim(), 16)?;
        input.take(chunk).read_to_end(body)?;
        input.read_line(&mut line)?;
        if chunk == 0 {
            return Ok(());
        }
    }
}
