//! The tables that a data set was made from, kept with it so that it can be added to and corrected.
//!
//! Each table is the length of a JSON header, that header, and then its line numbers and each column's codes as
//! little-endian integers no wider than they need to be. A CRC-32 of all that ends the file.

use std::io::{self, BufReader, BufWriter, Read, Seek, Write};
use std::path::Path;

use flate2::{CrcReader, CrcWriter};
use tempfile::SpooledTempFile;

use super::grid::Grid;
use crate::DatasetError;

const IN_MEMORY_BYTES: usize = 32 << 20;

/// The tables as the bytes of their file, from its start.
pub(super) fn encode(grids: &[Grid]) -> io::Result<SpooledTempFile> {
    let mut file = CrcWriter::new(BufWriter::new(tempfile::spooled_tempfile(IN_MEMORY_BYTES)));
    for grid in grids {
        let header = serde_json::to_vec(&(grid.rows(), grid))?;
        file.write_all(&(header.len() as u64).to_le_bytes())?;
        file.write_all(&header)?;
        write_integers(&mut file, &grid.lines, usize::MAX)?;
        for column in &grid.columns {
            write_integers(&mut file, &column.codes, column.values.len())?;
        }
    }
    let checksum = file.crc().sum();
    file.write_all(&checksum.to_le_bytes())?;
    let mut file = file.into_inner().into_inner().map_err(io::IntoInnerError::into_error)?;
    file.rewind()?;
    Ok(file)
}

pub(super) fn load(path: &Path) -> Result<Vec<Grid>, DatasetError> {
    let damaged =
        |error: io::Error| DatasetError::Damaged { path: path.to_owned(), reason: error.to_string() };
    std::fs::File::open(path).and_then(decode).map_err(damaged)
}

fn decode(mut file: std::fs::File) -> io::Result<Vec<Grid>> {
    // The checksum comes first, since the sizes in the file say how much memory to take.
    let length = file.metadata()?.len().saturating_sub(4);
    let (mut checked, mut checksum) = (CrcReader::new((&file).take(length)), [0; 4]);
    io::copy(&mut BufReader::with_capacity(1 << 18, &mut checked), &mut io::sink())?;
    (&file).read_exact(&mut checksum)?;
    if checked.crc().sum() != u32::from_le_bytes(checksum) {
        return Err(io::Error::other("its checksum differs"));
    }
    file.rewind()?;
    let (mut file, mut grids) = (BufReader::new(file).take(length), Vec::new());
    while file.limit() > 0 {
        let mut size = [0; 8];
        file.read_exact(&mut size)?;
        let mut header = Vec::new();
        (&mut file).take(u64::from_le_bytes(size)).read_to_end(&mut header)?;
        let (rows, mut grid): (usize, Grid) = serde_json::from_slice(&header)?;
        grid.lines = read_integers(&mut file, rows, usize::MAX)?;
        for column in &mut grid.columns {
            column.codes = read_integers(&mut file, rows, column.values.len())?;
        }
        grids.push(grid);
    }
    Ok(grids)
}

/// The bytes for an integer below `limit`.
fn width(limit: usize) -> usize {
    match limit {
        ..=0x100 => 1,
        0x101..=0x1_0000 => 2,
        _ => 4,
    }
}

fn write_integers(file: &mut impl Write, integers: &[u32], limit: usize) -> io::Result<()> {
    let bytes: Vec<u8> = match width(limit) {
        1 => integers.iter().map(|&integer| integer as u8).collect(),
        2 => integers.iter().flat_map(|&integer| (integer as u16).to_le_bytes()).collect(),
        _ => integers.iter().flat_map(|integer| integer.to_le_bytes()).collect(),
    };
    file.write_all(&bytes)
}

fn read_integers(file: &mut impl Read, count: usize, limit: usize) -> io::Result<Vec<u32>> {
    let mut bytes = vec![0; count * width(limit)];
    file.read_exact(&mut bytes)?;
    Ok(match width(limit) {
        1 => bytes.into_iter().map(u32::from).collect(),
        2 => bytes.as_chunks().0.iter().map(|&pair| u16::from_le_bytes(pair).into()).collect(),
        _ => bytes.as_chunks().0.iter().map(|&four| u32::from_le_bytes(four)).collect(),
    })
}
