//! The probe of kits.txtar.

use cordon::{Command, Error, Request, Search, Walk};
use std::sync::atomic::{AtomicU32, Ordering};
use std::{env, fs, io};

cordon::params! {
    struct Params {
        action: String,
        target: String,
        words: Vec<String>,
        number: i32,
        loud: bool,
    }
}

static CALLS: AtomicU32 = AtomicU32::new(1);

fn run(p: Params) -> cordon::Result<()> {
    match p.action.as_str() {
        "params" => println!("{}|{}|{}|{}", p.target, p.words.join(","), p.number, p.loud),
        "count" => println!("{}", CALLS.fetch_add(1, Ordering::Relaxed)),
        "stdin" => _ = io::copy(&mut io::stdin(), &mut io::stdout())?,
        "env" => println!("{}", env::var(p.target).unwrap_or_default()),
        "read" => match fs::read_to_string(p.target).map_err(Error::from) {
            Err(error) if error.is_denied() => println!("refused"),
            text => print!("{}", text?),
        },
        "write" => {
            fs::write(p.target, "new")?;
            if p.loud {
                return Err(Error::new("gave up"));
            }
        }
        "post" => {
            let request = Request::new("POST", &p.target).header("Accept", "text/plain");
            let response = request.body("body").send()?;
            let kind = response.header("content-type").unwrap_or_default();
            print!("{} {kind} {}", response.status, response.text()?);
        }
        "walk" => {
            let mut walk = Walk::new(&p.target);
            (walk.globs, walk.limit) = (p.words, p.number.try_into()?);
            let page = walk.run()?;
            for entry in page.items {
                println!("{} {}", entry.path, entry.size);
            }
            println!("more: {}", page.more);
        }
        "search" => {
            let mut search = Search::new(".", &p.target);
            (search.ignore_case, search.context) = (true, 1);
            for l in search.run()?.items {
                println!("{}:{}:{}:{}", l.path, l.number, l.is_match, l.text);
            }
        }
        "exec" => match Command::new(p.words).stdin(p.target).run() {
            Ok(result) => println!("{} {}", result.exit, String::from_utf8(result.output)?),
            Err(error) if error.is_denied() => println!("refused"),
            Err(error) => return Err(error),
        },
        _ => return Err(Error::usage("no such action")),
    }
    Ok(())
}

cordon::skill!(run);
