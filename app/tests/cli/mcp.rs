//! `till mcp`, end to end.
