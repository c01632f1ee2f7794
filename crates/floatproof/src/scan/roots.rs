//! One root cause is one finding, however many functions and files reach it.

use std::collections::HashMap;

use crate::{Defect, Finding};

/// Of the findings that share a root, keeps the gravest, as its nearest caller shows it.
pub fn fold(findings: &mut Vec<Finding>) {
    let rank = |it: &Defect| (it.standing, it.distance, -it.confidence);
    let mut best: HashMap<&str, (usize, &Defect)> = HashMap::new();
    let defects =
        findings.iter().enumerate().filter_map(|(at, it)| Some((at, it.defect.as_ref()?)));
    for (at, defect) in defects {
        if let Some(root) = &defect.root {
            let known = best.entry(root).or_insert((at, defect));
            *known = if rank(defect) < rank(known.1) { (at, defect) } else { *known };
        }
    }
    let is_kept = |(at, finding): (usize, &Finding)| {
        let root = finding.defect.as_ref().and_then(|it| it.root.as_deref());
        root.is_none_or(|root| best[root].0 == at)
    };
    let mut kept = findings.iter().enumerate().map(is_kept).collect::<Vec<_>>().into_iter();
    findings.retain(|_| kept.next() == Some(true));
}
