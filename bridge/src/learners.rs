//! The learners by name, for programs that list them without linking torch.

/// Each name, and what it is.
pub const LEARNERS: [(&str, &str); 9] = [
    ("dqn", "deep Q-learning, with double and n-step options; discrete actions"),
    ("ppo", "proximal policy optimisation; discrete, several-headed or continuous actions"),
    ("a2c", "advantage actor-critic; discrete, several-headed or continuous actions"),
    ("ddpg", "deep deterministic policy gradient; continuous actions"),
    ("ddpg-entropy", "DDPG whose actor also maximises its entropy; continuous actions"),
    ("td3", "twin delayed DDPG; continuous actions"),
    ("sac", "soft actor-critic; continuous actions"),
    ("q", "tabular Q-learning; discrete actions"),
    ("multi-q", "Q-learning on several tables that judge each other; discrete actions"),
];
