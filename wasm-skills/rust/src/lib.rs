//! The guest side of a Cordon skill written in Rust.
//!
//! A skill is a `cdylib` that names its params and its handler:
//!
//! ```
//! cordon::params! {
//!     struct Params {
//!         path: String,
//!     }
//! }
//!
//! fn run(params: Params) -> cordon::Result<()> {
//!     for line in cordon::Search::new(&params.path, "TODO").run()?.items {
//!         println!("{}:{}", line.path, line.number);
//!     }
//!     Ok(())
//! }
//!
//! cordon::skill!(run);
//! ```
//!
//! Files, streams and variables are the standard library's. Every call starts
//! from the same memory, so nothing carries over from one to the next.
#![warn(missing_docs)]

mod error;
mod exec;
mod host;
mod http;
mod json;
mod scan;
mod typed;

pub use error::{Error, Result};
pub use exec::{Command, Output};
pub use http::{Request, Response};
pub use json::Json;
pub use scan::{Entry, Line, Page, Search, Walk};
pub use typed::FromJson;

use std::io::Write;

/// Makes a `fn(Params) -> cordon::Result<()>` answer the module's calls.
/// If it fails, its writes are discarded.
#[macro_export]
macro_rules! skill {
    ($handler:expr) => {
        #[no_mangle]
        pub extern "C" fn cordon_run() -> i32 {
            $crate::serve($handler)
        }
    };
}

/// Runs one call, reports its error, and returns the exit status.
#[doc(hidden)]
pub fn serve<Params: FromJson>(handler: impl FnOnce(Params) -> Result<()>) -> i32 {
    let mut args = std::env::args();
    let name = args.next().unwrap_or_default();
    let outcome = decode(&args.collect::<Vec<_>>()).and_then(handler);
    let flushed = std::io::stdout().flush().map_err(Error::from);
    match outcome.and(flushed) {
        Ok(()) => 0,
        Err(error) => error.report(&name),
    }
}

fn decode<Params: FromJson>(words: &[String]) -> Result<Params> {
    let params = match words {
        [] => Ok(Json::Object(Vec::new())),
        [text] => Json::parse(text),
        _ => Err(Error::new("they are not one JSON object")),
    };
    params
        .and_then(|json| Params::from_json(&json))
        .map_err(|error| {
            Error::usage(format!(
                "cannot decode the arguments: {error}; check the params in skill.hcl"
            ))
        })
}
