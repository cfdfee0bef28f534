"""The MCP server: tools over the store, for the agent to call."""
