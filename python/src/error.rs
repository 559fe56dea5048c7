//! Errors as Python exceptions, with the command line's messages.

use finwake_input::BadInput;
use finwake_solver::CaseError;
use pyo3::PyErr;
use pyo3::exceptions::PyRuntimeError;

pub mod python {
    pyo3::import_exception!(finwake._errors, BlowUp);
    pyo3::import_exception!(finwake._errors, BadInput);
}

pub struct Error(anyhow::Error);

pub type Result<T> = std::result::Result<T, Error>;

impl<E: Into<anyhow::Error>> From<E> for Error {
    fn from(error: E) -> Self {
        Self(error.into())
    }
}

impl From<Error> for PyErr {
    /// An exception that came from Python goes back as itself.
    fn from(Error(error): Error) -> Self {
        error.downcast().unwrap_or_else(|error| {
            let refused = error.chain().any(|cause| cause.is::<BadInput>() || cause.is::<CaseError>());
            let message = format!("{error:#}");
            if refused { python::BadInput::new_err(message) } else { PyRuntimeError::new_err(message) }
        })
    }
}

/// Blames the caller.
pub fn refuse(cause: impl std::fmt::Display) -> Error {
    BadInput(format!("{cause:#}")).into()
}
