"""The Node tool's history."""
