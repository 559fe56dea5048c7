//! Learning tasks: observation, action, reward and end.
