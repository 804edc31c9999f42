//! The generated shop.

use till_retail::import::Options;
use till_retail::sample;

use crate::support::*;

#[test]
fn importing_its_raw_parts_gives_the_sample() {
    let parts = sample::raw_parts().map(|part| {
        let mut csv = Vec::new();
        part.write_csv(&mut csv).unwrap();
        csv
    });
    let (dataset, report) = (sample::dataset(), sample::report());
    let lists: Options = options(|options| {
        options.charge_codes.clone_from(&dataset.info().settings.charge_codes);
        options.adjustment_codes.clone_from(&dataset.info().settings.adjustment_codes);
    });
    let imported = files(&parts, &lists).unwrap();
    let account = |report: &till_retail::import::Report| {
        (report.read, report.repeated, report.identical, report.kinds, report.revenue, report.naive_total)
    };
    assert_eq!(account(&imported.report), account(&report));
    assert_eq!(imported.dataset.info().totals, dataset.info().totals);
    assert_eq!(imported.report.recognised, None);
}

#[test]
fn it_has_the_real_datas_dates_and_faults() {
    let report = sample::report();
    assert_eq!(format!("{} {}", report.first_day, report.last_day), "2009-12-01 2011-12-09");
    assert!(sample::dataset().is_sample());
    assert!(
        report.repeated > 0
            && report.kinds.returns > 0
            && report.kinds.charges > 0
            && report.kinds.adjustments > 0
    );
    assert!(report.naive_total > 1.01 * report.revenue);
}

/// The golden set of the sample holds its figures, so a change to the generator must be deliberate.
#[test]
fn it_is_the_same_on_every_platform() {
    let report = sample::report();
    assert_eq!((report.read, report.revenue), (23_634, 833_803.07));
}
