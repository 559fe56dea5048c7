//! Speed, alone and beside peers.
