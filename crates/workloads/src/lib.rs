//! The backends that ctopt measures, and the operations it runs on them.
