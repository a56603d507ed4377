use crate::{Error, Result};
use std::fmt::{self, Write};

const MAX_DEPTH: usize = 128;

/// A JSON value. It prints as JSON, on one line.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Json {
    /// Also what an object gives for a field that it lacks.
    Null,
    /// `true` or `false`.
    Bool(bool),
    /// As it was written, so that no digit is lost.
    Number(String),
    /// Text.
    String(String),
    /// A list.
    Array(Vec<Json>),
    /// Fields, in the order written.
    Object(Vec<(String, Json)>),
}

impl Json {
    /// Reads one value, nested up to 128 deep.
    pub fn parse(text: &str) -> Result<Json> {
        let mut parser = Parser {
            rest: text.trim_start_matches('\u{feff}'),
        };
        let value = parser.value(0).filter(|_| parser.skip_blanks().is_empty());
        let at = text.len() - parser.rest.len();
        value.ok_or_else(|| Error::new(format!("invalid or too deep JSON at byte {at}")))
    }

    /// Makes an object.
    pub fn object<'a>(fields: impl IntoIterator<Item = (&'a str, Json)>) -> Json {
        let fields = fields.into_iter();
        Json::Object(fields.map(|(name, value)| (name.into(), value)).collect())
    }
}

impl std::ops::Index<&str> for Json {
    type Output = Json;

    fn index(&self, name: &str) -> &Json {
        let found = match self {
            Json::Object(fields) => fields.iter().rev().find(|(key, _)| key == name),
            _ => None,
        };
        found.map_or(&Json::Null, |(_, value)| value)
    }
}

impl fmt::Display for Json {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let comma = |i| if i > 0 { "," } else { "" };
        match self {
            Json::Null => f.write_str("null"),
            Json::Bool(value) => write!(f, "{value}"),
            Json::Number(digits) => f.write_str(digits),
            Json::String(text) => quote(f, text),
            Json::Array(items) => {
                f.write_char('[')?;
                for (i, item) in items.iter().enumerate() {
                    write!(f, "{}{item}", comma(i))?;
                }
                f.write_char(']')
            }
            Json::Object(fields) => {
                f.write_char('{')?;
                for (i, (name, value)) in fields.iter().enumerate() {
                    f.write_str(comma(i))?;
                    quote(f, name)?;
                    write!(f, ":{value}")?;
                }
                f.write_char('}')
            }
        }
    }
}

fn quote(f: &mut fmt::Formatter, text: &str) -> fmt::Result {
    f.write_char('"')?;
    for c in text.chars() {
        match c {
            '"' | '\\' => write!(f, "\\{c}")?,
            '\0'..='\x1f' => write!(f, "\\u{:04x}", u32::from(c))?,
            _ => f.write_char(c)?,
        }
    }
    f.write_char('"')
}

/// Its methods give `None` for what is not JSON.
struct Parser<'a> {
    rest: &'a str,
}

impl<'a> Parser<'a> {
    fn skip_blanks(&mut self) -> &str {
        self.take_while(|c| matches!(c, ' ' | '\t' | '\r' | '\n'));
        self.rest
    }

    fn take_while(&mut self, wanted: impl Fn(char) -> bool) -> &'a str {
        let end = self.rest.find(|c| !wanted(c)).unwrap_or(self.rest.len());
        let (taken, rest) = self.rest.split_at(end);
        self.rest = rest;
        taken
    }

    fn eat(&mut self, start: &str) -> bool {
        let rest = self.rest.strip_prefix(start);
        self.rest = rest.unwrap_or(self.rest);
        rest.is_some()
    }

    fn token(&mut self, token: &str) -> bool {
        self.skip_blanks();
        self.eat(token)
    }

    fn value(&mut self, depth: usize) -> Option<Json> {
        if depth > MAX_DEPTH {
            None
        } else if self.token("\"") {
            self.string().map(Json::String)
        } else if self.eat("[") {
            self.items("]", |p| p.value(depth + 1)).map(Json::Array)
        } else if self.eat("{") {
            self.items("}", |p| p.field(depth + 1)).map(Json::Object)
        } else if self.eat("null") {
            Some(Json::Null)
        } else if self.eat("true") {
            Some(Json::Bool(true))
        } else if self.eat("false") {
            Some(Json::Bool(false))
        } else {
            self.number()
        }
    }

    fn items<T>(&mut self, end: &str, item: impl Fn(&mut Self) -> Option<T>) -> Option<Vec<T>> {
        let mut items = Vec::new();
        while !self.token(end) {
            (items.is_empty() || self.eat(",")).then_some(())?;
            items.push(item(self)?);
        }
        Some(items)
    }

    fn field(&mut self, depth: usize) -> Option<(String, Json)> {
        self.token("\"").then_some(())?;
        let name = self.string()?;
        self.token(":").then_some(())?;
        Some((name, self.value(depth)?))
    }

    fn number(&mut self) -> Option<Json> {
        let start = self.rest;
        self.eat("-");
        if !self.eat("0") {
            self.digits()?;
        }
        if self.eat(".") {
            self.digits()?;
        }
        if self.eat("e") || self.eat("E") {
            let _signed = self.eat("+") || self.eat("-");
            self.digits()?;
        }
        Some(Json::Number(start[..start.len() - self.rest.len()].into()))
    }

    fn digits(&mut self) -> Option<()> {
        (!self.take_while(|c| c.is_ascii_digit()).is_empty()).then_some(())
    }

    /// Reads on from an opening quote. Half of a surrogate pair becomes U+FFFD.
    fn string(&mut self) -> Option<String> {
        let mut text = String::new();
        loop {
            text.push_str(self.take_while(|c| c >= ' ' && c != '"' && c != '\\'));
            if self.eat("\"") {
                return Some(text);
            }
            let mut units = vec![self.escape()?];
            while self.rest.starts_with('\\') {
                units.push(self.escape()?);
            }
            text.push_str(&String::from_utf16_lossy(&units));
        }
    }

    fn escape(&mut self) -> Option<u16> {
        if self.eat("\\u") {
            let digits = self.rest.get(..4).filter(|d| !d.starts_with('+'))?;
            self.rest = &self.rest[4..];
            return u16::from_str_radix(digits, 16).ok();
        }
        let letter = self.rest.strip_prefix('\\')?.chars().next()?;
        let unit = b"\"\\/\x08\x0c\n\r\t"["\"\\/bfnrt".find(letter)?];
        self.rest = &self.rest[2..];
        Some(unit.into())
    }
}

#[cfg(test)]
mod tests {
    use super::Json;

    const SAMPLE: &str =
        r#"{"a":[1,-0.5e+3,9007199254740993,true,false,null,{}],"é\"":"\\😀\u000a"}"#;

    #[test]
    fn prints_what_it_read() {
        assert_eq!(Json::parse(SAMPLE).unwrap().to_string(), SAMPLE);
    }

    #[test]
    fn reads_escapes_and_blanks() {
        let json = Json::parse("\u{feff} [ \"\\ud83d\\ude00\\t\\/\\ud800x\" ]\r\n").unwrap();
        assert_eq!(json, vec!["😀\t/\u{fffd}x"].into());
    }

    #[test]
    fn refuses_what_is_not_json() {
        let texts = r#"[1,]|[,1]|[1 2]|{"a"}|{a:1}|01|1.|-|1e|"\x"|"\u+123"|"\u12é"|nul|1 1|"#;
        for text in texts.split('|').chain([&*"[".repeat(100_000), "\"\n\""]) {
            assert!(Json::parse(text).is_err(), "{text}");
        }
    }

    #[test]
    fn survives_every_cut_and_swap() {
        let chars: Vec<char> = SAMPLE.chars().collect();
        for i in 0..chars.len() {
            assert!(Json::parse(&String::from_iter(&chars[..i])).is_err());
            for &other in &chars {
                let mut changed = chars.clone();
                changed[i] = other;
                if let Ok(json) = Json::parse(&String::from_iter(changed)) {
                    assert_eq!(Json::parse(&json.to_string()).unwrap(), json);
                }
            }
        }
    }
}
