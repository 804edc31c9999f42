//! Maximum likelihood over positive parameters, with argmin's L-BFGS.

use std::cell::RefCell;

use argmin::core::{CostFunction, Error, Executor, Gradient, State};
use argmin::solver::linesearch::MoreThuenteLineSearch;
use argmin::solver::quasinewton::LBFGS;

/// A faint pull towards the start. Where nobody ever leaves, say, the best parameters are infinite although
/// the predictions have long stopped changing, and this keeps them finite.
const PULL: f64 = 1e-7;
/// How far a parameter's logarithm may move before the functions lose their precision.
const REACH: f64 = 20.0;
const CONVERGED: f64 = 1e-4;

/// The parameters that maximise `likelihood`, which gives the mean log-likelihood and its gradient.
/// `None` if the search does not converge.
pub(super) fn maximise<const N: usize>(
    start: [f64; N],
    likelihood: impl Fn([f64; N]) -> (f64, [f64; N]),
) -> Option<[f64; N]> {
    let problem = Problem { start, likelihood, latest: RefCell::default() };
    let solver = LBFGS::new(MoreThuenteLineSearch::new(), 10).with_tolerance_grad(1e-7).ok()?;
    let executor =
        Executor::new(&problem, solver).configure(|state| state.param(vec![0.0; N]).max_iters(200));
    let best = executor.run().ok()?.state.get_best_param()?.clone();
    let (_, gradient) = problem.at(&best).ok()?;
    gradient.iter().all(|slope| slope.abs() < CONVERGED).then(|| problem.parameters(&best))
}

/// A cost and its gradient.
type Evaluation = (f64, Vec<f64>);

/// The search runs over the logarithm of each parameter's ratio to its start, which keeps it positive.
struct Problem<const N: usize, F> {
    start: [f64; N],
    likelihood: F,
    /// The solver asks for the cost and the gradient of each point separately.
    latest: RefCell<(Vec<f64>, Evaluation)>,
}

impl<const N: usize, F: Fn([f64; N]) -> (f64, [f64; N])> Problem<N, F> {
    fn parameters(&self, point: &[f64]) -> [f64; N] {
        std::array::from_fn(|index| self.start[index] * point[index].clamp(-REACH, REACH).exp())
    }

    fn at(&self, point: &[f64]) -> Result<Evaluation, Error> {
        let mut latest = self.latest.borrow_mut();
        if latest.0 != point {
            let parameters = self.parameters(point);
            let (value, slopes) = (self.likelihood)(parameters);
            if !value.is_finite() || slopes.iter().any(|slope| !slope.is_finite()) {
                return Err(Error::msg("the likelihood is not finite"));
            }
            let cost = PULL * point.iter().map(|x| x * x).sum::<f64>() / 2.0 - value;
            let gradient = (0..N).map(|index| PULL * point[index] - slopes[index] * parameters[index]);
            *latest = (point.to_vec(), (cost, gradient.collect()));
        }
        Ok(latest.1.clone())
    }
}

impl<const N: usize, F: Fn([f64; N]) -> (f64, [f64; N])> CostFunction for &Problem<N, F> {
    type Param = Vec<f64>;
    type Output = f64;

    fn cost(&self, point: &Vec<f64>) -> Result<f64, Error> {
        Ok(self.at(point)?.0)
    }
}

impl<const N: usize, F: Fn([f64; N]) -> (f64, [f64; N])> Gradient for &Problem<N, F> {
    type Param = Vec<f64>;
    type Gradient = Vec<f64>;

    fn gradient(&self, point: &Vec<f64>) -> Result<Vec<f64>, Error> {
        Ok(self.at(point)?.1)
    }
}
