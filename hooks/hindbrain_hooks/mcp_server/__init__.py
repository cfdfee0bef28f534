"""The MCP server: ten tools over the store, for the agent to call."""
