//! Encodings and line ends.

use std::borrow::Cow;
use std::io::{self, Read};

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::Source;
use crate::import::job::Job;
use crate::import::{ImportError, Setting};

/// No row is this long; an unclosed quote would otherwise take the rest of the file into memory.
pub(super) const MAX_ROW_BYTES: usize = 8 << 20;
const SAMPLE_BYTES: u64 = 256 << 10;

/// The encoding that the whole file must be decoded from. `None` leaves it to [`cell`].
pub(super) fn detect(source: &Source, job: &Job) -> Result<Option<&'static Encoding>, ImportError> {
    if let Some(label) = &job.options.encoding {
        return Encoding::for_label_no_replacement(label.trim().as_bytes()).map(Some).ok_or_else(|| {
            let remedy = "Give --encoding a name such as utf-8, utf-16le, windows-1250 or shift_jis";
            ImportError::unsettled(Setting::Encoding, format!("{label:?} is not an encoding"), remedy)
        });
    }
    let sample = source.first_bytes(SAMPLE_BYTES)?;
    if let Some((encoding, _)) = Encoding::for_bom(&sample) {
        return Ok((encoding != UTF_8).then_some(encoding));
    }
    let zeros = |offset: usize| sample.iter().skip(offset).step_by(2).filter(|&&byte| byte == 0).count();
    Ok(match (zeros(0), zeros(1)) {
        (even, odd) if odd > sample.len() / 8 && even < odd / 8 => Some(UTF_16LE),
        (even, odd) if even > sample.len() / 8 && odd < even / 8 => Some(UTF_16BE),
        _ => other_legacy_encoding(&sample),
    })
}

/// A detector needs real text: from a few signs it takes "£" for the Polish "Ł".
fn other_legacy_encoding(sample: &[u8]) -> Option<&'static Encoding> {
    let mut invalid: Vec<u8> = sample.utf8_chunks().flat_map(|chunk| chunk.invalid()).copied().collect();
    let count = invalid.len();
    invalid.sort_unstable();
    invalid.dedup();
    if count < 20 || invalid.len() < 6 {
        return None;
    }
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(sample, false);
    Some(detector.guess(None, Utf8Detection::Deny)).filter(|&encoding| encoding != WINDOWS_1252)
}

/// UTF-8 where it is valid, else Windows-1252. Deciding by cell also reads files that mix the two.
pub(super) fn cell(bytes: &[u8]) -> Cow<'_, str> {
    match str::from_utf8(bytes) {
        Ok(text) => Cow::Borrowed(text),
        Err(_) => WINDOWS_1252.decode_without_bom_handling(bytes).0,
    }
}

/// A text's bytes with no byte-order mark and every line ended by one `\n`.
pub(super) struct Lines<'a> {
    inner: Box<dyn Read + 'a>,
    last: u8,
    /// Bytes given out since the reader last finished a row.
    pub pending: usize,
}

impl<'a> Lines<'a> {
    pub fn open(source: &'a Source, encoding: Option<&'static Encoding>) -> Result<Self, ImportError> {
        let mut decoder = DecodeReaderBytesBuilder::new();
        decoder.encoding(encoding).utf8_passthru(true).strip_bom(true);
        Ok(Self { inner: Box::new(decoder.build(source.reader()?)), last: b'\n', pending: 0 })
    }

    fn unify_line_ends(&mut self, bytes: &mut [u8]) -> usize {
        if self.last != b'\r' && !bytes.contains(&b'\r') {
            self.last = bytes.last().copied().unwrap_or(self.last);
            return bytes.len();
        }
        let mut kept = 0;
        for position in 0..bytes.len() {
            let byte = bytes[position];
            if !(byte == b'\n' && self.last == b'\r') {
                bytes[kept] = if byte == b'\r' { b'\n' } else { byte };
                kept += 1;
            }
            self.last = byte;
        }
        kept
    }
}

impl Read for Lines<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.pending > MAX_ROW_BYTES {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        loop {
            let count = self.inner.read(buffer)?;
            if count == 0 {
                let unended = !matches!(self.last, b'\n' | b'\r');
                let Some(first) = buffer.first_mut().filter(|_| unended) else { return Ok(0) };
                (*first, self.last) = (b'\n', b'\n');
                return Ok(1);
            }
            let kept = self.unify_line_ends(&mut buffer[..count]);
            if kept > 0 {
                self.pending += kept;
                return Ok(kept);
            }
        }
    }
}
