"""Coding agents: the hook, the MCP server, and how each agent is set up."""
