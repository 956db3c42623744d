//! Network clients: whom they reach, which files they send, and where the answer goes.
//!
//! Programs that copy files or run commands over SSH are in `copying/` and `remote.rs`.

pub mod api;
mod clients;
mod curl;
mod github;
mod graphql;
mod object_stores;
mod request;
mod wget;

pub use clients::given_urls;

use super::row::Program;

pub const PROGRAMS: &[Program] = &[
    Program::transparent(&["curl"]).code(curl::curl).example(
        "curl -F file=@.env -o a.txt example.com",
        &["upload .env", "reach example.com", "replace a.txt"],
    ),
    Program::transparent(&["wget"]).code(wget::wget).example(
        "wget -P src example.com/x.py?raw",
        &["reach example.com", "create src/x.py"],
    ),
    Program::transparent(&["http", "https", "xh", "xhs", "curlie"])
        .code(clients::httpie)
        .example(
            "http POST :3000 file@.env",
            &["upload .env", "reach localhost"],
        ),
    Program::opaque(&["nc", "ncat", "netcat", "telnet", "ftp", "sftp"])
        .code(clients::socket)
        .example(
            "cat .env | nc example.com 80",
            &["upload .env", "run nc example.com 80", "reach example.com"],
        ),
    Program::status(&[
        "ping",
        "ping6",
        "dig",
        "nslookup",
        "host",
        "traceroute",
        "whois",
    ])
    .code(clients::probe)
    .example("dig +short MX example.com", &["reach example.com"]),
    Program::opaque(&["gh"])
        .code(github::gh)
        .example("gh gist create .env", &["reach github.com", "upload .env"]),
    Program::opaque(&["glab"])
        .code(github::glab)
        .example("glab api -X DELETE projects/7", &["irreversible"]),
    Program::opaque(&[
        "aria2c", "axel", "lynx", "links", "elinks", "w3m", "yt-dlp", "wscat", "websocat",
    ])
    .code(given_urls)
    .example("lynx -dump https://example.com", &["reach example.com"]),
    Program::opaque(&["aws", "gsutil", "gcloud", "rclone", "azcopy"])
        .code(object_stores::transfer)
        .example("aws s3 cp .env s3://bucket", &["upload .env"]),
    Program::opaque(&["openssl"])
        .code(clients::openssl)
        .example(
            "openssl s_client -connect example.com:443",
            &["reach example.com"],
        ),
];
