"""The one inbox, the audit, and decisions on them."""
