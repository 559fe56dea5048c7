//! The contract between a task and a learner.
