use crate::host::{self, Service};
use crate::Result;

/// A native program, to run under the skill's `exec` grant.
#[derive(Clone, Debug)]
#[must_use]
pub struct Command {
    argv: Vec<String>,
    dir: String,
    stdin: Vec<u8>,
}

/// What a command did.
#[derive(Clone, Debug)]
pub struct Output {
    /// Any exit status, since a failure is not an error.
    pub exit: i32,
    /// Stdout and stderr, interleaved.
    pub output: Vec<u8>,
    /// Whether the middle of the output was left out.
    pub truncated: bool,
}

impl Command {
    /// Takes the program and its arguments. No shell reads them.
    pub fn new(argv: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self {
            argv: argv.into_iter().map(Into::into).collect(),
            dir: String::new(),
            stdin: Vec::new(),
        }
    }

    /// Sets the folder to run in, in place of the workspace.
    pub fn dir(mut self, dir: &str) -> Self {
        self.dir = dir.into();
        self
    }

    /// Sets the command's input.
    pub fn stdin(mut self, input: impl Into<Vec<u8>>) -> Self {
        self.stdin = input.into();
        self
    }

    /// Runs the command to its end.
    pub fn run(self) -> Result<Output> {
        let fields = [("argv", self.argv.into()), ("dir", self.dir.into())];
        let (reply, output) = host::request(Service::Exec, fields, &self.stdin)?;
        Ok(Output {
            exit: reply.field("exit")?,
            truncated: reply.field_or_default("truncated")?,
            output,
        })
    }
}
