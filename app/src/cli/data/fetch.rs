//! Downloads UCI Online Retail II and checks that it is the published file.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context as _, ensure};
use reqwest::Url;
use sha2::{Digest, Sha256};
use tempfile::TempDir;
use till_agent::providers::http_client_builder;
use tokio::io::AsyncWriteExt;

pub const NAME: &str = "online-retail-ii";
pub const CREDIT: &str = "Online Retail II is by Daqing Chen, doi:10.24432/C5CG6D, under CC BY 4.0.";
const URL: &str = "https://archive.ics.uci.edu/static/public/502/online+retail+ii.zip";
/// Of the zip, and of the workbook in it, which mirrors serve.
const CHECKSUMS: [&str; 2] = [
    "572e36277c2390fbfde10664750731e0a86f55e33470d91919085f0408e67bfb",
    "bcbe73b35f5b7babf197fb0cb983a11f5d9ff929078d4aa53d171b1f2df2e980",
];
const PUBLISHED_BYTES: u64 = 45_622_418;
const MAX_BYTES: u64 = 256 << 20;
const BY_HAND: &str = "Try again, or download the file yourself and run `till data import FILE`";

#[derive(clap::Args)]
pub struct Args {
    /// Where to download it from
    #[arg(long, default_value = URL)]
    url: Url,
    /// The SHA-256 to expect, for a copy that differs from the published file
    #[arg(long, value_name = "HEX")]
    sha256: Option<String>,
}

/// A checked file, which is deleted with this value.
pub struct Download {
    pub file: PathBuf,
    _folder: TempDir,
}

pub async fn download(args: &Args) -> anyhow::Result<Download> {
    let folder = TempDir::new().context("Cannot make a temporary folder")?;
    let file = folder.path().join("online_retail_II");
    let host = args.url.host_str().unwrap_or("that address");
    let checksum =
        save(&args.url, &file).await.with_context(|| format!("Cannot download from {host}. {BY_HAND}"))?;
    let expected = args.sha256.as_deref().map_or(CHECKSUMS.to_vec(), |given| vec![given.trim()]);
    ensure!(
        expected.iter().any(|expected| expected.eq_ignore_ascii_case(&checksum)),
        "The download's SHA-256 checksum is {checksum}, not {}, so nothing was imported. Try again, or add \
         --sha256 {checksum} if you trust this copy.",
        expected[0]
    );
    Ok(Download { file, _folder: folder })
}

/// Writes the reply to a file and gives its checksum.
async fn save(url: &Url, path: &std::path::Path) -> anyhow::Result<String> {
    let client =
        http_client_builder().connect_timeout(Duration::from_secs(20)).read_timeout(Duration::from_secs(60));
    let reply = client.build()?.get(url.clone()).send().await.and_then(reqwest::Response::error_for_status);
    let mut reply = reply.map_err(reqwest::Error::without_url)?;
    let length = reply.content_length().unwrap_or(PUBLISHED_BYTES);
    let bar = super::progress_bar(length, "{spinner} Downloading {wide_bar} {bytes}/{total_bytes} {eta}");
    let (mut file, mut hasher, mut bytes) = (tokio::fs::File::create(path).await?, Sha256::new(), 0);
    while let Some(chunk) = reply.chunk().await.map_err(reqwest::Error::without_url)? {
        bytes += chunk.len() as u64;
        ensure!(bytes.max(length) <= MAX_BYTES, "the reply is far larger than the data set");
        hasher.update(&chunk);
        file.write_all(&chunk).await?;
        bar.set_position(bytes);
    }
    file.flush().await?;
    Ok(hasher.finalize().iter().map(|byte| format!("{byte:02x}")).collect())
}
