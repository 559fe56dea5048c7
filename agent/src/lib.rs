//! Reinforcement learners on tch.
