use std::{fmt, io};

/// The result of a handler, or of a request to Cordon.
pub type Result<T> = std::result::Result<T, Error>;

/// Why a call fails. `?` makes one of any `std::error::Error`.
#[derive(Debug)]
pub struct Error {
    message: String,
    kind: Kind,
}

#[derive(Debug, PartialEq)]
enum Kind {
    Failed,
    Usage,
    DeniedFile,
    DeniedRequest,
}

impl Error {
    /// Ends the call with exit status 1.
    pub fn new(message: impl fmt::Display) -> Self {
        Self::of(Kind::Failed, message)
    }

    /// Blames the arguments, and ends the call with exit status 2.
    pub fn usage(message: impl fmt::Display) -> Self {
        Self::of(Kind::Usage, message)
    }

    /// Whether a rule or a person refused a file or a request.
    pub fn is_denied(&self) -> bool {
        matches!(self.kind, Kind::DeniedFile | Kind::DeniedRequest)
    }

    pub(crate) fn denied(message: &str) -> Self {
        Self::of(Kind::DeniedRequest, message)
    }

    fn of(kind: Kind, message: impl fmt::Display) -> Self {
        let message = message.to_string();
        Self { message, kind }
    }

    /// Tells of the error, and returns the exit status.
    pub(crate) fn report(&self, skill: &str) -> i32 {
        // Cordon reports a refused request itself, with the grant that would allow it.
        if self.kind != Kind::DeniedRequest {
            eprintln!("{skill}: {self}");
        }
        match self.kind {
            Kind::Usage => 2,
            _ => 1,
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl<E: std::error::Error + 'static> From<E> for Error {
    fn from(error: E) -> Self {
        let cause: &dyn std::error::Error = &error;
        match cause.downcast_ref().map(io::Error::kind) {
            Some(io::ErrorKind::PermissionDenied) => Self::of(Kind::DeniedFile, error),
            _ => Self::new(error),
        }
    }
}
