//! The report as one page that needs nothing else. Its script builds the table, the source and
//! the plots from embedded data; what is written here as markup reads well without it.

mod facts;
mod markup;
mod row;
mod scores;
mod sources;

use std::io::{self, Write};

use base64::Engine;
use serde_json::json;

use self::markup::{badge, escaped};
use self::row::{Row, Tone};
pub use self::sources::Origin;
use self::sources::Sources;
use super::{Document, items, string};
use crate::quote::counted;
use crate::report::json::inert;
use crate::{Status, plot};

const STYLE: &str = concat!(include_str!("html/page.css"), include_str!("html/plots.css"));
const SCRIPT: &str = concat!(
    include_str!("html/elements.js"),
    include_str!("html/plots.js"),
    include_str!("html/failure.js"),
    include_str!("html/error.js"),
    include_str!("html/source.js"),
    include_str!("html/details.js"),
    include_str!("html/table.js"),
);
/// The parts that only the script can fill.
const INTERACTIVE: &str = include_str!("html/interactive.html");
/// The rows of the table that stands in where no script runs.
const MOST_PLAIN_ROWS: usize = 500;

impl Document {
    pub(crate) fn write_html(&self, out: &mut dyn Write, origin: &Origin) -> io::Result<()> {
        let mut rows: Vec<_> = self.notices().map(Row::new).collect();
        rows.sort_by_key(Row::rank);
        let mut sources = Sources::new(origin);
        let data: Vec<_> = rows.iter().map(|row| row.json(&mut sources, origin)).collect();
        let title = escaped(format!("floatproof {}", string(&self.root["run"]["command"])).trim());
        // A browser hashes what it has parsed, in which no line ends in a carriage return.
        let [style, script] = [STYLE, SCRIPT].map(|text| text.replace('\r', ""));
        write_head(out, &format!("{title}: {}", self.standing().1), &style, &script)?;
        self.write_summary(out, &title, &rows, &self.notes(origin, &sources))?;
        writeln!(out, "<main>")?;
        scores::write(out, self.list("results"))?;
        write_plain_table(out, &rows)?;
        let data = inert(&json!({"rows": data, "sources": sources.json()}).to_string());
        let version = escaped(string(&self.root["run"]["version"]));
        writeln!(out, "{INTERACTIVE}</main>\n<footer>floatproof {version}</footer>")?;
        // Without a `<`, no text can end the element or start a comment in it.
        let data = data.replace('<', "\\u003c");
        writeln!(out, "<script id=\"data\" type=\"application/json\">{data}</script>")?;
        writeln!(out, "<script type=\"module\">{script}</script>\n</body>\n</html>")
    }

    fn standing(&self) -> (Tone, &'static str) {
        match self.status() {
            Status::Clean => (Tone::Good, "nothing wrong"),
            Status::Finding => (Tone::Bad, "findings"),
            Status::Incomplete => (Tone::Open, "incomplete"),
        }
    }

    fn write_summary(
        &self,
        out: &mut dyn Write,
        title: &str,
        rows: &[Row<'_>],
        notes: &[String],
    ) -> io::Result<()> {
        let (tone, standing) = self.standing();
        let files = counted(self.root["run"]["files"].as_u64().unwrap_or(0), "file");
        let results = counted(self.list("results").len(), "result");
        writeln!(out, "<header>\n<h1>{title} {}</h1>", badge(tone, standing))?;
        writeln!(out, "<p>{results} in {files}. Exit status {}.</p>", self.status() as u8)?;
        writeln!(out, "<ul class=\"tally\" aria-label=\"Summary\">")?;
        for (tone, word, count) in row::tally(rows) {
            let is_plural = count > 1 && matches!(word, "error" | "warning");
            let word = &format!("{word}{}", if is_plural { "s" } else { "" });
            writeln!(
                out,
                "<li class=\"{}\"><b>{count}</b> {}</li>",
                tone.name(),
                badge(tone, word)
            )?;
        }
        writeln!(out, "</ul>")?;
        notes
            .iter()
            .try_for_each(|note| writeln!(out, "<p class=\"note\">{}</p>", escaped(note)))?;
        writeln!(out, "</header>")
    }

    /// A sentence for each thing that the page leaves out.
    fn notes(&self, origin: &Origin, sources: &Sources<'_>) -> Vec<String> {
        let results = self.list("results").iter();
        let unplotted = results.filter(|it| it["plot"]["is_over_limit"] == true).count();
        let dismissed = items(&self.root["dismissed"]).len();
        let notes = [
            (unplotted > 0).then(|| {
                let (most, rest) = (plot::MOST, counted(unplotted, "later result"));
                format!("At most {most} results are plotted, which leaves {rest} without a plot.")
            }),
            (dismissed > 0).then(|| {
                format!(
                    "Not listed: {} (--show-dismissed).",
                    counted(dismissed, "dismissed finding")
                )
            }),
            origin.note().map(String::from),
            sources.note(),
        ];
        notes.into_iter().flatten().collect()
    }
}

/// The policy lets the page run its own style and script, and load or send nothing at all.
fn write_head(out: &mut dyn Write, title: &str, style: &str, script: &str) -> io::Result<()> {
    let [style_hash, script_hash] = [style, script].map(|text| {
        base64::prelude::BASE64_STANDARD.encode(hmac_sha256::Hash::hash(text.as_bytes()))
    });
    let policy = format!(
        "default-src 'none'; style-src 'sha256-{style_hash}'; script-src 'sha256-{script_hash}'; \
         base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'"
    );
    writeln!(out, "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">")?;
    writeln!(out, "<meta http-equiv=\"Content-Security-Policy\" content=\"{policy}\">")?;
    writeln!(out, "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">")?;
    writeln!(out, "<title>{title}</title>\n<style>{style}</style>\n</head>\n<body>")
}

/// Not in `<noscript>`, which stays hidden where it is a server's policy that stops the script.
fn write_plain_table(out: &mut dyn Write, rows: &[Row<'_>]) -> io::Result<()> {
    writeln!(out, "<section id=\"plain\">\n<h2>Results</h2>\n<p class=\"note\">")?;
    if rows.len() > MOST_PLAIN_ROWS {
        write!(
            out,
            "These are the first {MOST_PLAIN_ROWS} of {} rows, the gravest first. ",
            rows.len()
        )?;
    }
    writeln!(out, "The filter, the source and the plots need JavaScript.</p>")?;
    writeln!(out, "<table class=\"results\">\n<thead><tr>")?;
    for heading in ["Verdict", "Name", "Place", "Message"] {
        write!(out, "<th scope=\"col\">{heading}</th>")?;
    }
    writeln!(out, "</tr></thead>\n<tbody>")?;
    for row in rows.iter().take(MOST_PLAIN_ROWS) {
        let [name, place, text] = [&row.name, &row.place(), &row.text].map(|it| escaped(it));
        write!(out, "<tr><td>{}</td><td>{name}</td><td>{place}</td>", badge(row.tone, row.word))?;
        write!(out, "<td>{text}")?;
        for (label, detail) in &row.notice.details {
            write!(out, "<br><b>{label}:</b> {}", escaped(detail))?;
        }
        writeln!(out, "</td></tr>")?;
    }
    writeln!(out, "</tbody>\n</table>\n</section>")
}
