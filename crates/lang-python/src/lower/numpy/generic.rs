//! Tells whether a property that holds for arrays of one element holds for every size.
//!
//! Call an array *generic* if it is an input of the open shape, or an element-wise result of such
//! arrays and scalars. A *question* asks whether all its elements meet a condition: `all`, `any`
//! (negated), an assertion of `numpy.testing`, or the check that no element raises an exception.
//! The property is lowered with one element, and is element-wise if
//!
//! 1. all inputs of open shape have the same shape,
//! 2. a generic array meets only element-wise operations and questions, and
//! 3. wherever a generic array is used, every earlier question is known to have been answered "yes".
//!
//! Claim: a run on arrays that are not empty then takes the same path as some run on one element.
//! By 1 and 2, element `j` of a generic array depends only on element `j` of the inputs and on
//! scalars, and scalars depend on elements only through the answers. So until the first "no", the
//! run on element `j` alone is in step with the whole run, for every `j`. Take for `j` an element
//! that causes that "no", or any if there is none. The two stay in step through it, and by 3 the
//! small run uses no generic array again, so neither does the whole. If the whole fails, so does the
//! small run. An empty array answers "yes" with no element to show for it, and is checked apart.
//!
//! Rule 3 covers more than questions, as what a "no" tells of the one element is not true of all. It
//! could fold away a check for an exception, or make two masks look alike.

use std::cell::{Cell, RefCell};

use floatproof_lang::builder::Term;

use super::array::Form;
use crate::jaxtyping::Size;
use crate::lower::Lowerer;

/// What it records stands for all paths at once, so it is never taken back.
#[derive(Debug, Default)]
pub(super) struct Watch {
    shape: RefCell<Option<Vec<Size>>>,
    answers: RefCell<Vec<Term>>,
    is_broken: Cell<bool>,
}

impl Watch {
    pub fn is_elementwise(&self) -> bool {
        self.shape.borrow().is_some() && !self.is_broken.get()
    }

    pub fn give_up(&self) {
        self.is_broken.set(true);
    }

    pub fn see_input(&self, shape: Vec<Size>) {
        if *self.shape.borrow_mut().get_or_insert_with(|| shape.clone()) != shape {
            self.give_up();
        }
    }

    /// Records a use of an array that is neither element-wise nor a question.
    pub fn see_whole(&self, form: &Form) {
        if form.is_generic {
            self.give_up();
        }
    }

    /// Records an element-wise operation, and tells whether its result is generic.
    pub fn see_together<'f>(&self, forms: impl Iterator<Item = &'f Form> + Clone) -> bool {
        let is_generic = forms.clone().any(|form| form.is_generic);
        if is_generic && forms.into_iter().any(|form| !form.is_generic && !form.shape.is_empty()) {
            self.give_up();
        }
        is_generic
    }
}

/// Records a question, whose answer is whether all elements meet its condition.
pub(super) fn ask(lower: &Lowerer<'_>, answer: Term) {
    let watch = &lower.numpy.watch;
    if !watch.is_elementwise() {
        return;
    }
    see_use(lower);
    // In a loop that is kept, a question may follow its own "no".
    if lower.b.is_in_kept_loop() {
        watch.give_up();
    }
    watch.answers.borrow_mut().push(answer);
}

/// Records a question or an element-wise operation, for rule 3.
pub(super) fn see_use(lower: &Lowerer<'_>) {
    let watch = &lower.numpy.watch;
    let is_open = |&earlier: &Term| lower.b.known_truth(earlier) != Some(true);
    if watch.is_elementwise() && watch.answers.borrow().iter().any(is_open) {
        watch.give_up();
    }
}
