"""The open project, the unit of work, who is acting, and the safety copy."""
