//! Writes the generated sample's two raw parts as CSV files into a folder.

use std::fs::{self, File};
use std::path::PathBuf;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let folder = PathBuf::from(std::env::args_os().nth(1).ok_or("usage: export_sample FOLDER")?);
    fs::create_dir_all(&folder)?;
    for (part, number) in till_retail::sample::raw_parts().iter().zip(1..) {
        let path = folder.join(format!("part-{number}.csv"));
        part.write_csv(File::create(&path)?)?;
        println!("{}", path.display());
    }
    Ok(())
}
