//! The benchmarks that are quick enough to run with the tests.

use finwake_runner::{Ending, Job};
use finwake_validation::benchmarks::validate;

fn assert_all_hold(device: &str, names: &[&str], count: usize) {
    let folder = tempfile::tempdir().unwrap();
    let job = Job { out: Some(folder.path().into()), device: Some(device.into()), quiet: true, ..Job::default() };
    let outcome = validate(&job, &names.iter().map(|&name| name.into()).collect::<Vec<_>>()).unwrap();
    assert_eq!(outcome.ending, Ending::Done, "{}", outcome.text);
    assert_eq!(outcome.summary["benchmarks"].as_array().unwrap().len(), count);
    assert!(std::fs::read_to_string(folder.path().join("report.html")).unwrap().contains("<svg"));
}

#[test]
fn quick_benchmarks_hold_on_the_cpu() {
    assert_all_hold("cpu", &["quick"], 9);
}

#[test]
fn exact_flows_converge_at_second_order_on_the_gpu() {
    assert_all_hold("software-gpu", &["taylor-green", "poiseuille", "Couette"], 3);
}

#[test]
fn misspelt_benchmark_is_refused_with_the_right_name() {
    let error = validate(&Job::default(), &["cavty".into()]).unwrap_err();
    assert!(error.to_string().contains("Did you mean `cavity`?"), "{error}");
}
