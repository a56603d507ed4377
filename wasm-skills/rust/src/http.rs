use crate::host::{self, Service};
use crate::{FromJson, Json, Result};
use std::collections::BTreeMap;

/// An HTTP request, which Cordon sends under the skill's `http` grant.
#[derive(Clone, Debug)]
#[must_use]
pub struct Request {
    method: String,
    url: String,
    headers: BTreeMap<String, Vec<String>>,
    body: Vec<u8>,
}

/// The answer after any redirects, decompressed.
#[derive(Clone, Debug)]
pub struct Response {
    /// Any status, since an error status is not an error.
    pub status: u16,
    /// The final address.
    pub url: String,
    /// The values of each header.
    pub headers: BTreeMap<String, Vec<String>>,
    /// The body, with any secret redacted.
    pub body: Vec<u8>,
}

impl Request {
    /// Starts a request with any method.
    pub fn new(method: &str, url: &str) -> Self {
        Self {
            method: method.into(),
            url: url.into(),
            headers: BTreeMap::new(),
            body: Vec::new(),
        }
    }

    /// Starts a GET request.
    pub fn get(url: &str) -> Self {
        Self::new("GET", url)
    }

    /// Adds a header. A secret belongs in the grant, not here.
    pub fn header(mut self, name: &str, value: &str) -> Self {
        let values = self.headers.entry(name.into()).or_default();
        values.push(value.into());
        self
    }

    /// Sets the body.
    pub fn body(mut self, body: impl Into<Vec<u8>>) -> Self {
        self.body = body.into();
        self
    }

    /// Sends the request and waits for all of the answer.
    pub fn send(self) -> Result<Response> {
        let headers = self.headers.into_iter();
        let headers = headers.map(|(name, values)| (name, values.into()));
        let fields = [
            ("method", self.method.into()),
            ("url", self.url.into()),
            ("headers", Json::Object(headers.collect())),
        ];
        let (reply, body) = host::request(Service::Http, fields, &self.body)?;
        Ok(Response {
            status: reply.field("status")?,
            url: reply.field("url")?,
            headers: reply.field_or_default("headers")?,
            body,
        })
    }
}

impl Response {
    /// The first value of a header, whatever its case.
    pub fn header(&self, name: &str) -> Option<&str> {
        let mut headers = self.headers.iter();
        let (_, values) = headers.find(|(key, _)| key.eq_ignore_ascii_case(name))?;
        values.first().map(String::as_str)
    }

    /// The body as text.
    pub fn text(&self) -> Result<&str> {
        Ok(std::str::from_utf8(&self.body)?)
    }

    /// The body as [`Json`], or as a struct of [`params!`](crate::params).
    pub fn json<T: FromJson>(&self) -> Result<T> {
        T::from_json(&Json::parse(self.text()?)?)
    }
}
