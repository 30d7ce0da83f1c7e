"""The operations, and the decisions behind them. They return values and never print."""
