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
    pub style: Style,
}

/// How hosts differ in what they send with a call.
#[derive(Clone, Copy, PartialEq)]
pub enum Style {
    Plain,
    ProgressToken,
    Origin,
    /// Revision 2025-11-25, which has a handshake, and a session over HTTP.
    Handshake,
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
        exchange(&mut connection, &load.wire(None, ""), load.expected, false, &mut Vec::new())?;
        let status = std::fs::read_to_string(format!("/proc/{}/status", self.child.id()))?;
        let resident = status.lines().find_map(|line| line.strip_prefix("VmRSS:")?.trim().strip_suffix(" kB"));
        Ok(resident.context("no VmRSS")?.parse::<f64>()? / 1024.0)
    }

    /// The server's CPU for each call in µs, calls a second, and the 99th percentile in µs.
    pub fn measure(&mut self, load: &Load) -> Result<[f64; 3]> {
        let over_http = self.address.is_some();
        let count = if over_http { CONNECTIONS } else { 1 };
        let open = |_| {
            let (mut connection, address) = (self.connect()?, self.address.as_deref());
            let session =
                if load.style == Style::Handshake { handshake(&mut connection, over_http)? } else { String::new() };
            Ok((connection, load.wire(address, &session)))
        };
        let mut connections = (0..count).map(open).collect::<Result<Vec<_>>>()?;
        let mut drive = |time: Duration| {
            let end = Instant::now() + time;
            let calls = |(connection, wire): &mut (Connection, String)| {
                let (mut latencies, mut answer) = (Vec::new(), Vec::new());
                while let Some(sent) = Some(Instant::now()).filter(|now| *now < end || latencies.is_empty()) {
                    exchange(connection, wire, load.expected, over_http, &mut answer)?;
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
    /// The request as bytes: a line, or HTTP if the server has an `address`.
    fn wire(&self, address: Option<&str>, session_headers: &str) -> String {
        let Self { method, token, style, .. } = *self;
        let (mut params, mut headers) = (self.params.clone(), session_headers.to_owned());
        if style != Style::Handshake {
            params["_meta"] = json!({
                "io.modelcontextprotocol/protocolVersion": "2026-07-28",
                "io.modelcontextprotocol/clientCapabilities": {},
                "io.modelcontextprotocol/clientInfo": { "name": "harness", "version": "1" },
            });
            headers += &format!("mcp-protocol-version: 2026-07-28\r\nmcp-method: {method}\r\n");
            headers
                .extend(params["name"].as_str().or(params["uri"].as_str()).map(|name| format!("mcp-name: {name}\r\n")));
        }
        match style {
            Style::ProgressToken => params["_meta"]["progressToken"] = 1.into(),
            Style::Origin => headers += &format!("origin: http://{}\r\n", address.unwrap_or_default()),
            Style::Plain | Style::Handshake => {}
        }
        if !token.is_empty() {
            headers += &format!("authorization: Bearer {token}\r\n");
        }
        frame(&json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params }), address.map(|_| &*headers))
    }
}

/// `message` as a line, or as an HTTP request if there are `headers`.
fn frame(message: &Value, headers: Option<&str>) -> String {
    let body = message.to_string();
    let Some(headers) = headers else { return body + "\n" };
    format!(
        "POST /mcp HTTP/1.1\r\nhost: localhost\r\ncontent-type: application/json\r\n\
         accept: application/json, text/event-stream\r\n{headers}content-length: {}\r\n\r\n{body}",
        body.len()
    )
}

/// Returns the headers that the session's requests need.
fn handshake(connection: &mut Connection, over_http: bool) -> Result<String> {
    let params = json!({ "protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": { "name": "harness", "version": "1" } });
    let initialize = json!({ "jsonrpc": "2.0", "id": 0, "method": "initialize", "params": params });
    let session =
        exchange(connection, &frame(&initialize, over_http.then_some("")), "serverInfo", over_http, &mut Vec::new())?;
    let headers = format!("mcp-protocol-version: 2025-11-25\r\n{session}");
    let initialized = json!({ "jsonrpc": "2.0", "method": "notifications/initialized" });
    connection.1.write_all(frame(&initialized, over_http.then_some(&headers)).as_bytes())?;
    if over_http {
        read_response(&mut connection.0, &mut Vec::new())?;
    }
    Ok(headers)
}

/// Returns the header line of the session that the answer opens, or nothing.
fn exchange(
    (input, output): &mut Connection,
    wire: &str,
    expected: &str,
    over_http: bool,
    answer: &mut Vec<u8>,
) -> Result<String> {
    output.write_all(wire.as_bytes())?;
    answer.clear();
    let session = if over_http {
        read_response(input, answer)?
    } else {
        input.read_until(b'\n', answer).map(|_| String::new())?
    };
    let answer = std::str::from_utf8(answer)?;
    ensure!(answer.contains(expected), "expected {expected} in {answer:.500}");
    Ok(session)
}

fn read_response(input: &mut impl BufRead, body: &mut Vec<u8>) -> Result<String> {
    let (mut line, mut length, mut session) = (String::new(), None, String::new());
    while input.read_line(&mut line)? > 2 {
        match line.split_once(':') {
            Some((name, value)) if name.eq_ignore_ascii_case("content-length") => length = Some(value.trim().parse()?),
            Some((name, _)) if name.eq_ignore_ascii_case("mcp-session-id") => session.clone_from(&line),
            _ => {}
        }
        line.clear();
    }
    if let Some(length) = length {
        input.take(length).read_to_end(body)?;
        return Ok(session);
    }
    loop {
        line.clear();
        input.read_line(&mut line)?;
        let chunk = u64::from_str_radix(line.trim(), 16)?;
        input.take(chunk).read_to_end(body)?;
        input.read_line(&mut line)?;
        if chunk == 0 {
            return Ok(session);
        }
    }
}
