//! Protects the server. Any page in the browser can send requests to a local port, directly or by DNS rebinding, so
//! requests from other sites are refused. The number of connections is limited, and idle ones are dropped.

use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::extract::Request;
use axum::http::{HeaderMap, HeaderValue, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use axum::serve::Listener;
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::sync::Semaphore;
use tokio::time::timeout;
use tower_http::timeout::RequestBodyTimeoutLayer;

const POLICY: &str = "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";
const MAX_CONNECTIONS: usize = 128;
/// The longest wait for a request, or for the next piece of its body.
pub const IDLE: Duration = Duration::from_secs(3);
/// A connection accepts requests for this long, and then has the same time again to finish the last one.
const LIFE: Duration = Duration::from_secs(30);

pub async fn only_own_page(request: Request, next: Next) -> Response {
    if let Err(refusal) = check(request.headers()) {
        return (StatusCode::FORBIDDEN, refusal).into_response();
    }
    let mut response = next.run(request).await;
    let headers = [
        (header::CONTENT_SECURITY_POLICY, POLICY),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::CACHE_CONTROL, "no-cache"),
    ];
    response.headers_mut().extend(headers.map(|(name, value)| (name, HeaderValue::from_static(value))));
    response
}

/// Checks `Host` and `Origin`. Any port is accepted, so that the page also works through a tunnel.
fn check(headers: &HeaderMap) -> Result<(), &'static str> {
    let host = headers.get(header::HOST).and_then(|host| host.to_str().ok()).unwrap_or_default().to_ascii_lowercase();
    let name = host.rsplit_once(':').filter(|(_, port)| port.parse::<u16>().is_ok()).map_or(&*host, |(name, _)| name);
    if !["localhost", "127.0.0.1"].contains(&name) {
        return Err("foreign Host: open the address that kyudo printed\n");
    }
    let own = format!("http://{host}");
    let is_own = |origin: &HeaderValue| origin.as_bytes().eq_ignore_ascii_case(own.as_bytes());
    if headers.get_all(header::ORIGIN).iter().all(is_own) {
        Ok(())
    } else {
        Err("foreign Origin: only kyudo's own page may connect\n")
    }
}

/// Serves a limited number of connections at a time, and drops those that sit idle.
pub async fn accept_all(mut listener: impl Listener, router: Router) {
    let router = router.layer(RequestBodyTimeoutLayer::new(IDLE));
    let slots = Arc::new(Semaphore::new(MAX_CONNECTIONS));
    while let Ok(slot) = Arc::clone(&slots).acquire_owned().await {
        let ((stream, _), router) = (listener.accept().await, router.clone());
        tokio::spawn(async move {
            serve_connection(stream, router).await;
            drop(slot);
        });
    }
}

/// Serves one connection. Returns early on an upgrade to a WebSocket, which may stay idle while its player thinks.
async fn serve_connection(stream: impl AsyncRead + AsyncWrite + Unpin + Send + 'static, router: Router) {
    let mut connection = pin!(
        http1::Builder::new()
            .timer(TokioTimer::new())
            .header_read_timeout(IDLE)
            .serve_connection(TokioIo::new(stream), TowerToHyperService::new(router))
            .with_upgrades()
    );
    if timeout(LIFE, connection.as_mut()).await.is_err() {
        connection.as_mut().graceful_shutdown();
        timeout(LIFE, connection).await.ok();
    }
}

#[cfg(test)]
mod tests {
    use axum::extract::ws::WebSocketUpgrade;
    use axum::routing::{get, post};
    use tokio::io::{AsyncReadExt, AsyncWriteExt, DuplexStream, duplex};

    use super::*;

    struct Waiting(std::vec::IntoIter<DuplexStream>);

    impl Listener for Waiting {
        type Io = DuplexStream;
        type Addr = ();

        async fn accept(&mut self) -> (DuplexStream, ()) {
            if let Some(stream) = self.0.next() { (stream, ()) } else { std::future::pending().await }
        }

        fn local_addr(&self) -> std::io::Result<()> {
            Ok(())
        }
    }

    #[tokio::test(start_paused = true)]
    async fn idle_connections_are_dropped_and_a_thinking_player_is_not() {
        let upgrade = "GET /socket HTTP/1.1\r\nConnection: upgrade\r\nUpgrade: websocket\r\n\
                       Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: key\r\n\r\n";
        let halfway = ["", "GET / HT", "POST / HTTP/1.1\r\nContent-Length: 9\r\n\r\n"];
        let requests = [upgrade].into_iter().chain(halfway.into_iter().cycle().take(MAX_CONNECTIONS + 1));
        let (mut clients, streams): (Vec<_>, Vec<_>) = requests.clone().map(|_| duplex(1000)).unzip();
        for (client, request) in clients.iter_mut().zip(requests) {
            client.write_all(request.as_bytes()).await.unwrap();
        }
        let think = async |upgrade: WebSocketUpgrade| upgrade.on_upgrade(async |mut socket| drop(socket.recv().await));
        let router = Router::new().route("/", post(async |body: String| body)).route("/socket", get(think));
        tokio::spawn(accept_all(Waiting(streams.into_iter()), router));

        let (start, mut text) = (tokio::time::Instant::now(), String::new());
        for (index, client) in clients[1..].iter_mut().enumerate() {
            client.read_to_string(&mut text).await.unwrap();
            // The last one had to wait for a free slot.
            assert_eq!(start.elapsed().as_secs(), if index < MAX_CONNECTIONS { 3 } else { 6 });
        }
        assert!(timeout(100 * LIFE, clients[0].read_to_string(&mut text)).await.is_err(), "the player was dropped");
    }
}
