use crate::host::{self, Service};
use crate::{FromJson, Json, Result};

/// Results in lexical order.
#[derive(Clone, Debug)]
pub struct Page<T> {
    /// Those from the offset on, up to the limit.
    pub items: Vec<T>,
    /// Whether others follow.
    pub more: bool,
}

/// Lists what the skill may read. Cordon does the work, which is far faster.
#[derive(Clone, Debug, Default)]
pub struct Walk {
    /// A file or folder.
    pub path: String,
    /// One must match, if there are any. One with no slash matches the base name.
    pub globs: Vec<String>,
    /// Also what git ignores; never `.git`.
    pub all: bool,
    /// How many levels to go down; 0 is all.
    pub depth: u32,
    /// How many entries to skip.
    pub offset: u32,
    /// How many entries to return; 0 is all.
    pub limit: u32,
}

/// A file or folder.
#[derive(Clone, Debug)]
pub struct Entry {
    /// As the skill can open it.
    pub path: String,
    /// Whether it is a folder.
    pub dir: bool,
    /// In bytes.
    pub size: u64,
}

/// Finds lines in the text files that the skill may read.
#[derive(Clone, Debug, Default)]
pub struct Search {
    /// A file or folder.
    pub path: String,
    /// In RE2 syntax, unless `literal`.
    pub pattern: String,
    /// Takes the pattern as plain text.
    pub literal: bool,
    /// Ignores letter case.
    pub ignore_case: bool,
    /// As in a [`Walk`].
    pub globs: Vec<String>,
    /// As in a [`Walk`].
    pub all: bool,
    /// How many lines to give around each match.
    pub context: u32,
    /// How many matches to skip.
    pub offset: u32,
    /// How many matches to return; 0 is all.
    pub limit: u32,
}

/// A match, or a line of its context.
#[derive(Clone, Debug)]
pub struct Line {
    /// Its file.
    pub path: String,
    /// Counted from 1.
    pub number: u64,
    /// Cut, if it is long.
    pub text: String,
    /// False for context.
    pub is_match: bool,
}

impl Walk {
    /// Takes everything at or below `path`.
    pub fn new(path: &str) -> Self {
        Self {
            path: path.into(),
            ..Self::default()
        }
    }

    /// Lists the entries.
    pub fn run(self) -> Result<Page<Entry>> {
        let fields = [
            ("path", self.path.into()),
            ("globs", self.globs.into()),
            ("all", self.all.into()),
            ("depth", self.depth.into()),
            ("offset", self.offset.into()),
            ("limit", self.limit.into()),
        ];
        page(&host::request(Service::Walk, fields, &[])?.0, "entries")
    }
}

impl Search {
    /// Takes every match of `pattern` at or below `path`.
    pub fn new(path: &str, pattern: &str) -> Self {
        Self {
            path: path.into(),
            pattern: pattern.into(),
            ..Self::default()
        }
    }

    /// Finds the lines.
    pub fn run(self) -> Result<Page<Line>> {
        let fields = [
            ("path", self.path.into()),
            ("pattern", self.pattern.into()),
            ("literal", self.literal.into()),
            ("ignore_case", self.ignore_case.into()),
            ("globs", self.globs.into()),
            ("all", self.all.into()),
            ("context", self.context.into()),
            ("offset", self.offset.into()),
            ("limit", self.limit.into()),
        ];
        page(&host::request(Service::Search, fields, &[])?.0, "lines")
    }
}

fn page<T: FromJson>(reply: &Json, items: &str) -> Result<Page<T>> {
    Ok(Page {
        items: reply.field_or_default(items)?,
        more: reply.field_or_default("more")?,
    })
}

impl FromJson for Entry {
    fn from_json(json: &Json) -> Result<Self> {
        Ok(Self {
            path: json.field("path")?,
            dir: json.field_or_default("dir")?,
            size: json.field_or_default("size")?,
        })
    }
}

impl FromJson for Line {
    fn from_json(json: &Json) -> Result<Self> {
        Ok(Self {
            path: json.field("path")?,
            number: json.field("line")?,
            text: json.field_or_default("text")?,
            is_match: json.field_or_default("match")?,
        })
    }
}
