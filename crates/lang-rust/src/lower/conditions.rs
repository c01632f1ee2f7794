//! Conditional compilation and attributes, as a run meets them.

use floatproof_lang::builder::Flow;
use syn::{Attribute, Meta};

use super::Lowerer;
use crate::items::Function;

impl Lowerer<'_> {
    /// Whether a statement, an arm or an item of a list is there.
    pub(super) fn enables(&self, attributes: &[Attribute]) -> bool {
        let configuration = self.scope.frame.home.configuration();
        self.note_open(configuration.open_in(attributes));
        configuration.enables(attributes)
    }

    /// What `cfg!` gives.
    pub(super) fn is_configured(&self, condition: &Meta) -> bool {
        let configuration = self.scope.frame.home.configuration();
        self.note_open(configuration.open(condition));
        configuration.holds(condition)
    }

    /// A condition that is not known is taken not to be set, and then no proof holds.
    pub(super) fn note_open(&self, condition: Option<String>) {
        condition.map(|it| self.shared.open_condition.get_or_init(|| it));
    }

    pub(super) fn check_attributes(&mut self, function: &Function) -> Flow<()> {
        let Function { home, name, attributes, .. } = function;
        let own = || home.configuration().rewriter(attributes);
        if let Some(rewriter) = home.rewriter.map(Into::into).or_else(own) {
            return Err(self.unmodelled(format!("the attribute `{rewriter}`")));
        }
        if let Some(condition) = home.configuration().open_in(attributes) {
            let reason = format!("`{name}` depends on whether the build sets `{condition}`");
            return Err(self.b.unknown(reason));
        }
        match function.signature().and_then(|it| it.asyncness) {
            Some(_) => Err(self.unmodelled("`async`")),
            None => Ok(()),
        }
    }
}
