//! Encodings and line ends.

use std::io::{self, Read};

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::Encoding;
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::Source;
use crate::import::job::Job;
use crate::import::{ImportError, Setting};

/// No row is this long; an unclosed quote would otherwise take the rest of the file into memory.
pub(super) const MAX_ROW_BYTES: usize = 8 << 20;
/// The detector is slow, so it gets this many pieces of the file, from among those that are not plain ASCII.
const SAMPLE_PIECES: usize = 16;
const PIECE_BYTES: u64 = 16 << 10;

/// The encoding that the byte-order mark names, else the one that the user names, else the detector's answer.
pub(super) fn encoding(source: &Source, job: &Job) -> Result<&'static Encoding, ImportError> {
    let named = job.options.encoding.as_ref().map(|label| {
        Encoding::for_label_no_replacement(label.trim().as_bytes()).ok_or_else(|| {
            let remedy = "Give --encoding a name such as utf-8, utf-16le, windows-1250 or shift_jis";
            ImportError::unsettled(Setting::Encoding, format!("{label:?} is not an encoding"), remedy)
        })
    });
    let marked = Encoding::for_bom(&source.first_bytes(3)?).map(|(encoding, _)| encoding);
    marked.or(named.transpose()?).map_or_else(|| guess(source), Ok)
}

fn guess(source: &Source) -> Result<&'static Encoding, ImportError> {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    let (file, mut piece, mut fed) = (source.reader()?, Vec::new(), 0);
    while fed < SAMPLE_PIECES {
        piece.clear();
        if file.take(PIECE_BYTES).read_to_end(&mut piece).map_err(|error| source.error(error))? == 0 {
            detector.feed(&[], true);
            break;
        }
        if !piece.is_ascii() {
            detector.feed(&piece, false);
            fed += 1;
        }
    }
    // The hint of a Western domain keeps a lone "£" from being taken for the Polish "Ł".
    Ok(detector.guess(Some(b"uk"), Utf8Detection::Allow))
}

/// A text as UTF-8, with every line ended by one `\n`.
pub(super) struct Lines<'a> {
    inner: Box<dyn Read + 'a>,
    last: u8,
    /// Bytes given out since the reader last finished a row.
    pub pending: usize,
}

impl<'a> Lines<'a> {
    pub fn open(source: &'a Source, encoding: &'static Encoding) -> Result<Self, ImportError> {
        let mut decoder = DecodeReaderBytesBuilder::new();
        decoder.encoding(Some(encoding)).strip_bom(true);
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
