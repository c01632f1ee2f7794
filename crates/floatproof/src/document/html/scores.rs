//! The plots of `mutate`: how many planted bugs were caught. Each is a table with a bar in every
//! row, so it needs no script and is its own text alternative.

use std::collections::{HashMap, HashSet};
use std::io::{self, Write};

use serde_json::Value;

use super::markup::escaped;
use crate::document::string;

/// Harmless bugs do not count.
const VERDICTS: [&str; 3] = ["caught", "undecided", "survived"];
const MOST_BARS: usize = 25;

struct Score {
    label: String,
    /// For each of [`VERDICTS`].
    counts: [usize; 3],
    /// The least comes first.
    order: f64,
}

pub fn write(out: &mut dyn Write, results: &[Value]) -> io::Result<()> {
    let Some(all) = scores(results, |_| Some(Default::default())).pop() else { return Ok(()) };
    writeln!(out, "<section id=\"scores\">\n<h2>Mutation score: {}</h2>", all.percentage())?;
    writeln!(
        out,
        "<p>{} of {} planted bugs were caught. Harmless ones do not count.</p>",
        all.counts[0],
        all.total()
    )?;
    let key = |verdict| {
        format!(
            "<li><svg aria-hidden=\"true\"><rect class=\"{verdict}\" width=\"100%\" height=\"100%\"/></svg>{verdict}</li>"
        )
    };
    writeln!(
        out,
        "<ul class=\"legend\">{}</ul>\n<div class=\"scores\">",
        VERDICTS.map(key).concat()
    )?;
    let kinds = scores(results, |it| Some((it["kind"].as_str()?.into(), 0.0)));
    let widths = scores(results, |it| it["band"]["width"].as_f64().map(|x| (format!("{x}%"), -x)));
    write_table(out, "By function, the weakest first", &by_function(results))?;
    write_table(out, "By kind of bug", &kinds)?;
    write_table(out, "By width of band", &widths)?;
    writeln!(out, "</div>\n</section>")
}

/// The weakest first. A name that several files have comes with its file.
fn by_function(results: &[Value]) -> Vec<Score> {
    let mut files: HashMap<_, HashSet<_>> = HashMap::new();
    for result in results {
        files.entry(string(&result["function"])).or_default().insert(string(&result["file"]));
    }
    let mut functions = scores(results, |it| {
        let (name, file) = (string(&it["function"]), string(&it["file"]));
        Some((if files[name].len() == 1 { name.into() } else { format!("{name} in {file}") }, 0.0))
    });
    functions.sort_by(|a, b| a.fraction().total_cmp(&b.fraction()));
    functions
}

/// A score for each label that `group` gives, which also says where the label stands.
fn scores(results: &[Value], group: impl Fn(&Value) -> Option<(String, f64)>) -> Vec<Score> {
    let (mut scores, mut positions) = (Vec::new(), HashMap::new());
    for result in results.iter().filter(|result| result["check"] == "mutant") {
        let verdict = VERDICTS.iter().position(|verdict| result["verdict"] == *verdict);
        let Some((verdict, (label, order))) = verdict.zip(group(result)) else { continue };
        let position = *positions.entry(label.clone()).or_insert_with(|| {
            scores.push(Score { label, counts: [0; 3], order });
            scores.len() - 1
        });
        scores[position].counts[verdict] += 1;
    }
    scores.sort_by(|a, b| a.order.total_cmp(&b.order));
    scores
}

fn write_table(out: &mut dyn Write, title: &str, scores: &[Score]) -> io::Result<()> {
    let part = match scores.len() {
        0 => return Ok(()),
        1..=MOST_BARS => String::new(),
        all => format!(" ({MOST_BARS} of {all})"),
    };
    writeln!(out, "<table>\n<caption>{title}{part}</caption>")?;
    for score in scores.iter().take(MOST_BARS) {
        write!(
            out,
            "<tr><th scope=\"row\">{}</th><td>{}</td>",
            escaped(&score.label),
            score.bar()
        )?;
        writeln!(
            out,
            "<td>{}</td><td>{}/{}</td></tr>",
            score.percentage(),
            score.counts[0],
            score.total()
        )?;
    }
    writeln!(out, "</table>")
}

impl Score {
    fn total(&self) -> usize {
        self.counts.iter().sum()
    }

    fn fraction(&self) -> f64 {
        self.counts[0] as f64 / self.total() as f64
    }

    /// Rounded down, so that only a perfect score reads as one.
    fn percentage(&self) -> String {
        format!("{}%", 100 * self.counts[0] / self.total())
    }

    fn bar(&self) -> String {
        let parts = VERDICTS.into_iter().zip(self.counts).filter(|(_, count)| *count > 0);
        let (mut words, mut shapes, mut start) = (Vec::new(), String::new(), 0.0);
        for (verdict, count) in parts {
            let width = 100.0 * count as f64 / self.total() as f64;
            words.push(format!("{count} {verdict}"));
            shapes += &format!(
                "<rect class=\"{verdict}\" x=\"{start:.2}%\" width=\"{width:.2}%\" height=\"100%\"/>"
            );
            start += width;
        }
        format!(
            "<svg class=\"bar\" role=\"img\" aria-label=\"{}\">{shapes}</svg>",
            words.join(", ")
        )
    }
}
