//! The cordon_v1 imports. A request and a reply are each one line of JSON and a raw body.

use crate::{Error, Json, Result};

#[derive(Clone, Copy)]
pub enum Service {
    Http,
    Exec,
    Walk,
    Search,
}

pub fn request<const N: usize>(
    service: Service,
    fields: [(&str, Json); N],
    body: &[u8],
) -> Result<(Json, Vec<u8>)> {
    let mut message = format!("{}\n", Json::object(fields)).into_bytes();
    message.extend_from_slice(body);
    let mut line = exchange(service, &message)?;
    let end = line.iter().position(|&byte| byte == b'\n');
    let body = line.split_off(end.map_or(line.len(), |end| end + 1));
    let header = Json::parse(std::str::from_utf8(&line)?)?;
    match (&header["error"], &header["denied"]) {
        (Json::String(cause), Json::Bool(true)) => Err(Error::denied(cause)),
        (Json::String(cause), _) => Err(Error::new(cause)),
        _ => Ok((header, body)),
    }
}

#[cfg(target_arch = "wasm32")]
fn exchange(service: Service, message: &[u8]) -> Result<Vec<u8>> {
    #[link(wasm_import_module = "cordon_v1")]
    extern "C" {
        fn http(request: *const u8, size: usize) -> i32;
        fn exec(request: *const u8, size: usize) -> i32;
        fn walk(request: *const u8, size: usize) -> i32;
        fn search(request: *const u8, size: usize) -> i32;
        fn reply(buffer: *mut u8, size: usize) -> i32;
    }
    let (at, size) = (message.as_ptr(), message.len());
    // SAFETY: the host only reads the bytes of the message.
    let size = unsafe {
        match service {
            Service::Http => http(at, size),
            Service::Exec => exec(at, size),
            Service::Walk => walk(at, size),
            Service::Search => search(at, size),
        }
    };
    let size = usize::try_from(size).map_err(|_| Error::new("a request may have 16 MiB"))?;
    let mut answer = vec![0; size];
    // SAFETY: the host writes no more than the buffer holds.
    unsafe { reply(answer.as_mut_ptr(), answer.len()) };
    Ok(answer)
}

#[cfg(not(target_arch = "wasm32"))]
fn exchange(_: Service, _: &[u8]) -> Result<Vec<u8>> {
    Err(Error::new("this needs Cordon; use `cordon skill test`"))
}
