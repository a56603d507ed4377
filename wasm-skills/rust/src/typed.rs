use crate::{Error, Json, Result};
use std::collections::BTreeMap;
use std::path::PathBuf;

/// A type that a param, or a field of a JSON answer, can have.
pub trait FromJson: Sized {
    /// Converts a value. One that is absent is [`Json::Null`].
    fn from_json(json: &Json) -> Result<Self>;
}

/// Declares a struct that is read from a JSON object, such as a skill's params.
///
/// A field has the name of its param, with `_` for `-`. Its type is `String`,
/// `PathBuf`, `bool`, a number, a `Vec`, or an `Option` for one that may be absent.
#[macro_export]
macro_rules! params {
    ($(#[$about:meta])* $visible:vis struct $name:ident {
        $($(#[$field_about:meta])* $field_visible:vis $field:ident: $kind:ty),* $(,)?
    }) => {
        $(#[$about])*
        $visible struct $name {
            $($(#[$field_about])* $field_visible $field: $kind),*
        }

        impl $crate::FromJson for $name {
            fn from_json(_json: &$crate::Json) -> $crate::Result<Self> {
                Ok(Self {
                    $($field: _json.field(stringify!($field).trim_start_matches("r#"))?),*
                })
            }
        }
    };
}

impl Json {
    /// Converts the field called `name`, or else the one with `-` for each `_`.
    pub fn field<T: FromJson>(&self, name: &str) -> Result<T> {
        let value = match &self[name] {
            Json::Null => &self[name.replace('_', "-").as_str()],
            value => value,
        };
        T::from_json(value).map_err(|error| Error::new(format!("{name}: {error}")))
    }

    pub(crate) fn field_or_default<T: FromJson + Default>(&self, name: &str) -> Result<T> {
        Ok(self.field::<Option<T>>(name)?.unwrap_or_default())
    }
}

fn mismatch<T>(json: &Json, wanted: &str) -> Result<T> {
    Err(match json {
        Json::Null => Error::new(format!("{wanted} is missing")),
        _ => Error::new(format!("it is not {wanted}")),
    })
}

impl FromJson for Json {
    fn from_json(json: &Json) -> Result<Self> {
        Ok(json.clone())
    }
}

impl FromJson for bool {
    fn from_json(json: &Json) -> Result<Self> {
        match json {
            Json::Bool(value) => Ok(*value),
            _ => mismatch(json, "a bool"),
        }
    }
}

impl FromJson for String {
    fn from_json(json: &Json) -> Result<Self> {
        match json {
            Json::String(text) => Ok(text.clone()),
            _ => mismatch(json, "a string"),
        }
    }
}

impl FromJson for PathBuf {
    fn from_json(json: &Json) -> Result<Self> {
        String::from_json(json).map(Self::from)
    }
}

macro_rules! numbers {
    ($($kind:ty),*) => {$(
        impl FromJson for $kind {
            fn from_json(json: &Json) -> Result<Self> {
                let unfit = || mismatch(json, concat!("a number that fits ", stringify!($kind)));
                match json {
                    Json::Number(digits) => digits.parse().or_else(|_| unfit()),
                    _ => unfit(),
                }
            }
        }

        impl From<$kind> for Json {
            fn from(number: $kind) -> Self {
                Json::parse(&number.to_string()).unwrap_or(Json::Null) // JSON has no NaN
            }
        }
    )*};
}

numbers!(u16, u32, u64, usize, i32, i64, f64);

impl<T: FromJson> FromJson for Option<T> {
    fn from_json(json: &Json) -> Result<Self> {
        match json {
            Json::Null => Ok(None),
            _ => T::from_json(json).map(Some),
        }
    }
}

/// A list that was not given is empty.
impl<T: FromJson> FromJson for Vec<T> {
    fn from_json(json: &Json) -> Result<Self> {
        match json {
            Json::Array(items) => items.iter().map(T::from_json).collect(),
            Json::Null => Ok(Vec::new()),
            _ => mismatch(json, "a list"),
        }
    }
}

impl<T: FromJson> FromJson for BTreeMap<String, T> {
    fn from_json(json: &Json) -> Result<Self> {
        match json {
            Json::Object(fields) => fields
                .iter()
                .map(|(name, value)| Ok((name.clone(), T::from_json(value)?)))
                .collect(),
            _ => mismatch(json, "an object"),
        }
    }
}

impl From<bool> for Json {
    fn from(value: bool) -> Self {
        Json::Bool(value)
    }
}

impl From<String> for Json {
    fn from(text: String) -> Self {
        Json::String(text)
    }
}

impl From<&str> for Json {
    fn from(text: &str) -> Self {
        Json::String(text.into())
    }
}

impl<T: Into<Json>> From<Vec<T>> for Json {
    fn from(items: Vec<T>) -> Self {
        Json::Array(items.into_iter().map(Into::into).collect())
    }
}
