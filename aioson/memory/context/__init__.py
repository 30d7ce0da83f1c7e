"""What an agent is given: loads, searches and notifications."""
