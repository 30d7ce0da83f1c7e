"""The team's PostgreSQL server. Only a sync and the auditors' verbs import the driver."""
